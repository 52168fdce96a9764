# Finds the tests by their names and folders, which docs/contributing.md explains.

set(FIRN_TEST_WITHOUT "" CACHE STRING "Folders of tests to leave out")
set(FIRN_TEST_SUITE "" CACHE STRING "Build and run only this doctest suite")
find_program(FIRN_TEST_PYTHON NAMES python3 python REQUIRED DOC "Python, best with pyarrow, fastavro and duckdb")
find_program(FIRN_TEST_WEED weed DOC "SeaweedFS, the S3 server of the tests")
find_program(FIRN_TEST_POSTGRES postgres DOC "The server of PostgreSQL, which runs the DDL")
find_package(doctest REQUIRED)

# A shell command that compiles code which uses firn::compiled.
set(include_dirs "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:firn,INTERFACE_INCLUDE_DIRECTORIES>>")
set(compile "'${CMAKE_CXX_COMPILER}' -std=c++20 -DFIRN_COMPILED '-I$<JOIN:${include_dirs},' '-I>'")

list(JOIN firn_found_components "," components)
set(environment
  AWS_EC2_METADATA_DISABLED=true
  PYTHONDONTWRITEBYTECODE=1
  FIRN_SOURCE_DIR=${PROJECT_SOURCE_DIR}
  FIRN_COMPONENTS=${components}
  FIRN_TEST_CXX=${compile}
  FIRN_TEST_PYTHON=${FIRN_TEST_PYTHON})
if(FIRN_TEST_POSTGRES)
  list(APPEND environment FIRN_TEST_POSTGRES=${FIRN_TEST_POSTGRES})
endif()
if(FIRN_TEST_WEED)
  list(APPEND environment FIRN_TEST_WEED=${FIRN_TEST_WEED})
endif()
if(TARGET example_consume_kafka)
  list(APPEND environment FIRN_EXAMPLES=$<TARGET_FILE:firn_examples> FIRN_TEST_RDKAFKA=${FIRN_RDKAFKA_LIBRARY})
endif()
if(firn_command)
  list(APPEND environment FIRN_COMMAND=${firn_command})
endif()

# firn_add_test(NAME LABEL COMMAND...)
function(firn_add_test name label)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

# doctest files

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
add_executable(firn_tests main.cpp)
target_link_libraries(firn_tests PRIVATE ${firn_library} doctest::doctest)
target_include_directories(firn_tests PRIVATE .)
target_compile_definitions(firn_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS _GLIBCXX_ASSERTIONS)
firn_compile_quickly(firn_tests)
firn_merge_sources(firn_tests)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(FIRN_TEST_SUITE)
  set(suite --test-suite=${FIRN_TEST_SUITE})
endif()
foreach(file IN LISTS files)
  string(REGEX MATCH "^[^/]+" folder ${file})
  file(STRINGS ${file} in_suite REGEX "(TEST_SUITE|TEST_SUITE_BEGIN|test_suite)\\(\"${FIRN_TEST_SUITE}\"\\)")
  if(folder IN_LIST FIRN_TEST_WITHOUT OR (FIRN_TEST_SUITE AND NOT in_suite))
    continue()
  elseif(folder IN_LIST firn_found_components)
    target_link_libraries(firn_tests PRIVATE ${firn_component_targets})
  elseif(folder IN_LIST firn_components)
    continue()
  endif()
  target_sources(firn_tests PRIVATE ${file})
  string(REGEX REPLACE "_test\\.cpp$" "" name ${file})
  firn_add_test(${name} library firn_tests ${suite} --source-file=*/tests/${file})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

if(FIRN_TEST_SUITE)
  return()
endif()

# The command

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cli cli/*_test.py)
if(firn_command)
  foreach(file IN LISTS files)
    string(REGEX REPLACE "_test\\.py$" "" name ${file})
    firn_add_test(cli/${name} cli ${FIRN_TEST_PYTHON} -m unittest discover -v -s tests/cli -p ${file})
    set_tests_properties(cli/${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Ran 0 tests")
  endforeach()
endif()

# The code in the docs, which uses every opt-in target

if(firn_command AND firn_found_components STREQUAL firn_components)
  file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
  add_custom_command(OUTPUT docs.cpp DEPENDS ${pages} docs/pages.py docs/write_program.py
    COMMAND ${FIRN_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/write_program.py docs.cpp)
  add_executable(firn_docs docs.cpp)
  set_target_properties(firn_docs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(firn_docs PRIVATE ${firn_library} ${firn_component_targets})
  target_compile_options(firn_docs PRIVATE -Wno-shadow -Wno-unused)
  firn_compile_quickly(firn_docs)
  firn_add_test(docs docs ${FIRN_TEST_PYTHON} -m unittest discover -v -s tests/docs -p docs_test.py)
  set_property(TEST docs APPEND PROPERTY ENVIRONMENT FIRN_DOCS_PROGRAM=$<TARGET_FILE:firn_docs>)
endif()

# Misuse that must not compile

file(GLOB misuses CONFIGURE_DEPENDS compile_fail/*.cpp)
foreach(file IN LISTS misuses)
  cmake_path(GET file STEM name)
  firn_add_test(compile_fail/${name} compile_fail ${CMAKE_COMMAND} -DSOURCE=${file}
    -DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID} -P ${PROJECT_SOURCE_DIR}/.ci/cmake/check-misuse.cmake)
endforeach()

# Projects that use firn

if(FIRN_INSTALL AND PROJECT_IS_TOP_LEVEL)
  list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
  foreach(route find_package fetch_content)
    firn_add_test(package/${route} package ${CMAKE_COMMAND} -DROUTE=${route} -DVERSION=${PROJECT_VERSION}
      -DFIRN_BINARY_DIR=${PROJECT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
    set_property(TEST package/${route} APPEND PROPERTY ENVIRONMENT
      CXX=${CMAKE_CXX_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR} CMAKE_PREFIX_PATH=${prefixes})
  endforeach()
endif()

# Never built: it gives clang-tidy and editors a compile command for the files that only a test compiles.
file(GLOB consumer CONFIGURE_DEPENDS package/*.cpp)
add_library(firn_compiled_by_tests OBJECT EXCLUDE_FROM_ALL ${misuses} ${consumer})
target_link_libraries(firn_compiled_by_tests PRIVATE ${firn_library})
