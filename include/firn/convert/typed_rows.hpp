#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <firn/convert/placed_rows.hpp>

namespace firn::detail {

/// A batch of a typed file, cast to the columns of a plan.
struct typed_rows {
  placed_rows good;
  std::size_t bad_rows = 0;
  std::vector<diagnostic> problems{};  ///< Their rows count from 0 in the batch.
};

class typed_cast {
 public:
  typed_cast(const file_view& view, const batch& from) : view_(&view), from_(&from) {}

  /// On any thread. `records_before` matters only for the row numbers of `INCLUDE_METADATA`.
  typed_rows run(std::uint64_t records_before) && {
    result_.good.rows.rows = from_->rows;
    for (std::size_t i = 0; i < from_->columns.size(); ++i) cast_field(i);
    if (!rescued_.empty())
      result_.good.add(rescued_field, {type::variant()},
                       rescued_values(std::move(rescued_), view_->file->goals, from_->rows));
    if (refused_.empty() && !view_->has_added_fields()) return finished();
    std::vector<std::uint32_t> rows;
    std::vector<std::uint64_t> numbers;
    for (std::uint32_t row = 0; row < from_->rows; ++row) {
      if (const auto refusal = refused_.find(row); refusal != refused_.end()) {
        if (result_.bad_rows++ <= view_->call->opts.max_errors_kept)
          result_.problems.push_back(problem(row, refusal->second));
        continue;
      }
      rows.push_back(row);
      numbers.push_back(records_before + row + 1);
    }
    if (!refused_.empty()) result_.good.rows = take(result_.good.rows, rows);
    view_->append_added_columns(result_.good, numbers);
    return finished();
  }

 private:
  typed_rows finished() {
    view_->add_defaults(result_.good);
    return std::move(result_);
  }

  void cast_field(std::size_t field) {
    const column& own = from_->columns[field];
    const placed_field& placed = view_->placed->fields[field];
    const bool rescues = view_->plan->rescued.has_value();
    if (!placed.column && !rescues) return;
    const column_constraints& constraints = view_->file->goals[field].place.constraints;
    cast_result made = placed.column && !placed.foreign ? constraints.cast(own, placed.reading.type) : nothing_of(own);
    const bool is_key = view_->file->goals[field].place.key != nullptr;
    const bool nullable = !placed.column || (view_->plan->columns[*placed.column].field.nullable && !is_key);
    for (const std::uint32_t row : made.failed_rows) {
      if (rescues && nullable) {
        rescued_.push_back({row, field, own.at(row)});
      } else {
        refused_.emplace(row, field);
      }
    }
    for (std::uint32_t row = 0; !nullable && made.values.null_count() != 0 && row < own.size(); ++row) {
      if (made.values.is_null(row)) refused_.emplace(row, field);
    }
    for (std::uint32_t row = 0; constraints.refuses_long() && row < own.size(); ++row) {
      if (made.values.is_null(row)) continue;
      const bool too_long = constraints.is_too_long(made.values.get<std::string_view>(row), made.values.type().kind);
      if (too_long && refused_.emplace(row, field).second) too_long_.insert(row);
    }
    if (placed.column) result_.good.add(field, placed.reading, constraints.cut(made.values));
  }

  static cast_result nothing_of(const column& own) {
    cast_result result{column::nulls(own.size()), {}};
    for (std::uint32_t row = 0; row < own.size(); ++row) {
      if (!own.is_null(row)) result.failed_rows.push_back(row);
    }
    return result;
  }

  [[nodiscard]] diagnostic problem(std::uint32_t row, std::size_t field) const {
    const column& own = from_->columns[field];
    const column_goal& goal = view_->file->goals[field];
    diagnostic found = goal.place.null_problem(goal.name);
    if (too_long_.contains(row)) {
      found = goal.place.constraints.too_long(goal.name, to_string(own.at(row)));
    } else if (!own.is_null(row)) {
      found.value = to_string(own.at(row));
      found.cause =
          fmt::format("'{}' does not fit {}", shortened(found.value), view_->placed->fields[field].reading.type);
      found.reason = fmt::format("in the file it is {}", own.type());
      found.remedy = goal.way_out();
    }
    found.row = row;
    for (std::size_t i = 0; i < from_->columns.size(); ++i) {
      found.record += i == 0 ? '{' : ',';
      append_json_string(found.record, view_->file->goals[i].own_name);
      found.record += ':';
      if (i == field) found.record_offset = found.record.size();
      append_json_value(found.record, from_->columns[i].at(row));
    }
    found.record += '}';
    return found;
  }

  const file_view* view_;
  const batch* from_;
  typed_rows result_;
  std::vector<rescued_value> rescued_;
  std::map<std::uint32_t, std::size_t> refused_;  ///< For each bad row, the first field at fault.
  std::set<std::uint32_t> too_long_;
};

}  // namespace firn::detail
