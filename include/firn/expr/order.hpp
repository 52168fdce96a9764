#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/expr/vectors.hpp>
#include <firn/text/real.hpp>

// The one order of values, for comparisons, sorts, groups and joins. Each `compare` gives -1, 0 or 1.
namespace firn::detail {

template <class T>
int compare_plain(const T& a, const T& b) {
  return a < b ? -1 : (b < a ? 1 : 0);
}

/// NaN equals itself and is greater than every other number.
inline bool real_less(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }
inline int compare_reals(double a, double b) { return real_less(a, b) ? -1 : (real_less(b, a) ? 1 : 0); }

inline std::optional<decimal> exact_of(const value& item) {
  if (const auto* whole = std::get_if<std::int64_t>(&item)) return decimal{*whole};
  const auto* number = std::get_if<decimal>(&item);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

inline std::optional<double> real_of(const value& item) {
  if (const auto* real = std::get_if<double>(&item)) return *real;
  const auto exact = exact_of(item);
  return exact ? std::optional(nearest_double(*exact)) : std::nullopt;
}

/// For two values of a numeric kind.
inline int compare_numbers(const value& a, const value& b) {
  const auto x = exact_of(a);
  const auto y = exact_of(b);
  return x && y ? compare_plain(*x, *y) : compare_reals(*real_of(a), *real_of(b));
}

inline bool holds_number(const nested_view& item) { return is_numeric(item.kind()) || item.kind() == kind::variant; }

inline void append_canonical_scalar(std::string& out, const nested_view& item) {
  const value scalar = item.scalar();
  const auto* zoned = std::get_if<zoned_timestamp>(&scalar);
  std::string text = to_string(zoned != nullptr ? value(zoned->utc) : scalar);
  if (const auto number = holds_number(item) ? split_number(text, '.') : std::nullopt) {
    std::string digits = std::string(number->whole).append(number->fraction);
    digits.erase(0, digits.find_first_not_of('0'));
    digits.erase(digits.find_last_not_of('0') + 1);
    const char sign = number->sign == '-' ? '-' : '+';
    text = digits.empty() ? "0" : fmt::format("{}{}e{}", sign, digits, significand_of(*number).magnitude);
  }
  out += static_cast<char>('a' + static_cast<int>(holds_number(item) ? kind::number : item.kind()));
  out.append(text).push_back('\0');
  out += std::to_string(text.size());
}

/// The same bytes for equal values: keys are sorted, and 1.0 is 1.
inline std::string canonical_form(const nested_view& whole) {
  std::string out;
  std::vector<std::pair<std::string_view, nested_view>> pending{{"", whole}};
  while (!pending.empty()) {
    const auto [key, item] = pending.back();
    pending.pop_back();
    append_json_string(out, key);
    if (item.kind() == kind::array) {
      out += fmt::format("[{}", item.size());
      for (std::size_t i = item.size(); i-- > 0;) pending.emplace_back("", *item.element(i));
    } else if (item.kind() == kind::object) {
      out += fmt::format("{{{}", item.size());
      auto members = item.members();
      std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
      pending.insert(pending.end(), members.begin(), members.end());
    } else {
      append_canonical_scalar(out, item);
    }
  }
  return out;
}

inline int compare_rows(const column& a, std::size_t i, const column& b, std::size_t j);

/// By kind first: booleans, numbers, text, other scalars, objects, arrays and the JSON null.
inline int compare_nested(const nested_view& a, const nested_view& b) {
  constexpr std::array ranks{11, 0, 1, 1, 1, 4, 5, 6, 7, 2, 3, 9, 10, 1};
  const int by_kind =
      compare_plain(ranks[static_cast<std::size_t>(a.kind())], ranks[static_cast<std::size_t>(b.kind())]);
  if (by_kind != 0 || a.is_null()) return by_kind;
  if (const auto text = a.text()) return compare_plain(*text, *b.text());
  if (holds_number(a)) {
    const auto number = [](const nested_view& item) {
      return item.kind() == kind::variant ? value(nearest_double(to_string(item))) : item.scalar();
    };
    const int by_value = compare_numbers(number(a), number(b));
    if (by_value != 0) return by_value;
  } else if (!is_nested(a.kind())) {
    return compare_rows(one_row({a.kind()}, a.scalar()), 0, one_row({a.kind()}, b.scalar()), 0);
  }
  return compare_plain(canonical_form(a), canonical_form(b));
}

/// For rows that are not NULL, of columns of one kind or of two exact ones.
inline int compare_rows(const column& a, std::size_t i, const column& b, std::size_t j) {
  switch (a.type().kind) {
    case kind::boolean: return compare_plain(a.get<bool>(i), b.get<bool>(j));
    case kind::real: return compare_reals(a.get<double>(i), b.get<double>(j));
    case kind::timestamp_ntz:
    case kind::timestamp_tz: return compare_plain(a.get<timestamp>(i), b.get<timestamp>(j));
    case kind::text:
    case kind::binary: return compare_plain(a.get<std::string_view>(i).compare(b.get<std::string_view>(j)), 0);
    case kind::object:
    case kind::array:
    case kind::variant:
      return compare_nested(nested_view(a.get<std::string_view>(i)), nested_view(b.get<std::string_view>(j)));
    default: return compare_plain(decimal{whole_at(a, i), a.type().scale}, decimal{whole_at(b, j), b.type().scale});
  }
}

}  // namespace firn::detail
