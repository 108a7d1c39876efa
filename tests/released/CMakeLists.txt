# A user's project, written against the first release. .ci/package builds it against an installation.
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES CXX)

find_package(opweave 0.1 REQUIRED)

file(STRINGS ../../compat/released_headers.txt headers)
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n#include <opweave/\\0>\n")
file(WRITE ${PROJECT_BINARY_DIR}/all_headers.cpp ${headers})

add_executable(released released.cpp ${PROJECT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(released PRIVATE opweave::pipeline opweave::core opweave::importers opweave::query
                                       opweave::structure opweave::style opweave::layout opweave::render)
