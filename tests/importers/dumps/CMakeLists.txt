# Tests of the readers of compilers' dumps.
opweave_add_test(opweave_dump_tests SOURCES torch_test.cpp xla_test.cpp LIBRARIES opweave_structure opweave_test_graphs)
