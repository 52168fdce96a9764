# Every *.cpp here is part of one optimised program, which only benchmarks/run builds.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  find_package(benchmark REQUIRED)
  add_executable(firn_benchmarks ${sources})
  target_include_directories(firn_benchmarks PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(firn_benchmarks PRIVATE firn::firn ${firn_component_targets} benchmark::benchmark_main)
  firn_merge_sources(firn_benchmarks 1)
endif()
