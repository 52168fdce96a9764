#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/catalog/objects.hpp>
#include <firn/sql/loading/detection.hpp>
#include <firn/sql/loading/field_readers.hpp>

// External tables: virtual columns over the files that the last refresh found.
namespace firn::detail::sql {

inline std::string registered_key(const catalog_object& table, const std::string& path = {}) {
  return belongings_prefix(table) + "file/" + path;
}

struct external_files {
  location where;
  options opts;
  std::vector<input> files{};

  external_files(session_state& session, const catalog_object& table) {
    const setting_list kept = kept_settings(table);
    where = locate(session, stage_in(text_of(kept, "LOCATION"), {}));
    opts = format_options(where.format(session, kept));
    opts.pattern = text_of(kept, "PATTERN");
    files = files_to_read(session, where, opts);
  }
};

/// A column's expression, in which a CSV file's `$2` is `VALUE:c2`. Raises `width` to the last field that it names.
inline std::string over_value(const std::string& text, bool is_csv, std::size_t& width) {
  std::string result;
  std::size_t copied = 0;
  for (cursor in = cursor_over(text); is_csv && !in.at_end();) {
    const token& one = in.next();
    const bool is_field = one.kind == token_kind::position && !in.at(":") && !in.at("[");
    width = std::max<std::size_t>(
        width, (is_field ? parse_unsigned(one.text) : number_between(one.text, "c", "")).value_or(0));
    if (!is_field) continue;
    result += fmt::format("{}VALUE:c{}", text.substr(copied, one.at.offset - copied), one.text);
    copied = one.end;
  }
  return result + text.substr(copied);
}

/// VALUE, and the columns `METADATA$...`.
inline frame value_rows(session_state& session, external_files found, std::size_t width) {
  const bool is_csv = found.opts.type == "CSV";
  width =
      std::max({width, file_records::width_of(session.rules, found.files, found.opts, session.ctx), std::size_t{1}});
  const file_records records(session.rules, found.opts, width);
  std::vector<expr> members;
  for (std::size_t i = 1; i <= width; ++i) members.insert(members.end(), {lit(fmt::format("c{}", i)), col_at(i)});
  std::vector<expr> items{(is_csv ? call("OBJECT_CONSTRUCT", members).cast(type::variant()) : col_at(1)).as("VALUE")};
  for (const field& f : records.columns()) {
    if (!f.name.starts_with('$')) items.push_back(col(f.name));
  }
  return records.rows_of(std::move(found.files), session.ctx).select(items);
}

inline frame external_rows(session_state& session, const catalog_object& table, external_files found) {
  const setting_list kept = kept_settings(table);
  std::size_t width = 0;
  std::vector<select_item> written;
  std::map<std::size_t, field> inferred;
  const options opts = found.opts;
  for (std::size_t i = 0; const setting* column = find_setting(kept, numbered("COLUMN", i)); ++i) {
    const std::vector<std::string> parts = texts_of(*column);
    const bool is_inferred = parts.size() > 3 && found.opts.type == "CSV";
    const std::string text = over_value(is_inferred ? parts[2].substr(0, parts[2].find("::")) : parts.at(2),
                                        found.opts.type == "CSV", width);
    if (is_inferred)
      inferred[i] = {.type = parse_structured_type(parts[1]).type,
                     .spelling = static_cast<spelling>(parse_unsigned(parts[3]).value_or(0))};
    cursor in = cursor_over(fmt::format("({})::{}", text, is_inferred ? "TEXT" : parts.at(1)));
    written.push_back({parse_expression(in), identifier{parts[0], true}});
  }
  const frame values = value_rows(session, std::move(found), width);
  const schema below = values.schema();
  std::vector<expr> items{col_at(1)};
  try {
    const auto [bound, named] = bind_select_list(written, below, "", session_environment(session, table));
    for (std::size_t i = 0; i < bound.size(); ++i) {
      const auto own = inferred.find(i);
      const term item = own == inferred.end() ? bound[i] : read_inferred_field(bound[i], own->second, opts);
      items.push_back(expr(item).as(named[i].name));
    }
  } catch (const error& failure) {
    throw within(failure.details(), table);
  }
  for (std::size_t i = 2; i <= below.size(); ++i) items.push_back(col_at(i));
  return values.select(items);
}

inline frame read_external_table(session_state& session, const catalog_object& table) {
  external_files found(session, table);
  const property_map registered = properties_of(session.db, registered_key(table));
  std::erase_if(found.files, [&](const input& file) { return !registered.contains(registered_key(table, file.name)); });
  return external_rows(session, table, std::move(found));
}

inline void keep_external_columns(const table_definition& columns, catalog_object& table) {
  require_well_formed(schema_of(columns).fields);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const column_definition& column = columns[i];
    if (column.expression.empty() || column.field.name == "VALUE") {
      throw_at(column.at,
               fmt::format("the column {} needs a name other than VALUE, a type and AS (expression)",
                           spelled(column.field.name)),
               "write it like id NUMBER AS (VALUE:id::NUMBER)");
    }
    setting parts{.key = numbered("COLUMN", i), .form = setting_form::list};
    for (const std::string& text : {column.field.name, to_string(column.field.type), column.expression}) {
      parts.items.push_back({.form = setting_form::string, .text = text});
    }
    const std::string_view cast_of = std::string_view(column.expression).substr(0, column.expression.find("::"));
    if (!column.field.declared && has_spellings(column.field.type) && number_between(cast_of, "$", "")) {
      // A template's column is read as INFER_SCHEMA read it.
      parts.items.push_back(
          {.form = setting_form::number, .text = std::to_string(static_cast<int>(column.field.spelling))});
    }
    keep(parts, table);
  }
}

/// The location, with a name that means the same in any schema.
inline std::string lasting_stage(const session_state& session, const setting& given) {
  const stage_path stage = stage_in(text_of(given), given.value_at);
  if (stage.kind != stage_kind::named) throw_at(given.value_at, "an external table needs a named stage");
  return fmt::format("@{}/{}", spelled(resolved(session, stage.name)), stage.path);
}

inline frame create_external_table(session_state& session, cursor& in, creation wanted) {
  catalog_object& table = wanted.object;
  table_definition columns = in.at("(") ? read_columns(session, in) : table_definition();
  setting_list given;
  for (;; in.take(",")) {
    if (columns.empty() && in.take("USING TEMPLATE")) {
      columns = read_template(session, in);
    } else if (in.take("PARTITION BY")) {
      for (const identifier& name : in.name_list())
        at_place(name.at, [&] { return schema_of(columns).index_of(name.text); });
    } else if (at_setting(in)) {
      given.push_back(parse_setting(in));
    } else if (!in.take("WITH") && !take_comment(in, table)) {
      break;
    }
  }
  expect_no_clause(in, "CREATE EXTERNAL TABLE");
  require_known(given,
                " LOCATION FILE_FORMAT PATTERN REFRESH_ON_CREATE AUTO_REFRESH INTEGRATION AWS_SNS_TOPIC COMMENT ",
                "an external table");
  if (find_setting(given, "LOCATION") == nullptr) in.throw_expected("LOCATION = @stage");
  for (const setting& one : given) {
    if (one.key == "LOCATION") keep_text(one.key, lasting_stage(session, one), table);
    if (one.key == "FILE_FORMAT") keep(lasting_format(session, one), table);
    if (one.key == "PATTERN" || one.key == "COMMENT") keep(one, table);
  }
  note_unused(session, given, " INTEGRATION AWS_SNS_TOPIC ", "firn receives no notifications");
  if (flag_of(given, "AUTO_REFRESH", false)) {
    session.notes.push_back(
        {.cause = "AUTO_REFRESH has no effect", .remedy = "run ALTER EXTERNAL TABLE ... REFRESH for new files"});
  }
  keep_external_columns(columns, table);
  external_files found(session, table);
  const std::vector<input> files = std::exchange(found.files, {});
  static_cast<void>(external_rows(session, table, found));
  catalog_change change(session.db);
  const auto existing = existing_for(session, wanted);
  if (existing && wanted.if_not_exists) return already_there(*existing);
  if (existing) change.drop(*existing);
  change.put(table);
  for (const input& file : flag_of(given, "REFRESH_ON_CREATE", true) ? files : std::vector<input>()) {
    change.edit({registered_key(table, file.name), ""});
  }
  change.commit();
  return created(wanted);
}

inline frame alter_external_table(session_state& session, cursor& in) {
  const bool if_exists = in.take("IF EXISTS");
  named_object target = read_named(session, in, kind_named(session, "EXTERNAL TABLE"));
  in.expect("REFRESH");
  const std::string below = in.at(token_kind::string) ? in.string() : "";
  in.expect_end();
  catalog_change change(session.db);
  if (if_exists && !target.look_up(session)) return status();
  const catalog_object& table = target.require(session);
  session.require(table, "OWNERSHIP");
  const external_files found(session, table);
  const std::string prefix = found.where.key() + (below.empty() ? "" : child_path(found.where.path, below));
  property_map gone = properties_of(session.db, registered_key(table, prefix));
  std::vector<result_row> rows;
  for (const input& file : found.files) {
    if (!file.name.starts_with(prefix) || gone.erase(registered_key(table, file.name)) != 0) continue;
    change.edit({registered_key(table, file.name), ""});
    rows.push_back(
        {path_value(file.name), std::string("REGISTERED_NEW"), std::string("File registered successfully.")});
  }
  for (const auto& entry : gone) {
    change.edit({entry.first});
    rows.push_back({path_value(entry.first.substr(registered_key(table).size())), std::string("UNREGISTERED"),
                    std::string("File unregistered successfully.")});
  }
  change.commit();
  return result_of("file, status, description", rows);
}

inline std::vector<value> show_external_table(session_state& /*session*/, const catalog_object& table) {
  return {text_of(kept_settings(table), "LOCATION"), text_or_null(table.property("FILE_FORMAT"))};
}

}  // namespace firn::detail::sql
