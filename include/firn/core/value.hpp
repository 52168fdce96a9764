#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace firn {

__extension__ using int128 = __int128;

namespace detail {

__extension__ using uint128 = unsigned __int128;

inline constexpr std::array<int128, 39> powers_of_ten = [] {
  std::array<int128, 39> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr int128 power_of_ten(int exponent) { return powers_of_ten[static_cast<std::size_t>(exponent)]; }

/// Rounds down, where the built-in division rounds towards zero.
constexpr std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return (a / b) - (a % b < 0 ? 1 : 0); }

inline constexpr std::int64_t seconds_per_day = 86'400;
inline constexpr std::int64_t micros_per_second = 1'000'000;
inline constexpr std::int64_t micros_per_day = seconds_per_day * micros_per_second;
inline constexpr std::int64_t nanos_per_second = 1'000'000'000;

}  // namespace detail

/// An exact number: `unscaled` / 10^`scale`. It compares by value, so 1.5 equals 1.50.
struct decimal {
  int128 unscaled = 0;
  int scale = 0;  ///< 0 to 38.

  friend constexpr std::strong_ordering operator<=>(const decimal& a, const decimal& b) {
    if (a.scale == b.scale) return a.unscaled <=> b.unscaled;
    if (a.scale < b.scale) return 0 <=> (b <=> a);
    const int128 factor = detail::power_of_ten(a.scale - b.scale);
    const int128 head = a.unscaled / factor;
    return head != b.unscaled ? head <=> b.unscaled : a.unscaled % factor <=> int128{0};
  }
  friend constexpr bool operator==(const decimal& a, const decimal& b) { return (a <=> b) == 0; }
};

struct date {
  std::int32_t days = 0;  ///< Since 1970-01-01.
  friend constexpr auto operator<=>(const date&, const date&) = default;
};

struct time_of_day {
  std::int64_t nanos = 0;  ///< Since midnight.
  friend constexpr auto operator<=>(const time_of_day&, const time_of_day&) = default;
};

/// A date and time with no zone. Two parts, as 64 bits of nanoseconds span only 584 years.
struct timestamp {
  std::int64_t micros = 0;  ///< Since 1970-01-01T00:00.
  std::uint16_t nanos = 0;  ///< 0 to 999, after `micros`.
  friend constexpr auto operator<=>(const timestamp&, const timestamp&) = default;
};

/// An instant and the offset that it was written with.
struct zoned_timestamp {
  timestamp utc{};
  std::int16_t offset_minutes = 0;
  friend constexpr auto operator<=>(const zoned_timestamp&, const zoned_timestamp&) = default;
};

struct binary {
  std::string bytes;
  friend auto operator<=>(const binary&, const binary&) = default;
};

/// An OBJECT, ARRAY or VARIANT value: Parquet Variant metadata followed by the Variant value.
struct nested {
  std::string bytes;
  friend auto operator<=>(const nested&, const nested&) = default;
};

/// One value of any type. `std::monostate` is NULL, `std::int64_t` a BIGINT and `decimal` a NUMBER.
using value = std::variant<std::monostate, bool, decimal, std::int64_t, double, date, time_of_day, timestamp,
                           zoned_timestamp, std::string, binary, nested>;

constexpr bool is_null(const value& item) { return std::holds_alternative<std::monostate>(item); }

namespace detail {

/// Of a NUMBER or a BIGINT.
inline decimal decimal_in(const value& exact) {
  const auto* whole = std::get_if<std::int64_t>(&exact);
  return whole != nullptr ? decimal{*whole} : std::get<decimal>(exact);
}

/// Nanoseconds since 1970, if 64 bits hold them.
inline std::optional<std::int64_t> total_nanos(timestamp item) {
  const int128 nanos = (int128{item.micros} * 1000) + item.nanos;
  return nanos == static_cast<std::int64_t>(nanos) ? std::optional(static_cast<std::int64_t>(nanos)) : std::nullopt;
}

}  // namespace detail
}  // namespace firn
