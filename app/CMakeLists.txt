add_executable(opweave main.cpp)
target_link_libraries(opweave PRIVATE opweave_importers)
set_target_properties(opweave PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
