#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <firn/load/continuous.hpp>
#include <firn/sql/catalog/objects.hpp>
#include <firn/sql/loading/load_history.hpp>
#include <firn/sql/loading/table_load.hpp>
#include <firn/write/jsonl.hpp>

// Pipes: a COPY that is kept, and that takes each path once.
namespace firn::detail::sql {

inline bool is_paused(const catalog_object& pipe) { return pipe.property("PIPE_EXECUTION_PAUSED") == "TRUE"; }
inline bool ingests_by_itself(const catalog_object& pipe) { return pipe.property("AUTO_INGEST") == "TRUE"; }

/// A pipe's COPY as things are now. It runs as the pipe's owner, in the schema in which it was written.
class pipe_load : interface {
 public:
  pipe_load(const session_state& caller, catalog_object stored)
      : pipe(std::move(stored)),
        session(home_of(caller, pipe)),
        load(prepared()),
        filter_(load.where, load.opts.pattern) {}

  const catalog_object pipe;
  session_state session;
  table_load load;

  /// Whether a file of the stage is one for this pipe that neither it nor the table has had.
  [[nodiscard]] bool wants(const input& listed, const snapshot& table) const {
    if (!listed.name.starts_with(load.where.path) || !filter_.is_data(listed.name) || !filter_.matches(listed.name))
      return false;
    if (filter_.is_draft(listed.name)) return false;
    const std::string identity = load.where.for_reading(listed).identity;
    return !property_in(session.db, loaded_key(pipe, identity)) && last_load(table, identity, !has_memory()) == nullptr;
  }

  [[nodiscard]] std::vector<input> waiting_files() {
    std::vector<input> files = load.where.folder.list(load.where.path, session.notes);
    std::erase_if(files, [this, table = load.stored().snapshot()](const input& file) { return !wants(file, table); });
    return files;
  }

  [[nodiscard]] load_report run(std::vector<input> files, copy_extras extras = {}) const {
    for (input& file : files) file = load.where.for_reading(std::move(file));
    extras.before_commit = [this, more = std::move(extras.before_commit)](commit_request& request) {
      if (more) more(request);
      if (has_memory()) remember(request);
    };
    return load.run(std::move(files), std::move(extras));
  }

 private:
  static session_state home_of(session_state session, const catalog_object& pipe) {
    session.database = pipe.property("DATABASE");
    session.schema = pipe.property("SCHEMA");
    session.role = pipe.owner;
    session.parameters.clear();
    session.notes.clear();
    return session;
  }

  table_load prepared() {
    try {
      cursor in = cursor_over(pipe.property("DEFINITION"));
      in.expect("COPY INTO");
      return {session, parse_copy(in), on_error::skip_file};
    } catch (const error& failure) {
      throw within(failure.details(), pipe);
    }
  }

  /// An Iceberg table's commit cannot hold the database's properties, so there its history is all there is.
  [[nodiscard]] bool has_memory() const { return load.target.kind == "TABLE"; }

  void remember(commit_request& request) const {
    const std::uint64_t commit = next_commit_of(*store_of(session.db));
    const auto current = find_object(session.db, "PIPE", pipe.name);
    if (!current || current->created != pipe.created) throw_usage(title_of(pipe) + " was dropped while it was loading");
    for (const load_record& file : request.loads) {
      const bool is_worth_retrying = file.status == load_status::failed && file.errors.front().fault == fault::system;
      if (!is_worth_retrying)
        request.database_properties.push_back({loaded_key(pipe, file.identity), std::to_string(commit)});
    }
  }

  file_filter filter_;
};

inline void check_pipe_copy(session_state& session, cursor& in) {
  in.expect("COPY INTO");
  if (at_location(in)) throw_at(in.here(), "a pipe loads into a table");
  const copy_statement copy = parse_copy(in);
  for (const setting& one : copy.given) {
    if (is_among(one.key,
                 " FILES FORCE PURGE SIZE_LIMIT RETURN_FAILED_ONLY LOAD_UNCERTAIN_FILES VALIDATION_MODE CREDENTIALS "
                 "ENCRYPTION ")) {
      throw_unsupported(one.at, one.key + " in a pipe", "leave it out");
    }
  }
  if (!copy.from.stage) throw_at(copy.from.at, "a pipe loads from a stage", "make one with this URL");
  const table_load load(session, copy, on_error::skip_file);
  static_cast<void>(file_filter(load.where, load.opts.pattern));
  require_continuous(load.opts, "a pipe");
  if (load.opts.on_error == on_error::abort) {
    const setting* given = find_setting(copy.given, "ON_ERROR");
    throw_unsupported(given != nullptr ? given->at : copy.from.at, "ON_ERROR = ABORT_STATEMENT in a pipe",
                      "use SKIP_FILE or CONTINUE");
  }
}

inline void define_pipe(session_state& session, cursor& in, catalog_object& pipe) {
  const setting_list given = parse_settings(in);
  require_known(given, " AUTO_INGEST COMMENT INTEGRATION ERROR_INTEGRATION AWS_SNS_TOPIC ", "a pipe");
  note_unused(session, given, " INTEGRATION ERROR_INTEGRATION AWS_SNS_TOPIC ",
              "`firn watch` finds new files by itself");
  in.expect("AS");
  const bool bracketed = in.take("(");
  const std::size_t start = in.mark();
  check_pipe_copy(session, in);
  pipe.comment = text_of(given, "COMMENT");
  pipe.properties = {{"DEFINITION", std::string(in.text_to_store(start))},
                     {"AUTO_INGEST", flag_of(given, "AUTO_INGEST", false) ? "TRUE" : "FALSE"},
                     {"DATABASE", session.database},
                     {"SCHEMA", session.schema}};
  if (bracketed) in.expect(")");
}

inline std::vector<value> show_pipe(session_state& /*session*/, const catalog_object& pipe) {
  return {pipe.property("DEFINITION"), ingests_by_itself(pipe), is_paused(pipe)};
}

inline void run_pipe(session_state& session, pipe_load& own, std::vector<input> files) {
  const load_report done = files.empty() ? load_report() : own.run(std::move(files));
  session.notes.insert(session.notes.end(), own.session.notes.begin(), own.session.notes.end());
  session.notes.insert(session.notes.end(), done.notes.begin(), done.notes.end());
  for (const load_record& file : done.files) {
    if (!file.errors.empty()) session.notes.push_back(file.errors.front());
  }
}

inline frame refresh_pipe(session_state& session, cursor& in, const catalog_object& pipe) {
  const setting_list given = last_settings(in, " PREFIX MODIFIED_AFTER ", "REFRESH");
  const setting* after = find_setting(given, "MODIFIED_AFTER");
  const timestamp since = after != nullptr ? moment_in(*after) : timestamp{INT64_MIN};
  pipe_load own(session, pipe);
  const location& where = own.load.where;
  const std::string prefix = text_of(given, "PREFIX");
  require_plain_path(child_path(where.path, prefix));
  std::vector<input> files = own.waiting_files();
  std::erase_if(files, [&](const input& file) {
    return file.modified <= since ||
           !(file.name.starts_with(where.path + prefix) || file.name.starts_with(child_path(where.path, prefix)));
  });
  std::vector<result_row> rows;
  for (const input& file : files)
    rows.push_back({path_value(file.name.substr(where.path.rfind('/') + 1)), std::string("SENT")});
  if (is_paused(pipe)) {
    catalog_change change(session.db);
    for (const input& file : files) change.edit({queued_key(pipe, file.name), ""});
    change.commit();
    files.clear();
  }
  run_pipe(session, own, std::move(files));
  return result_of("File, Status", rows);
}

/// Runs before the commit that resumes the pipe, so a failure leaves it paused.
inline void load_queued_files(session_state& session, const catalog_object& pipe) {
  const property_map queued = properties_of(session.db, queued_key(pipe));
  if (queued.empty()) return;
  pipe_load own(session, pipe);
  std::vector<input> files = own.waiting_files();
  std::erase_if(files, [&](const input& file) { return !queued.contains(queued_key(pipe, file.name)); });
  run_pipe(session, own, std::move(files));
}

inline frame alter_pipe(session_state& session, cursor& in) {
  const bool if_exists = in.take("IF EXISTS");
  named_object target = read_named(session, in, kind_named(session, "PIPE"));
  if (if_exists && !target.look_up(session)) return status();
  const auto operated = [&] {
    session.require(target.require(session), "OPERATE");
    return *target.found;
  };
  if (in.take("REFRESH")) return refresh_pipe(session, in, operated());
  if (!in.take("SET")) in.throw_expected("REFRESH or SET");
  if (!at_setting(in)) in.throw_expected("PIPE_EXECUTION_PAUSED = TRUE or FALSE");
  const setting_list given = last_settings(in, " PIPE_EXECUTION_PAUSED ERROR_INTEGRATION COMMENT ", "ALTER PIPE");
  note_unused(session, given, " ERROR_INTEGRATION ", "VALIDATE_PIPE_LOAD lists a pipe's errors");
  const bool pauses = flag_of(given, "PIPE_EXECUTION_PAUSED", is_paused(operated()));
  if (!pauses) load_queued_files(session, *target.found);
  catalog_change change(session.db);
  catalog_object pipe = operated();
  pipe.properties["PIPE_EXECUTION_PAUSED"] = pauses ? "TRUE" : "FALSE";
  if (find_setting(given, "COMMENT") != nullptr) pipe.comment = text_of(given, "COMMENT");
  for (const auto& entry : pauses ? property_map() : properties_of(session.db, queued_key(pipe)))
    change.edit({entry.first});
  change.put(pipe);
  change.commit();
  return status();
}

/// The members that tell of its latest file.
inline std::string last_ingested(const session_state& session, const catalog_object& pipe, const snapshot& table) {
  const auto loads = table.loads();
  const std::vector pipes{pipe};
  for (std::size_t i = loads.size(); i-- > 0;) {
    if (pipe_of(session.db, pipes, loads[i]) == nullptr) continue;
    return fmt::format(R"(,"lastIngestedTimestamp":"{}Z","lastIngestedFilePath":{})", to_string(value(loads[i].time)),
                       to_json(loads[i].file));
  }
  return {};
}

inline expr pipe_status(session_state& session, const std::vector<expr>& arguments) {
  check_argument_count("SYSTEM$PIPE_STATUS", arguments.size(), 1, 1);
  const std::string name = to_string(constant_argument(nodes_of(arguments), 0, "the pipe's name"));
  const catalog_object pipe = require_object(session.db, "PIPE", resolved(session, name_in(name, {})));
  session.require(pipe, "");
  std::string state = is_paused(pipe) ? "PAUSED" : "RUNNING";
  std::string more;
  try {
    more = last_ingested(session, pipe, pipe_load(session, pipe).load.stored().snapshot());
  } catch (const error& failure) {
    state = "STALLED_COMPILATION_ERROR";
    more = R"(,"error":)" + to_json(std::string(failure.what()));
  }
  return lit(fmt::format(R"({{"executionState":"{}","pendingFileCount":{}{}}})", state,
                         properties_of(session.db, queued_key(pipe)).size(), more));
}

/// The errors of the files that a pipe took between two times.
inline frame validate_pipe_load(session_state& session, const table_call& call) {
  const setting_list given = settings_of(call, {"PIPE_NAME", "START_TIME", "END_TIME"});
  require_known(given, " PIPE_NAME START_TIME END_TIME ", "VALIDATE_PIPE_LOAD");
  const setting& named = required(given, "PIPE_NAME", call);
  const std::vector pipes{
      at_place(named.at, [&] { return require_object(session.db, "PIPE", resolved(session, name_of(named))); })};
  session.require(pipes.front(), "MONITOR");
  const pipe_load own(session, pipes.front());
  session.require(own.load.target, "SELECT");
  if (own.load.target.kind != "TABLE")
    throw_unsupported(named.at, "VALIDATE_PIPE_LOAD of a pipe into an Iceberg table", "use COPY_HISTORY and VALIDATE");
  const snapshot now = own.load.stored().snapshot();
  std::vector<load_record> files = loads_between(now, given, call);
  std::erase_if(files, [&](const load_record& file) { return pipe_of(session.db, pipes, file) == nullptr; });
  return error_rows(session, files, own.load.target, now.schema());
}

}  // namespace firn::detail::sql
