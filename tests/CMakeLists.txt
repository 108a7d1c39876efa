find_package(GTest REQUIRED)

# opweave_add_test(NAME SOURCES file... LIBRARIES target...): a GoogleTest program, run by CTest as one test.
function(opweave_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} opweave_test_support GTest::gmock GTest::gtest_main)
  # Optimising GoogleTest's macros takes most of a test's build time.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

add_library(opweave_test_support STATIC support/files.cpp)
target_link_libraries(opweave_test_support PUBLIC opweave_base)
target_compile_definitions(opweave_test_support PRIVATE OPWEAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(opweave_test_graphs STATIC support/graphs.cpp)
target_link_libraries(opweave_test_graphs PUBLIC opweave_importers)

add_subdirectory(core)
add_subdirectory(core/layout)
add_subdirectory(core/structure)
if(OPWEAVE_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(importers)
add_subdirectory(render)
add_subdirectory(engine)
add_subdirectory(viewer)
add_subdirectory(app)
add_subdirectory(fuzz)
