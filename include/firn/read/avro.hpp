#pragma once

#include <memory>
#include <string_view>

#include <firn/core/entry_point.hpp>
#include <firn/read/reader.hpp>
#include <firn/read/signatures.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/read/avro/reader.hpp>
#endif

namespace firn {

/// Reads Avro object container files. Compressed blocks need their codec in `context::codecs`.
struct avro {
  static constexpr std::string_view name = "AVRO";

  [[nodiscard]] static FIRN_ENTRY_POINT claim claims(const opened_file& file);
  [[nodiscard]] static FIRN_ENTRY_POINT std::unique_ptr<batch_reader> open(const opened_file& file, const options& opts,
                                                                           const context& ctx);
};

#ifdef FIRN_DEFINES_ENGINE

claim avro::claims(const opened_file& file) { return detail::claim_binary(file, detail::avro_signature, {".avro"}); }

std::unique_ptr<batch_reader> avro::open(const opened_file& file, const options& opts, const context& ctx) {
  return std::make_unique<detail::avro_reader>(file, opts, ctx);
}

#endif

}  // namespace firn
