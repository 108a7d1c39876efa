opweave_add_test(opweave_engine_tests
  SOURCES analysis_test.cpp costs_test.cpp diagram_test.cpp engines_test.cpp hide_test.cpp map_test.cpp overview_test.cpp
          passes_test.cpp profile_test.cpp sizes_test.cpp stored_test.cpp tidy_test.cpp views_test.cpp
  LIBRARIES opweave_engine opweave_networks opweave_test_graphs)
target_include_directories(opweave_engine_tests SYSTEM PRIVATE ${OPWEAVE_RAPIDJSON_DIR})
