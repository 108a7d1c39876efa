# The layouts. cuda/ adds the device back end to this library.
add_library(opweave_layout STATIC
  boxes.cpp chart.cpp columns.cpp connectors.cpp cpu.cpp fold.cpp frame.cpp lanes.cpp lattice.cpp layered.cpp
  layers.cpp legs.cpp plan.cpp precedence.cpp shelves.cpp tiers.cpp validate.cpp)
target_link_libraries(opweave_layout PUBLIC opweave_base PRIVATE opweave_thrust TBB::tbb)
set_source_files_properties(cpu.cpp PROPERTIES COMPILE_DEFINITIONS THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
if(NOT OPWEAVE_CUDA)
  target_sources(opweave_layout PRIVATE no_cuda.cpp)
endif()
