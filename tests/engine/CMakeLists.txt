opweave_add_test(opweave_engine_tests
  SOURCES diagram_test.cpp stored_test.cpp tidy_test.cpp views_test.cpp LIBRARIES opweave_engine opweave_test_graphs)
