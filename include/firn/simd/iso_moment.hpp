#pragma once

#include <bit>
#include <cstdint>

#include <firn/core/calendar.hpp>
#include <firn/core/type.hpp>
#include <firn/simd/plain_number.hpp>

// The commonest ISO forms, checked on a mask of their digits: `2024-03-31`, then optionally `T` or a space and
// `08:05:00` with up to six decimals, then optionally `Z`, `+02` or `+02:00`.
namespace firn::detail {

struct iso_moment {
  firn::kind kind = firn::kind::unknown;  ///< Unknown for any other text.
  civil_day day{};
  std::int64_t micros = 0;  ///< Since midnight.
  int offset_minutes = 0;

  [[nodiscard]] constexpr timestamp local() const { return {(to_date(day).days * micros_per_day) + micros}; }
};

/// Byte i of the result is the two-digit number that starts at byte i of the text.
__attribute__((always_inline)) inline std::uint64_t digit_pairs(const char* text) {
  const std::uint64_t digits = load<std::uint64_t>(text) & 0x0F0F0F0F0F0F0F0FU;
  return (digits * 10) + (digits >> 8U);
}

constexpr int byte_of(std::uint64_t word, unsigned index) { return static_cast<int>((word >> (8 * index)) & 0xFFU); }

/// Reads the zone that takes up `size` bytes, whose non-digits are `stops`. Returns false if it is none.
__attribute__((always_inline)) inline bool read_iso_zone(const char* zone, unsigned size, std::uint64_t stops,
                                                         int& minutes) {
  if (size == 1) return *zone == 'Z';
  const std::uint64_t pairs = digit_pairs(zone);
  const int part = size == 6 ? byte_of(pairs, 4) : 0;
  minutes = ((byte_of(pairs, 1) * 60) + part) * (*zone == '-' ? -1 : 1);
  const bool shaped = (size == 3 && stops == 1) || (size == 6 && stops == 9 && zone[3] == ':');
  return shaped && (*zone == '+' || *zone == '-') && byte_of(pairs, 1) < 24 && part < 60;
}

FIRN_KERNEL_STEP inline iso_moment iso_moment_at(const char* text, unsigned size) {
  constexpr std::uint64_t date_stops = 0b00'1001'0000;
  constexpr std::uint64_t timestamp_stops = date_stops | (0b0'0100'1001U << 10U);
  if (size > 32) return {};
  const std::uint64_t stops = bytes32(text).non_digits() & low_bits(size);
  const std::uint64_t head = digit_pairs(text);
  const std::uint64_t middle = digit_pairs(text + 8);
  iso_moment result{.day = {(byte_of(head, 0) * 100) + byte_of(head, 2), byte_of(head, 5), byte_of(middle, 0)}};
  const bool dashes = (load<std::uint64_t>(text) & 0xFF0000FF00000000U) == 0x2D00002D00000000U;
  if (!dashes || !is_valid(result.day)) return {};
  if (size == 10) {
    result.kind = stops == date_stops ? kind::date : kind::unknown;
    return result;
  }

  const std::uint64_t clock = digit_pairs(text + 11);
  const bool colons = (load<std::uint64_t>(text + 11) & 0x0000FF0000FF0000U) == 0x00003A00003A0000U;
  if (size < 19 || (stops & low_bits(19)) != timestamp_stops || !colons || (text[10] != ' ' && text[10] != 'T'))
    return {};
  if (byte_of(clock, 0) > 23 || byte_of(clock, 3) > 59 || byte_of(clock, 6) > 59) return {};
  result.micros = ((((byte_of(clock, 0) * 60) + byte_of(clock, 3)) * 60) + byte_of(clock, 6)) * micros_per_second;
  unsigned end = 19;
  if (size > 19 && text[19] == '.') {
    const auto decimals = static_cast<unsigned>(std::countr_zero((stops | (std::uint64_t{1} << size)) >> 20U));
    if (decimals - 1 >= 6) return {};
    end = 20 + decimals;
    result.micros += static_cast<std::int64_t>(eight_digits(text + end, decimals) * small_powers_of_ten[6 - decimals]);
  }
  if (end != size && !read_iso_zone(text + end, size - end, stops >> end, result.offset_minutes)) return {};
  result.kind = end == size ? kind::timestamp_ntz : kind::timestamp_tz;
  return result;
}

}  // namespace firn::detail
