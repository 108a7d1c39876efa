# The viewer's state and what can be done to it. It needs no window.
add_library(opweave_explore STATIC
  model/arrangement.cpp model/document.cpp model/explorer.cpp model/export.cpp desktop/flight.cpp model/navigator.cpp model/outline.cpp model/restructure.cpp model/search.cpp
  model/settings.cpp model/structure.cpp model/workspace.cpp)
target_link_libraries(opweave_explore PUBLIC opweave_render opweave_structure)

pkg_check_modules(WINDOW QUIET IMPORTED_TARGET glfw3 imgui)
option(OPWEAVE_VIEWER "Build the viewer's window; needs GLFW and Dear ImGui" ${WINDOW_FOUND})
if(NOT OPWEAVE_VIEWER)
  message(STATUS "Building without the viewer")
  return()
endif()

add_library(opweave_viewer STATIC
  panels/commands.cpp panels/dialogs.cpp desktop/display.cpp panels/inspector.cpp panels/layout_panel.cpp panels/look.cpp panels/map_panel.cpp panels/outline_panel.cpp panels/shaped_text.cpp panels/side_panel.cpp
  panels/status.cpp panels/structure_panel.cpp panels/style_panel.cpp panels/toolbar.cpp desktop/viewer.cpp panels/widgets.cpp desktop/window.cpp)
target_compile_definitions(opweave_viewer PUBLIC OPWEAVE_HAS_VIEWER)
target_link_libraries(opweave_viewer PUBLIC opweave_explore PRIVATE PkgConfig::WINDOW ${CMAKE_DL_LIBS})
