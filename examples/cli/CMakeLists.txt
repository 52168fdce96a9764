# The firn command.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
list(FILTER sources EXCLUDE REGEX "/arrow_module\\.cpp$")
add_executable(firn_command ${sources})
set_target_properties(firn_command PROPERTIES OUTPUT_NAME firn)
firn_merge_sources(firn_command)
target_link_libraries(firn_command PRIVATE ${firn_library})

foreach(component codecs js xlsx xml zip)
  if(TARGET firn::${component})
    string(TOUPPER ${component} name)
    target_link_libraries(firn_command PRIVATE firn::${component})
    target_compile_definitions(firn_command PRIVATE FIRN_COMMAND_HAS_${name})
  endif()
endforeach()
include(arrow_module.cmake)

# Without libedit, the prompt of firn sql has only the terminal's own editing.
find_path(FIRN_edit_INCLUDE_DIR histedit.h)
find_library(FIRN_edit_LIBRARY edit)
if(FIRN_edit_INCLUDE_DIR AND FIRN_edit_LIBRARY)
  target_include_directories(firn_command SYSTEM PRIVATE ${FIRN_edit_INCLUDE_DIR})
  target_link_libraries(firn_command PRIVATE ${FIRN_edit_LIBRARY})
  target_compile_definitions(firn_command PRIVATE FIRN_COMMAND_HAS_LIBEDIT)
endif()

if(NOT FIRN_INSTALL)
  return()
endif()
install(TARGETS firn_command)

# firn_install_printed(FILE FOLDER WORD...): installs what the command prints for these words.
function(firn_install_printed file folder)
  set(printed ${CMAKE_CURRENT_BINARY_DIR}/printed/${file})
  add_custom_command(TARGET firn_command POST_BUILD COMMAND firn_command ${ARGN} > ${printed} VERBATIM)
  install(FILES ${printed} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/printed)
  firn_install_printed(firn.1 ${CMAKE_INSTALL_MANDIR}/man1 help --man)
  firn_install_printed(firn ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
  firn_install_printed(_firn ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completion zsh)
  firn_install_printed(firn.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
endif()
