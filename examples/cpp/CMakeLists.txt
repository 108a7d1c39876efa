cmake_minimum_required(VERSION 3.25)
project(draw_network LANGUAGES CXX)

find_package(opweave 0.1 REQUIRED)

add_executable(draw_network draw_network.cpp)
target_link_libraries(draw_network PRIVATE opweave::engine)
