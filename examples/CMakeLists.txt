# Each *.cpp here is a program and a test, as is each one in a folder named after an opt-in target that was found.

function(firn_add_examples folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source})
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example_${name} PRIVATE ${library})
    firn_compile_quickly(example_${name})
    add_test(NAME examples/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:example_${name}>
        -DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/expected/${name}.txt -P ${PROJECT_SOURCE_DIR}/.ci/cmake/check-output.cmake)
    set_tests_properties(examples/${name} PROPERTIES TIMEOUT 300 ENVIRONMENT AWS_EC2_METADATA_DISABLED=true)
  endforeach()
endfunction()

firn_add_examples(${CMAKE_CURRENT_SOURCE_DIR} firn::firn)
foreach(component IN LISTS firn_found_components)
  firn_add_examples(${CMAKE_CURRENT_SOURCE_DIR}/${component} firn::${component})
endforeach()

file(GLOB command CONFIGURE_DEPENDS cli/CMakeLists.txt)
if(command)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  add_subdirectory(cli)
  set(firn_command ${PROJECT_BINARY_DIR}/bin/firn PARENT_SCOPE)
endif()
