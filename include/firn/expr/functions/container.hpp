#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <firn/expr/functions/nested.hpp>

// Functions that make one array or object of another. They give NULL for a value of the wrong kind.
namespace firn::detail {

inline bool holds(const call_row& in, std::size_t i, kind of) { return !in.is_null(i) && in.view(i).kind() == of; }

inline std::vector<nested_view> elements_of(const nested_view& array) {
  std::vector<nested_view> items;
  for (std::size_t i = 0; i < array.size(); ++i) items.push_back(*array.element(i));
  return items;
}

inline value array_with(const call_row& in, bool at_end) {
  if (!holds(in, 0, kind::array)) return {};
  const nested added = std::get<nested>(array_of(std::vector{in.at(1)}));
  std::vector<nested_view> items = elements_of(in.view(0));
  items.insert(at_end ? items.end() : items.begin(), *nested_view(added).element(0));
  return array_of(items);
}

inline value array_cat(const call_row& in) {
  if (!holds(in, 0, kind::array) || !holds(in, 1, kind::array)) return {};
  std::vector<nested_view> items = elements_of(in.view(0));
  for (const nested_view& more : elements_of(in.view(1))) items.push_back(more);
  return array_of(items);
}

/// From 0, or from the end if negative, and without the last.
inline value array_slice(const call_row& in) {
  if (!holds(in, 0, kind::array)) return {};
  const std::vector<nested_view> items = elements_of(in.view(0));
  const auto size = static_cast<std::int64_t>(items.size());
  const auto end = [&](std::size_t i) {
    return items.begin() + std::clamp<std::int64_t>(in.whole(i) + (in.whole(i) < 0 ? size : 0), 0, size);
  };
  return array_of(std::vector<nested_view>(end(1), std::max(end(1), end(2))));
}

inline value array_without(const call_row& in, bool repeats) {
  if (!holds(in, 0, kind::array)) return {};
  std::vector<nested_view> items;
  std::unordered_set<std::string> seen;
  for (const nested_view& item : elements_of(in.view(0))) {
    if (repeats ? seen.insert(item.is_undefined() ? "" : canonical_form(item)).second : !item.is_null())
      items.push_back(item);
  }
  return array_of(items);
}

inline value as_array(const call_row& in) {
  if (in.view(0).is_null()) return {};
  return holds(in, 0, kind::array) ? in.at(0) : array_of(std::vector{in.view(0)});
}

/// With only the named members, or with only the others.
inline value object_part(const call_row& in, bool keeps_named) {
  if (!holds(in, 0, kind::object)) return {};
  std::unordered_set<std::string_view> keys;
  for (std::size_t i = 1; i < in.size(); ++i) {
    const nested_view given = in.view(i);
    for (const nested_view& key : given.kind() == kind::array ? elements_of(given) : std::vector{given}) {
      if (const auto name = key.text()) {
        keys.insert(*name);
      } else if (!key.is_null()) {
        throw_data(fmt::format("{} takes keys, and {} is no text", in.call.name, shortened(to_string(key))));
      }
    }
  }
  variant_builder object;
  object.begin_object();
  for (const auto& [key, member] : in.view(0).members()) {
    if (keys.contains(key) != keeps_named) continue;
    object.key(key);
    object.add(member);
  }
  object.end_object();
  return nested_result(object);
}

inline value object_insert(const call_row& in) {
  if (!holds(in, 0, kind::object)) return {};
  const bool replaces = in.size() == 4 && in.at(3) == value(true);
  if (in.is_null(1) || (in.is_null(2) && !replaces)) return in.at(0);
  variant_builder object;
  object.begin_object();
  for (const auto& [key, member] : in.view(0).members()) {
    if (key == in.text(1) && replaces) continue;
    object.key(key);
    object.add(member);
  }
  if (!in.is_null(2)) {
    object.key(in.text(1));
    object.add(in.at(2));
  }
  if (!object.end_object())
    throw_data(fmt::format("the object has the key '{}' already", shortened(in.text(1))),
               "add TRUE to replace its value");
  return nested_result(object);
}

inline std::span<const builtin> container_functions() {
  using in = const call_row&;
  constexpr auto array = gives<kind::array>;
  constexpr auto object = gives<kind::object>;
  static constexpr auto table = std::to_array<builtin>({
      {"ARRAY_APPEND", takes(arg::variant, arg::any), array, [](in a) { return array_with(a, true); }, "", true},
      {"ARRAY_PREPEND", takes(arg::variant, arg::any), array, [](in a) { return array_with(a, false); }, "", true},
      {"ARRAY_CAT", takes(arg::variant, arg::variant), array, array_cat},
      {"ARRAY_SLICE", takes(arg::variant, arg::whole, arg::whole), array, array_slice},
      {"ARRAY_COMPACT", takes(arg::variant), array, [](in a) { return array_without(a, false); }},
      {"ARRAY_DISTINCT", takes(arg::variant), array, [](in a) { return array_without(a, true); }},
      {"TO_ARRAY", takes(arg::variant), array, as_array},
      {"OBJECT_INSERT", takes(arg::variant, arg::text, arg::any).and_maybe(arg::boolean), object, object_insert, "",
       true},
      {"OBJECT_DELETE", takes(arg::variant, arg::variant).and_more(), object,
       [](in a) { return object_part(a, false); }},
      {"OBJECT_PICK", takes(arg::variant, arg::variant).and_more(), object, [](in a) { return object_part(a, true); }},
      {"STRIP_NULL_VALUE", takes(arg::variant), gives<kind::variant>,
       [](in a) { return a.view(0).is_null() ? value() : a.at(0); }, "CASE WHEN json_type({0}) <> 'NULL' THEN {0} END"},
  });
  return table;
}

}  // namespace firn::detail
