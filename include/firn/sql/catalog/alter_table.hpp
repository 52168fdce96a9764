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

#include <firn/sql/catalog/rename_table.hpp>
#include <firn/sql/catalog/tables.hpp>

namespace firn::detail::sql {

/// One ALTER TABLE, which is one commit however many columns it names.
class table_alteration {
 public:
  table_alteration(session_state& session, catalog_object object)
      : session_(session),
        object_(std::move(object)),
        turn_(open_table(session, object_)),
        before_(*turn_.base()),
        settings_(before_.settings()),
        untouched_(before_.schema().fields) {
    // The statement may have waited for a GRANT or a REVOKE.
    object_ = require_object(session.db, object_.kind, object_.name);
    session.require(object_, "OWNERSHIP");
  }

  void run(cursor& in) {
    if (in.take("SET")) {
      set(in);
    } else if (in.take("UNSET")) {
      each(in, &table_alteration::unset);
    } else if (in.take("ADD")) {
      each(in, &table_alteration::add);
    } else if (in.take("DROP")) {
      each(in, &table_alteration::drop);
    } else if (in.take("RENAME COLUMN")) {
      rename(in);
    } else if (in.take("ALTER") || in.take("MODIFY")) {
      each(in, &table_alteration::alter);
    } else if (in.at_end()) {
      in.throw_expected("SET, ADD, DROP, RENAME COLUMN or ALTER COLUMN");
    }
    expect_no_clause(in, "ALTER TABLE");
    commit();
  }

 private:
  void each(cursor& in, void (table_alteration::*step)(cursor&)) {
    const bool in_brackets = in.take("COLUMN (") || in.take("(");
    do {
      in.take("COLUMN");
      for (const char* other : {"CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE (", "CLUSTERING KEY"}) {
        if (in.at(other)) throw_unsupported(in.here(), "a key or constraint in ALTER TABLE");
      }
      (this->*step)(in);
    } while (in.take(","));
    if (in_brackets) in.expect(")");
  }

  /// Puts the table's columns into `columns_`, so that they can be changed.
  void touch_columns() {
    if (untouched_.empty()) return;
    const std::vector<column_rule> rules = column_rules(before_);
    table_definition own;
    for (std::size_t i = 0; i < rules.size(); ++i) own.push_back({untouched_[i], rules[i]});
    columns_.insert(columns_.begin(), own.begin(), own.end());
    untouched_ = {};
  }

  [[nodiscard]] std::optional<std::size_t> find(const identifier& name) {
    const auto is_alike = [folded = case_folded(name.text)](const field& f) { return folds_to(f.name, folded); };
    // A new name, as in ADD COLUMN, needs no copy of the schema.
    if (std::ranges::none_of(untouched_, is_alike) &&
        std::ranges::none_of(columns_, is_alike, &column_definition::field))
      return std::nullopt;
    touch_columns();
    return find_column(schema_of(columns_), name);
  }

  [[nodiscard]] table_definition::iterator column_named(const identifier& name) {
    touch_columns();
    return columns_.begin() + static_cast<std::ptrdiff_t>(column_index(schema_of(columns_), name));
  }

  void record(change_kind what, const field& before, const field& after) {
    if (before != after) request_.changes.push_back({what, before, after});
  }

  void set(cursor& in) {
    if (!at_setting(in)) in.throw_expected("a setting such as ENABLE_SCHEMA_EVOLUTION = TRUE");
    const std::string before = encoded(object_);
    read_table_clauses(session_, in, settings_, object_);
    if (encoded(object_) != before) store_object();
  }

  void unset(cursor& in) {
    const identifier key = in.name("a setting");
    const table_settings first = first_table_settings();
    if (key.text == "ENABLE_SCHEMA_EVOLUTION") {
      settings_.evolves = first.evolves;
    } else if (key.text == "MAX_NEW_COLUMNS") {
      settings_.max_new_columns = first.max_new_columns;
    } else if (key.text == "EVOLUTION") {
      settings_.evolution = first.evolution;
    } else if (key.text == "UNDO_COMMITS") {
      settings_.undo_commits = first.undo_commits;
    } else if (key.text == "COMMENT") {
      object_.comment.clear();
      store_object();
    } else if (!apply_table_setting({key.text}, settings_)) {
      throw_unsupported(key.at, key.text + " on a table");
    }
  }

  void store_object() {
    if (object_.kind != "TABLE") throw_usage("the comment of " + title_of(object_) + " cannot be changed");
    request_.table_properties.push_back({std::string(table_object_key), encoded(object_)});
  }

  void add(cursor& in) {
    const bool if_not_exists = in.take("IF NOT EXISTS");
    const bool quoted = in.at(token_kind::quoted_name);
    column_definition column = read_column(session_, in);
    require_stored_column(column);
    if (const auto taken = find({column.field.name, quoted})) {
      if (if_not_exists) return;
      throw_at(column.at, fmt::format("the column {} already exists", spelled(columns_[*taken].field.name)));
    }
    if (column.rule.counter && before_.size() != 0) {
      throw_at(column.at, "an AUTOINCREMENT column cannot be added to a table that has rows",
               "make a new table that has it, INSERT the rows, and SWAP the two");
    }
    rewrites_ = rewrites_ || !column.rule.default_value.empty();
    record(change_kind::add_column, {}, column.field);
    columns_.push_back(std::move(column));
  }

  void drop(cursor& in) {
    if_exists_ = in.take("IF EXISTS") || if_exists_;
    const identifier name = in.name("a column's name");
    if (if_exists_ && !find(name)) return;
    const auto column = column_named(name);
    if (columns_.size() == 1) throw_at(name.at, "a table's only column cannot be dropped", "drop the table");
    record(change_kind::drop_column, column->field, {});
    request_.table_properties.push_back(rule_edit(column->field.id, {}));
    columns_.erase(column);
  }

  void rename(cursor& in) {
    field& column = column_named(in.name("a column's name"))->field;
    const field before = column;
    in.expect("TO");
    column.name = read_name(session_, in, lives_in::account).name;
    record(change_kind::rename_column, before, column);
  }

  void alter(cursor& in) {
    column_definition& column = *column_named(in.name("a column's name"));
    const field before = column.field;
    if (in.take("DROP NOT NULL")) {
      column.field.nullable = true;
      record(change_kind::drop_not_null, before, column.field);
    } else if (in.take("SET NOT NULL") || in.take("NOT NULL")) {
      column.field.nullable = false;
      rewrites_ = rewrites_ || before.nullable;
    } else if (in.take("DROP DEFAULT")) {
      column.rule.default_value.clear();
      column.rule.counter.reset();
    } else if (in.take("COMMENT")) {
      column.rule.comment = in.string("a comment");
    } else if (in.take("SET DATA TYPE") || in.take("TYPE") || !(in.at("SET") || in.at("UNSET") || in.at("DROP"))) {
      retype(in, column);
    } else {
      throw_unsupported(in.here(), upper_case(in.peek().text + ' ' + in.peek(1).text) + " on a column");
    }
  }

  void retype(cursor& in, column_definition& column) {
    const column_definition before = column;
    read_column_type(session_, in, column);
    column.field.declared = true;
    require_countable(column);
    const bool is_shorter =
        column.rule.length != 0 && (before.rule.length == 0 || column.rule.length < before.rule.length);
    rewrites_ = rewrites_ || is_shorter || column.field.type != before.field.type;
    record(change_kind::retype, before.field, column.field);
  }

  /// Only statements that drop no column rewrite, so old columns keep their positions.
  batch rewritten(batch rows) {
    throw_if_stopped(session_.ctx);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (i == rows.columns.size()) {
        rows.columns.push_back(evaluate(node_of(default_of(session_, columns_[i].rule)), {rows, nullptr}));
      }
      rows.columns[i] = assigned(rows.columns[i], columns_[i].field, columns_[i].rule);
    }
    return rows;
  }

  void commit() {
    request_.settings = settings_;
    if (rewrites_) touch_columns();
    std::vector<field>& fields = request_.columns.emplace().fields;
    fields.reserve(untouched_.size() + columns_.size());
    fields.assign(untouched_.begin(), untouched_.end());
    for (const column_definition& column : columns_) fields.push_back(column.field);
    std::uint32_t last_id = pinned(before_).state->last_column_id;
    for (const column_definition& column : columns_) {
      const std::uint32_t id = column.field.id != 0 ? column.field.id : ++last_id;
      property_edit edit = rule_edit(id, column.rule);
      const auto stored = properties_of(before_).find(edit.key);
      if (stored == properties_of(before_).end() ? edit.value.has_value() : edit.value != stored->second) {
        request_.table_properties.push_back(std::move(edit));
      }
    }
    if (rewrites_) {
      turn_.commit_rewritten(std::move(request_), [&](batch rows) { return rewritten(std::move(rows)); });
    } else {
      turn_.commit(std::move(request_));
    }
  }

  session_state& session_;
  catalog_object object_;
  transaction turn_;
  snapshot before_;
  table_settings settings_;
  std::span<const field> untouched_;  // The table's columns, until a clause needs them in `columns_`.
  table_definition columns_;
  commit_request request_;
  bool rewrites_ = false;
  bool if_exists_ = false;
};

inline frame run_alter_table(session_state& session, cursor& in) {
  const bool if_exists = in.take("IF EXISTS");
  const qualified_name name = in.full_name("a table's name");
  if (if_exists && !find_relation(session, resolved(session, name))) return status();
  if (in.at("RENAME TO") || in.at("SWAP WITH")) return rename_table(session, in, name);
  at_place(name.at(), [&] { table_alteration(session, require_relation(session, name)).run(in); });
  return status();
}

}  // namespace firn::detail::sql
