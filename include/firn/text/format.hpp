#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include <firn/core/calendar.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>

// The one way in which firn writes each scalar. Every form reads back as the same value.
namespace firn {
namespace detail {

inline void append_text(std::string& out, bool item) { out += item ? "true" : "false"; }

/// A short text that is made from its end, as digits come.
class backward_text {
 public:
  void put(char c) { bytes_[--begin_] = c; }
  /// Exactly `count` digits. Returns what is left of the number.
  template <class Unsigned>
  Unsigned put_digits(Unsigned number, int count) {
    for (; count > 0; --count, number /= 10) put(static_cast<char>('0' + (number % 10)));
    return number;
  }
  template <class Unsigned>
  void put_number(Unsigned number, int least_digits = 1) {
    for (number = put_digits(number, least_digits); number != 0;) number = put_digits(number, 1);
  }
  template <class Unsigned>
  void put_scaled(Unsigned number, int scale) {
    number = put_digits(number, scale);
    if (scale != 0) put('.');
    put_number(number);
  }
  void put_part(char before, std::uint64_t two_digits) {
    put_digits(two_digits, 2);
    put(before);
  }

  void put(const decimal& item) {
    const auto magnitude =
        item.unscaled < 0 ? -static_cast<uint128>(item.unscaled) : static_cast<uint128>(item.unscaled);
    magnitude >> 64U == 0 ? put_scaled(static_cast<std::uint64_t>(magnitude), item.scale)
                          : put_scaled(magnitude, item.scale);
    if (item.unscaled < 0) put('-');
  }

  void put(date item) {
    const civil_day day = to_civil(item);
    put_part('-', static_cast<unsigned>(day.day));
    put_part('-', static_cast<unsigned>(day.month));
    put_number(static_cast<unsigned>(day.year < 0 ? -day.year : day.year), 4);
    if (day.year < 0) put('-');
  }

  void put(time_of_day item) {
    const auto nanos = static_cast<std::uint64_t>(item.nanos);
    if (auto fraction = static_cast<unsigned>(nanos % nanos_per_second); fraction != 0) {
      int digits = 9;
      for (; fraction % 10 == 0; fraction /= 10) --digits;
      put_digits(fraction, digits);
      put('.');
    }
    const std::uint64_t seconds = nanos / nanos_per_second;
    put_part(':', seconds % 60);
    put_part(':', seconds / 60 % 60);
    put_digits(seconds / 3600, 2);
  }

  void put(timestamp item) {
    put(time_of(item));
    put('T');
    put(date_of(item));
  }

  void put(zoned_timestamp item) {
    const auto minutes = static_cast<unsigned>(item.offset_minutes < 0 ? -item.offset_minutes : item.offset_minutes);
    put_part(':', minutes % 60);
    put_part(item.offset_minutes < 0 ? '-' : '+', minutes / 60);
    put(local_time(item));
  }

  template <class T>
  static void append(std::string& out, const T& item) {
    backward_text text;
    text.put(item);
    out.append(text.bytes_.data() + text.begin_, text.bytes_.size() - text.begin_);
  }

 private:
  std::array<char, 48> bytes_{};
  std::size_t begin_ = bytes_.size();
};

inline void append_text(std::string& out, const decimal& item) {
  if (item.scale < 0 || item.scale > type::max_precision) throw std::out_of_range("firn: a decimal's scale is 0 to 38");
  backward_text::append(out, item);
}
inline void append_text(std::string& out, std::int64_t item) { backward_text::append(out, decimal{item}); }
inline void append_text(std::string& out, date item) { backward_text::append(out, item); }
inline void append_text(std::string& out, time_of_day item) { backward_text::append(out, item); }
inline void append_text(std::string& out, timestamp item) { backward_text::append(out, item); }
inline void append_text(std::string& out, zoned_timestamp item) { backward_text::append(out, item); }

/// The shortest form that reads back, or `NaN`, `inf`, `-inf`.
inline void append_text(std::string& out, double item) {
  if (__builtin_isnan(item)) {
    out += "NaN";
  } else {
    std::array<char, 32> text{};
    out.append(text.data(), static_cast<std::size_t>(fmt::format_to(text.data(), "{}", item) - text.data()));
  }
}

inline void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  for (const char byte : bytes) {
    out += digits[static_cast<unsigned char>(byte) >> 4U];
    out += digits[static_cast<unsigned char>(byte) & 15U];
  }
}

inline void append_text(std::string& out, const binary& item) { append_hex(out, item.bytes); }

template <class T>
std::string as_text(const T& item) {
  std::string text;
  append_text(text, item);
  return text;
}

}  // namespace detail

inline std::string to_string(const decimal& item) { return detail::as_text(item); }
inline std::string to_string(date item) { return detail::as_text(item); }
inline std::string to_string(time_of_day item) { return detail::as_text(item); }
inline std::string to_string(timestamp item) { return detail::as_text(item); }
inline std::string to_string(zoned_timestamp item) { return detail::as_text(item); }

}  // namespace firn

template <>
struct fmt::formatter<firn::decimal> : firn::detail::string_formatter<firn::decimal> {};
template <>
struct fmt::formatter<firn::date> : firn::detail::string_formatter<firn::date> {};
template <>
struct fmt::formatter<firn::time_of_day> : firn::detail::string_formatter<firn::time_of_day> {};
template <>
struct fmt::formatter<firn::timestamp> : firn::detail::string_formatter<firn::timestamp> {};
template <>
struct fmt::formatter<firn::zoned_timestamp> : firn::detail::string_formatter<firn::zoned_timestamp> {};
