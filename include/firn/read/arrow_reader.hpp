#pragma once

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/import.hpp>
#include <firn/io/arrow_files.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

/// What the formats that Arrow decodes share. Their batches come to firn through the C data interface.
class arrow_reader : public batch_reader {
 public:
  [[nodiscard]] const firn::schema& schema() const override { return importer_->schema(); }
  [[nodiscard]] std::vector<diagnostic> notes() const override { return importer_->notes(); }

 protected:
  arrow_reader(const opened_file& file, std::string_view format)
      : errors_(std::make_shared<arrow_errors>(
            diagnostic{.cause = fmt::format("cannot read the file as {}", format),
                       .remedy = "if it is damaged or cut off, get it again; if it has another format, set TYPE"})),
        input_(std::make_shared<arrow_input>(file.bytes, errors_)) {}

  [[nodiscard]] const std::shared_ptr<arrow_errors>& errors() const { return errors_; }
  [[nodiscard]] const std::shared_ptr<arrow_input>& input() const { return input_; }
  [[nodiscard]] arrow_importer& importer() { return *importer_; }

  [[nodiscard]] std::vector<arrow_type> columns_of(const arrow::Schema& declared, const options& opts) const {
    arrow_handle<ArrowSchema> described;
    errors_->check(arrow::ExportSchema(declared, described.get()));
    return read_arrow_columns(*described, opts);
  }
  void set_columns(std::vector<arrow_type> columns, const options& opts) {
    importer_.emplace(std::move(columns), opts);
  }

  /// Null at the end.
  [[nodiscard]] std::shared_ptr<arrow::RecordBatch> next_from(arrow::RecordBatchReader& batches) const {
    auto next = errors_->run([&] { return batches.Next(); });
    if (next) errors_->check(next->Validate());
    return next;
  }

  [[nodiscard]] arrow_handle<ArrowArray> exported(const arrow::RecordBatch& rows) const {
    arrow_handle<ArrowArray> result;
    errors_->check(arrow::ExportRecordBatch(rows, result.get()));
    return result;
  }

  void check_row_count(std::int64_t read, std::int64_t declared) const {
    if (read != declared) errors_->fail(fmt::format("a part has {} rows and declares {}", read, declared));
  }

  /// How many rows make a batch of some megabytes, and at most 65,536 times `longest`.
  [[nodiscard]] std::int64_t batch_rows(std::int64_t rows, std::int64_t stored_bytes, std::int64_t longest = 1) const {
    constexpr std::int64_t batch_size = std::int64_t{16} << 20U;
    const auto row_size = std::max<std::int64_t>(stored_bytes / std::max<std::int64_t>(rows, 1),
                                                 8 * static_cast<std::int64_t>(schema().size() + 1));
    return std::clamp<std::int64_t>(batch_size / row_size, 8, longest << 16U);
  }

 private:
  std::shared_ptr<arrow_errors> errors_;
  std::shared_ptr<arrow_input> input_;
  std::optional<arrow_importer> importer_;
};

}  // namespace firn::detail
