#pragma once

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <firn/core/value.hpp>
#include <firn/text/format.hpp>
#include <firn/text/number.hpp>

namespace firn::detail {

/// The double nearest to a number in the plain form of C and JSON, or to `NaN` or `inf`.
inline double nearest_double(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double result = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), result);
  return result;
}

/// The double nearest to `digits` times 10^`exponent`.
inline double nearest_double(std::uint64_t digits, int exponent) {
#if defined(FASTFLOAT_VERSION) && FASTFLOAT_VERSION >= 80100
  return fast_float::integer_times_pow10(digits, exponent);
#else
  std::array<char, 32> text{};
  char* const mark = std::to_chars(text.data(), text.data() + 20, digits).ptr;
  *mark = 'e';
  const char* const end = std::to_chars(mark + 1, text.data() + text.size(), exponent).ptr;
  return nearest_double(std::string_view(text.data(), static_cast<std::size_t>(end - text.data())));
#endif
}

inline double nearest_double(const written_number& number) {
  std::string plain = number.sign == '-' ? "-0" : "0";
  for (const char c : number.whole) {
    if (is_digit(c)) plain += c;
  }
  return nearest_double(fmt::format("{}.{}0e{}", plain, number.fraction, number.exponent));
}

/// The same double as parsing the number's text gives, so that a widened column equals one that was read as REAL.
inline double nearest_double(const decimal& number) {
  constexpr int128 exact = int128{1} << 53U;
  if (number.unscaled > -exact && number.unscaled < exact && number.scale <= 18) {
    return static_cast<double>(static_cast<std::int64_t>(number.unscaled)) /
           static_cast<double>(static_cast<std::int64_t>(power_of_ten(number.scale)));
  }
  return nearest_double(to_string(number));
}

}  // namespace firn::detail
