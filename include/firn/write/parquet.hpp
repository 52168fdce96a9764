#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/table.h>
#include <fmt/format.h>
#include <parquet/arrow/writer.h>
#include <parquet/properties.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
    is_wide_ = static_cast<std::uint64_t>(columns->num_fields()) * column_writer_size > max_group_size_;
    how.compression(compression_)->enable_store_decimal_as_integer()->enable_page_checksum();
    return ::parquet::arrow::FileWriter::Open(*columns, arrow::default_memory_pool(), output, how.build())
        .Value(&writer_);
  }

  arrow::Status encode(const std::shared_ptr<arrow::RecordBatch>& rows, std::uint64_t size) override {
    if (group_size_ >= max_group_size_) {
      ARROW_RETURN_NOT_OK(is_wide_ ? write_waiting() : writer_->NewBufferedRowGroup());
      group_size_ = 0;
    }
    group_size_ += size;
    if (!is_wide_) return writer_->WriteRecordBatch(*rows);
    waiting_.push_back(rows);
    return arrow::Status::OK();
  }

  /// Writes a whole row group one column after another, so that only one has a writer at a time.
  arrow::Status write_waiting() {
    if (waiting_.empty()) return arrow::Status::OK();
    const auto group = arrow::Table::FromRecordBatches(std::exchange(waiting_, {}));
    if (!group.ok()) return group.status();
    return writer_->WriteTable(**group, (*group)->num_rows());
  }

  arrow::Status close() override {
    ARROW_RETURN_NOT_OK(write_waiting());
    return writer_->Close();
  }

  /// About what Parquet's writer of one column takes before its first value.
  static constexpr std::uint64_t column_writer_size = std::uint64_t{48} << 10U;

  bool is_wide_ = false;
  std::vector<std::shared_ptr<arrow::RecordBatch>> waiting_;
  arrow::Compression::type compression_;
  std::uint64_t max_group_size_;
  std::uint64_t group_size_ = 0;
  std::unique_ptr<::parquet::arrow::FileWriter> writer_;
};

}  // namespace firn
