opweave_add_test(opweave_viewer_model_tests
  SOURCES page_test.cpp workspace_test.cpp LIBRARIES opweave_viewer_model opweave_test_graphs)

# The Python tests compare what this writes with the other front ends.
add_executable(opweave_drive_viewer_model drive_model.cpp)
target_link_libraries(opweave_drive_viewer_model PRIVATE opweave_cli)

if(OPWEAVE_VIEWER)
  find_package(X11 REQUIRED)
  opweave_add_test(opweave_window_tests
    SOURCES desktop.cpp window_test.cpp LIBRARIES opweave_viewer opweave_test_graphs X11::X11)
endif()
