add_library(opweave_core STATIC
  buckets.cpp dot/settings.cpp graph_builder.cpp graph_json.cpp json_writer.cpp large_arrays.cpp limits.cpp
  output_file.cpp platform/library.cpp real_number.cpp string_table.cpp utf8.cpp
  types/element_type.cpp types/fixed_sizes.cpp types/parse_size.cpp types/parse_type.cpp types/size_expr.cpp
  types/value_type.cpp types/value_types.cpp)
target_include_directories(opweave_core SYSTEM PRIVATE ${OPWEAVE_FAST_FLOAT_DIR} ${OPWEAVE_RAPIDJSON_DIR} ${OPWEAVE_UTFCPP_DIR})
target_link_libraries(opweave_core PUBLIC opweave_base PRIVATE ${CMAKE_DL_LIBS})
target_sources(opweave_core PRIVATE platform/$<IF:$<PLATFORM_ID:Linux>,linux,generic>.cpp)
if(EMSCRIPTEN)
  target_sources(opweave_core PRIVATE platform/no_threads.cpp)
else()
  target_sources(opweave_core PRIVATE head_start.cpp parallel.cpp threads.cpp)
  target_link_libraries(opweave_core PRIVATE TBB::tbb)
endif()

# What is found out about a graph, and the queries that ask for it.
add_library(opweave_query STATIC
  analysis/analyses.cpp analysis/flow.cpp analysis/gradients.cpp analysis/motifs.cpp analysis/patterns.cpp
  analysis/phases.cpp analysis/roles.cpp analysis/signs.cpp analysis/trips.cpp analysis/verbs.cpp
  costs/costs.cpp costs/measures.cpp costs/memory.cpp costs/op_view.cpp costs/products.cpp
  query/fields.cpp query/folded_nodes.cpp query/op_class.cpp query/parse_query.cpp query/pattern.cpp query/query.cpp
  query/loop_trips.cpp query/reach.cpp query/short_names.cpp
  repeats/confirm.cpp repeats/folds.cpp repeats/like_blocks.cpp repeats/likeness.cpp repeats/periods.cpp
  repeats/repeats.cpp repeats/sequence.cpp repeats/spine_order.cpp repeats/thorough.cpp)
target_link_libraries(opweave_query PUBLIC opweave_core PRIVATE fmt::fmt PkgConfig::RE2)

# Views and diff: functions from graphs to graphs.
add_library(opweave_structure STATIC
  diff/anchors.cpp diff/cycles.cpp diff/diff.cpp diff/matching.cpp diff/merge.cpp diff/signatures.cpp
  overview/architecture.cpp overview/cut.cpp overview/layers.cpp overview/mirror.cpp overview/names.cpp
  overview/overview.cpp overview/sequence.cpp
  views/bridges.cpp views/collapse.cpp views/compact.cpp views/filter.cpp views/redraw.cpp views/repeated_calls.cpp
  views/roll.cpp views/steps.cpp views/tidy.cpp views/tidy_notes.cpp views/tidy_plan.cpp
  views/structure.cpp views/summed_data.cpp views/totals.cpp views/view.cpp views/view_builder.cpp)
target_link_libraries(opweave_structure PUBLIC opweave_query PRIVATE fmt::fmt)
