#pragma once

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/export.hpp>
#include <firn/column/sink.hpp>
#include <firn/io/arrow_files.hpp>
#include <firn/write/waiting_rows.hpp>

namespace firn::detail {

/// What the sinks that Arrow encodes share. The schema comes first in their files, and the unit of a time or timestamp
/// depends on its values, so such rows are held back until a quarter of `MEMORY_LIMIT` has been seen. The
/// type of a nested column depends on all its values, so those rows wait for the last.
class arrow_sink : interface {
 public:
  ~arrow_sink() override = default;

  void begin(const schema& columns) { exporter_.emplace(columns, opts_); }

  void write(const batch& rows) {
    if (schema_) return send(rows);
    exporter_->foresee(rows);
    held_.add(rows);
    if (!exporter_->needs_all_rows() && (!exporter_->undecided() || held_.memory_is_full())) start();
  }

  void commit() {
    if (!schema_) start();
    errors_->run([&] { return close(); });
    output_->finish();
  }

  void abort() noexcept { output_->abandon(); }

  /// What the rows so far have lost.
  [[nodiscard]] std::vector<diagnostic> notes() const {
    return exporter_ ? exporter_->notes() : std::vector<diagnostic>{};
  }

 protected:
  arrow_sink(std::unique_ptr<byte_sink> target, options opts, std::string_view format)
      : opts_(std::move(opts)),
        errors_(std::make_shared<arrow_errors>(
            diagnostic{.fault = fault::system, .cause = fmt::format("cannot write {}", format)})),
        output_(std::make_shared<arrow_output>(std::move(target), errors_)) {}

  virtual arrow::Status open(const std::shared_ptr<arrow::Schema>& columns,
                             const std::shared_ptr<arrow::io::OutputStream>& output) = 0;
  virtual arrow::Status encode(const std::shared_ptr<arrow::RecordBatch>& rows, std::uint64_t size) = 0;
  virtual arrow::Status close() = 0;

 private:
  void start() {
    schema_ = errors_->check(arrow::ImportSchema(exporter_->schema().get()));
    errors_->run([&] { return open(schema_, output_); });
    held_.drain([this](const batch& rows) { send(rows); });
  }

  void send(const batch& rows) {
    if (rows.rows == 0) return;
    const auto exported = errors_->check(arrow::ImportRecordBatch(exporter_->array(rows).get(), schema_));
    errors_->run([&] { return encode(exported, size_in_memory(rows)); });
    output_->send_pending();
  }

  options opts_;
  std::shared_ptr<arrow_errors> errors_;
  std::shared_ptr<arrow_output> output_;
  std::optional<arrow_exporter> exporter_;
  std::shared_ptr<arrow::Schema> schema_;  ///< Null while rows are held back.
  waiting_rows held_{opts_.memory_limit / 4};
};

}  // namespace firn::detail
