# The install rules, the CMake package, the pkg-config file and the CPack archive.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/firn)
# A project that asks for an earlier major version mostly builds unchanged. One that wants no later one gives a range.
write_basic_package_version_file(firn-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/firn TYPE INCLUDE)
install(TARGETS firn EXPORT firn-targets)
install(EXPORT firn-targets NAMESPACE firn:: DESTINATION ${package_dir})
install(FILES .ci/cmake/firn-config.cmake .ci/cmake/firn-dependencies.cmake
  ${PROJECT_BINARY_DIR}/firn-config-version.cmake DESTINATION ${package_dir})

# Its paths start from its own folder, so an unpacked archive works wherever it lies.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
set(pkgconfig_includedir "\${prefix}")
cmake_path(APPEND pkgconfig_includedir ${CMAKE_INSTALL_INCLUDEDIR})
if(FIRN_iconv_LIBRARY)
  set(pkgconfig_iconv " -liconv")
endif()
configure_file(.ci/cmake/firn.pc.in firn.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/firn.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME firn-${PROJECT_VERSION})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build|\\.git|\\.cache)/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
