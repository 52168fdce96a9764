# What it takes to build firn, its command, its tests and its benchmarks.
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler=2
  - cmake
  - ninja
  # firn::firn
  - libboost-headers
  - fmt=12
  - simdjson=4
  - fast_float
  - xxhash
  - libutf8proc
  - libiconv
  - re2
  - openssl
  # firn::arrow
  - libarrow=25
  - libparquet=25
  # firn::codecs
  - zlib
  - isa-l
  - zstd
  - bzip2
  - brotli
  - liblzma-devel
  - snappy
  - libzip
  # firn::js
  - quickjs
  # firn::xml
  - expat
  # The command, the tests and the benchmarks
  - libedit
  - doctest
  - librdkafka
  - benchmark
