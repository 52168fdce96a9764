# How firn's own tests, examples and benchmarks are compiled. None of it reaches a project that uses firn.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  add_compile_options(-Wno-c2y-extensions) # doctest and Google Benchmark use __COUNTER__
endif()
if(FIRN_WERROR)
  add_compile_options(-Werror)
endif()

if(FIRN_USE_COMPILED)
  set(firn_library firn::compiled_queries)
else()
  set(firn_library firn::firn)
endif()

# For programs that take longer to optimise than to run. They keep their assertions.
function(firn_compile_quickly target)
  target_compile_options(${target} PRIVATE -O0 -UNDEBUG)
endfunction()

# Every translation unit compiles the library's inline code again, so the target's sources are merged into one.
function(firn_merge_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
