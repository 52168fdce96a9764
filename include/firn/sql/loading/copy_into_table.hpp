#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <firn/load/commit_settings.hpp>
#include <firn/sql/loading/load_errors.hpp>
#include <firn/sql/loading/table_load.hpp>
#include <firn/text/snowflake_text.hpp>

namespace firn::detail::sql {

inline std::uint64_t error_limit(const on_error& rule, const load_record& file) {
  switch (rule.what) {
    case on_error::action::skip_row: return file.rows_parsed;
    case on_error::action::skip_file_percent:
      return std::max<std::uint64_t>(1, file.rows_parsed * rule.threshold / 100);
    default: return rule.threshold;
  }
}

inline result_row copy_row(const table_load& load, const load_record& file, const schema& columns) {
  const bool skipped = file.status == load_status::skipped;
  result_row row{path_value(load.where.shown + load.where.path_of(file.file)),
                 to_string(file.status),
                 number_value(file.rows_parsed),
                 number_value(file.rows_loaded),
                 skipped ? value() : number_value(error_limit(load.opts.on_error, file)),
                 number_value(skipped ? 1 : file.errors_seen)};
  result_row first = first_error_of(file, load.target, columns);
  if (skipped) first.front() = std::string("File was loaded before.");
  row.insert(row.end(), first.begin(), first.end());
  return row;
}

inline bool reads_bytes_as_text(const options& opts) { return opts.type == "PARQUET" && opts.binary_as_text; }

/// For a value that its column could take as a date or a time, if the file format said how.
inline void suggest_format_option(diagnostic& problem, const options& opts, kind wanted) {
  if (way_to_moment(problem.value, wanted).empty() || problem.remedy.find("_FORMAT") != std::string::npos) return;
  const auto moment = split_moment(trimmed(problem.value));
  const bool is_unread = !moment || !is_snowflake_layout(moment->layout) || moment->day_first != moment->month_first;
  if (opts.type == "PARQUET" && !opts.use_logical_type && count_digits(problem.value) == problem.value.size()) {
    problem.remedy = "set USE_LOGICAL_TYPE = TRUE in the file format, " + problem.remedy;
  } else if (is_unread && is_among(opts.type, " CSV JSON ")) {
    problem.remedy =
        fmt::format("set the file format's {}_FORMAT, {}",
                    is_timestamp(wanted) ? "TIMESTAMP" : (wanted == kind::date ? "DATE" : "TIME"), problem.remedy);
  }
}

inline load_report run_in_own_words(const table_load& load, std::vector<input> files) {
  try {
    return load.run(std::move(files));
  } catch (const error& failure) {
    diagnostic problem = failure.details();
    if (problem.file.empty() || problem.fault != fault::data) throw;
    const schema columns = load.stored().snapshot().schema();
    problem.cause = error_wording(failure.details(), load.target, columns).message();
    if (problem.option == "DATE_FORMAT") throw;
    if (problem.option == "REPLACE_INVALID_CHARACTERS" && reads_bytes_as_text(load.opts)) {
      problem.remedy = "set BINARY_AS_TEXT = FALSE in the file format if they are bytes, or " + problem.remedy;
    }
    if (const auto index = problem.column.empty() ? std::nullopt : columns.find(problem.column)) {
      suggest_format_option(problem, load.opts, columns[*index].type.kind);
    }
    throw error(std::move(problem));
  }
}

inline frame copy_into_table(session_state& session, cursor& in) {
  const copy_statement copy = parse_copy(in);
  expect_no_clause(in, "COPY INTO");
  table_load load(session, copy);
  const bool names_files = !load.opts.files.empty();
  const bool failed_only = std::exchange(load.opts.return_failed_only, false);
  const validation_mode::result returns = load.opts.validation_mode.returns;
  const bool stores = commit_settings_of(load.opts).stores;
  if (stores) session.last_copy = std::make_shared<finished_copy>(finished_copy{load.target});
  load_report done = run_in_own_words(load, files_to_read(session, load.where, load.opts));
  for (diagnostic& note : done.notes) session.notes.push_back(std::move(note));
  if (returns == validation_mode::result::rows) return {done.schema, std::move(done.preview)};
  if (returns != validation_mode::result::none) return error_rows(session, done.files, load.target, done.schema);
  std::erase_if(done.files,
                [&](const load_record& file) { return file.status == load_status::skipped && !names_files; });
  if (done.files.empty()) return status("Copy executed with 0 files processed.");
  std::vector<result_row> rows;
  for (const load_record& file : done.files) {
    if (!failed_only || file.errors_seen != 0) rows.push_back(copy_row(load, file, done.schema));
  }
  if (stores) session.last_copy = std::make_shared<finished_copy>(finished_copy{load.target, std::move(done.files)});
  return result_of(
      "file, status, rows_parsed:N, rows_loaded:N, error_limit:N, errors_seen:N, first_error, first_error_line:N, "
      "first_error_character:N, first_error_column_name",
      rows);
}

}  // namespace firn::detail::sql
