add_library(opweave_layout_checks STATIC checks.cpp samples.cpp)
target_link_libraries(opweave_layout_checks PUBLIC opweave_layout GTest::gtest)

opweave_add_test(opweave_layout_tests SOURCES force_test.cpp layered_test.cpp passes_test.cpp LIBRARIES opweave_layout_checks TBB::tbb)
