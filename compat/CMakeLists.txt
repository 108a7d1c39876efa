# Released interfaces whose work the engine now does.
add_library(opweave_pipeline STATIC app/outputs.cpp app/pipeline.cpp)
target_include_directories(opweave_pipeline PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(opweave_pipeline PUBLIC opweave_engine)
