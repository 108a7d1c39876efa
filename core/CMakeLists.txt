add_library(opweave_core STATIC graph_builder.cpp graph_json.cpp json_writer.cpp limits.cpp output_file.cpp string_table.cpp)
target_link_libraries(opweave_core PUBLIC opweave_base)
