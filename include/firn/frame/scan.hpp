#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/plan.hpp>
#include <firn/frame/shredded.hpp>
#include <firn/store/lookups.hpp>

// The steps that rows come from.
namespace firn::detail {

/// Reads one segment for one request.
class segment_scan {
 public:
  explicit segment_scan(segment_view segment) : segment_(std::move(segment)) {}

  /// Whether its statistics show that no row meets the condition.
  [[nodiscard]] bool rules_out(const term& condition) const {
    if (const term typed = typed_comparison(segment_, condition)) return rules_out(typed);
    const terms& a = condition->arguments;
    const auto rules_out_part = [this](const term& part) { return rules_out(part); };
    if (condition->is_call("AND")) return std::any_of(a.begin(), a.end(), rules_out_part);
    if (condition->is_call("OR")) return std::all_of(a.begin(), a.end(), rules_out_part);
    if (condition->is_call("IS NULL")) {
      const auto known = summary_of(a[0]);
      return known && known->null_count == 0;
    }
    if (!is_comparison(*condition) || (!a[0]->folded && !a[1]->folded)) return false;
    const bool flipped = !a[1]->folded;
    const column& constant = *a[flipped ? 0 : 1]->folded;
    const auto known = summary_of(a[flipped ? 1 : 0]);
    if (!known || is_nested(constant.type().kind)) return false;
    if (known->null_count == segment_.rows() || constant.is_null(0)) return true;
    if (is_null(known->bounds.min) || is_null(known->bounds.max)) return false;
    const int highest = compare_rows(one_row(known->type, known->bounds.max), 0, constant, 0);
    for (int order = compare_rows(one_row(known->type, known->bounds.min), 0, constant, 0); order <= highest; ++order) {
      if (satisfies(condition->name, flipped ? -order : order)) return false;
    }
    return true;
  }

  [[nodiscard]] bool read(const row_request& request, const query_run& run, const batch_taker& take) const {
    const std::pair<batch, row_request> read = read_for(segment_, request);
    return in_chunks(read.first, run, [&](const batch& rows) { return answer(read.second, rows, take); });
  }

 private:
  [[nodiscard]] std::optional<column_summary> summary_of(const term& item) const {
    if (is_nested(item->type.kind)) return std::nullopt;
    return is_column(item) ? segment_.summary(*item->index) : shredded_summary(segment_, item);
  }

  segment_view segment_;
};

class scan_plan final : public plan {
 public:
  scan_plan(snapshot rows, std::string name) : plan({}), rows_(std::move(rows)), name_(std::move(name)) {
    set_columns(scope::of(rows_.schema(), name_));
  }

  std::string sql(sql_steps& /*steps*/) const override {
    std::vector<std::string> names;
    for (const scope_column& c : columns()) names.push_back(double_quoted(c.name));
    return sql_select(std::move(names), columns()) + " FROM " + double_quoted(name_);
  }

 private:
  [[nodiscard]] std::optional<segment_scan> segment_for(const row_request& request, std::size_t index) const {
    segment_scan segment(open_segment(rows_, index));
    const auto rules_out = [&](const term& condition) { return segment.rules_out(condition); };
    if (std::any_of(request.conditions.begin(), request.conditions.end(), rules_out)) return std::nullopt;
    return segment;
  }

  [[nodiscard]] std::string description(const row_request& request) const {
    term_slots reads;
    split_request(request, reads, is_read);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < segment_count(rows_); ++i) kept += segment_for(request, i) ? 1 : 0;
    return fmt::format("scan {} ({}){}{}, {} of {} segments", name_, listed(reads.items()),
                       request.conditions.empty() ? "" : " where ", listed(request.conditions, " AND "), kept,
                       segment_count(rows_));
  }

  row_stream start(const row_request& request, query_run& run) const override {
    if (run.explanation != nullptr) run.note(description(request));
    return {segment_count(rows_), [this, request, &run](std::size_t part, const batch_taker& take) {
              const auto segment = segment_for(request, part);
              return !segment || segment->read(request, run, take);
            }};
  }

  snapshot rows_;
  std::string name_;
};

class values_plan final : public plan {
 public:
  values_plan(const schema& shape, std::vector<batch> batches) : plan({}), batches_(std::move(batches)) {
    set_columns(scope::of(shape));
    for (const batch& rows : batches_) {
      const auto fits = [&](const column& c, const field& f) { return c.type() == f.type && c.size() == rows.rows; };
      if (!std::equal(rows.columns.begin(), rows.columns.end(), shape.begin(), shape.end(), fits)) {
        throw_usage("a batch does not have the schema's types, or its columns differ in length");
      }
    }
  }

  std::string sql(sql_steps& steps) const override {
    const sql_printer print = steps.printer({});
    std::vector<std::string> selects;
    for (const batch& rows : batches_) {
      for (std::size_t row = 0; row < rows.rows; ++row) {
        std::vector<std::string> items;
        for (const column& c : rows.columns) items.push_back(print.literal(c.at(row), c.type()));
        selects.push_back(sql_select(std::move(items), columns()));
      }
    }
    if (!selects.empty()) return joined(selects, " UNION ALL ");
    std::vector<std::string> nulls;
    for (const scope_column& c : columns()) nulls.push_back(print.literal({}, c.type));
    return sql_select(std::move(nulls), columns()) + " WHERE FALSE";
  }

 private:
  row_stream start(const row_request& request, query_run& run) const override {
    return answered(request, run, is_column, [&](const terms& reads) -> row_stream {
      run.note(fmt::format("given rows ({})", listed(reads)));
      return {batches_.size(), [this, reads, &run](std::size_t part, const batch_taker& take) {
                return in_chunks(evaluate(reads, {batches_[part]}), run, take);
              }};
    });
  }

  std::vector<batch> batches_;
};

inline batch batch_of_rows(const schema& columns, const std::vector<std::vector<value>>& rows) {
  batch result{.rows = rows.size()};
  for (const auto& row : rows) {
    if (row.size() != columns.size())
      throw_usage(fmt::format("a row has {} values for {} columns", row.size(), columns.size()));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    column_builder builder(columns[i].type);
    for (const auto& row : rows) {
      const auto item = cast_value(row[i], columns[i].type);
      if (!item) throw_usage(fmt::format("'{}' does not fit {}", shortened(to_string(row[i])), columns[i].type));
      builder.append(*item);
    }
    result.columns.push_back(builder.finish());
  }
  return result;
}

}  // namespace firn::detail
