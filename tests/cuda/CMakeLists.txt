opweave_add_test(opweave_cuda_tests SOURCES force_test.cpp layered_test.cpp status_test.cpp
  LIBRARIES opweave_layout_checks opweave_render)
