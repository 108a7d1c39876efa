add_library(opweave_fuzz_targets STATIC targets.cpp)
target_link_libraries(opweave_fuzz_targets PUBLIC opweave_data opweave_render opweave_structure opweave_test_support)

opweave_add_test(opweave_fuzz_tests SOURCES replay_test.cpp LIBRARIES opweave_fuzz_targets)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(opweave_fuzzer fuzzer.cpp)
  target_link_libraries(opweave_fuzzer PRIVATE opweave_fuzz_targets)
  target_link_options(opweave_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
