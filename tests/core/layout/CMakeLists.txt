add_library(opweave_layout_checks STATIC checks.cpp samples.cpp)
target_link_libraries(opweave_layout_checks PUBLIC opweave_layout GTest::gtest)

opweave_add_test(opweave_layout_tests
  SOURCES backend_choice_test.cpp contracts_test.cpp force_shape_test.cpp force_test.cpp layered_test.cpp passes_test.cpp pieces_test.cpp
  LIBRARIES opweave_layout_checks TBB::tbb)
target_sources(opweave_layout_tests PRIVATE reading_test.cpp wide_test.cpp)
# It compares the bits of passes that it compiles itself with those of the library's.
target_sources(opweave_layout_tests PRIVATE force_passes_test.cpp)
set_source_files_properties(force_passes_test.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

add_library(opweave_mock_cuda_driver MODULE mock_cuda_driver.cpp)
target_link_options(opweave_mock_cuda_driver PRIVATE LINKER:-soname,libcuda.so.1)
opweave_add_test(opweave_device_tests SOURCES device_test.cpp LIBRARIES opweave_layout ${CMAKE_DL_LIBS})
target_compile_definitions(opweave_device_tests PRIVATE OPWEAVE_MOCK_DRIVER="$<TARGET_FILE:opweave_mock_cuda_driver>")
add_dependencies(opweave_device_tests opweave_mock_cuda_driver)
