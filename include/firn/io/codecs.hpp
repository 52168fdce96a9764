#pragma once

#include <memory>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/io/codecs/avro_snappy.hpp>
#include <firn/io/codecs/brotli.hpp>
#include <firn/io/codecs/bzip2.hpp>
#include <firn/io/codecs/deflate.hpp>
#include <firn/io/codecs/gzip.hpp>
#include <firn/io/codecs/xz.hpp>
#include <firn/io/codecs/zstd.hpp>

// Needs the target firn::codecs.
namespace firn::codecs {

/// Every shipped codec, for `context::codecs`.
inline std::vector<std::shared_ptr<const codec>> all() {
  return {gzip(), zstd(), bzip2(), brotli(), xz(), deflate(), raw_deflate(), avro_snappy()};
}

}  // namespace firn::codecs
