# All fuzz targets are one translation unit, so that the library is compiled and instrumented once.

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
if(NOT sources)
  return()
endif()

set(includes "")
set(entries "")
set(names "")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM namespace)
  string(REGEX REPLACE "_fuzz$" "" name ${namespace})
  list(APPEND names ${name})
  string(APPEND includes "#include \"${source}\"\n")
  string(APPEND entries " {\"${name}\", ${namespace}::run},")
endforeach()
file(CONFIGURE OUTPUT fuzz_targets.hpp CONTENT "${includes}#define FIRN_FUZZ_TARGETS${entries}\n")

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
list(REMOVE_ITEM firn_component_targets firn::arrow) # Prebuilt, so the fuzzer could not see into it.
add_executable(firn_fuzz main.cpp)
target_include_directories(firn_fuzz PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(firn_fuzz PRIVATE -UNDEBUG -gline-tables-only ${sanitizers})
target_link_options(firn_fuzz PRIVATE ${sanitizers})
target_link_libraries(firn_fuzz PRIVATE ${firn_library} ${firn_component_targets})

# A short run of each, to show that it still works on its seeds.
foreach(name IN LISTS names)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  add_test(NAME fuzz/${name}
    COMMAND firn_fuzz -max_total_time=2 -timeout=60 corpus/${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  set_tests_properties(fuzz/${name} PROPERTIES LABELS fuzz ENVIRONMENT FIRN_FUZZ_TARGET=${name} TIMEOUT 600)
endforeach()
