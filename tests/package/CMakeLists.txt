# A project outside firn's tree. With FIRN_GIT_URL it gets firn by FetchContent, and otherwise by find_package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

string(REPLACE "," ";" components "${COMPONENTS}")

if(FIRN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(firn GIT_REPOSITORY ${FIRN_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(firn)
  get_property(entered DIRECTORY ${firn_SOURCE_DIR} PROPERTY SUBDIRECTORIES)
  if(entered OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "firn added its own programs or settings to this build: ${entered} ${CMAKE_BUILD_TYPE}")
  endif()
else()
  find_package(firn QUIET COMPONENTS no_such_component)
  if(firn_FOUND)
    message(FATAL_ERROR "firn claims a component that it does not have")
  endif()
  find_package(firn 1.0 REQUIRED)
  find_package(firn ${VERSION} EXACT REQUIRED COMPONENTS ${components})
endif()

list(TRANSFORM components PREPEND firn::)

# A static library that is exported, inside a shared library, inside a program.
add_library(loader STATIC loader.cpp)
set_target_properties(loader PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(loader PRIVATE firn::compiled ${components})
install(TARGETS loader EXPORT loader-targets)
install(EXPORT loader-targets NAMESPACE prices:: DESTINATION share/cmake/loader)

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE loader)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE plugin)

# The other two targets can be exported as well.
add_library(others INTERFACE)
target_link_libraries(others INTERFACE firn::firn firn::compiled_queries)
install(TARGETS others EXPORT loader-targets)
