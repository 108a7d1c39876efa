add_library(opweave_engine STATIC
  arrange.cpp diagram.cpp document.cpp keyed_map.cpp landmarks.cpp legible.cpp option_table.cpp options.cpp
  output_set.cpp reports.cpp source.cpp stored.cpp style_files.cpp timeline.cpp writers.cpp
  ../core/dot/cluster_ends.cpp ../core/dot/positions.cpp
  color_by.cpp comparison.cpp cost_table.cpp exchange.cpp node_table.cpp web_page.cpp without_weights.cpp)

set(OPWEAVE_PAGE ${PROJECT_SOURCE_DIR}/build/web/viewer.html CACHE FILEPATH "The browser viewer, if ./dev web has built it")
if(NOT EMSCRIPTEN)
  file(GLOB page CONFIGURE_DEPENDS ${OPWEAVE_PAGE})
endif()
if(NOT page)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/no_page)
  file(CONFIGURE OUTPUT ${page} CONTENT "")
endif()
opweave_embed(opweave_engine kEmptyPage ${page})

target_include_directories(opweave_engine PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(opweave_engine
  PUBLIC opweave_data opweave_importers opweave_layout opweave_render opweave_structure PRIVATE fmt::fmt)
