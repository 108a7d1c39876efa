add_library(opweave_networks STATIC bench/edits.cpp bench/networks.cpp)
target_link_libraries(opweave_networks PUBLIC opweave_core)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bench/igraph_peer.py)
file(READ bench/igraph_peer.py script)
file(CONFIGURE OUTPUT igraph_peer.inc CONTENT "R\"py(@script@)py\"" @ONLY)
set_source_files_properties(bench/peer.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_library(opweave_cli STATIC
  bench/bench.cpp bench/frames.cpp bench/measure.cpp bench/peer.cpp bench/plot.cpp bench/process.cpp bench/quality.cpp
  bench/report.cpp command.cpp completion.cpp console.cpp doctor.cpp flags.cpp graphviz_names.cpp layout_flags.cpp
  run.cpp serve/guard.cpp serve/serve.cpp serve/server.cpp serve/supplier.cpp view.cpp)
target_link_libraries(opweave_cli
  PUBLIC opweave_engine opweave_flight $<TARGET_NAME_IF_EXISTS:opweave_viewer>
  PRIVATE opweave_networks fmt::fmt ${OPWEAVE_HTTP_LIBRARY})
target_compile_definitions(opweave_cli PRIVATE OPWEAVE_VERSION="${PROJECT_VERSION}")

add_executable(opweave ../core/platform/allocator.cpp main.cpp)
target_link_libraries(opweave PRIVATE opweave_cli)
set_target_properties(opweave PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
