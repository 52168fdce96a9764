#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/infer/policies.hpp>
#include <firn/infer/type_notes.hpp>
#include <firn/infer/unite.hpp>

// What united columns mean for the table: which are added, which files are refused, and what changes.
namespace firn::detail {

struct table_plan : united_files {
  std::vector<schema_change> changes{};
  std::optional<std::size_t> rescued{};  ///< The index of `_rescued`.
};

inline std::string name_list(const std::vector<std::string>& names) {
  constexpr std::size_t shown = 20;
  std::vector<std::string> first;
  for (std::size_t i = 0; i < std::min(names.size(), shown); ++i) first.push_back(shortened(names[i]));
  return joined(first, ", ") + (names.size() > shown ? fmt::format(" and {} more", names.size() - shown) : "");
}

class planner {
 public:
  planner(std::span<const file_profile* const> files, const target_table& table, const options& opts)
      : files_(files), table_(&table), opts_(&opts), plan_{uniter(files, table).run()} {}

  table_plan run() && {
    leave_out_refused_columns();
    if (plan_.columns.size() > std::max<std::uint64_t>(opts_->max_columns, old_size()))
      throw too_many_columns(*opts_, true);
    for (std::size_t f = 0; f < files_.size(); ++f) {
      if (!table_->is_new && !files_[f]->failed && !files_[f]->fields.empty()) check_file(*files_[f], plan_.files[f]);
    }
    for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
      settle_nullability(i);
      if (auto note = lost_type_note(plan_.columns[i])) plan_.notes.push_back(std::move(*note));
    }
    note_approximate_columns();
    if (table_->policy.rescues) add_rescue_column();
    if (!table_->is_new) list_changes();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::size_t old_size() const { return table_->columns.size(); }

  void leave_out_refused_columns() {
    std::size_t kept = old_size();
    for (std::size_t i = kept; i < plan_.columns.size(); ++i) {
      const bool added = table_->is_new ||
                         (table_->policy.adds && table_->allows(change_kind::add_column, {}, plan_.columns[i].field));
      for (const member_field member : plan_.columns[i].members) {
        plan_.files[member.file].fields[member.field].column = added ? std::optional(kept) : std::nullopt;
      }
      if (added) std::swap(plan_.columns[kept++], plan_.columns[i]);
    }
    plan_.columns.resize(kept);
  }

  void check_file(const file_profile& file, placed_file& placed) {
    std::vector<std::string> left_out;
    bool matches = old_size() == 0;
    for (std::size_t i = 0; i < file.fields.size(); ++i) {
      if (!placed.fields[i].column) left_out.push_back(file.fields[i].name);
      matches = matches || (placed.fields[i].column.value_or(SIZE_MAX) < old_size() &&
                            file.fields[i].origin != field_origin::metadata);
    }
    const bool drops = !left_out.empty() && !table_->policy.rescues;
    const bool counts = file.fixed_width && opts_->error_on_column_count_mismatch && opts_->column_list.empty() &&
                        (drops || (!table_->policy.adds && !table_->policy.rescues));
    const bool by_position = loads_by_position(*opts_);
    const std::string evolve = by_position ? "load by name with evolution on" : "turn evolution on";
    const char* const why_fixed = by_position ? "fields go to columns by position" : "evolution is off";
    if (!matches && !file.named_fields) {
      placed.refusal = {.cause = "the file has no header, so its fields match no column by name",
                        .option = "MATCHING",
                        .remedy = "set MATCHING=by_position, or PARSE_HEADER=true if its first row has the names"};
    } else if (counts && file.fields.size() != old_size()) {
      placed.refusal = {
          .cause = fmt::format("the file has {} columns and the table has {}", file.fields.size(), old_size()),
          .reason = drops ? "the table may not gain " + name_list(left_out) : why_fixed,
          .option = "ERROR_ON_COLUMN_COUNT_MISMATCH",
          .remedy = evolve + ", or set ERROR_ON_COLUMN_COUNT_MISMATCH=false to load the columns that match"};
    } else if (drops && !matches) {
      placed.refusal = {
          .cause = fmt::format("none of its fields ({}) matches a column of the table", name_list(left_out)),
          .option = "MATCHING",
          .remedy = "turn evolution on, rename the fields, or choose another MATCHING"};
    } else if (drops) {
      plan_.notes.push_back({.cause = "fields that the table lacks were left out: " + name_list(left_out),
                             .file = file.name,
                             .option = "EVOLUTION",
                             .remedy = fmt::format("to keep them, {} or set EVOLUTION=rescue", evolve)});
    }
  }

  void settle_nullability(std::size_t index) {
    united_column& column = plan_.columns[index];
    const bool in_table = index < old_size();
    if (in_table ? column.field.nullable : !table_->is_new) return;
    auto member = column.members.begin();
    for (std::size_t f = 0; f < files_.size(); ++f) {
      const file_profile& file = *files_[f];
      const field_profile* own =
          member != column.members.end() && member->file == f ? &file.fields[member++->field] : nullptr;
      if (file.failed || file.fields.empty() || (own != nullptr && lacks_nulls(file, *own, in_table))) continue;
      if (!in_table) return;
      if (table_->allows_nulls(index)) {
        column.field.nullable = true;
        relaxed_by_.emplace_back(index, file.name);
        return;
      }
      if (own != nullptr || plan_.files[f].refusal) continue;
      plan_.files[f].refusal = {.cause = "the file lacks this column, which is NOT NULL",
                                .column = column.field.name,
                                .remedy = "drop NOT NULL from the column, or turn evolution on"};
    }
    column.field.nullable = false;
  }

  /// Text promises nothing about later files, so it never makes a new column NOT NULL.
  static bool lacks_nulls(const file_profile& file, const field_profile& own, bool in_table) {
    if (own.origin == field_origin::typed) return !own.nullable;
    return in_table && (own.origin == field_origin::metadata || own.values == file.rows);
  }

  /// One note for all, as a file of measurements may have hundreds.
  void note_approximate_columns() {
    std::vector<std::string> names;
    for (const united_column& column : plan_.columns) {
      const auto approximate = [&](member_field member) {
        return plan_.files[member.file].fields[member.field].reading.approximate;
      };
      if (std::any_of(column.members.begin(), column.members.end(), approximate)) names.push_back(column.field.name);
    }
    if (names.empty()) return;
    plan_.notes.push_back(
        {.cause = "REAL stores the nearest double, and values have over 15 significant digits in " + name_list(names),
         .remedy = "to keep every digit, declare a column's type as TEXT"});
  }

  void add_rescue_column() {
    const auto found = std::find_if(plan_.columns.begin(), plan_.columns.end(),
                                    [](const united_column& c) { return c.field.name == rescue_column; });
    plan_.rescued = static_cast<std::size_t>(found - plan_.columns.begin());
    if (found == plan_.columns.end()) {
      plan_.columns.push_back({{.name = std::string(rescue_column), .type = type::variant()}});
    } else if (found->field.type != type::variant() || !found->members.empty()) {
      throw_usage("EVOLUTION=rescue needs the name _rescued for a VARIANT column of its own",
                  "rename that column or field");
    }
  }

  void list_changes() {
    for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
      const united_column& column = plan_.columns[i];
      if (i >= old_size()) {
        plan_.changes.push_back({change_kind::add_column,
                                 {},
                                 column.field,
                                 column.members.empty() ? "" : files_[column.members[0].file]->name});
        continue;
      }
      const field& before = table_->columns[i];
      // An unknown column is shown as TEXT already, so there is nothing to tell when it becomes that.
      if (type_name(before) == type_name(column.field)) continue;
      const auto what = before.type == column.field.type ? change_kind::add_field : change_kind::widen;
      plan_.changes.push_back({what, before, column.field, column.retyped_by});
    }
    for (const auto& [index, file] : relaxed_by_) {
      plan_.changes.push_back({change_kind::drop_not_null, table_->columns[index], plan_.columns[index].field, file});
    }
  }

  std::span<const file_profile* const> files_;
  const target_table* table_;
  const options* opts_;
  table_plan plan_;
  std::vector<std::pair<std::size_t, std::string>> relaxed_by_;
};

/// Throws if a plan adds more columns than one load may.
inline void check_new_columns(const table_plan& plan, const target_table& table) {
  std::vector<std::string> added;
  std::string file;
  for (const schema_change& change : plan.changes) {
    if (change.kind != change_kind::add_column || change.after.name == rescue_column) continue;
    if (added.size() == table.policy.max_new_columns) file = change.file;
    added.push_back(change.after.name);
  }
  if (added.size() <= table.policy.max_new_columns) return;
  throw error({.fault = fault::limit,
               .cause = fmt::format("the load would add {} columns: {}", added.size(), name_list(added)),
               .file = file,
               .reason = fmt::format("MAX_NEW_COLUMNS is {}", table.policy.max_new_columns),
               .option = "MAX_NEW_COLUMNS",
               .remedy = fmt::format("if they are meant, set MAX_NEW_COLUMNS={}", added.size())});
}

}  // namespace firn::detail
