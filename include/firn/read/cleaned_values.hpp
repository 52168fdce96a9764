#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/variant.hpp>
#include <firn/core/options.hpp>
#include <firn/lattice/order.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/reader.hpp>
#include <firn/text/parse.hpp>

// `TRIM_SPACE` and `NULL_IF` for the formats whose readers do not know them. They leave nested values as they are.
namespace firn::detail {

/// Stands before the reader of a typed format.
class cleaning_batches final : public batch_reader {
 public:
  /// The options must outlive it.
  static std::unique_ptr<batch_reader> over(std::unique_ptr<batch_reader> raw, const options& opts) {
    if (!opts.record_column.empty() || !(opts.trim_space || takes_nulls(opts))) return raw;
    return std::make_unique<cleaning_batches>(std::move(raw), opts);
  }

  cleaning_batches(std::unique_ptr<batch_reader> raw, const options& opts) : raw_(std::move(raw)), opts_(&opts) {
    take_schema();
  }

  [[nodiscard]] const firn::schema& schema() const override { return schema_; }
  [[nodiscard]] std::vector<diagnostic> notes() const override { return raw_->notes(); }
  [[nodiscard]] std::size_t parts() const override { return raw_->parts(); }
  std::uint64_t report_skipped(std::vector<diagnostic>& errors) override { return raw_->report_skipped(errors); }

  bool keep_columns(std::span<const std::size_t> indexes) override {
    const bool kept = raw_->keep_columns(indexes);
    take_schema();
    return kept;
  }

  void read(std::size_t part, const std::function<void(batch)>& deliver) override {
    raw_->read(part, [&](batch rows) {
      for (column& own : rows.columns) own = own.type().kind == kind::text ? cleaned_text(own) : cleaned(own);
      deliver(std::move(rows));
    });
  }

 private:
  static bool has_own_nulls(const options& opts) { return opts.null_if.size() != 1 || opts.null_if[0] != default_null; }
  static bool takes_nulls(const options& opts) { return opts.null_if_quoted.value_or(has_own_nulls(opts)); }

  void take_schema() {
    schema_ = raw_->schema();
    for (field& own : schema_.fields)
      own.nullable = own.nullable || (has_own_nulls(*opts_) && !nulls_of(own.type).empty());
  }

  /// The values of a type that `NULL_IF` spells.
  [[nodiscard]] std::vector<value> nulls_of(const type& of) const {
    std::vector<value> found;
    for (const std::string& word : opts_->null_if) {
      value item = takes_nulls(*opts_) ? parse_as(word, of, spelling::none, {.groups = false}) : value();
      if (!is_null(item) && (is_numeric(of.kind) || to_string(item) == word)) found.push_back(std::move(item));
    }
    return found;
  }

  [[nodiscard]] column cleaned(const column& values) const {
    const std::vector<value> nulls = nulls_of(values.type());
    if (nulls.empty()) return values;
    column_builder out(values.type());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const value item = values.at(row);
      out.append(std::find(nulls.begin(), nulls.end(), item) != nulls.end() ? value() : item);
    }
    return out.finish();
  }

  [[nodiscard]] column cleaned_text(const column& texts) const {
    const std::span<const std::string> nulls(opts_->null_if.data(), takes_nulls(*opts_) ? opts_->null_if.size() : 0);
    const auto kept = [&](std::string_view text) { return opts_->trim_space ? trimmed(text) : text; };
    const auto is_word = [&](std::string_view text) {
      return std::find(nulls.begin(), nulls.end(), text) != nulls.end();
    };
    bool changes = false;
    for (std::size_t row = 0; row < texts.size() && !changes; ++row) {
      if (texts.is_null(row)) continue;
      const auto text = texts.get<std::string_view>(row);
      changes = kept(text).size() != text.size() || is_word(text);
    }
    if (!changes) return texts;
    column_builder out(texts.type());
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const std::string_view text = texts.is_null(row) ? "" : kept(texts.get<std::string_view>(row));
      texts.is_null(row) || is_word(text) ? out.append_null() : out.append(text);
    }
    return out.finish();
  }

  std::unique_ptr<batch_reader> raw_;
  const options* opts_;
  firn::schema schema_;
};

/// Stands before a parser whose records tell strings from numbers.
class trimming_parser final : public record_parser {
 public:
  static std::unique_ptr<record_parser> over(std::unique_ptr<record_parser> raw, const options& opts) {
    if (!raw || !opts.trim_space || !raw->layout().self_describing || !opts.record_column.empty()) return raw;
    return std::make_unique<trimming_parser>(std::move(raw));
  }

  explicit trimming_parser(std::unique_ptr<record_parser> raw) : record_parser(raw->layout()), raw_(std::move(raw)) {}

  std::size_t parse(field_block& fields, bool at_end) const override {
    const std::size_t used = raw_->parse(fields, at_end);
    block_state::of(fields).trim_strings();
    return used;
  }

  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    return raw_->guess_record_start(bytes);
  }

  [[nodiscard]] std::unique_ptr<record_parser> revised(const diagnostic& first_bad_record) const override {
    auto other = raw_->revised(first_bad_record);
    return other ? std::make_unique<trimming_parser>(std::move(other)) : nullptr;
  }

 private:
  std::unique_ptr<record_parser> raw_;
};

}  // namespace firn::detail
