#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/io/bytes.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/parser.hpp>
#include <firn/read/csv/plan.hpp>
#include <firn/read/csv/scanner.hpp>
#include <firn/read/csv/top.hpp>
#include <firn/read/csv/total.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

/// A parser whose plan comes from the top of its file, and which a record further down may correct.
class detected_csv final : public csv_parser {
 public:
  [[FIRN_SMALL, gnu::noinline]] detected_csv(const csv_plan& plan, const opened_file& file, const options& opts,
                                             bool simd)
      : csv_parser(layout_of(plan, opts), plan.dialect, plan.shape, simd),
        plan_(plan),
        file_(file),
        opts_(opts),
        simd_(simd) {}
  [[FIRN_SMALL]] ~detected_csv() override = default;

  /// Each correction turns on what none turns off, so a file is read again a few times at most.
  [[nodiscard, FIRN_SMALL]] std::unique_ptr<record_parser> revised(const diagnostic& bad) const override {
    const std::string text = text_around(bad);
    for (const auto correction :
         {&detected_csv::with_escape, &detected_csv::with_last_column, &detected_csv::with_comments,
          &detected_csv::with_stray_quotes, &detected_csv::with_unquoted_escape, &detected_csv::without_delimiter}) {
      csv_plan plan = plan_;
      if ((this->*correction)(plan, bad) && mends(plan, text)) {
        return std::make_unique<detected_csv>(plan, file_, opts_, simd_);
      }
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t bytes_before = 2;

  /// The record with the line end before it, and what follows it, as under another dialect it may take more lines.
  [[nodiscard, FIRN_SMALL]] std::string text_around(const diagnostic& bad) const {
    if (bad.byte_offset.value_or(0) >= bad.record_offset + bytes_before && file_.reopen) {
      const std::uint64_t start = *bad.byte_offset - bad.record_offset - bytes_before;
      const auto source = file_.reopen();
      source->release(start);
      std::string text = read_range(*source, start, bad.record.size() + (1U << 18U));
      if (text.size() > bytes_before && std::string_view(text).substr(bytes_before).starts_with(bad.record))
        return text;
    }
    return std::string(bytes_before, '\n').append(bad.record);
  }

  [[nodiscard, FIRN_SMALL]] bool mends(const csv_plan& plan, std::string_view text) const {
    // The record may be the rest of the row before it, whose last field holds an escaped line break.
    if (plan.dialect.unquoted_escape != plan_.dialect.unquoted_escape && text.starts_with("\\\n")) return true;
    const csv_scanner scanner(plan.dialect, text, true);
    csv_record record;
    scanner.read_record(bytes_before, 1, record);
    const bool fits = plan.shape.fits(record.width, record.last_is_empty) || !plan.shape.exact_width;
    return scanner.is_comment(bytes_before) || (record.fault == quote_fault::none && fits);
  }

  [[FIRN_SMALL]] bool with_escape(csv_plan& plan, const diagnostic& /*bad*/) const {
    if (opts_.escape || plan.dialect.quote == '\0' || plan.dialect.escape != '\0') return false;
    plan.dialect.escape = '\\';
    return delimiter_stands_apart(plan.dialect);
  }

  [[FIRN_SMALL]] bool with_unquoted_escape(csv_plan& plan, const diagnostic& /*bad*/) const {
    if (opts_.escape_unenclosed_field || plan.shape.width == 1 || !plan.shape.exact_width) return false;
    return std::exchange(plan.dialect.unquoted_escape, '\\') == '\0' && delimiter_stands_apart(plan.dialect);
  }

  /// The last column only seemed to be a trailing delimiter.
  [[FIRN_SMALL]] bool with_last_column(csv_plan& plan, const diagnostic& /*bad*/) const {
    if (opts_.trailing_delimiter || !std::exchange(plan.spare_column, false)) return false;
    plan.shape.trailing_delimiter = false;
    plan.layout.names.resize(++plan.shape.width);
    return true;
  }

  [[FIRN_SMALL]] bool with_comments(csv_plan& plan, const diagnostic& bad) const {
    if (opts_.comment || !plan.dialect.comment.empty() || !is_surely_comment(bad.record, plan.rows_like_comments)) {
      return false;
    }
    plan.dialect.comment = "#";
    plan.shape.rows_beat_comments = true;
    return true;
  }

  [[FIRN_SMALL]] bool with_stray_quotes(csv_plan& plan, const diagnostic& /*bad*/) const {
    return !opts_.allow_stray_quotes && !std::exchange(plan.dialect.stray_quotes, true);
  }

  /// The first comma in a lone column.
  [[FIRN_SMALL]] bool without_delimiter(csv_plan& plan, const diagnostic& /*bad*/) const {
    if (opts_.field_delimiter || plan.shape.width != 1 || !plan.lone_column || plan.dialect.delimiter.empty())
      return false;
    plan.dialect.delimiter.clear();
    return true;
  }

  /// Reads the file once more, a piece at a time.
  [[nodiscard, FIRN_SMALL]] bool sums_the_rows(const csv_record& total) const override {
    total_check check(total);
    if (!check.may_hold() || !file_.reopen) return false;
    const auto source = file_.reopen();
    csv_record record;
    std::uint64_t offset = layout().first_byte;
    for (std::size_t size = 1U << 18U; size / 4 <= opts_.max_record_size || size == 1U << 18U;) {
      source->release(offset);
      const std::string text = read_range(*source, offset, size);
      const csv_scanner scanner(plan_.dialect, text, text.size() < size);
      std::size_t at = 0;
      for (; at < text.size(); at = record.next) {
        const line_kind kind = read(scanner, at, record);
        if (kind == line_kind::cut_off) break;
        const bool whole = record.fault == quote_fault::none && plan_.shape.fits(record.width, record.last_is_empty);
        if (kind == line_kind::row && whole) check.add(record);
      }
      if (text.size() < size) return check.holds();
      offset += at;
      if (at == 0) size *= 2;
    }
    return false;
  }

  csv_plan plan_;
  const opened_file& file_;
  const options& opts_;
  bool simd_;
};

[[FIRN_SMALL]] inline std::unique_ptr<record_parser> open_csv(const opened_file& file, const options& opts, bool simd) {
  for (csv_dialect given = given_dialect(opts);;) {
    csv_plan plan;
    plan.dialect = given;
    csv_top(file, opts, plan).read();
    if (plan.dialect.ends == given.ends) return std::make_unique<detected_csv>(plan, file, opts, simd);
    // Only one kind of line end counts, so the lines must be counted again.
    given.ends = plan.dialect.ends;
    given.record_delimiter = plan.dialect.record_delimiter;
  }
}

}  // namespace firn::detail
