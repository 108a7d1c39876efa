# Decides whether and for which GPU the CUDA back end is built. Defines the option OPWEAVE_CUDA.

find_program(OPWEAVE_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc PATHS $ENV{CUDA_HOME}/bin /usr/local/cuda/bin)
if(OPWEAVE_NVCC)
  set(has_nvcc ON)
else()
  set(has_nvcc OFF)
endif()
option(OPWEAVE_CUDA "Build the CUDA back end" ${has_nvcc})

# A machine with a GPU that this nvcc knows builds for that GPU alone. Any other is taken to build for a node
# elsewhere. It makes machine code for sm_80 (which also runs on sm_86 and sm_89) and sm_90, and PTX that the driver
# compiles for other cards, at a cost of some seconds in every fresh container.
function(opweave_local_architecture result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  execute_process(COMMAND ${OPWEAVE_NVCC} --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
  set(${result} 75-virtual 80-real 90-real PARENT_SCOPE)
  if(capability MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    if(known MATCHES "compute_${architecture}\n")
      set(${result} ${architecture} PARENT_SCOPE)
    endif()
  endif()
endfunction()

if(OPWEAVE_CUDA)
  if(NOT OPWEAVE_NVCC)
    message(FATAL_ERROR "nvcc was not found: put it on PATH, or configure with -DOPWEAVE_CUDA=OFF")
  endif()
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${OPWEAVE_NVCC})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    opweave_local_architecture(CMAKE_CUDA_ARCHITECTURES)
  endif()
  enable_language(CUDA)
  # CMake 3.25.0 and 3.25.1 do not know nvcc's flag for C++20.
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
endif()
