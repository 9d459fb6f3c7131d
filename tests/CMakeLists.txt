include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS "*.cc")
list(FILTER test_sources EXCLUDE REGEX "/fuzz/program/[^/]*$")
add_executable(tensorglass_tests ${test_sources})
unite_by_folder(tensorglass_tests)
target_include_directories(tensorglass_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(tensorglass_tests PRIVATE TEST_DATA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/data")
# Optimising GoogleTest's macros takes far longer than running them.
target_compile_options(tensorglass_tests PRIVATE -O0)
target_link_libraries(tensorglass_tests PRIVATE tensorglass_server tensorglass_typed tensorglass_writer GTest::gmock_main)
gtest_discover_tests(tensorglass_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

set(fuzz_program fuzz/program/main.cc fuzz/program/mutator.cc)
# Without libFuzzer it is only an object, so that its entry points are still linted.
if(TENSORGLASS_SANITIZERS MATCHES "fuzzer")
  file(GLOB fuzz_sources CONFIGURE_DEPENDS "fuzz/*.cc")
  list(FILTER fuzz_sources EXCLUDE REGEX "_test[.]cc$")
  add_executable(tensorglass_fuzz ${fuzz_program} ${fuzz_sources} support/events.cc support/logs.cc)
  target_link_options(tensorglass_fuzz PRIVATE -fsanitize=fuzzer)
  # What the mutator compares says nothing of the parsers.
  set_source_files_properties(${fuzz_program} PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
else()
  add_library(tensorglass_fuzz OBJECT EXCLUDE_FROM_ALL ${fuzz_program})
endif()
set_target_properties(tensorglass_fuzz PROPERTIES UNITY_BUILD OFF)
target_include_directories(tensorglass_fuzz PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(tensorglass_fuzz PRIVATE TEST_DATA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(tensorglass_fuzz PRIVATE tensorglass_server tensorglass_typed tensorglass_writer)
