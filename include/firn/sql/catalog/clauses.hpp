#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/catalog/state.hpp>
#include <firn/sql/syntax/parser.hpp>
#include <firn/sql/syntax/settings.hpp>

// Names and clauses that many statements share.
namespace firn::detail::sql {

/// Fills in the current database and schema. Nothing is looked up.
inline object_name resolved(const session_state& session, const qualified_name& written,
                            lives_in level = lives_in::schema) {
  const std::vector<identifier>& parts = written.parts;
  const std::size_t most = static_cast<std::size_t>(level) + 1;
  if (parts.size() > most) throw_at(written.at(), fmt::format("{} has too many parts", to_string(written)));
  for (const identifier& part : parts) {
    if (part.text.empty()) throw_at(part.at, "a name cannot be empty");
  }
  object_name name{.name = written.last().text, .quoted = written.last().quoted};
  if (level != lives_in::account) name.database = parts.size() == most ? parts[0].text : session.database;
  if (level == lives_in::schema) name.schema = parts.size() > 1 ? parts[parts.size() - 2].text : session.schema;
  return name;
}

inline object_name read_name(const session_state& session, cursor& in, lives_in level = lives_in::schema) {
  return resolved(session, in.full_name(), level);
}

/// Reads a name, and throws there if nothing of this kind has it.
inline catalog_object read_object(const session_state& session, cursor& in, std::string_view kind,
                                  lives_in level = lives_in::schema) {
  return at_place(place(in.here()), [&] { return require_object(session.db, kind, read_name(session, in, level)); });
}

inline bool take_comment(cursor& in, catalog_object& object) {
  if (!in.take("COMMENT")) return false;
  in.take("=");
  object.comment = in.string("a comment");
  return true;
}

/// Ends a statement. If a word follows, the error names it as a clause that firn lacks.
inline void expect_no_clause(const cursor& in, std::string_view of) {
  if (in.at("COPY GRANTS")) throw_unsupported(in.here(), "COPY GRANTS", "leave it out, and GRANT again");
  if (in.at(token_kind::word)) throw_unsupported(in.here(), fmt::format("{} in {}", upper_case(in.peek().text), of));
  in.expect_end();
}

inline bool flag_in(const setting& given) {
  const std::string text = upper_case(given.text);
  if (text != "TRUE" && text != "FALSE") throw_at(given.value_at, given.key + " takes TRUE or FALSE");
  return text == "TRUE";
}

inline std::string read_expression_text(cursor& in) {
  const std::size_t start = in.mark();
  parse_expression(in);
  return std::string(in.text_to_store(start));
}

/// Passes over `(...)`.
inline void skip_brackets(cursor& in) {
  in.expect("(");
  for (std::size_t open = 1; open != 0; in.next()) {
    if (in.at_end()) in.throw_expected(")");
    if (in.at("(")) ++open;
    if (in.at(")")) --open;
  }
}

/// A quoted name is exact. Another also finds the only column that equals it ignoring case.
inline std::optional<std::size_t> find_column(const firn::schema& columns, const identifier& name) {
  const auto found = columns.find(name.text);
  return found && (!name.quoted || columns[*found].name == name.text) ? found : std::nullopt;
}

inline std::size_t column_index(const firn::schema& columns, const identifier& name) {
  if (const auto found = find_column(columns, name)) return *found;
  const std::size_t alike = at_place(name.at, [&] { return columns.index_of(name.text); });
  throw_at(name.at, "there is no column " + to_string(name), "did you mean " + spelled(columns[alike].name) + '?');
}

inline const object_kind& kind_named(const session_state& session, std::string_view name) {
  return *std::find_if(session.kinds.begin(), session.kinds.end(), [&](const auto& k) { return k.name == name; });
}

inline bool is_relation(const object_kind& kind) { return kind.read != nullptr || kind.name == "VIEW"; }

/// A table of any kind, or a view. An exact name comes before one that differs in case.
inline std::optional<catalog_object> find_relation(const session_state& session, const object_name& name) {
  for (const object_kind& kind : session.kinds) {
    if (!is_relation(kind)) continue;
    if (auto found = find_object(session.db, kind.name, {name.database, name.schema, name.name})) return found;
  }
  return find_object(session.db, "TABLE", name);
}

inline catalog_object require_relation(const session_state& session, const qualified_name& written) {
  return at_place(written.at(), [&] {
    const object_name name = resolved(session, written);
    if (auto found = find_relation(session, name)) return std::move(*found);
    if (name.schema == "INFORMATION_SCHEMA") {
      throw_unsupported(written.at(), "this use of INFORMATION_SCHEMA." + spelled(name.name),
                        "SELECT from TABLES, COLUMNS or LOAD_HISTORY, or use SHOW");
    }
    throw_missing(session.db, "TABLE", name);
  });
}

/// Throws for a view or the like.
inline table open_table(session_state& session, const catalog_object& object) {
  const auto open = kind_named(session, object.kind).open;
  if (open == nullptr) throw_usage(title_of(object) + " has no rows of its own", "name a table");
  return open(session, object);
}

}  // namespace firn::detail::sql
