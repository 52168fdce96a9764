#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/expr/vectors.hpp>
#include <firn/io/output.hpp>
#include <firn/store/segment.hpp>
#include <firn/write/csv.hpp>
#include <firn/write/file_format.hpp>

// Rows into a series of files, as Snowflake unloads them.
namespace firn::detail {

/// Writes the one nested value of each row on a line.
class json_value_writer {
 public:
  explicit json_value_writer(std::unique_ptr<byte_sink> target) : out_(std::move(target)) {}

  static void begin(const schema& /*columns*/) {}
  void write(const batch& rows) {
    const column& values = rows.columns.front();
    for (std::size_t row = 0; row < rows.rows; ++row) {
      values.is_null(row) ? void(out_.text() += "null") : append_cell(out_.text(), values, row);
      out_.end_line();
    }
    out_.flush();
  }
  void commit() { out_.finish(); }
  void abort() noexcept { out_.abandon(); }

 private:
  text_output out_;
};

struct unloaded_file {
  std::string path{};
  std::uint64_t rows = 0;
  std::uint64_t plain_bytes = 0;  ///< Before compression.
  std::uint64_t bytes = 0;
  bool finished = false;
};

struct unload_plan {
  options format;                        ///< CSV, JSON or PARQUET, with a COMPRESSION that is not AUTO.
  std::uint64_t file_size = UINT64_MAX;  ///< A file ends at about this size before compression.
  bool partitioned = false;              ///< Then the last column is a text, sorted, and is not written.
  /// The path of a partition's file of this number, from 0.
  std::function<std::string(const value& partition, std::size_t number)> path{};
  std::function<std::unique_ptr<byte_sink>(const std::string& path)> create{};
};

/// A sink. No rows make no file.
class unloader {
 public:
  unloader(unload_plan plan, context ctx) : plan_(std::move(plan)), ctx_(std::move(ctx)) {}

  void begin(const schema& columns) {
    columns_ = columns;
    if (plan_.partitioned) columns_.fields.pop_back();
    if (plan_.format.type == "JSON" && (columns_.size() != 1 || !is_nested(columns_[0].type.kind))) {
      throw_usage("JSON is unloaded from one VARIANT, OBJECT or ARRAY column", "select OBJECT_CONSTRUCT(*)");
    }
  }

  void write(const batch& rows) {
    constexpr std::uint64_t steps_in_a_file = 16;
    const std::uint64_t row_weight = (weight_of(rows) / std::max<std::size_t>(rows.rows, 1)) + 1;
    const std::uint64_t step = (plan_.file_size / steps_in_a_file / row_weight) + 1;
    for (std::size_t first = 0, count = 0; first < rows.rows; first += count) {
      count = rows_of_one_file(rows, first, std::min<std::uint64_t>(step, rows.rows - first));
      batch some = slice(rows, first, count);
      if (plan_.partitioned) some.columns.pop_back();
      if (!open_) open_next();
      open_->write(some);
      files.back().rows += count;
      if (plan_.format.type == "PARQUET") files.back().plain_bytes += count * row_weight;
      if (files.back().plain_bytes >= plan_.file_size) commit();
    }
  }

  void commit() {
    if (!open_) return;
    open_->commit();
    for (diagnostic& note : open_->notes()) {
      if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(std::move(note));
    }
    open_.reset();
    files.back().finished = true;
  }

  /// Files that were finished stay.
  void abort() noexcept {
    if (open_) open_->abort();
    open_.reset();
  }

  std::vector<unloaded_file> files;
  std::vector<diagnostic> notes;

 private:
  /// Ends the file if another partition begins.
  std::size_t rows_of_one_file(const batch& rows, std::size_t first, std::size_t most) {
    if (!plan_.partitioned) return most;
    const column& keys = rows.columns.back();
    if (keys.at(first) != partition_) {
      commit();
      partition_ = keys.at(first);
      number_ = 0;
    }
    std::size_t count = 1;
    while (count < most && keys.at(first + count) == partition_) ++count;
    return count;
  }

  void open_next() {
    unloaded_file& file = files.emplace_back(unloaded_file{plan_.path(partition_, number_++)});
    open_ = writer_for(std::make_unique<counting_sink>(plan_.create(file.path), file.bytes), file);
    open_->begin(columns_);
  }

  std::unique_ptr<any_sink> writer_for(std::unique_ptr<byte_sink> target, unloaded_file& file) const {
    options format = plan_.format;
    format.escape_formulas = format.escape_formulas.value_or(false);  // The file is made to be loaded again.
    if (format.type == "PARQUET") return lent_parquet(ctx_).create(std::move(target), format);
    if (const codec* packing = codec_for({}, {}, format, ctx_)) target = packing->encoder(std::move(target));
    target = std::make_unique<counting_sink>(std::move(target), file.plain_bytes);
    if (format.type == "JSON") return make_sink<json_value_writer>(std::move(target));
    csv_writer writer(std::move(target), format);
    if (!format.null_if.empty()) spell_nulls(writer);
    return make_sink<csv_writer>(std::move(writer));
  }

  unload_plan plan_;
  context ctx_;
  schema columns_;
  value partition_;
  std::size_t number_ = 0;
  std::unique_ptr<any_sink> open_;
};

}  // namespace firn::detail
