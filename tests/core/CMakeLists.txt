opweave_add_test(opweave_core_tests SOURCES core_test.cpp parallel_test.cpp text_test.cpp types_test.cpp LIBRARIES opweave_core)
opweave_add_test(opweave_thread_tests SOURCES threads_test.cpp LIBRARIES opweave_core TBB::tbb)
