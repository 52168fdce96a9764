#pragma once

#include <fmt/format.h>
#include <parquet/arrow/writer.h>
#include <parquet/properties.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/write/arrow_sink.hpp>

namespace firn {
namespace detail {

inline arrow::Compression::type parquet_compression(std::string_view given) {
  const std::string name = upper_case(given);
  if (name.empty() || name == "AUTO" || name == "SNAPPY") return arrow::Compression::SNAPPY;
  if (name == "ZSTD") return arrow::Compression::ZSTD;
  if (name == "GZIP") return arrow::Compression::GZIP;
  if (name == "BROTLI") return arrow::Compression::BROTLI;
  if (name == "LZ4") return arrow::Compression::LZ4;
  if (name == "NONE") return arrow::Compression::UNCOMPRESSED;
  throw_usage(fmt::format("Parquet has no COMPRESSION={}", given), "use SNAPPY, ZSTD, GZIP, BROTLI, LZ4 or NONE");
}

}  // namespace detail

/// A sink for a Parquet file, with `notes()` on what it could not hold. `COMPRESSION` is that of the pages, so `target`
/// should not compress. Fields that have an id keep it. Needs the target firn::arrow.
class parquet_writer final : public detail::arrow_sink {
 public:
  explicit parquet_writer(std::unique_ptr<byte_sink> target, const options& opts = {})
      : arrow_sink(std::move(target), opts, "Parquet"),
        compression_(detail::parquet_compression(opts.compression)),
        max_group_size_(std::min(opts.memory_limit / 4, std::uint64_t{128} << 20U)) {}
  /// Parquet's destructor writes the footer, which an unfinished file must not get.
  ~parquet_writer() override { abort(); }

 private:
  arrow::Status open(const std::shared_ptr<arrow::Schema>& columns,
                     const std::shared_ptr<arrow::io::OutputStream>& output) override {
    ::parquet::WriterProperties::Builder how;
    how.compression(compression_)->enable_store_decimal_as_integer()->enable_page_checksum();
    return ::parquet::arrow::FileWriter::Open(*columns, arrow::default_memory_pool(), output, how.build())
        .Value(&writer_);
  }

  arrow::Status encode(const arrow::RecordBatch& rows, std::uint64_t size) override {
    if (group_size_ >= max_group_size_) {
      ARROW_RETURN_NOT_OK(writer_->NewBufferedRowGroup());
      group_size_ = 0;
    }
    group_size_ += size;
    return writer_->WriteRecordBatch(rows);
  }

  arrow::Status close() override { return writer_->Close(); }

  arrow::Compression::type compression_;
  std::uint64_t max_group_size_;
  std::uint64_t group_size_ = 0;
  std::unique_ptr<::parquet::arrow::FileWriter> writer_;
};

}  // namespace firn
