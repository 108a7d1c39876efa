opweave_add_test(opweave_render_tests
  SOURCES ../core/query/query_test.cpp ../core/style/names_test.cpp ../core/style/style_test.cpp
    cards_test.cpp outputs_test.cpp scene_test.cpp
  LIBRARIES opweave_flight opweave_test_graphs)
target_include_directories(opweave_render_tests SYSTEM PRIVATE ${OPWEAVE_RAPIDJSON_DIR})

opweave_add_test(opweave_text_tests SOURCES beside_edges_test.cpp bidi_test.cpp LIBRARIES opweave_render opweave_layout opweave_test_graphs)
