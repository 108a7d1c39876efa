# The layouts and bundling. cuda/ adds the device back end to this library.
add_library(opweave_layout STATIC
  backend_choice.cpp device.cpp free_edges.cpp group_boxes.cpp lay_out.cpp sort_keys.cpp validate.cpp
  bundling/cpu.cpp
  force/compaction.cpp force/cpu.cpp force/cpu_moves.cpp force/force.cpp force/groups.cpp force/hybrid.cpp force/lengths.cpp
  force/nested.cpp force/overlaps.cpp force/separation.cpp force/shaping.cpp
  layered/boxes.cpp layered/columns.cpp layered/connectors.cpp layered/contracts.cpp layered/cpu.cpp
  layered/draw_pieces.cpp layered/equal_strips.cpp layered/fold.cpp layered/frame.cpp layered/gap_routing.cpp
  layered/initial_order.cpp layered/lanes.cpp layered/layer_assignment.cpp layered/layered.cpp
  layered/leg_wishes.cpp layered/legs.cpp layered/loops.cpp layered/one_piece.cpp layered/piece_copies.cpp
  layered/piece_graphs.cpp layered/pieces.cpp
  layered/plan.cpp layered/precedence.cpp layered/proper_graph.cpp layered/prototypes.cpp layered/sections.cpp
  layered/shelves.cpp layered/sparse_graph.cpp layered/stamping.cpp layered/tiers.cpp layered/titles.cpp
  layered/tree_order.cpp layered/tree_tiers.cpp layered/visits.cpp)
target_link_libraries(opweave_layout PUBLIC opweave_core)
# Unfused arithmetic gives the same bits on every back end.
target_compile_options(opweave_layout PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno -fopenmp-simd> $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
target_compile_options(opweave_layout PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:$<$<CONFIG:Release>:-O3>>)
# Lets loops with comparisons be vectorised. It changes no value.
set_source_files_properties(force/cpu.cpp force/cpu_moves.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
if(EMSCRIPTEN)
  target_compile_options(opweave_layout PRIVATE -O2)
endif()
if(NOT OPWEAVE_CUDA)
  target_sources(opweave_layout PRIVATE no_cuda.cpp)
endif()
if(EMSCRIPTEN)
  # The browser's build has no vector instructions.
  target_compile_options(opweave_layout PRIVATE -Wno-pass-failed)
endif()
