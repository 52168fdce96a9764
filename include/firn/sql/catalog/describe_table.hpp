#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/sql/catalog/assignment.hpp>
#include <firn/sql/catalog/result.hpp>
#include <firn/sql/catalog/session_environment.hpp>
#include <firn/sql/loading/pipe_memory.hpp>

// A table's columns, and how they came to be.
namespace firn::detail::sql {

inline std::string change_name(change_kind what) {
  constexpr std::array<std::string_view, 7> names{"ADD_COLUMN",  "DROP_NOT_NULL", "WIDEN_COLUMN", "ADD_FIELD",
                                                  "DROP_COLUMN", "RENAME_COLUMN", "SET_DATA_TYPE"};
  return std::string(names.at(static_cast<std::size_t>(what)));
}

/// As Snowflake's DESCRIBE spells it.
inline std::string described_type(const field& of, const column_rule& rule) {
  if (rule.length != 0 || !of.type.extension().empty()) return declared_type(of, rule);
  switch (of.type.kind) {
    case kind::unknown:
    case kind::text: return "VARCHAR(16777216)";
    case kind::binary: return "BINARY(8388608)";
    case kind::real: return "FLOAT";
    case kind::time:
    case kind::timestamp_ntz:
    case kind::timestamp_tz: return type_name(of) + "(9)";
    default: return type_name(of);
  }
}

inline std::string evolution_record(const schema_change& change, std::uint64_t commit, bool by_pipe) {
  std::string time = to_string(value(change.time));
  time[time.find('T')] = ' ';
  if (time.find('.') == std::string::npos) time += '.';
  time.resize(time.find('.') + 10, '0');
  std::string file;
  append_json_value(file, change.file);
  return fmt::format(
      R"({{"evolutionType":"{}","evolutionMode":"{}","fileName":{},"triggeringTime":"{}Z","queryId":"{}"}})",
      change_name(change.kind), by_pipe ? "SNOWPIPE" : "COPY", file, time, commit);
}

/// By column id: the latest change that a load made, unless an ALTER followed. Widening, which Snowflake does not know,
/// never hides the file that added a column.
inline std::map<std::uint32_t, std::string> evolution_records(const database& db, const snapshot& table) {
  const std::vector<catalog_object> pipes = list_objects(db, "PIPE");
  std::map<timestamp, std::pair<std::uint64_t, bool>> commits;
  for (const load_record& load : table.loads()) commits[load.time] = {load.commit, pipe_of(db, pipes, load) != nullptr};
  std::map<std::uint32_t, std::string> records;
  for (const schema_change& change : table.changes()) {
    if (change.kind > change_kind::add_field || change.file.empty()) {
      records.erase(change.after.id);
    } else if (change.kind != change_kind::widen || !records.contains(change.after.id)) {
      records[change.after.id] = evolution_record(change, commits[change.time].first, commits[change.time].second);
    }
  }
  return records;
}

/// `records` is null if evolution is off.
inline frame described_columns(const firn::schema& columns, const std::vector<column_rule>& rules,
                               std::map<std::uint32_t, std::string>* records) {
  const auto yes_or_no = [](bool holds) { return std::string(holds ? "Y" : "N"); };
  std::vector<result_row> rows;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const column_rule& rule = rules[i];
    rows.push_back({columns[i].name, described_type(columns[i], rule), std::string("COLUMN"),
                    yes_or_no(columns[i].nullable), text_or_null(rule.default_value + counter_text(rule)),
                    yes_or_no(rule.primary_key), yes_or_no(rule.unique_key), value(), value(),
                    text_or_null(rule.comment), value(), value()});
    if (records != nullptr) rows.back().push_back(text_or_null((*records)[columns[i].id]));
  }
  const std::string names =
      "name, type, kind, null?, default, primary key, unique key, check, expression, comment, policy name, privacy "
      "domain";
  return result_of(records != nullptr ? names + ", schema evolution record" : names, rows);
}

/// `SELECT * FROM name`, with no places, so that its errors get the statement's.
inline query all_of(const object_name& name) {
  const auto star = std::make_shared<const expression>(expression{expression_form::star});
  const auto from = std::make_shared<const table_reference>(table_reference{.name = {{{name.name, true}}}});
  return {.blocks = {select_block{.items = {{star}}, .from = from}}};
}

/// Of a table of any kind, or a view.
inline std::pair<firn::schema, std::vector<column_rule>> columns_with_rules(session_state& session,
                                                                            const catalog_object& object) {
  if (kind_named(session, object.kind).open != nullptr) {
    const snapshot table = open_table(session, object).snapshot();
    return {table.schema(), column_rules(table)};
  }
  session_state describing = session;
  describing.is_describing = true;
  const firn::schema columns = query_frame(all_of(object.name), session_environment(describing, object)).schema();
  return {columns, std::vector<column_rule>(columns.size())};
}

/// For a table of any kind, or a view.
inline frame describe_relation(session_state& session, const catalog_object& object) {
  session.require(object, "");
  if (kind_named(session, object.kind).open == nullptr) {
    const auto [columns, rules] = columns_with_rules(session, object);
    return described_columns(columns, rules, nullptr);
  }
  const snapshot table = open_table(session, object).snapshot();
  auto records = evolution_records(session.db, table);
  return described_columns(table.schema(), column_rules(table), table.settings().evolves ? &records : nullptr);
}

/// The table that an argument names, in the function's own database if that is written. The role needs any privilege.
inline catalog_object table_in_call(const session_state& session, const table_call& call, qualified_name name) {
  if (call.name.parts.size() == 3 && name.parts.size() == 1)
    name.parts.insert(name.parts.begin(), {session.schema, true, name.at()});
  if (call.name.parts.size() == 3 && name.parts.size() == 2) name.parts.insert(name.parts.begin(), call.name.parts[0]);
  catalog_object object = require_relation(session, name);
  session.require(object, "");
  return object;
}

/// `INFORMATION_SCHEMA.SCHEMA_CHANGE_HISTORY(TABLE_NAME => 't')`, oldest first.
inline frame schema_change_history(session_state& session, const table_call& call) {
  const call_argument* const given = call.arguments.size() == 1 ? call.arguments.data() : nullptr;
  if (given == nullptr || (!given->name.empty() && given->name != "TABLE_NAME") || given->values.size() != 1) {
    throw_at(call.name.at(), "SCHEMA_CHANGE_HISTORY takes one argument", "write TABLE_NAME => 'name'");
  }
  const catalog_object object = table_in_call(session, call, name_in(to_string(given->values[0]), given->at));
  std::vector<result_row> rows;
  for (const schema_change& change : open_table(session, object).snapshot().changes()) {
    const bool adds = change.kind == change_kind::add_column;
    const bool drops = change.kind == change_kind::drop_column;
    rows.push_back({utc_value(change.time), change_name(change.kind), (drops ? change.before : change.after).name,
                    change.kind == change_kind::rename_column ? value(change.before.name) : value(),
                    adds ? value() : value(type_name(change.before)), drops ? value() : value(type_name(change.after)),
                    text_or_null(change.file)});
  }
  return result_of("CHANGE_TIME:T, CHANGE_TYPE, COLUMN_NAME, OLD_NAME, OLD_TYPE, NEW_TYPE, FILE_NAME", rows);
}

}  // namespace firn::detail::sql
