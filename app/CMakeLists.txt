find_package(fmt REQUIRED)

add_library(opweave_pipeline STATIC
  csv.cpp data_file.cpp machine.cpp outputs.cpp pipeline.cpp reports.cpp style_files.cpp)
target_link_libraries(opweave_pipeline PUBLIC opweave_importers opweave_layout opweave_render PRIVATE TBB::tbb)

target_sources(opweave_pipeline PRIVATE comparison.cpp)
target_link_libraries(opweave_pipeline PUBLIC opweave_structure)

add_library(opweave_networks STATIC bench/edits.cpp bench/networks.cpp)
target_link_libraries(opweave_networks PUBLIC opweave_core)

add_library(opweave_cli STATIC
  bench/bench.cpp bench/measure.cpp command.cpp console.cpp flags.cpp layout_flags.cpp output_set.cpp run.cpp)
target_link_libraries(opweave_cli PUBLIC opweave_pipeline PRIVATE opweave_networks fmt::fmt)
target_sources(opweave_cli PRIVATE view_flags.cpp)
target_sources(opweave_cli PRIVATE bench/frames.cpp view.cpp)
target_link_libraries(opweave_cli PUBLIC opweave_explore $<TARGET_NAME_IF_EXISTS:opweave_viewer>)
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS OPWEAVE_VERSION="${PROJECT_VERSION}")

add_executable(opweave main.cpp)
target_link_libraries(opweave PRIVATE opweave_cli)
set_target_properties(opweave PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS opweave)
