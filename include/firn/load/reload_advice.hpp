#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/error.hpp>
#include <firn/load/copy_extras.hpp>
#include <firn/load/read_options.hpp>
#include <firn/load/report.hpp>
#include <firn/scan/target.hpp>
#include <firn/store/lookups.hpp>

namespace firn::detail {

/// Why a reload could not read the source of a load even if it were still there, or "".
inline std::string why_not_a_file(const load_record& load) {
  if (load.identity.empty()) return "it is no file";
  if (load.identity.starts_with('@')) return "it lies in an internal stage";
  return load.read_with == read_by_query ? "a query made its rows" : "";
}

inline bool can_be_read_again(const load_record& load) { return !load.purged && why_not_a_file(load).empty(); }

/// Throws if a table has rows that no file would give again.
inline void require_rows_from_files(const snapshot& table, const std::vector<std::uint64_t>& rows_of_loads) {
  if (rows_of_loads[0] == 0 && !was_edited(table)) return;
  throw error({.cause = "the table cannot be reloaded, as not all its rows are those of its files",
               .reason = rows_of_loads[0] != 0 ? "some came from SQL, a channel or another engine"
                                               : "SQL has changed or deleted some",
               .remedy = "export the table, and load that into a new one"});
}

/// Puts in the place of `or_reload` what the caller has to do for it, or nothing if the table cannot be reloaded.
class reload_advice {
 public:
  /// All three must outlive it.
  reload_advice(const std::optional<snapshot>& table, const copy_extras& extras, const context& ctx)
      : table_(&table), extras_(&extras), ctx_(&ctx) {}

  /// For what ended a load.
  [[noreturn]] void rethrow(const error& failure) {
    diagnostic problem = failure.details();
    if (!complete(problem, "")) throw;
    throw error(std::move(problem));
  }

  /// After a load that is stored, only the file at fault is still to be loaded. Its `inputs` are in path order.
  void complete(load_report& done, const std::vector<input>& inputs, bool is_stored) {
    for (const load_record& file : done.files) {
      if (is_stored && file.status != load_status::skipped && !can_be_read_again(file)) is_possible_ = false;
    }
    const auto path_of = [&](const std::string& name) -> std::string {
      if (!is_stored) return "";
      const auto file =
          std::partition_point(inputs.begin(), inputs.end(), [&](const input& f) { return f.name < name; });
      return file != inputs.end() && file->name == name && file->in_archive && !file->path.empty() ? file->path : name;
    };
    for (diagnostic& problem : done.errors) complete(problem, path_of(problem.file));
    for (diagnostic& note : done.notes) {
      if (note.remedy.ends_with(or_reload)) complete(note, path_of(note.file));
      if (note.option == "RENAME" && note.remedy.empty()) note.remedy = for_rename(note, path_of(note.file));
    }
  }

 private:
  /// A command may list thousands of files, and a dry run have as many errors.
  static constexpr std::size_t most_bytes = std::size_t{4} << 20U;

  bool is_possible() {
    if (is_possible_) return *is_possible_;
    if (!*table_ || !extras_->keeps_history || extras_->is_sql) return *(is_possible_ = false);
    const std::vector<std::uint64_t> rows = rows_by_load(**table_);
    const shared_list<load_record> loads = (*table_)->loads();
    bool possible = rows[0] == 0 && !was_edited(**table_);
    for (std::size_t i = 0; possible && i < loads.size(); ++i)
      possible = rows[i + 1] == 0 || can_be_read_again(loads[i]);
    return *(is_possible_ = possible);
  }

  bool complete(diagnostic& problem, const std::string& file) {
    const std::size_t at = problem.remedy.find(or_reload);
    if (at == std::string::npos || bytes_ > most_bytes) return false;
    problem.remedy.erase(at, or_reload.size());
    if (extras_->is_sql) {
      problem.remedy +=
          "; or TRUNCATE the table, give the column another type with ALTER TABLE, and COPY all files again";
    } else if (is_possible()) {
      // A reload keeps the types that were chosen for the table.
      const auto index = (*table_)->schema().find(problem.column);
      const field* column = index ? &(*table_)->schema()[*index] : nullptr;
      const bool is_fixed = column != nullptr && (column->declared || !(*table_)->settings().evolves);
      const bool needs_type = is_fixed && !problem.value.empty();
      problem.remedy += "; or read all files again: " + command(file, needs_type ? column->name : "", "");
    }
    bytes_ += problem.remedy.size();
    return true;
  }

  std::string for_rename(const diagnostic& hint, const std::string& file) {
    if (is_possible()) return "if it was renamed, read all files again: " + command(file, hint.column, hint.value);
    if (extras_->is_sql) return "if it was renamed, UPDATE it from the old column, and drop that";
    const bool is_flag = ctx_->reload_command && is_plain_name(hint.column) && is_plain_name(hint.value);
    return is_flag ? fmt::format("if it was renamed, give the next load --rename {}={}", hint.column, hint.value)
                   : "if it was renamed, give the next load that rename";
  }

  /// A `column` with no new name is to be TEXT.
  [[nodiscard]] std::string command(const std::string& file, const std::string& column, const std::string& name) const {
    column_options change{.name = column, .rename_to = name};
    if (!column.empty() && name.empty()) change.type = type::text();
    if (ctx_->reload_command) return ctx_->reload_command(file, change);
    std::string text = "call firn::reload with the same table and options, and ";
    text += file.empty() ? "the same source" : "this file as its source";
    if (change.type) text += ", and declare the column as TEXT in options::columns";
    if (!name.empty()) text += fmt::format(", and give the field rename_to \"{}\" in options::columns", name);
    return text;
  }

  const std::optional<snapshot>* table_;
  const copy_extras* extras_;
  const context* ctx_;
  std::optional<bool> is_possible_;
  std::size_t bytes_ = 0;
};

}  // namespace firn::detail
