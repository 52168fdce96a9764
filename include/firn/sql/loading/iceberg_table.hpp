#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/iceberg.hpp>
#include <firn/iceberg/store.hpp>
#include <firn/os/status.hpp>
#include <firn/sql/catalog/tables.hpp>
#include <firn/sql/loading/location.hpp>

// Iceberg tables, of which the catalog keeps only the place, and the external volumes that they lie on.
namespace firn::detail::sql {

/// Only its first storage location counts.
inline void define_volume(session_state& session, cursor& in, catalog_object& volume) {
  const setting_list given = parse_settings(in);
  in.expect_end();
  require_known(given, " STORAGE_LOCATIONS ALLOW_WRITES COMMENT ", "an external volume");
  const setting* all = find_setting(given, "STORAGE_LOCATIONS");
  const setting* url =
      all != nullptr && !all->items.empty() ? find_setting(all->items.front().items, "STORAGE_BASE_URL") : nullptr;
  if (url == nullptr) in.throw_expected("STORAGE_LOCATIONS = ((STORAGE_BASE_URL = '...'))");
  if (!flag_of(given, "ALLOW_WRITES", true))
    throw_unsupported(find_setting(given, "ALLOW_WRITES")->at, "ALLOW_WRITES = FALSE");
  note_unused(session, all->items.front().items,
              " STORAGE_AWS_ROLE_ARN STORAGE_AWS_EXTERNAL_ID AZURE_TENANT_ID CREDENTIALS ENCRYPTION ",
              "firn takes its cloud identity from the AWS environment, and encrypts nothing");
  volume.comment = text_of(given, "COMMENT");
  keep_text("URL", lasting_url(*url), volume);
  if (const setting* endpoint = find_setting(all->items.front().items, "STORAGE_ENDPOINT"))
    keep_text("ENDPOINT", lasting_endpoint(*endpoint), volume);
}

inline context iceberg_context(const session_state& session, const catalog_object& table) {
  const std::string site = table.property("LOCATION");
  const setting_list access{{"ENDPOINT", setting_form::string, table.property("ENDPOINT")}};
  context ctx = session.ctx;
  if (auto remote = external_location(session, site, site, access).folder.remote)
    ctx.file_systems = {std::move(remote)};
  return ctx;
}

/// Notes which folder the database has, by its path and by its inode, which a rename keeps and a copy does not.
inline void note_home(const database& db, catalog_object& table) {
  const std::string folder = store_of(db)->folder(false);
  const auto status = try_status(folder);
  if (!status) return;
  table.properties["HOME"] = folder;
  table.properties["HOME_INODE"] = std::to_string(status->inode);
}

/// The folder of the database that made the table, if this database is a copy of that one.
inline std::optional<std::string> original_database(const database& db, const catalog_object& table) {
  const std::string folder = store_of(db)->folder(false);
  const auto here = try_status(folder);
  std::string home = table.property("HOME");
  if (home.empty()) {
    // Release 1.0.0 noted none, but a table with no volume lies in it.
    const std::string site = table.property("LOCATION");
    home = site.substr(0, site.rfind("/iceberg/"));
    if (home == site || !exists(child_path(home, "firn.log"))) return std::nullopt;
  }
  if (!here || home == folder) return std::nullopt;
  const auto there = try_status(home);
  const bool is_same = there ? there->is_same_file(*here) : table.property("HOME_INODE") == std::to_string(here->inode);
  return is_same ? std::nullopt : std::optional(home);
}

inline table open_iceberg_table(session_state& session, const catalog_object& object) {
  const std::string site = object.property("LOCATION");
  const context ctx = iceberg_context(session, object);
  table found = firn::iceberg::open_existing(site, ctx);
  const auto original = original_database(session.db, object);
  if (!original) return found;
  const diagnostic refusal{
      .cause =
          fmt::format("this database is a copy of {}, and the Iceberg table's files are the original's", *original),
      .file = url_of(site),
      .remedy =
          "make a new table of its rows; or, to write to these files, replace the table by one with no columns "
          "and this BASE_LOCATION"};
  return {std::make_shared<iceberg::iceberg_store>(site, ctx, refusal), found.name()};
}

inline frame read_iceberg_table(session_state& session, const catalog_object& object) {
  return frame(open_iceberg_table(session, object).snapshot(), object.name.name);
}

inline std::vector<value> show_iceberg_table(session_state& /*session*/, const catalog_object& object) {
  return {url_of(object.property("LOCATION"))};
}

/// The folder under which a relative BASE_LOCATION lies.
inline std::string volume_place(session_state& session, const setting_list& given, catalog_object& table) {
  const setting* named = find_setting(given, "EXTERNAL_VOLUME");
  if (named != nullptr) {
    if (const auto volume = find_object(session.db, "EXTERNAL VOLUME", {.name = name_of(*named).last().text})) {
      const setting_list kept = kept_settings(*volume);
      table.properties["ENDPOINT"] = text_of(kept, "ENDPOINT");
      return place_of(text_of(kept, "URL"));
    }
    if (!equals_ignoring_case(named->text, "SNOWFLAKE_MANAGED")) {
      session.notes.push_back(
          {.cause = fmt::format("there is no external volume {}, so the table is in the database's folder",
                                shortened(named->text))});
    }
  }
  if (store_of(session.db)->keeps_only_tables()) {
    throw_usage("every table of this database is an Iceberg table", "write CREATE TABLE");
  }
  return child_path(store_of(session.db)->folder(true), "iceberg");
}

inline void place_iceberg_table(session_state& session, const setting_list& given, catalog_object& table) {
  require_known(given, " EXTERNAL_VOLUME CATALOG BASE_LOCATION STORAGE_SERIALIZATION_POLICY ", "an Iceberg table");
  if (const setting* kept_by = find_setting(given, "CATALOG");
      kept_by != nullptr && !equals_ignoring_case(kept_by->text, "SNOWFLAKE")) {
    throw_unsupported(kept_by->value_at, "a CATALOG other than 'SNOWFLAKE'",
                      "firn keeps the table's metadata beside its data");
  }
  const setting* named = find_setting(given, "BASE_LOCATION");
  std::string base = text_of(given, "BASE_LOCATION");
  base.erase(base.find_last_not_of('/') + 1);
  at_place(named != nullptr ? named->value_at : place(), [&] {
    const bool is_url = base.find("://") != std::string::npos;
    if (!is_url) require_plain_path(base);
    table.properties["LOCATION"] =
        is_url ? place_of(base)
               : child_path(volume_place(session, given, table), base.empty() ? folder_name_of(table) : base);
  });
}

/// A table that is there already stays as it is, and the new one goes beside it.
inline void make_iceberg_table(session_state& session, catalog_object& object, const table_definition& columns,
                               const table_settings& how) {
  const context ctx = iceberg_context(session, object);
  std::string& site = object.properties["LOCATION"];
  if (firn::iceberg::exists(site, ctx)) {
    site += '.' + folder_name_of(object);
    session.notes.push_back({.cause = "BASE_LOCATION has a table already, so this one is at " + url_of(site)});
  }
  commit_request request{.columns = schema_of(columns), .settings = how};
  for (std::uint32_t i = 0; i < columns.size(); ++i) {
    if (columns[i].rule != column_rule{}) request.table_properties.push_back(rule_edit(i + 1, columns[i].rule));
  }
  transaction turn(firn::iceberg::open(site, ctx));
  // These columns must not replace those of a table that another writer has just made here.
  if (turn.base()->schema().size() != 0) throw commit_conflict(url_of(site));
  for (diagnostic& note : turn.commit(std::move(request)).notes) session.notes.push_back(std::move(note));
}

/// With no columns, it names the table that is at the location.
inline frame create_iceberg_table(session_state& session, cursor& in, creation wanted) {
  table_settings how = first_table_settings();
  table_definition columns;
  setting_list given;
  for (;; in.take(",")) {
    if (columns.empty() && in.at("(")) {
      columns = read_columns(session, in);
      for (const column_definition& column : columns) require_stored_column(column);
    } else if (columns.empty() && in.take("USING TEMPLATE")) {
      columns = read_template(session, in);
    } else if (!take_comment(in, wanted.object)) {
      if (!at_setting(in)) break;
      if (setting one = parse_setting(in); !apply_table_setting(one, how)) given.push_back(std::move(one));
    }
  }
  expect_no_clause(in, "CREATE ICEBERG TABLE");
  place_iceberg_table(session, given, wanted.object);
  if (columns.empty() &&
      !firn::iceberg::exists(wanted.object.property("LOCATION"), iceberg_context(session, wanted.object))) {
    in.throw_expected("a column list, USING TEMPLATE or the BASE_LOCATION of a table that exists");
  }
  catalog_change change(session.db);
  const auto existing = existing_for(session, wanted);
  if (existing && wanted.if_not_exists) return already_there(*existing);
  if (existing) change.drop(*existing);
  if (!columns.empty()) make_iceberg_table(session, wanted.object, columns, how);
  note_home(session.db, wanted.object);
  change.put(wanted.object);
  change.commit();
  return created(wanted);
}

}  // namespace firn::detail::sql
