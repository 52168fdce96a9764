#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string_view>

#include <firn/sql/catalog/alter_table.hpp>
#include <firn/sql/loading/copy_into_stage.hpp>
#include <firn/sql/loading/copy_into_table.hpp>
#include <firn/sql/loading/directory.hpp>
#include <firn/sql/loading/external_table.hpp>
#include <firn/sql/loading/hash_functions.hpp>
#include <firn/sql/loading/iceberg_table.hpp>
#include <firn/sql/loading/pipe.hpp>
#include <firn/sql/loading/stage.hpp>
#include <firn/sql/loading/time_zones.hpp>

namespace firn::detail::sql {

inline frame run_copy(session_state& session, cursor& in) {
  return at_location(in) ? stage_unload(session, in).run() : copy_into_table(session, in);
}

/// `ALTER ... SET | UNSET | RENAME TO`, for a kind that is nothing but settings.
inline frame alter_settings(session_state& session, cursor& in, std::string_view kind_name) {
  const object_kind& kind = kind_named(session, kind_name);
  const bool if_exists = in.take("IF EXISTS");
  named_object target = read_named(session, in, kind);
  catalog_change change(session.db);
  if (if_exists && !target.look_up(session)) return status();
  catalog_object object = target.require(session);
  session.require(object, "OWNERSHIP");
  if (in.take("RENAME TO")) {
    const catalog_object before = object;
    object.name = read_name(session, in, kind.level);
    existing_for(session, {object});
    if (object.kind == "STAGE") object.properties.emplace(first_name_key, spelled(before.name));
    change.drop(before);
    change.hand_on_belongings(before, object);
  } else if (in.take("SET")) {
    if (!at_setting(in)) in.throw_expected("an option and =");
    kind.define(session, in, object);
  } else {
    in.throw_expected("SET or RENAME TO");
  }
  in.expect_end();
  change.put(object);
  change.commit();
  return status();
}

inline frame alter_stage(session_state& session, cursor& in) {
  const std::size_t start = in.mark();
  const bool if_exists = in.take("IF EXISTS");
  const qualified_name name = in.full_name("a stage's name");
  const bool refreshes = in.at("REFRESH");
  in.rewind(start);
  if (!refreshes) return alter_settings(session, in, "STAGE");
  in.take("IF EXISTS");
  named_object target = read_named(session, in, kind_named(session, "STAGE"));
  in.expect("REFRESH");
  if (if_exists && !target.look_up(session)) return status();
  return refresh_directory(session, in, name, target.require(session));
}

/// Gives a new session the kinds, statements and functions of loading.
inline void add_loading(session_state& session) {
  session.kinds.insert(
      session.kinds.end(),
      {{.name = "FILE FORMAT",
        .define = define_file_format,
        .shown_columns = "type, format_options",
        .show = show_file_format,
        .describe = describe_file_format},
       {.name = "STAGE",
        .define = define_stage,
        .shown_columns = "url, has_credentials, type, storage_integration, endpoint",
        .show = show_stage,
        .describe = describe_stage},
       {.name = "STORAGE INTEGRATION",
        .level = lives_in::account,
        .define = define_integration,
        .shown_columns = "type, category, enabled:B",
        .show = show_integration,
        .describe = describe_settings},
       {.name = "PIPE",
        .define = define_pipe,
        .shown_columns = "definition, auto_ingest:B, paused:B",
        .show = show_pipe},
       {.name = "EXTERNAL TABLE",
        .create = create_external_table,
        .shown_columns = "location, file_format",
        .show = show_external_table,
        .read = read_external_table},
       {.name = "EXTERNAL VOLUME", .level = lives_in::account, .define = define_volume, .describe = describe_settings},
       {.name = "ICEBERG TABLE",
        .create = create_iceberg_table,
        .shown_columns = "base_location",
        .show = show_iceberg_table,
        .read = read_iceberg_table,
        .open = open_iceberg_table}});
  const auto alter_integration = [](session_state& s, cursor& in) {
    return alter_settings(s, in, "STORAGE INTEGRATION");
  };
  session.statements.insert(
      session.statements.end(),
      {{"COPY INTO", run_copy},
       {"PUT", put_files},
       {"GET", get_files},
       {"LIST", list_stage},
       {"LS", list_stage},
       {"REMOVE", remove_from_stage},
       {"RM", remove_from_stage},
       {"ALTER FILE FORMAT", [](session_state& s, cursor& in) { return alter_settings(s, in, "FILE FORMAT"); }},
       {"ALTER STAGE", alter_stage},
       {"ALTER STORAGE INTEGRATION", alter_integration},
       {"ALTER NOTIFICATION INTEGRATION", alter_integration},
       {"ALTER INTEGRATION", alter_integration},
       {"ALTER PIPE", alter_pipe},
       {"ALTER EXTERNAL TABLE", alter_external_table},
       {"ALTER ICEBERG TABLE", run_alter_table}});
  session.table_functions.insert(session.table_functions.end(),
                                 {{"INFER_SCHEMA", infer_schema},
                                  {"VALIDATE", validate_load},
                                  {"INFORMATION_SCHEMA.COPY_HISTORY", copy_history},
                                  {"DIRECTORY", directory_table},
                                  {"VALIDATE_PIPE_LOAD", validate_pipe_load},
                                  {"INFORMATION_SCHEMA.VALIDATE_PIPE_LOAD", validate_pipe_load}});
  session.functions.insert(session.functions.end(), {{"GENERATE_COLUMN_DESCRIPTION", generate_column_description},
                                                     {"SYSTEM$PIPE_STATUS", pipe_status},
                                                     {"MD5", md5_call},
                                                     {"MD5_HEX", md5_call},
                                                     {"SHA2", sha2_call},
                                                     {"SHA2_HEX", sha2_call},
                                                     {"UUID_STRING", uuid_call},
                                                     {"CONVERT_TIMEZONE", convert_timezone_call}});
  session.read_stage = stage_frame;
}

}  // namespace firn::detail::sql
