#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/core/parse_type.hpp>
#include <firn/sql/syntax/cursor.hpp>

// The parts that statements and queries share: stages, `KEY = value` lists and types.
namespace firn::detail::sql {

enum class stage_kind : std::uint8_t { named, user, table };

/// `@db.schema.name/path`, `@~/path` or `@%table/path`.
struct stage_path {
  stage_kind kind = stage_kind::named;
  qualified_name name{};  ///< Of the stage or the table. It has no parts for `@~`.
  std::string path{};     ///< After the first slash, as written and not checked.
  place at{};
};

/// From text that starts with `@` and stands at `at`.
inline stage_path stage_in(std::string_view text, const place& at) {
  if (!text.starts_with('@')) throw_at(at, fmt::format("'{}' is not a stage", shortened(text)), "write @name/path");
  stage_path found{.at = at};
  std::string name;
  std::size_t end = 1;
  for (bool in_quotes = false; end < text.size() && (in_quotes || text[end] != '/'); ++end) {
    if (text[end] == '"') in_quotes = !in_quotes;
    if (text[end] == '%' && !in_quotes && (end == 1 || text[end - 1] == '.') && found.kind == stage_kind::named) {
      found.kind = stage_kind::table;
    } else {
      name += text[end];
    }
  }
  if (end < text.size()) found.path = text.substr(end + 1);
  if (name == "~" && found.kind == stage_kind::named) {
    found.kind = stage_kind::user;
  } else {
    found.name = name_in(name, at);
  }
  return found;
}

/// With or without quotes.
inline bool at_stage(const cursor& in) {
  return in.at(token_kind::stage) || (in.at(token_kind::string) && in.peek().text.starts_with('@'));
}

inline stage_path parse_stage(cursor& in) {
  if (const place at = in.here(); in.at(token_kind::variable)) return stage_in(in.string("a stage"), at);
  if (!at_stage(in)) in.throw_expected("a stage such as @name/path");
  const token& found = in.next();
  return stage_in(found.text, found.at);
}

enum class setting_form : std::uint8_t { name, string, number, stage, list };

/// `KEY = value`, or a value of a list.
struct setting {
  std::string key{};  ///< In upper case, unless it was quoted. Empty for the `'a'` of `('a', 'b')`.
  setting_form form = setting_form::name;
  /// A string's text, a number with its sign, a stage or URL as written, or a name such as `TRUE` or `DB.S."f"`.
  std::string text{};
  qualified_name name{};         ///< If the form is `name`.
  std::vector<setting> items{};  ///< Of `('a', 'b')`, `(TYPE = CSV SKIP_HEADER = 1)` or `()`.
  bool key_quoted = false;
  place at{};  ///< Of the key, if it has one.
  place value_at{};
};

inline bool at_setting(const cursor& in) { return in.at_name() && (in.peek(1).is("=") || in.peek(1).is("=>")); }

/// A value, with its key if one stands before it. `=>` does as well as `=`.
inline setting parse_setting(cursor& in, std::size_t depth = 0) {
  constexpr std::size_t max_depth = 8;
  setting found{.at = in.here()};
  if (at_setting(in)) {
    identifier key = in.name();
    found.key = std::move(key.text);
    found.key_quoted = key.quoted;
    in.next();
  }
  found.value_at = in.here();
  if (in.take("(")) {
    if (depth == max_depth)
      throw_at(found.value_at, fmt::format("options nest more than {} levels deep", max_depth), {}, fault::limit);
    found.form = setting_form::list;
    for (; !in.take(")"); in.take(",")) found.items.push_back(parse_setting(in, depth + 1));
  } else if (in.at(token_kind::variable)) {
    const value& held = in.variable();
    if (is_null(held)) throw_at(found.value_at, "the variable is NULL");
    const bool is_number = std::holds_alternative<decimal>(held) || std::holds_alternative<std::int64_t>(held);
    found.form = is_number ? setting_form::number : setting_form::string;
    found.text = to_string(held);
  } else if (in.at_name()) {
    found.name = in.full_name();
    found.text = to_string(found.name);
  } else if (in.at(token_kind::string) || in.at(token_kind::url) || in.at(token_kind::stage)) {
    found.form = in.at(token_kind::stage) ? setting_form::stage : setting_form::string;
    found.text = in.next().text;
  } else {
    found.form = setting_form::number;
    found.text = in.take("-") ? "-" : "";
    found.text += in.expect(token_kind::number, found.key.empty() ? "a value" : "a value for " + found.key).text;
  }
  return found;
}

/// As many `KEY = value` as follow, with or without commas between them.
inline std::vector<setting> parse_settings(cursor& in) {
  std::vector<setting> found;
  while (at_setting(in)) {
    found.push_back(parse_setting(in));
    const std::size_t before_comma = in.mark();
    if (in.take(",") && !at_setting(in)) in.rewind(before_comma);
  }
  return found;
}

/// A field with no name, and with the members of a structured type.
inline field parse_type(cursor& in) {
  const place at = in.here();
  if (in.take("LONG")) return {.type = type::bigint()};  // Iceberg's name.
  std::string text = in.expect(token_kind::word, "a type").text;
  std::string size;
  const auto take_words = [&] {
    for (const std::string_view more :
         {"PRECISION", "VARYING", "WITH TIME ZONE", "WITHOUT TIME ZONE", "WITH LOCAL TIME ZONE"}) {
      if (in.take(more)) text.append(" ").append(more);
    }
  };
  take_words();
  for (int open = 0; open > 0 || (size.empty() && in.at("("));) {
    if (in.at_end()) in.throw_expected(")");
    open += in.at("(") ? 1 : (in.at(")") ? -1 : 0);
    if (in.take("NOT NULL")) continue;
    const std::size_t start = in.mark();
    if (in.at_name() && !size.empty() && size.back() != '(') size += ' ';
    in.next();
    size += in.text_since(start);
  }
  take_words();
  return at_place(at, [&] { return parse_structured_type(text + size); });
}

}  // namespace firn::detail::sql
