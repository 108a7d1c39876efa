opweave_add_test(opweave_structure_tests
  SOURCES diff_test.cpp repeats_test.cpp thorough_repeats_test.cpp views_test.cpp
  LIBRARIES opweave_networks opweave_structure opweave_test_graphs)
