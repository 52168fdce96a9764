#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/read/reader.hpp>
#include <firn/read/selected_columns.hpp>

namespace firn::detail {

/// Whether the buffers are large enough for the rows. It looks at no value.
inline bool has_whole_buffers(const column& values) {
  const column_buffers& own = values.buffers();
  const std::size_t rows = values.size();
  const kind of = values.type().kind;
  if (rows == 0 || of == kind::unknown) return values.null_count() == rows;
  if (values.null_count() != 0 && values.null_count() != rows && own.validity.size() < bitmap_size(rows)) return false;
  if (!has_offsets(of)) {
    return own.values.size() >= (of == kind::boolean ? bitmap_size(rows) : rows * value_width(values.type()));
  }
  const auto offsets = own.offsets.as<std::int32_t>();
  return offsets.size() > rows && static_cast<std::size_t>(offsets[rows]) <= own.values.size();
}

/// Stands before every reader of batches. It refuses a batch that does not have the schema's shape, and leaves out the
/// columns that are not wanted, if the reader cannot.
class selecting_batches final : public batch_reader {
 public:
  selecting_batches(std::unique_ptr<batch_reader> whole, const options& opts)
      : whole_(std::move(whole)), schema_(whole_->schema()) {
    for (std::size_t i = 0; i < schema_.size(); ++i) kept_.push_back(i);
    if (!opts.selected_columns.empty()) keep_columns(selected_among(names_of(schema_), opts));
  }

  static std::vector<std::string> names_of(const firn::schema& columns) {
    std::vector<std::string> names;
    for (const field& own : columns) names.push_back(own.name);
    return column_names(std::move(names));
  }

  /// Once, but in any order and with repeats.
  bool keep_columns(std::span<const std::size_t> indexes) override {
    const std::vector<std::string> names = names_of(schema_);
    std::vector<char> wanted(schema_.size());
    firn::schema kept;
    for (const std::size_t index : indexes) {
      wanted[index] = 1;
      kept.fields.push_back(schema_[index]);
      kept.fields.back().name = names[index];
    }
    std::vector<std::size_t> ascending;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] != 0) ascending.push_back(i);
    }
    kept_.assign(indexes.begin(), indexes.end());
    if (!ascending.empty() && whole_->keep_columns(ascending)) {
      for (std::size_t& index : kept_) {
        index =
            static_cast<std::size_t>(std::lower_bound(ascending.begin(), ascending.end(), index) - ascending.begin());
      }
    }
    schema_ = std::move(kept);
    return true;
  }

  [[nodiscard]] const firn::schema& schema() const override { return schema_; }
  [[nodiscard]] std::vector<diagnostic> notes() const override { return whole_->notes(); }
  [[nodiscard]] std::size_t parts() const override { return whole_->parts(); }
  std::uint64_t report_skipped(std::vector<diagnostic>& errors) override { return whole_->report_skipped(errors); }

  void read(std::size_t part, const std::function<void(batch)>& deliver) override {
    whole_->read(part, [&](const batch& rows) {
      bool fits = rows.columns.size() == whole_->schema().size();
      for (const column& own : rows.columns) fits = fits && own.size() == rows.rows && has_whole_buffers(own);
      if (!fits) refuse_reader("gives a batch of the wrong shape", "give each field a column of all the batch's rows");
      batch kept{rows.rows};
      for (const std::size_t index : kept_) kept.columns.push_back(rows.columns[index]);
      deliver(std::move(kept));
    });
  }

 private:
  std::unique_ptr<batch_reader> whole_;
  firn::schema schema_;
  std::vector<std::size_t> kept_;
};

}  // namespace firn::detail
