# Each *.cpp here is a program and a test, as is each one in a folder named after an opt-in target that was found.
# `example_NAME` builds one. The tests use `firn_examples`, which holds them all, so that firn is compiled only once.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(component IN LISTS firn_found_components)
  file(GLOB more CONFIGURE_DEPENDS ${component}/*.cpp)
  list(APPEND sources ${more})
endforeach()

# The Kafka example needs a broker, so tests/cli/kafka_test.py runs it.
find_path(FIRN_RDKAFKA_INCLUDE librdkafka/rdkafka.h DOC "For examples/kafka")
find_library(FIRN_RDKAFKA_LIBRARY rdkafka DOC "For examples/kafka")
if(FIRN_RDKAFKA_INCLUDE AND FIRN_RDKAFKA_LIBRARY)
  list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/kafka/consume_kafka.cpp)
endif()

set(includes "")
set(choices "")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name} EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(example_${name} PRIVATE ${firn_library} ${firn_component_targets})
  string(APPEND includes "#define main(...) EXAMPLE_MAIN(${name}, __VA_ARGS__)\n#include \"${source}\"\n#undef main\n")
  string(APPEND choices "  if (name == \"${name}\") return run_example(${name}_main, argc - 1, argv + 1);\n")
  if(name STREQUAL "consume_kafka")
    continue()
  endif()
  add_test(NAME examples/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:firn_examples> -DARGUMENT=${name}
      -DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/expected/${name}.txt -P ${PROJECT_SOURCE_DIR}/.ci/cmake/check-output.cmake)
  set_tests_properties(examples/${name} PROPERTIES TIMEOUT 300 ENVIRONMENT AWS_EC2_METADATA_DISABLED=true)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/.ci/cmake/all-examples.cpp.in all_examples.cpp @ONLY)
add_executable(firn_examples ${CMAKE_CURRENT_BINARY_DIR}/all_examples.cpp)
target_link_libraries(firn_examples PRIVATE ${firn_library} ${firn_component_targets})
firn_compile_quickly(firn_examples)
if(TARGET example_consume_kafka)
  foreach(program example_consume_kafka firn_examples)
    target_include_directories(${program} SYSTEM PRIVATE ${FIRN_RDKAFKA_INCLUDE})
    target_link_libraries(${program} PRIVATE ${FIRN_RDKAFKA_LIBRARY})
  endforeach()
endif()
