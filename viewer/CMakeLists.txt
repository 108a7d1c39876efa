# The viewer's state and what can be done to it. It knows no window and calls no OpenGL.
add_library(opweave_viewer_model STATIC
  model/bookmark.cpp model/cost_list.cpp model/exhibit.cpp model/explorer.cpp model/history.cpp model/loading.cpp
  model/navigator.cpp model/outline.cpp model/restructure.cpp model/search.cpp model/settings.cpp model/sketch.cpp
  model/workspace.cpp model/workspace_bookmarks.cpp)
target_link_libraries(opweave_viewer_model PUBLIC opweave_engine PRIVATE fmt::fmt)

if(NOT EMSCRIPTEN)
  # Times the viewer's frames, without a window.
  add_library(opweave_flight STATIC desktop/flight.cpp)
  target_link_libraries(opweave_flight PUBLIC opweave_viewer_model)
endif()

if(NOT OPWEAVE_GLFW_DIR)
  set(WINDOW_FOUND OFF)
endif()
option(OPWEAVE_VIEWER "Build the viewer's window; needs GLFW and Dear ImGui" ${WINDOW_FOUND})
if(NOT OPWEAVE_VIEWER)
  message(STATUS "Building without the viewer")
  return()
endif()

# The panels, and around them either a window or a page.
add_library(opweave_viewer STATIC
  panels/commands.cpp panels/costs_panel.cpp panels/dialogs.cpp panels/input.cpp panels/inspector.cpp
  panels/layout_panel.cpp panels/look.cpp panels/map_panel.cpp panels/memory_panel.cpp panels/outline_panel.cpp
  panels/screen.cpp panels/shaped_text.cpp panels/side_panel.cpp panels/status.cpp panels/structure_panel.cpp
  panels/style_panel.cpp panels/toolbar.cpp panels/widgets.cpp)
target_compile_definitions(opweave_viewer PUBLIC OPWEAVE_HAS_VIEWER)
target_link_libraries(opweave_viewer PUBLIC opweave_viewer_model PRIVATE PkgConfig::WINDOW PkgConfig::PIXELS)
if(EMSCRIPTEN)
  add_subdirectory(web)
else()
  target_sources(opweave_viewer PRIVATE desktop/display.cpp desktop/viewer.cpp desktop/window.cpp)
  target_include_directories(opweave_viewer SYSTEM PRIVATE ${OPWEAVE_GLFW_DIR})
endif()
