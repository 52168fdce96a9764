#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/cast.hpp>
#include <firn/column/column.hpp>
#include <firn/column/variant.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/unicode.hpp>

namespace firn::detail {

/// A NUMBER or a BIGINT.
inline decimal exact_number_of(const value& item) {
  const auto* whole = std::get_if<std::int64_t>(&item);
  return whole != nullptr ? decimal{*whole} : std::get<decimal>(item);
}

/// Finds the struct or list type that holds all values of a nested column, such that they read back equal. There is
/// none if objects at one path differ in their keys, as a struct cannot tell an absent key from a null.
class value_shape {
 public:
  void observe(const column& rows) {
    for (std::size_t row = 0; row < rows.size() && !mixed_; ++row) {
      if (rows.is_null(row)) continue;
      const nested_view item(rows.get<std::string_view>(row));
      mixed_ = !is_container(variant_access::encoded(item)) || !add(root_, item, 0);
    }
  }

  /// Whether there is no such type, whatever rows follow.
  [[nodiscard]] bool is_mixed() const { return mixed_; }

  /// The column with that type and its `children`. Nothing if it is mixed or has only NULLs.
  [[nodiscard]] std::optional<field> applied_to(field whole) const {
    if (mixed_ || root_.held == kind::unknown) return std::nullopt;
    field found = field_of(root_);
    whole.type = found.type;
    whole.children = std::move(found.children);
    return whole;
  }

  /// Whether the values would also read back equal from this type.
  [[nodiscard]] bool fits(const field& shape) const { return !mixed_ && fits(root_, shape); }

 private:
  // Keys that are data make no useful struct, and other systems limit the depth.
  static constexpr std::size_t max_paths = 2000;
  static constexpr std::size_t max_depth = 32;

  struct path {
    std::string name{};
    kind held = kind::unknown;  // NUMBER for all numbers.
    std::vector<path> members{};
    int whole_digits = 0;
    int scale = 0;
    bool fit_bigint = true;
    bool fit_real = true;
    bool has_reals = false;

    [[nodiscard]] bool fit_number() const { return !has_reals && whole_digits + scale <= type::max_precision; }
  };

  bool add(path& at, const nested_view& item, std::size_t depth) {
    if (item.is_null()) return true;
    const kind found = item.kind();
    const kind held = found == kind::bigint || found == kind::real ? kind::number : found;
    if (found == kind::variant || (at.held != kind::unknown && at.held != held)) return false;
    at.held = held;
    if (found == kind::object) return depth < max_depth && add_object(at, item, depth);
    if (found == kind::array) return depth < max_depth && add_array(at, item, depth);
    if (held == kind::number) return add_number(at, item);
    return found == kind::text || found == kind::boolean || arrow_holds(item.scalar());
  }

  bool add_object(path& at, const nested_view& item, std::size_t depth) {
    if (at.members.empty() && !name_members(at, item)) return false;
    return item.size() == at.members.size() && std::all_of(at.members.begin(), at.members.end(), [&](path& member) {
             const auto own = item.find(member.name);
             return own && add(member, *own, depth + 1);
           });
  }

  /// Parquet has no struct without members, and readers change names that are empty or differ only in case.
  bool name_members(path& at, const nested_view& item) {
    paths_ += item.size();
    if (item.size() == 0 || paths_ > max_paths) return false;
    std::unordered_set<std::string> seen;
    for (const auto& member : item.members()) {
      const std::string_view key = member.first;
      if (key.empty() || key.find('\0') != std::string_view::npos || !seen.insert(case_folded(key)).second)
        return false;
      at.members.push_back({std::string(key)});
    }
    return true;
  }

  bool add_array(path& at, const nested_view& item, std::size_t depth) {
    if (at.members.empty()) at.members.push_back({"element"});
    for (std::size_t i = 0, size = item.size(); i < size; ++i) {
      if (!add(at.members.front(), *item.element(i), depth + 1)) return false;
    }
    return true;
  }

  static bool add_number(path& at, const nested_view& item) {
    if (scalar_at(variant_access::encoded(item)).tag == variant_tag::digits) return false;
    const value given = item.scalar();
    if (std::holds_alternative<double>(given)) {
      at.has_reals = true;
      at.fit_bigint = false;
      return at.fit_real;
    }
    const decimal number = exact_number_of(given);
    const int128 size = number.unscaled < 0 ? -number.unscaled : number.unscaled;
    const auto digits =
        static_cast<int>(std::upper_bound(powers_of_ten.begin(), powers_of_ten.end(), size) - powers_of_ten.begin());
    at.whole_digits = std::max(at.whole_digits, digits - number.scale);
    at.scale = std::max(at.scale, number.scale);
    at.fit_bigint = at.fit_bigint && number.scale == 0 && number.unscaled == static_cast<std::int64_t>(number.unscaled);
    at.fit_real =
        at.fit_real && (digits <= 15 || cast_scalar(nearest_double(number),
                                                    type::number(type::max_precision, number.scale)) == value(number));
    return at.fit_real || at.fit_number();
  }

  /// Members are written in microseconds and with no offset.
  static bool arrow_holds(const value& item) {
    if (const auto* clock = std::get_if<time_of_day>(&item)) return clock->nanos % 1000 == 0;
    if (const auto* moment = std::get_if<timestamp>(&item)) return moment->nanos == 0;
    const auto* instant = std::get_if<zoned_timestamp>(&item);
    return instant == nullptr || (instant->utc.nanos == 0 && instant->offset_minutes == 0);
  }

  static type number_type(const path& at) {
    if (at.fit_bigint) return type::bigint();
    if (!at.fit_number()) return type::real();
    const bool is_narrow = at.whole_digits + at.scale <= max_narrow_precision;
    return type::number(is_narrow ? max_narrow_precision : type::max_precision, at.scale);
  }

  static field field_of(const path& at) {
    field made{.name = at.name, .type = at.held == kind::number ? number_type(at) : type{at.held}};
    for (const path& member : at.members) made.children.push_back(field_of(member));
    return made;
  }

  static bool numbers_fit(const path& at, const type& to) {
    if (to.kind == kind::bigint) return at.fit_bigint;
    if (to.kind == kind::real) return at.fit_real;
    return to.kind == kind::number && !at.has_reals && at.scale <= to.scale &&
           at.whole_digits <= to.precision - to.scale;
  }

  static bool fits(const path& at, const field& shape) {
    if (at.held == kind::unknown) return true;
    if (!shape.type.extension().empty()) return false;
    if (at.held == kind::number) return numbers_fit(at, shape.type);
    if (at.held != shape.type.kind || at.members.size() != shape.children.size()) return false;
    return std::all_of(at.members.begin(), at.members.end(), [&](const path& member) {
      const auto own = std::find_if(shape.children.begin(), shape.children.end(),
                                    [&](const field& child) { return child.name == member.name; });
      return own != shape.children.end() && fits(member, *own);
    });
  }

  path root_;
  std::size_t paths_ = 0;
  bool mixed_ = false;
};

}  // namespace firn::detail
