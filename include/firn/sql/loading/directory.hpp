#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include <firn/sql/catalog/objects.hpp>
#include <firn/sql/loading/detection.hpp>
#include <firn/sql/loading/transfer.hpp>

// A stage's directory table: `DIRECTORY(@stage)` and `ALTER STAGE ... REFRESH`.
namespace firn::detail::sql {

/// Its value is the file's size, time and MD5, with spaces between them.
inline std::string directory_key(const catalog_object& stage, const std::string& path = {}) {
  return belongings_prefix(stage) + "directory/" + path;
}
inline std::string refreshed_key(const catalog_object& stage) { return belongings_prefix(stage) + "refreshed"; }

inline bool directory_flag(const catalog_object& stage, const char* key) {
  const setting_list all = kept_settings(stage);
  const setting* clause = find_setting(all, "DIRECTORY");
  return clause != nullptr && flag_of(clause->items, key, false);
}

/// The entries for the files as they are now. One that has not changed since it was `known` is not read again.
inline property_map directory_now(session_state& session, const catalog_object& stage, const location& where,
                                  const property_map& known) {
  property_map entries;
  for (const input& file : where.folder.list(where.path, session.notes)) {
    const std::string key = directory_key(stage, file.name);
    const std::string facts = fmt::format("{} {} ", file.size.value_or(0), file.modified.micros);
    const auto before = known.find(key);
    const bool is_same = before != known.end() && before->second.starts_with(facts);
    entries[key] = is_same ? before->second : facts + (where.folder.remote ? "" : md5_of(file, session.ctx));
  }
  return entries;
}

inline frame directory_table(session_state& session, const table_call& call) {
  const setting_list given = settings_of(call, {"STAGE"});
  require_known(given, " STAGE ", "DIRECTORY");
  const setting& named = required(given, "STAGE", call);
  const stage_path path = stage_in(text_of(named), named.at);
  if (path.kind != stage_kind::named || !path.path.empty())
    throw_at(named.at, "DIRECTORY takes a named stage with no path", "filter by RELATIVE_PATH");
  const location where = locate(session, path);
  const catalog_object stage = require_object(session.db, "STAGE", resolved(session, path.name));
  if (!directory_flag(stage, "ENABLE"))
    throw_at(named.at, title_of(stage) + " has no directory table",
             "run ALTER STAGE ... SET DIRECTORY = (ENABLE = TRUE)");
  property_map entries = properties_of(session.db, directory_key(stage));
  if (directory_flag(stage, "AUTO_REFRESH") || properties_of(session.db, refreshed_key(stage)).empty())
    entries = directory_now(session, stage, where, entries);
  const std::string prefix = directory_key(stage);
  const std::string url = where.folder.is_internal ? full_stage_path(stage.name, false) : where.shown;
  std::vector<result_row> rows;
  for (const auto& [key, text] : entries) {
    const std::string name = key.substr(prefix.size());
    const std::vector<std::string> facts = split(text, ' ');
    const value md5 = text_or_null(facts.size() > 2 ? facts[2] : "");
    rows.push_back({path_value(name), number_value(std::stoull(facts.at(0))),
                    utc_value(timestamp{std::stoll(facts.at(1))}), md5, md5, path_value(url + name)});
  }
  return result_of("RELATIVE_PATH, SIZE:N, LAST_MODIFIED:T, MD5, ETAG, FILE_URL", rows);
}

/// Begins after REFRESH.
inline frame refresh_directory(session_state& session, cursor& in, const qualified_name& name,
                               const catalog_object& stage) {
  const std::string below = text_of(last_settings(in, " SUBPATH ", "REFRESH"), "SUBPATH");
  session.require(stage, "OWNERSHIP");
  if (!directory_flag(stage, "ENABLE")) return status();
  catalog_change change(session.db);
  property_map gone = properties_of(session.db, directory_key(stage, below));
  const location where = locate(session, stage_path{stage_kind::named, name, below, name.at()});
  std::vector<result_row> rows;
  const auto report = [&](const std::string& key, const char* state, const char* description) {
    rows.push_back({path_value(key.substr(directory_key(stage).size())), std::string(state), std::string(description)});
  };
  for (const auto& [key, text] : directory_now(session, stage, where, gone)) {
    const auto before = gone.extract(key);
    if (before && before.mapped() == text) continue;
    change.edit({key, text});
    report(key, before ? "REGISTERED_UPDATE" : "REGISTERED_NEW", "File registered successfully.");
  }
  for (const auto& entry : gone) {
    change.edit({entry.first});
    report(entry.first, "UNREGISTERED", "File unregistered successfully.");
  }
  change.edit({refreshed_key(stage), ""});
  change.commit();
  return result_of("file, status, description", rows);
}

}  // namespace firn::detail::sql
