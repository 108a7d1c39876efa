cmake_minimum_required(VERSION 3.25)
project(opweave VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects serve the program and a shared library that embeds the engine.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

option(OPWEAVE_TESTS "Build the tests" ON)
option(OPWEAVE_MICROBENCHMARKS "Build the microbenchmarks" ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

include(cmake/cuda.cmake)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)

# What every target of the project is compiled with.
add_library(opweave_base INTERFACE)
target_include_directories(opweave_base INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(opweave_base INTERFACE cxx_std_20)
target_compile_options(opweave_base INTERFACE
  "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-sign-compare;-fno-semantic-interposition>>")

add_subdirectory(core)
add_subdirectory(core/layout)
add_subdirectory(core/style)
if(OPWEAVE_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(importers)
add_subdirectory(render)
add_subdirectory(app)
if(OPWEAVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(OPWEAVE_MICROBENCHMARKS)
  add_subdirectory(benchmarks)
endif()
include(cmake/install.cmake)
