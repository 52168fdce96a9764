#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <firn/read/parquet.hpp>
#include <firn/write/file_format.hpp>
#include <firn/write/parquet.hpp>

namespace firn {
namespace detail {

class parquet_files final : public file_format {
 public:
  [[nodiscard]] std::string_view name() const override { return parquet::name; }
  [[nodiscard]] std::unique_ptr<batch_reader> open(const opened_file& file, const options& opts, const context& ctx,
                                                   std::span<const std::uint32_t> ids) const override {
    return std::make_unique<parquet_reader>(file, opts, ctx, ids);
  }
  [[nodiscard]] std::unique_ptr<any_sink> create(std::unique_ptr<byte_sink> target,
                                                 const options& opts) const override {
    return make_sink<parquet_writer>(std::move(target), opts);
  }
};

}  // namespace detail

/// Parquet, for `context::formats`. Needs the target firn::arrow.
inline std::shared_ptr<const file_format> parquet_format() { return std::make_shared<const detail::parquet_files>(); }

}  // namespace firn
