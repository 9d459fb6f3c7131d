cmake_minimum_required(VERSION 3.22)
project(tensorglass VERSION 0.1.0 LANGUAGES CXX)

option(TENSORGLASS_BUILD_TESTS "Build the C++ tests" OFF)
option(TENSORGLASS_BUILD_PAGE "Build the page with Node.js and embed it" ON)
option(TENSORGLASS_BUILD_PYTHON "Build the Python extension modules" OFF)
set(TENSORGLASS_SANITIZERS "" CACHE STRING "A value for -fsanitize")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Page.cmake)

add_subdirectory(src)
if(SKBUILD OR TENSORGLASS_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(TENSORGLASS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(SKBUILD)
  install(TARGETS tensorglass RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT wheel)
else()
  install(TARGETS tensorglass)
  include(cmake/Library.cmake)
endif()
