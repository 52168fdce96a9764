# Finds the libraries behind each of firn's targets, for firn's own build and for the installed package.

set(FIRN_COMPILED_FLAGS "" CACHE STRING "More compiler flags for the compiled targets, such as -O2 in a debug build")

set(firn_components arrow codecs js xlsx xml zip)

# The two macros add to the `found` and `absent` lists of firn_find_dependencies.

macro(_firn_use_package package target)
  if(NOT TARGET ${target})
    find_package(${package} QUIET)
  endif()
  if(TARGET ${target})
    list(APPEND found ${target})
  else()
    list(APPEND absent ${package})
  endif()
endmacro()

# _firn_use_files(NAME HEADER [LIBRARY...]), for libraries that not every distribution gives a CMake package.
macro(_firn_use_files name header)
  find_path(FIRN_${name}_INCLUDE_DIR ${header})
  mark_as_advanced(FIRN_${name}_INCLUDE_DIR)
  set(files "")
  foreach(library ${ARGN})
    find_library(FIRN_${library}_LIBRARY ${library} PATH_SUFFIXES ${name})
    mark_as_advanced(FIRN_${library}_LIBRARY)
    list(APPEND files "${FIRN_${library}_LIBRARY}")
  endforeach()
  if(NOT FIRN_${name}_INCLUDE_DIR OR files MATCHES "-NOTFOUND")
    list(APPEND absent ${name})
  else()
    if(NOT TARGET firn_dependency::${name})
      add_library(firn_dependency::${name} INTERFACE IMPORTED)
      target_include_directories(firn_dependency::${name} INTERFACE "${FIRN_${name}_INCLUDE_DIR}")
      target_link_libraries(firn_dependency::${name} INTERFACE ${files})
    endif()
    list(APPEND found firn_dependency::${name})
  endif()
endmacro()

# The same, for a library that only some programs call. The others do not load it.
macro(_firn_use_files_as_needed name header library)
  if(NOT TARGET firn_dependency::${name})
    _firn_use_files(${name} ${header} ${library})
    if(TARGET firn_dependency::${name} AND NOT APPLE) # Apple's linker has no such flags.
      # One item, as CMake would reorder three. The folder keeps the library in the program's run path.
      cmake_path(GET FIRN_${library}_LIBRARY PARENT_PATH folder)
      set_target_properties(firn_dependency::${name} PROPERTIES INTERFACE_LINK_DIRECTORIES "${folder}"
        INTERFACE_LINK_LIBRARIES "-Wl,--push-state,--as-needed,${FIRN_${library}_LIBRARY},--pop-state")
    endif()
  else()
    list(APPEND found firn_dependency::${name})
  endif()
endmacro()

# Sets `targets` to what `component` (core, or one of firn_components) links, and `missing` to the names of the
# libraries that were not found.
function(firn_find_dependencies component targets missing)
  set(found "")
  set(absent "")
  if(component STREQUAL "core")
    _firn_use_package(Threads Threads::Threads)
    _firn_use_package(fmt fmt::fmt)
    _firn_use_package(simdjson simdjson::simdjson)
    _firn_use_package(FastFloat FastFloat::fast_float)
    _firn_use_files(hana boost/hana.hpp)
    _firn_use_files(xxhash xxhash.h xxhash)
    _firn_use_files(utf8proc utf8proc.h utf8proc)
    _firn_use_files_as_needed(re2 re2/re2.h re2)
    # Only <firn/sql.hpp> includes OpenSSL and Abseil's time zones, so other programs build without them.
    _firn_use_files_as_needed(openssl openssl/evp.h crypto)
    _firn_use_files_as_needed(absl_time absl/time/time.h absl_time)
    _firn_use_files_as_needed(absl_time_zone absl/time/time.h absl_time_zone)
    list(REMOVE_ITEM absent openssl absl_time absl_time_zone)
    # iconv is part of the C library, unless GNU libiconv is installed and its header hides that one.
    find_library(FIRN_iconv_LIBRARY iconv)
    if(FIRN_iconv_LIBRARY)
      _firn_use_files(iconv iconv.h iconv)
    else()
      _firn_use_files(iconv iconv.h)
    endif()
  elseif(component STREQUAL "arrow")
    _firn_use_package(Arrow Arrow::arrow_shared)
    _firn_use_package(Parquet Parquet::parquet_shared)
    _firn_use_files(aws aws/s3/S3Client.h aws-cpp-sdk-s3 aws-cpp-sdk-core aws-crt-cpp)
  elseif(component STREQUAL "codecs")
    _firn_use_files(zlib zlib.h z)
    _firn_use_files(isal isa-l/igzip_lib.h isal)
    _firn_use_files(zstd zstd.h zstd)
    _firn_use_files(bzip2 bzlib.h bz2)
    _firn_use_files(brotli brotli/decode.h brotlidec brotlienc brotlicommon)
    _firn_use_files(lzma lzma.h lzma)
    _firn_use_files(snappy snappy.h snappy)
  elseif(component STREQUAL "js")
    _firn_use_files(quickjs quickjs/quickjs.h quickjs)
  elseif(component STREQUAL "xml")
    _firn_use_files(expat expat.h expat)
  elseif(component STREQUAL "xlsx")
    _firn_use_files(expat expat.h expat)
    _firn_use_files(libzip zip.h zip)
  elseif(component STREQUAL "zip")
    _firn_use_files(libzip zip.h zip)
  endif()
  list(JOIN absent ", " absent)
  set(${targets} "${found}" PARENT_SCOPE)
  set(${missing} "${absent}" PARENT_SCOPE)
endfunction()

# Defines firn::NAME, which links the other arguments. It is an imported target and not an alias, so a library that
# links it can be exported: CMake then writes just this name, which find_package(firn) defines for the library's users.
function(firn_add_public_name name)
  add_library(firn::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(firn::${name} INTERFACE ${ARGN})
  set_target_properties(firn::${name} PROPERTIES SYSTEM OFF)
endfunction()

function(_firn_add_sources name)
  add_library(firn_${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  firn_add_public_name(${name} firn_${name})
  set_target_properties(firn_${name} PROPERTIES UNITY_BUILD OFF POSITION_INDEPENDENT_CODE ON)
  # Otherwise GCC inlines no entry point in position-independent code.
  target_compile_options(firn_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  target_compile_options(firn_${name} PRIVATE ${FIRN_COMPILED_FLAGS})
endfunction()

# Defines firn::compiled and firn::compiled_queries from the sources below `include_dir`. Each is built only if
# something links it, and by the project's own compiler and flags, so no binary interface is promised.
function(firn_add_compiled_target include_dir)
  if(TARGET firn::compiled)
    return()
  endif()
  set(queries ${include_dir}/firn/compiled/queries.cpp)
  file(GLOB engine ${include_dir}/firn/compiled/*.cpp)
  list(FILTER engine EXCLUDE REGEX "/queries[.]cpp$")

  _firn_add_sources(compiled ${engine})
  target_link_libraries(firn_compiled PUBLIC firn::firn)
  target_compile_definitions(firn_compiled PUBLIC FIRN_COMPILED
    INTERFACE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:FIRN_HAS_QUERIES>>>:FIRN_INLINE_QUERIES>)

  # Whatever links this, even through other targets, gets the property that is asked for above.
  _firn_add_sources(compiled_queries ${queries})
  target_link_libraries(firn_compiled_queries PUBLIC firn::compiled)
  set_target_properties(firn_compiled_queries PROPERTIES
    INTERFACE_FIRN_HAS_QUERIES ON COMPATIBLE_INTERFACE_BOOL FIRN_HAS_QUERIES)
endfunction()
