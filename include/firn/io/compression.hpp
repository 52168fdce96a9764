#pragma once

#include <cstddef>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/context.hpp>
#include <firn/core/options.hpp>
#include <firn/io/bytes.hpp>

namespace firn::detail {

/// The length of the codec's ending that a name has, or 0.
inline std::size_t codec_ending(const codec& format, std::string_view name) {
  for (const std::string_view ending : format.endings()) {
    if (ends_ignoring_case(name, ending)) return ending.size();
  }
  return 0;
}

/// The codec that `COMPRESSION` names, or else that the first bytes or the name show. Null for none.
inline const codec* codec_for(std::string_view name, std::string_view head, const options& opts, const context& ctx) {
  for (const std::string_view inner : {"NONE", "SNAPPY", "LZO"}) {  // The last two lie within Parquet files.
    if (equals_ignoring_case(opts.compression, inner) && (inner == "NONE" || !head.empty())) return nullptr;
  }
  if (!opts.compression.empty() && !equals_ignoring_case(opts.compression, "AUTO")) {
    for (const auto& format : ctx.codecs) {
      if (equals_ignoring_case(format->name(), opts.compression)) return format.get();
    }
    throw_usage(
        fmt::format("there is no codec for COMPRESSION={}", opts.compression),
        "firn has GZIP, BZ2, BROTLI, ZSTD, XZ, DEFLATE and RAW_DEFLATE (in C++, lend them from <firn/io/codecs.hpp>)");
  }
  for (const auto& format : ctx.codecs) {
    if (!head.empty() && format->recognises(head)) return format.get();
  }
  for (const auto& format : ctx.codecs) {
    if (codec_ending(*format, name) != 0) return format.get();
  }
  return nullptr;
}

}  // namespace firn::detail
