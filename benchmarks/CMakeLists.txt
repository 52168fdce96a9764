# Every *.cpp here is part of one optimised program, which only benchmarks/run builds.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  find_package(benchmark REQUIRED)
  add_executable(firn_benchmarks ${sources})
  target_include_directories(firn_benchmarks PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(firn_benchmarks PRIVATE ${firn_library} ${firn_component_targets} benchmark::benchmark_main)
  firn_merge_sources(firn_benchmarks)
endif()

# Programs that benchmarks/run measures or runs. They are stripped, so that their size is that of their code.
file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp)
foreach(source IN LISTS programs ITEMS ${PROJECT_SOURCE_DIR}/examples/sampling_study.cpp)
  cmake_path(GET source STEM name)
  add_executable(benchmark_${name} ${source})
  target_link_libraries(benchmark_${name} PRIVATE firn::firn)
  target_link_options(benchmark_${name} PRIVATE -s)
endforeach()
target_link_libraries(benchmark_sampling_study PRIVATE ${firn_library})
target_link_libraries(benchmark_compiled_engine PRIVATE firn::compiled)
target_link_libraries(benchmark_read_rows PRIVATE ${firn_library})

# The peer's header is copied, as its folder's parent may hold another toolchain's system headers.
find_file(FIRN_FCCP_HEADER libfccp/csv.h DOC "fast-cpp-csv-parser, a peer of read_rows")
if(FIRN_FCCP_HEADER)
  configure_file(${FIRN_FCCP_HEADER} fccp/csv.h COPYONLY)
  add_executable(benchmark_fccp_rows peers/fccp_rows.cpp)
  target_include_directories(benchmark_fccp_rows SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/fccp)
  target_compile_options(benchmark_fccp_rows PRIVATE -Wno-error) # g++ warns within the peer's header.
endif()
