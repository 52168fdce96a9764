#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/column/variant.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/core/schema.hpp>
#include <firn/structs/cpp_types.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include <firn/column/cast.hpp>
#include <firn/matching/models.hpp>
#include <firn/text/real.hpp>
#endif

// The steps of typed access that are the same for every C++ type.
namespace firn::detail {

/// A column of a batch, with its place for errors.
struct placed_column {
  column values{};
  std::string_view name{};      ///< Empty where whoever catches an error adds the place.
  std::uint64_t first_row = 0;  ///< In the table, from 0.
  /// A `firn::decimal` drops final zeros down to this scale, where the column has more only to be safe.
  int least_scale = type::max_precision;
};

struct value_place {
  /// The way to a part of a nested value: a member's name or, without one, an element's index.
  struct step {
    const step* parent;
    std::string_view name;
    std::size_t index;
  };

  const placed_column* source;
  std::size_t row;
  const step* path = nullptr;

  [[noreturn]] FIRN_ENTRY_POINT void refuse(std::string cause, std::string remedy) const;
  [[noreturn]] FIRN_ENTRY_POINT void refuse_value(const value& found, std::string_view why, std::string remedy) const;
  [[noreturn]] FIRN_ENTRY_POINT void refuse_part(const nested_view& part) const;
  [[nodiscard]] FIRN_ENTRY_POINT value exactly(const value& found, const type& wanted) const;
};

[[noreturn]] FIRN_ENTRY_POINT void refuse_column(const field& column);

/// The only name that is a member's under `matching::normalized`, so that `unit_price` finds `Unit Price`. Throws if
/// there are several.
FIRN_ENTRY_POINT std::optional<std::size_t> find_loosely(std::string_view member,
                                                         std::span<const std::string_view> names);
FIRN_ENTRY_POINT std::optional<nested_view> member_of(const nested_view& object, std::string_view member);
FIRN_ENTRY_POINT std::size_t column_of_member(const schema& columns, std::string_view member);

/// The float that equals this double or prints as it does: 59.9 has one, and 16777217 has none.
FIRN_ENTRY_POINT std::optional<float> exact_float(double number);

#ifdef FIRN_DEFINES_ENGINE

inline std::string how_to_read(kind k) { return fmt::format("read it as {}{}", cpp_type_of(k), other_cpp_types(k)); }

void value_place::refuse(std::string cause, std::string remedy) const {
  std::string way;
  for (const step* s = path; s != nullptr; s = s->parent) {
    way.insert(0, s->name.empty() ? '[' + std::to_string(s->index) + ']' : '.' + std::string(s->name));
  }
  if (!way.empty()) cause += " at " + way;
  if (!source->name.empty()) cause += " in row " + std::to_string(source->first_row + row + 1);
  throw error({.cause = std::move(cause), .column = std::string(source->name), .remedy = std::move(remedy)});
}

void value_place::refuse_value(const value& found, std::string_view why, std::string remedy) const {
  const std::string quote = std::holds_alternative<std::string>(found) ? "'" : "";
  refuse(quote + shortened(to_string(found)) + quote + ' ' + std::string(why), std::move(remedy));
}

void value_place::refuse_part(const nested_view& part) const {
  refuse("the C++ type cannot hold " + shortened(to_string(part)), how_to_read(part.kind()));
}

value value_place::exactly(const value& found, const type& wanted) const {
  auto result = cast_value(found, wanted);
  if (!result) refuse_value(found, "would be rounded", "read it as firn::decimal");
  return std::move(*result);
}

void refuse_column(const field& column) {
  throw error({.fault = fault::usage,
               .cause = "the C++ type cannot hold every " + to_string(column.type) + " unchanged",
               .column = column.name,
               .remedy = how_to_read(column.type.kind)});
}

std::optional<std::size_t> find_loosely(std::string_view member, std::span<const std::string_view> names) {
  const std::string key = matching::normalized::key(member, 0);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (matching::normalized::key(names[i], 0) != key) continue;
    if (found) {
      throw_usage(fmt::format(R"(the member {} could be "{}" or "{}")", member, names[*found], names[i]),
                  "give it the exact name");
    }
    found = i;
  }
  return found;
}

std::optional<nested_view> member_of(const nested_view& object, std::string_view member) {
  if (const auto exact = object.find(member)) return exact;
  const auto members = object.members();
  std::vector<std::string_view> names;
  for (const auto& item : members) names.push_back(item.first);
  const auto found = find_loosely(member, names);
  return found ? std::optional(members[*found].second) : std::nullopt;
}

std::size_t column_of_member(const schema& columns, std::string_view member) {
  if (const auto same = columns.find(member)) return *same;
  std::vector<std::string_view> names;
  for (const field& column : columns) names.emplace_back(column.name);
  const auto alike = find_loosely(member, names);
  return alike ? *alike : columns.index_of(member);
}

std::optional<float> exact_float(double number) {
  if (!std::isfinite(number)) return static_cast<float>(number);
  // The largest float prints as a number just above itself.
  constexpr float most = std::numeric_limits<float>::max();
  const float nearest = std::abs(number) < most ? static_cast<float>(number) : (number < 0 ? -most : most);
  return nearest == number || nearest_double(fmt::to_string(nearest)) == number ? std::optional(nearest) : std::nullopt;
}

#endif

}  // namespace firn::detail
