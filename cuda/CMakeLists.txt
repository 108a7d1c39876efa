# The CUDA back end. It is part of opweave_layout, whose passes it compiles for the device.
target_sources(opweave_layout PRIVATE bundling.cu force.cu layered.cu probe.cu runtime.cpp status.cpp)
target_include_directories(opweave_layout SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
# The portable wheel has no room for line numbers.
if(NOT OPWEAVE_SOURCES)
  target_compile_options(opweave_layout PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
endif()

# For a project that requires 3.25, that version's FindCUDAToolkit fails unless the toolkit has nvToolsExt, as new
# ones do not.
block()
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit REQUIRED)
endblock()

# Programs that are all C++ must still link the runtime: shared for a simulator, else static.
if(CMAKE_CUDA_RUNTIME_LIBRARY STREQUAL "Shared")
  target_link_libraries(opweave_layout PRIVATE CUDA::cudart)
else()
  target_link_libraries(opweave_layout PRIVATE CUDA::cudart_static)
endif()
