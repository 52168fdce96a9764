#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/option_table.hpp>
#include <firn/sql/catalog/object.hpp>
#include <firn/sql/syntax/settings.hpp>

// Reads `KEY = value` clauses, and keeps them as an object's properties, each value as SQL writes it.
namespace firn::detail::sql {

using setting_list = std::vector<setting>;

/// The last of this key, or null.
inline const setting* find_setting(const setting_list& all, std::string_view key) {
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](const setting& one) { return one.key == key; });
  return found == all.rend() ? nullptr : &*found;
}

inline const std::string& text_of(const setting& given) {
  if (given.form == setting_form::list) throw_at(given.value_at, fmt::format("{} takes one value", given.key));
  return given.text;
}

/// Empty if it is not given.
inline std::string text_of(const setting_list& all, std::string_view key) {
  const setting* given = find_setting(all, key);
  return given != nullptr ? text_of(*given) : std::string();
}

/// One value is a list of one.
inline std::vector<std::string> texts_of(const setting& given) {
  if (given.form != setting_form::list) return {given.text};
  std::vector<std::string> texts;
  for (const setting& item : given.items) {
    if (item.form == setting_form::list) throw_at(item.at, fmt::format("{} takes no list in its list", given.key));
    texts.push_back(item.key.empty() ? item.text : item.key + '=' + item.text);
  }
  return texts;
}

inline bool flag_of(const setting_list& all, std::string_view key, bool otherwise) {
  const setting* given = find_setting(all, key);
  if (given == nullptr) return otherwise;
  return at_place(given->value_at, [&] { return option_value{key, as::flag.takes, text_of(*given)}.flag(); });
}

/// `keys` stand between spaces.
inline void require_known(const setting_list& all, std::string_view keys, std::string_view statement) {
  for (const setting& given : all) {
    if (is_among(given.key, keys)) continue;
    throw_at(given.at, fmt::format("{} takes no {}", statement, shortened(given.key)),
             "it takes " + joined(split(trimmed(keys), ' '), ", "));
  }
}

/// Sets the library's option of this name.
inline void apply(const setting& given, options& opts) {
  if (given.key.empty()) throw_at(given.at, "expected an option's name and =");
  at_place(given.at, [&] {
    const bool is_list =
        given.key.find('.') == std::string::npos && option_named(given.key).info.takes.starts_with(as::list.takes);
    is_list ? set_option(opts, given.key, texts_of(given)) : set_option(opts, given.key, text_of(given));
  });
}

inline std::string string_literal(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) {
    const std::size_t control = std::string_view("\t\n\r").find(c);
    if (control != std::string_view::npos || c == '\\' || c == '\'') literal += '\\';
    literal += control != std::string_view::npos ? "tnr"[control] : c;
  }
  return literal + '\'';
}

/// Without its key.
inline std::string written_value(const setting& given) {
  if (given.form == setting_form::name || given.form == setting_form::number) return given.text;
  if (given.form != setting_form::list) return string_literal(given.text);
  std::vector<std::string> items;
  for (const setting& item : given.items) {
    items.push_back((item.key.empty() ? "" : spelled(item.key) + " = ") + written_value(item));
  }
  return '(' + joined(items, ", ") + ')';
}

inline void keep(const setting& given, catalog_object& object) {
  if (given.key == "COMMENT") {
    object.comment = text_of(given);
  } else {
    object.properties[given.key] = written_value(given);
  }
}

inline void keep_text(std::string key, std::string text, catalog_object& object) {
  keep({std::move(key), setting_form::string, std::move(text)}, object);
}

/// So that an error names the statement that runs, and not a place in stored text.
inline void forget_places(setting& stored) {
  stored.at = stored.value_at = {};
  for (identifier& part : stored.name.parts) part.at = {};
  for (setting& item : stored.items) forget_places(item);
}

inline setting_list kept_settings(const catalog_object& object) {
  setting_list all;
  for (const auto& [key, text] : object.properties) {
    if (key == first_name_key) continue;
    cursor in = cursor_over(text);
    all.push_back(parse_setting(in));
    all.back().key = key;
    forget_places(all.back());
  }
  return all;
}

/// For an error in text that an object keeps, whose place is not in the statement that runs.
inline error within(diagnostic problem, const catalog_object& object) {
  problem.cause = fmt::format("in {}: {}", title_of(object), problem.cause);
  problem.byte_offset.reset();
  return error(std::move(problem));
}

/// The name that a value holds, with or without quotes.
inline qualified_name name_of(const setting& given) {
  return given.form == setting_form::name ? given.name : name_in(text_of(given), given.value_at);
}

}  // namespace firn::detail::sql
