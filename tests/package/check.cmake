# Builds and runs the project in this folder, which gets firn by ROUTE: find_package or fetch_content.
cmake_minimum_required(VERSION 3.25)

set(work ${FIRN_BINARY_DIR}/tests/package/${ROUTE})
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})
unset(ENV{CMAKE_BUILD_TYPE})

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# expect(TEXT COMMAND...): the command must print the text, among other things.
function(expect text)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE printed)
  string(FIND "${printed}" "${text}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "expected '${text}' from ${ARGN}, but got:\n${printed}")
  endif()
endfunction()

function(check_command firn)
  file(WRITE ${work}/prices.csv "item,price\ntea,9.50\npot,12\n")
  run(${firn} load db prices prices.csv)
  expect("pot,12.00" ${firn} export db prices --to csv)
  if("$ENV{FIRN_COMPONENTS}" MATCHES "arrow")
    run(${firn} export db prices -o prices.parquet)
    expect("pot,12.00" ${firn} cat prices.parquet --to csv)
  endif()
endfunction()

function(check_pkg_config prefix)
  find_program(pkg_config pkg-config REQUIRED)
  string(REPLACE ":" ";" libraries "$ENV{CMAKE_PREFIX_PATH}")
  list(TRANSFORM libraries APPEND /lib)
  list(JOIN libraries "/pkgconfig:" others)
  set(ENV{PKG_CONFIG_PATH} "${prefix}/share/pkgconfig:${others}/pkgconfig")
  execute_process(COMMAND ${pkg_config} --cflags --libs "firn = ${VERSION}" OUTPUT_VARIABLE flags
    COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  list(TRANSFORM libraries PREPEND -Wl,-rpath,)
  run($ENV{CXX} -std=c++20 ${CMAKE_CURRENT_LIST_DIR}/one_file.cpp ${flags} ${libraries} -o one_file)
  expect("NUMBER(4,2)" ${work}/one_file)
endfunction()

if(ROUTE STREQUAL "find_package")
  run(${CMAKE_CPACK_COMMAND} --config ${FIRN_BINARY_DIR}/CPackConfig.cmake -B ${work})
  run(${CMAKE_COMMAND} -E tar xf firn-${VERSION}.tar.gz)
  set(source_of_firn -Dfirn_ROOT=${work}/firn-${VERSION})
  if(DEFINED ENV{FIRN_COMMAND})
    check_command(${work}/firn-${VERSION}/bin/firn)
  endif()
  check_pkg_config(${work}/firn-${VERSION})
else()
  # A repository of its own, so that changes which are not committed yet are tested too.
  foreach(entry .ci CMakeLists.txt include tests examples benchmarks)
    file(COPY $ENV{FIRN_SOURCE_DIR}/${entry} DESTINATION ${work}/firn)
  endforeach()
  set(git git -C firn -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
  run(${git} init --quiet --initial-branch=main)
  run(${git} add .)
  run(${git} commit --quiet --message=snapshot)
  set(source_of_firn -DFIRN_GIT_URL=file://${work}/firn)
endif()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B build --no-warn-unused-cli
  ${source_of_firn} -DVERSION=${VERSION} -DCOMPONENTS=$ENV{FIRN_COMPONENTS})
run(${CMAKE_COMMAND} --build build --parallel 1)
expect("firn ${VERSION}: 3 rows, NUMBER(6,3)" ${work}/build/consumer)

if(ROUTE STREQUAL "fetch_content")
  # With FIRN_INSTALL, the project installs firn beside its own library. To save time, its user's build is only generated.
  run(${CMAKE_COMMAND} build -DFIRN_INSTALL=ON)
  run(${CMAKE_COMMAND} --install build --prefix installed)
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/downstream -B downstream -Dfirn_ROOT=${work}/installed
    -DEXPORTED=${work}/installed/share/cmake/loader -DCOMPONENTS=$ENV{FIRN_COMPONENTS})
endif()
