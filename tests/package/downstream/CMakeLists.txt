# A project that uses the library which the project above exported.
cmake_minimum_required(VERSION 3.25)
project(downstream LANGUAGES CXX)

string(REPLACE "," ";" components "${COMPONENTS}")
find_package(firn REQUIRED COMPONENTS ${components})
include(${EXPORTED}/loader-targets.cmake)

add_executable(downstream ../consumer.cpp ../plugin.cpp)
target_link_libraries(downstream PRIVATE prices::loader)
