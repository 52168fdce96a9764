#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <firn/expr/builtin.hpp>
#include <firn/expr/functions/loose_json.hpp>
#include <firn/expr/functions/text.hpp>
#include <firn/read/json.hpp>

// Functions on OBJECT, ARRAY and VARIANT.
namespace firn::detail {

inline value part_or_null(const std::optional<nested_view>& part) {
  return part && !part->is_undefined() ? value(to_nested(*part)) : value();
}

inline value nested_result(variant_builder& built) {
  const std::string_view bytes = built.finish();
  check_text_size(bytes.size());
  return nested{std::string(bytes)};
}

template <class Item>
value array_of(const std::vector<Item>& items) {
  variant_builder array;
  array.begin_array();
  for (const Item& item : items) {
    if constexpr (std::is_same_v<Item, value>) {
      is_null(item) ? array.add_undefined() : array.add(item);
    } else {
      array.add(item);
    }
  }
  array.end_array();
  return nested_result(array);
}

/// Before a value is made of them all.
inline void check_argument_sizes(const call_row& in) {
  int128 bytes = 0;
  for (std::size_t i = 0; i < in.size(); ++i)
    bytes += has_offsets(in.kind_of(i)) && !in.is_null(i) ? in.text(i).size() : 0;
  check_text_size(bytes);
}

inline value construct_array(const call_row& in, bool keeps_nulls) {
  check_argument_sizes(in);
  std::vector<value> items;
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (keeps_nulls || !in.is_null(i)) items.push_back(in.at(i));
  }
  return array_of(items);
}

inline type gives_object(const terms& arguments) {
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    const kind key = arguments[i]->type.kind;
    if (i + 1 == arguments.size() || (key != kind::text && key != kind::unknown)) {
      throw_usage("OBJECT_CONSTRUCT takes pairs of a TEXT key and a value");
    }
  }
  return type::object();
}

inline value construct_object(const call_row& in, bool keeps_nulls) {
  check_argument_sizes(in);
  variant_builder object;
  object.begin_object();
  for (std::size_t i = 0; i < in.size(); i += 2) {
    if (in.is_null(i) || (in.is_null(i + 1) && !keeps_nulls)) continue;
    object.key(in.text(i));
    object.add(in.at(i + 1));
  }
  if (!object.end_object()) throw_data("OBJECT_CONSTRUCT got the same key twice");
  return nested_result(object);
}

inline value json_of_text(const call_row& in) {
  if (in.text(0).find_first_not_of(" \t\r\n") == std::string_view::npos) return {};
  static const options strict;
  static const options last_key_wins{.allow_duplicate = true};
  const std::string_view mode = in.text(1, "s");
  if (mode != "s" && mode != "d")
    throw_usage(fmt::format("'{}' is no parameter of PARSE_JSON", shortened(mode)),
                "'d' allows a key twice, and 's' does not");
  const options& opts = mode == "d" ? last_key_wins : strict;
  try {
    return parse_json(in.text(0), opts);
  } catch (const error& failure) {
    if (auto loose = loose_json::parse(in.text(0), opts)) return std::move(*loose);
    if (in.call.name.starts_with("TRY_")) return {};
    throw_data(fmt::format("'{}' is no JSON: {}", shortened(in.text(0)), failure.details().cause),
               "TRY_PARSE_JSON gives NULL for such values");
  }
}

inline value type_of_variant(const call_row& in) {
  constexpr std::array<std::string_view, 14> names{"NULL_VALUE", "BOOLEAN", "DECIMAL",       "INTEGER",      "DOUBLE",
                                                   "DATE",       "TIME",    "TIMESTAMP_NTZ", "TIMESTAMP_TZ", "VARCHAR",
                                                   "BINARY",     "OBJECT",  "ARRAY",         "DOUBLE"};
  const auto number = exact_of(in.view(0).scalar());
  return to_value(names[static_cast<std::size_t>(number && number->scale == 0 ? kind::bigint : in.view(0).kind())]);
}

inline value get_part(const call_row& in) {
  const value key = is_nested(in.kind_of(1)) ? in.view(1).scalar() : in.at(1);
  if (const auto* name = std::get_if<std::string>(&key)) return part_or_null(in.view(0).find(*name));
  const value index = exact_of(key) ? cast_scalar(key, type::bigint()) : value();
  return is_null(index) ? value()
                        : part_or_null(in.view(0).element(static_cast<std::size_t>(std::get<std::int64_t>(index))));
}

inline value get_ignoring_case(const call_row& in) {
  if (const auto exact = in.view(0).find(in.text(1))) return to_nested(*exact);
  const std::string wanted = case_folded(in.text(1));
  for (const auto& [key, member] : in.view(0).members()) {
    if (case_folded(key) == wanted) return to_nested(member);
  }
  return {};
}

inline value xml_child(const call_row& in) {
  const auto content = in.view(0).find("$");
  if (!content) return {};
  const bool several = content->kind() == kind::array;
  std::int64_t seen = 0;
  for (std::size_t i = 0; i < (several ? content->size() : 1); ++i) {
    const nested_view child = several ? *content->element(i) : *content;
    const auto tag = child.find("@");
    if (tag && tag->text() == in.text(1) && seen++ == in.whole(2)) return to_nested(child);
  }
  return {};
}

inline value object_keys(const call_row& in) {
  if (in.view(0).kind() != kind::object) return {};
  std::vector<std::string_view> keys;
  for (const auto& member : in.view(0).members()) keys.push_back(member.first);
  std::sort(keys.begin(), keys.end());
  return array_of(keys);
}

/// A NULL is found only as a SQL NULL in the array, and its absence is unknown.
inline value array_contains(const call_row& in) {
  if (in.is_null(1) || in.view(1).kind() != kind::array) return {};
  const nested_view array = in.view(1);
  for (std::size_t i = 0; i < array.size(); ++i) {
    const nested_view item = *array.element(i);
    if (in.is_null(0) ? item.is_undefined() : !item.is_undefined() && compare_nested(in.view(0), item) == 0)
      return true;
  }
  return in.is_null(0) ? value() : value(false);
}

inline value array_to_string(const call_row& in) {
  const nested_view array = in.view(0);
  if (array.kind() != kind::array) return {};
  std::string text;
  for (std::size_t i = 0; i < array.size(); ++i) {
    const nested_view item = *array.element(i);
    if (i != 0) text += in.text(1);
    if (!item.is_null()) text += is_null(item.scalar()) ? to_string(item) : to_string(item.scalar());
    check_text_size(text.size());
  }
  return text;
}

inline std::span<const builtin> nested_functions() {
  using in = const call_row&;
  constexpr auto variant = gives<kind::variant>;
  constexpr auto array = gives<kind::array>;
  constexpr auto text = gives<kind::text>;
  constexpr auto truth = gives<kind::boolean>;
  static constexpr auto table = std::to_array<builtin>({
      {"PARSE_JSON", takes(arg::text).and_maybe(arg::text), variant, json_of_text, "json({0})"},
      {"TRY_PARSE_JSON", takes(arg::text).and_maybe(arg::text), variant, json_of_text, "try(json({0}))"},
      {"TO_JSON", takes(arg::variant), text, [](in a) { return value(to_string(a.view(0))); }, "CAST({0} AS VARCHAR)"},
      {"TYPEOF", takes(arg::variant), text, type_of_variant},
      {"IS_NULL_VALUE", takes(arg::variant), truth, [](in a) { return value(a.view(0).is_null()); },
       "(json_type({0}) = 'NULL')"},
      {"IS_ARRAY", takes(arg::variant), truth, [](in a) { return value(a.view(0).kind() == kind::array); },
       "(json_type({0}) = 'ARRAY')"},
      {"IS_OBJECT", takes(arg::variant), truth, [](in a) { return value(a.view(0).kind() == kind::object); },
       "(json_type({0}) = 'OBJECT')"},
      {"GET", takes(arg::variant, arg::any), variant, get_part, "json_extract({*})"},
      {"GET_IGNORE_CASE", takes(arg::variant, arg::text), variant, get_ignoring_case},
      {"XMLGET", takes(arg::variant, arg::text).and_maybe(arg::whole), variant, xml_child},
      {"OBJECT_CONSTRUCT", takes().and_maybe(arg::any).and_more(), gives_object,
       [](in a) { return construct_object(a, false); }, "", true},
      {"OBJECT_CONSTRUCT_KEEP_NULL", takes().and_maybe(arg::any).and_more(), gives_object,
       [](in a) { return construct_object(a, true); }, "json_object({*})", true},
      {"OBJECT_KEYS", takes(arg::variant), array, object_keys, "to_json(list_sort(json_keys({0})))"},
      {"ARRAY_CONSTRUCT", takes().and_maybe(arg::any).and_more(), array, [](in a) { return construct_array(a, true); },
       "json_array({*})", true},
      {"ARRAY_CONSTRUCT_COMPACT", takes().and_maybe(arg::any).and_more(), array,
       [](in a) { return construct_array(a, false); }, "", true},
      {"ARRAY_SIZE", takes(arg::variant), gives<kind::number>,
       [](in a) { return a.view(0).kind() == kind::array ? to_value(a.view(0).size()) : value(); },
       "CASE WHEN json_type({0}) = 'ARRAY' THEN json_array_length({0}) END"},
      {"ARRAY_CONTAINS", takes(arg::variant, arg::variant), truth, array_contains, "", true},
      {"ARRAY_TO_STRING", takes(arg::variant, arg::text), text, array_to_string},
      {"SPLIT", takes(arg::text, arg::text), array, [](in a) { return array_of(split_text(a.text(0), a.text(1))); },
       "to_json(string_split({*}))"},
  });
  return table;
}

}  // namespace firn::detail
