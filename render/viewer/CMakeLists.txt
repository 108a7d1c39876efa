# The viewer's state and what can be done to it. It needs no window.
add_library(opweave_explore STATIC
  arrangement.cpp document.cpp explorer.cpp export.cpp flight.cpp navigator.cpp outline.cpp restructure.cpp search.cpp
  settings.cpp structure.cpp workspace.cpp)
target_link_libraries(opweave_explore PUBLIC opweave_render opweave_structure)

pkg_check_modules(WINDOW QUIET IMPORTED_TARGET glfw3 imgui)
option(OPWEAVE_VIEWER "Build the viewer's window; needs GLFW and Dear ImGui" ${WINDOW_FOUND})
if(NOT OPWEAVE_VIEWER)
  message(STATUS "Building without the viewer")
  return()
endif()

add_library(opweave_viewer STATIC
  commands.cpp dialogs.cpp display.cpp inspector.cpp layout_panel.cpp look.cpp map_panel.cpp outline_panel.cpp side_panel.cpp
  status.cpp structure_panel.cpp style_panel.cpp toolbar.cpp viewer.cpp widgets.cpp window.cpp)
target_compile_definitions(opweave_viewer PUBLIC OPWEAVE_HAS_VIEWER)
target_link_libraries(opweave_viewer PUBLIC opweave_explore PRIVATE PkgConfig::WINDOW ${CMAKE_DL_LIBS})
