#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/plan/doubts.hpp>
#include <firn/plan/table_rules.hpp>
#include <firn/plan/type_notes.hpp>
#include <firn/scan/policies.hpp>

namespace firn::detail {

/// Most such files are an error's text, or a part that has lost its header.
[[FIRN_SMALL]] inline diagnostic matches_no_column(const file_profile& file) {
  name_list names;
  for (const field_profile& own : file.fields) names.add(own.name);
  return {.cause = fmt::format("none of its fields ({}) matches a column of the table", names.text()),
          .option = "REQUIRE_MATCHING_COLUMN",
          .remedy =
              "if it has no header, set PARSE_HEADER=false and MATCHING=by_position; if its fields are all new, set "
              "REQUIRE_MATCHING_COLUMN=false"};
}

/// For a file that shows a spelling other than the one that stored values were read with.
[[FIRN_SMALL]] inline diagnostic contradicts_stored(const field& column, spelling shown) {
  const bool comma = shown == spelling::decimal_comma;
  const bool day = shown == spelling::day_first;
  diagnostic refusal{.column = column.name};
  if (is_decimal_mark(shown)) {
    refusal.cause = fmt::format(
        "the file has a decimal {}, but earlier values that read both ways were stored with a "
        "decimal {}",
        comma ? "comma" : "point", comma ? "point" : "comma");
    refusal.reason = "they may be wrong by a factor of 1,000";
    refusal.option = "DECIMAL_SEPARATOR";
  } else {
    refusal.cause = fmt::format(
        "the file has the {} first, but earlier dates that read both ways were stored with the "
        "{} first",
        day ? "day" : "month", day ? "month" : "day");
    refusal.reason = "their day and month may be swapped";
    refusal.option = "DATE_FORMAT";
  }
  const char* const setting = is_decimal_mark(shown) ? (comma ? "','" : "'.'") : (day ? "DD/MM/YYYY" : "MM/DD/YYYY");
  refusal.remedy = fmt::format("if they are right, set {}={} for this load{}", refusal.option, setting, or_reload);
  return refusal;
}

/// What joined columns mean for the table: which are added, which files are refused, and what changes.
class table_changes {
 public:
  table_changes(table_plan& plan, std::span<const file_profile* const> files, const table_rules& table)
      : files_(files), table_(&table), opts_(table.opts), plan_(plan) {}

  void run() && {
    leave_out_refused_columns();
    for (std::size_t f = 0; f < files_.size(); ++f) {
      if (!files_[f]->failed && !files_[f]->fields.empty()) check_file(*files_[f], plan_.files[f]);
      if (table_->accepted_files.contains(f)) plan_.files[f].refusal.reset();
    }
    for (const key_column& own : table_->key) require_key_column(own);
    for (std::size_t i = 0; i < old_size(); ++i) {
      settle_nullability(i);
      check_stored_spelling(i);
      note_kinds_as_text(i);
      const bool becomes_real = plan_.columns[i].field.type == type::real() && table_->columns[i].type != type::real();
      plan_.columns[i].rounds_stored = becomes_real && table_->stored_as_real(i) == as_real::rounded;
    }
    doubt_settler(plan_, files_, *table_).run();
    if (table_->policy.rescues) add_rescue_column();
    if (!table_->is_new) list_changes();
  }

 private:
  [[nodiscard]] std::size_t old_size() const { return table_->columns.size(); }

  void leave_out_refused_columns() {
    std::size_t kept = old_size();
    for (std::size_t i = kept; i < plan_.columns.size(); ++i) {
      // Too many new columns end the load, unless there is `_rescued` to take the rest.
      const bool is_full =
          table_->policy.rescues && !table_->is_new && kept - old_size() >= table_->policy.max_new_columns;
      const bool added = !is_full && table_->adds(plan_.columns[i].field);
      for (const member_field member : plan_.columns[i].members) {
        plan_.files[member.file].fields[member.field].column = added ? std::optional(kept) : std::nullopt;
      }
      if (added) std::swap(plan_.columns[kept++], plan_.columns[i]);
    }
    plan_.columns.resize(kept);
  }

  void check_file(const file_profile& file, placed_file& placed) {
    name_list left_out;
    bool matches = old_size() == 0;
    for (std::size_t i = 0; i < file.fields.size(); ++i) {
      if (!placed.fields[i].column) left_out.add(file.fields[i].name);
      const bool is_in_file =
          file.fields[i].origin == field_origin::text || file.fields[i].origin == field_origin::typed;
      matches = matches || (is_in_file && placed.fields[i].column.value_or(SIZE_MAX) < old_size());
    }
    const bool drops = !left_out.empty() && !table_->policy.rescues;
    const bool counts = file.fixed_width && opts_->error_on_column_count_mismatch && opts_->column_list.empty() &&
                        !table_->is_new && (drops || (!table_->policy.adds && !table_->policy.rescues));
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
          .reason = drops ? "the table may not gain " + left_out.text() : why_fixed,
          .option = "ERROR_ON_COLUMN_COUNT_MISMATCH",
          .remedy = evolve + ", or set ERROR_ON_COLUMN_COUNT_MISMATCH=false to load the columns that match"};
    } else if (drops && !matches) {
      placed.refusal = {.cause = fmt::format("none of its fields ({}) matches a column of the table", left_out.text()),
                        .option = "MATCHING",
                        .remedy = "turn evolution on, rename the fields, or choose another MATCHING"};
    } else if (!matches && opts_->require_matching_column) {
      placed.refusal = matches_no_column(file);
    } else if (drops && table_->is_new) {
      plan_.notes.push_back({.cause = "the evolution policy left out " + left_out.text(), .file = file.name});
    } else if (drops) {
      plan_.notes.push_back({.cause = "fields that the table lacks were left out: " + left_out.text(),
                             .file = file.name,
                             .option = "EVOLUTION",
                             .remedy = fmt::format("to keep them, {} or set RESCUE=true", evolve)});
    }
  }

  void require_key_column(const key_column& key) {
    std::vector<bool> has_it(files_.size());
    for (const joined_column& column : plan_.columns) {
      if (case_folded(column.field.name) != key.folded_name) continue;
      for (const member_field member : column.members) has_it[member.file] = true;
    }
    for (std::size_t f = 0; f < files_.size(); ++f) {
      const file_profile& file = *files_[f];
      if (has_it[f] || file.failed || file.fields.empty() || plan_.files[f].refusal) continue;
      if (file.rows == 0 && file.fields.front().origin != field_origin::typed) continue;
      name_list names;
      for (const field_profile& own : file.fields) names.add(own.name);
      plan_.files[f].refusal = {.cause = "the file lacks this column, which is part of the key",
                                .column = key.name,
                                .reason = "its fields are " + names.text(),
                                .option = "KEY",
                                .remedy = "if one of them is meant, rename it"};
    }
  }

  /// Values such as 2.500 or 03/04/2024 were stored under a spelling that their own file did not show. A file that
  /// shows the other one puts them in doubt.
  void check_stored_spelling(std::size_t index) {
    const field& before = table_->columns[index];
    const bool is_borrowed = is_settled(before.spelling) && table_->borrowed_spellings.contains(index);
    if (!table_->has_rows || (!is_borrowed && !is_assumed(before.spelling))) return;
    const bool marks = is_assumed(before.spelling) || is_decimal_mark(before.spelling);
    if (!(marks ? opts_->decimal_separator : opts_->date_format + opts_->timestamp_format).empty()) return;
    for (const member_field member : plan_.columns[index].members) {
      const placed_field& placed = plan_.files[member.file].fields[member.field];
      const spelling shown = placed.reading.spelling;
      if (!placed.spelling_shown || !is_settled(shown) || is_decimal_mark(shown) != marks ||
          (is_borrowed ? shown : as_assumed(shown)) == before.spelling ||
          files_[member.file]->fields[member.field].spelling_imposed) {
        continue;
      }
      plan_.files[member.file].refusal = contradicts_stored(before, shown);
    }
  }

  /// A TEXT column takes any value, where one load of all files makes JSON of several kinds VARIANT.
  void note_kinds_as_text(std::size_t index) {
    const field& before = table_->columns[index];
    if (before.type != type::text() || before.declared) return;
    for (const member_field member : plan_.columns[index].members) {
      const file_profile& file = *files_[member.file];
      const field_profile& own = file.fields[member.field];
      const auto with_strings = static_cast<cell_kinds>(own.kinds | bit_of(cell_kind::string));
      if (own.origin != field_origin::text || own.declared ||
          last_resort(with_strings, file.mixed_as_text) == type::text())
        continue;
      return plan_.notes.push_back({.cause = "it is TEXT, so JSON values that are no strings were stored as their text",
                                    .file = file.name,
                                    .column = before.name,
                                    .reason = "a column of strings and other JSON values starts as VARIANT",
                                    .remedy = fmt::format("leave it so{}", or_reload)});
    }
  }

  void settle_nullability(std::size_t index) {
    joined_column& column = plan_.columns[index];
    auto member = column.members.begin();
    for (std::size_t f = 0; f < files_.size() && !column.field.nullable; ++f) {
      const file_profile& file = *files_[f];
      const field_profile* own =
          member != column.members.end() && member->file == f ? &file.fields[member++->field] : nullptr;
      if (file.failed || file.fields.empty() || (own != nullptr && lacks_nulls(file, *own))) continue;
      if (table_->allows_nulls(index)) {
        column.field.nullable = true;
        relaxed_by_.emplace_back(index, file.name);
      } else if (own == nullptr && !table_->has_default(index) && !plan_.files[f].refusal) {
        plan_.files[f].refusal = {.cause = "the file lacks this column, which is NOT NULL",
                                  .column = column.field.name,
                                  .remedy = "drop NOT NULL from the column, or turn evolution on"};
      }
    }
  }

  static bool lacks_nulls(const file_profile& file, const field_profile& own) {
    if (own.origin == field_origin::typed) return !own.nullable;
    return own.origin == field_origin::metadata || own.values == file.rows;
  }

  void add_rescue_column() {
    const auto found = std::find_if(plan_.columns.begin(), plan_.columns.end(),
                                    [](const joined_column& c) { return c.field.name == rescue_column; });
    plan_.rescued = static_cast<std::size_t>(found - plan_.columns.begin());
    if (found == plan_.columns.end()) {
      plan_.columns.push_back({{.name = std::string(rescue_column), .type = type::variant()}});
    } else if (found->field.type != type::variant() || !found->members.empty()) {
      throw_usage("rescuing needs the name _rescued for a VARIANT column of its own", "rename that column or field");
    }
  }

  void list_changes() {
    for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
      const joined_column& column = plan_.columns[i];
      if (i >= old_size()) {
        plan_.changes.push_back({change_kind::add_column,
                                 {},
                                 column.field,
                                 column.members.empty() ? "" : files_[column.members[0].file]->name});
        continue;
      }
      const field& before = table_->columns[i];
      // An unknown column is shown as TEXT already, so there is nothing to tell when it becomes that.
      const bool stays_text = is_unknown(before.type) && type_name(column.field) == type_name(before);
      if (stays_text || (before.type == column.field.type && type_name(before) == type_name(column.field))) continue;
      const auto grown = before.type == column.field.type ? change_kind::add_field : change_kind::widen;
      const auto what = column.stored_text_as ? change_kind::retype : grown;
      plan_.changes.push_back({what, before, column.field, column.retyped_by});
    }
    for (const auto& [index, file] : relaxed_by_) {
      plan_.changes.push_back({change_kind::drop_not_null, table_->columns[index], plan_.columns[index].field, file});
    }
  }

  std::span<const file_profile* const> files_;
  const table_rules* table_;
  const options* opts_;
  table_plan& plan_;
  std::vector<std::pair<std::size_t, std::string>> relaxed_by_;
};

}  // namespace firn::detail
