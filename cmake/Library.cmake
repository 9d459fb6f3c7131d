# The C++ writer as a shared library, which `find_package(tensorglass)` offers as tensorglass::writer.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(tensorglass_library SHARED $<TARGET_OBJECTS:tensorglass_writer>)
target_link_libraries(tensorglass_library PRIVATE tensorglass_writer)
# Never unloaded, since its threads and its exit handler may outlive the last writer.
target_link_options(tensorglass_library PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
target_include_directories(tensorglass_library INTERFACE "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(tensorglass_library INTERFACE cxx_std_17)
# Structs in the headers may gain fields, so a program is built again for each minor version.
set_target_properties(
  tensorglass_library PROPERTIES OUTPUT_NAME tensorglass EXPORT_NAME writer VERSION ${PROJECT_VERSION}
                                 SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tensorglass")
write_basic_package_version_file(tensorglassConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS tensorglass_library EXPORT tensorglass)
install(DIRECTORY include/tensorglass TYPE INCLUDE)
install(EXPORT tensorglass NAMESPACE tensorglass:: FILE tensorglassConfig.cmake DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/tensorglassConfigVersion.cmake" DESTINATION "${package_folder}")
