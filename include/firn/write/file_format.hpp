#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <firn/read/reader.hpp>
#include <firn/write/any_sink.hpp>

namespace firn {

/// A typed format, for code that must not depend on its library. Lend it through `context::formats`.
class file_format : public detail::interface {
 public:
  /// As the option `TYPE` spells it: `PARQUET`.
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// As a `reader`'s. Columns that have an id in the file have it in the schema. Unless `ids` is empty, those with
  /// another id are left out.
  [[nodiscard]] virtual std::unique_ptr<batch_reader> open(const opened_file& file, const options& opts,
                                                           const context& ctx,
                                                           std::span<const std::uint32_t> ids) const = 0;
  /// `target` should not compress: `COMPRESSION` is for the format's own blocks.
  [[nodiscard]] virtual std::unique_ptr<any_sink> create(std::unique_ptr<byte_sink> target,
                                                         const options& opts) const = 0;
};

namespace detail {

inline const file_format& lent_parquet(const context& ctx) {
  for (const auto& format : ctx.formats) {
    if (format->name() == "PARQUET") return *format;
  }
  throw_usage("this needs Parquet, which the program has not lent",
              "add firn::parquet_format() from <firn/write/parquet_format.hpp> to context::formats");
}

}  // namespace detail
}  // namespace firn
