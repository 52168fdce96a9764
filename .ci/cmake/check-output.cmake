# Runs PROGRAM with ARGUMENT. It must succeed and, if the file EXPECTED exists, print exactly its content.

execute_process(COMMAND "${PROGRAM}" ${ARGUMENT} OUTPUT_VARIABLE output RESULT_VARIABLE status)
if(NOT status STREQUAL "0")
  message(NOTICE "${output}")
  message(FATAL_ERROR "${PROGRAM} failed: ${status}")
endif()
if(EXISTS "${EXPECTED}")
  file(READ "${EXPECTED}" expected)
  if(NOT "${output}" STREQUAL "${expected}")
    message(NOTICE "Expected:\n${expected}\nPrinted:\n${output}")
    message(FATAL_ERROR "The output differs from ${EXPECTED}")
  endif()
endif()
