find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Builds tensorglass._NAME from bindings/NAME.
function(add_extension name)
  file(GLOB sources CONFIGURE_DEPENDS "bindings/${name}/*.cc")
  nanobind_add_module(_${name} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tensorglass ${sources})
  unite_by_folder(_${name})
  unite_by_default(_${name})
  target_include_directories(_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(_${name} PRIVATE ${ARGN})
  target_link_options(_${name} PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
  if(SKBUILD)
    install(TARGETS _${name} LIBRARY DESTINATION tensorglass COMPONENT wheel)
  else()
    # Beside the sources, so that PYTHONPATH=python is a whole package.
    set_target_properties(_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/tensorglass")
  endif()
endfunction()

# A trainer imports this one, so it links nothing that could clash with a framework's own libraries.
add_extension(writer tensorglass_writer tensorglass_analysis_debug)
target_compile_definitions(_writer PRIVATE TENSORGLASS_VERSION="${PROJECT_VERSION}")
add_extension(engine tensorglass_analysis)
