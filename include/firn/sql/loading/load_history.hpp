#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/sql/catalog/describe_table.hpp>
#include <firn/sql/loading/detection.hpp>
#include <firn/sql/loading/load_errors.hpp>
#include <firn/sql/loading/pipe_memory.hpp>

// VALIDATE and COPY_HISTORY.
namespace firn::detail::sql {

/// A job is a commit. `_last` is the session's last COPY if that was into this table, and else the table's last load.
inline frame validate_load(session_state& session, const table_call& call) {
  const setting_list given = settings_of(call, {"TABLE_NAME"});
  require_known(given, " TABLE_NAME JOB_ID ", "VALIDATE");
  const catalog_object object = table_in_call(session, call, name_of(required(given, "TABLE_NAME", call)));
  const snapshot now = open_table(session, object).snapshot();
  const setting& job = required(given, "JOB_ID", call);
  const bool wants_last = equals_ignoring_case(text_of(job), "_last");
  const finished_copy* own = session.last_copy.get();
  if (wants_last && own != nullptr && object_key(own->table) == object_key(object) &&
      own->table.created == object.created) {
    return error_rows(session, own->files, object, now.schema());
  }
  const auto loads = now.loads();
  const std::string wanted = wants_last && !loads.empty() ? std::to_string(loads[loads.size() - 1].commit) : job.text;
  std::vector<load_record> files;
  for (const load_record& load : loads) {
    if (std::to_string(load.commit) == wanted) files.push_back(load);
  }
  if (files.empty()) {
    throw_at(job.at, fmt::format("{} has no load '{}'", title_of(object), shortened(job.text)),
             "JOB_ID is '_last', or a QUERY_ID of COPY_HISTORY");
  }
  return error_rows(session, files, object, now.schema());
}

inline timestamp moment_in(const setting& given) {
  if (const auto moment = moment_of(text_of(given))) return moment->utc;
  throw_at(given.value_at, fmt::format("{} takes a timestamp, not '{}'", given.key, shortened(given.text)));
}

/// From START_TIME to END_TIME, oldest first.
inline std::vector<load_record> loads_between(const snapshot& table, const setting_list& given,
                                              const table_call& call) {
  const timestamp start = moment_in(required(given, "START_TIME", call));
  const setting* until = find_setting(given, "END_TIME");
  const timestamp end = until != nullptr ? moment_in(*until) : timestamp{INT64_MAX};
  std::vector<load_record> found;
  for (const load_record& load : table.loads()) {
    if (load.status != load_status::skipped && load.time >= start && load.time <= end) found.push_back(load);
  }
  return found;
}

inline result_row history_row(const load_record& load, const catalog_object& table, const schema& columns,
                              const catalog_object* pipe) {
  constexpr std::array<std::string_view, 4> statuses{"Loaded", "Partially loaded", "Load failed", "Load skipped"};
  const std::size_t shared = load.identity.ends_with(load.file) ? load.file.size() : last_part(load.identity).size();
  result_row row{path_value(load.file),          path_value(load.identity.substr(0, load.identity.size() - shared)),
                 utc_value(load.time),           number_value(load.rows_loaded),
                 number_value(load.rows_parsed), number_value(load.size)};
  for (value& part : first_error_of(load, table, columns)) row.push_back(std::move(part));
  row.insert(row.end(),
             {number_value(load.errors_seen), value(), std::string(statuses.at(static_cast<std::size_t>(load.status))),
              table.name.database, table.name.schema, table.name.name});
  if (pipe != nullptr)
    row.insert(row.end(), {pipe->name.database, pipe->name.schema, pipe->name.name, utc_value(load.time)});
  if (pipe == nullptr) row.resize(row.size() + 4);
  row.insert(row.end(), {value(), std::to_string(load.commit)});
  return row;
}

/// Oldest first.
inline frame copy_history(session_state& session, const table_call& call) {
  const setting_list given = settings_of(call, {"TABLE_NAME", "START_TIME", "END_TIME"});
  require_known(given, " TABLE_NAME START_TIME END_TIME ", "COPY_HISTORY");
  const catalog_object object = table_in_call(session, call, name_of(required(given, "TABLE_NAME", call)));
  const snapshot now = open_table(session, object).snapshot();
  const std::vector<catalog_object> pipes = list_objects(session.db, "PIPE");
  std::vector<result_row> rows;
  for (const load_record& load : loads_between(now, given, call)) {
    rows.push_back(history_row(load, object, now.schema(), pipe_of(session.db, pipes, load)));
  }
  return result_of(
      "FILE_NAME, STAGE_LOCATION, LAST_LOAD_TIME:T, ROW_COUNT:N, ROW_PARSED:N, FILE_SIZE:N, FIRST_ERROR_MESSAGE, "
      "FIRST_ERROR_LINE_NUMBER:N, FIRST_ERROR_CHARACTER_POS:N, FIRST_ERROR_COLUMN_NAME, ERROR_COUNT:N, ERROR_LIMIT:N, "
      "STATUS, TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME, PIPE_CATALOG_NAME, PIPE_SCHEMA_NAME, PIPE_NAME, "
      "PIPE_RECEIVED_TIME:T, BYTES_BILLED:N, QUERY_ID",
      rows);
}

}  // namespace firn::detail::sql
