#pragma once

#include <fast_float/fast_float.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include <firn/core/value.hpp>
#include <firn/simd/iso_moment.hpp>
#include <firn/simd/plain_number.hpp>
#include <firn/simd/short_numbers.hpp>
#include <firn/text/cells.hpp>

// Loops over a column's cells that check, or convert, the usual ones. Each takes empty cells for NULL, stops at the
// first cell that it cannot vouch for and returns its index, and leaves that one to scalar code.
namespace firn::detail {

struct cell_range {
  std::size_t from = 0;
  std::size_t to = 0;
};

/// For checking: counts the NULLs.
struct null_counter {
  std::size_t count = 0;
  void add(std::size_t /*first*/, unsigned nulls) { count += static_cast<std::size_t>(std::popcount(nulls)); }
  static void clear(std::size_t /*i*/) {}
};

/// For converting: a byte for each cell, 1 for NULL. Bytes rather than bits, so that no cell waits for the last one.
template <class T>
struct converted {
  std::uint8_t* nulls;
  T* values;

  /// Sets four flags from four bits. Those after the cells that were meant are overwritten later, or lie in padding.
  void add(std::size_t first, unsigned empty) const {
    const std::uint32_t spread = (empty * 0x00204081U) & 0x01010101U;
    std::memcpy(nulls + first, &spread, sizeof spread);
  }
  void clear(std::size_t i) const { values[i] = {}; }
};

/// The values that leave a column's state as it is, in the terms of the kernels. At most one member is set.
struct known_values {
  std::optional<number_limits> numbers{};
  unsigned moments = 0;  ///< A `kind_bit` for each kind of ISO moment.
  bool booleans = false;

  [[nodiscard]] bool any() const { return numbers || moments != 0 || booleans; }
};

/// Calls `take(index, text, size)` for each cell that is not empty, until it returns false.
template <class Nulls, class Take>
FIRN_KERNEL_STEP inline std::size_t take_cells(const cells& column, cell_range range, Nulls& nulls, const Take& take) {
  const char* const text = column.text + 1;
  const std::size_t stride = column.stride;
  const std::uint32_t* bounds = column.bounds + (range.from * stride);
  Nulls local = nulls;
  std::size_t i = range.from;
  for (; i < range.to; ++i, bounds += stride) {
    const unsigned size = bounds[1] - bounds[0] - 1;
    if (size != 0 && !take(i, text + bounds[0], size)) break;
    if (size == 0) local.clear(i);
    local.add(i, size == 0 ? 1 : 0);
  }
  nulls = local;
  return i;
}

/// As `take_cells` for numbers within limits, four at a time where they are short.
template <class Nulls, class TakeFour, class TakeOne>
FIRN_KERNEL_STEP inline std::size_t take_numbers(const cells& column, cell_range range, const number_limits limits,
                                                 [[maybe_unused]] bool mostly_short, Nulls& nulls,
                                                 [[maybe_unused]] const TakeFour& take_four, const TakeOne& take_one) {
  const auto one = [&](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_at<false>(text, size, limits);
    if (!number.within_limits) return false;
    take_one(i, number);
    return true;
  };
#if defined(__x86_64__)
  const char* const text = column.text;
  const std::size_t stride = column.stride;
  while (mostly_short && range.from + 4 <= range.to) {
    Nulls local = nulls;
    for (const std::uint32_t* bounds = column.bounds + (range.from * stride); range.from + 4 <= range.to;
         range.from += 4, bounds += 4 * stride) {
      const short_numbers four(text, bounds, stride, limits.mark);
      if (!four.within(limits)) break;
      take_four(range.from, four);
      local.add(range.from, four.empty());
    }
    nulls = local;
    if (range.from + 4 > range.to) break;
    const std::size_t group_end = range.from + 4;
    range.from = take_cells(column, {range.from, group_end}, nulls, one);
    if (range.from != group_end) return range.from;
  }
#endif
  return take_cells(column, range, nulls, one);
}

constexpr bool mostly_short(const number_limits& limits) {
  return limits.whole <= 8 && limits.marked_whole + limits.fraction <= 8;
}

FIRN_KERNEL inline std::size_t check_numbers(const cells& column, cell_range range, const number_limits& limits,
                                             null_counter& nulls) {
  const auto ignore = [](std::size_t, const auto&) {};
  if (!limits.exponent) return take_numbers(column, range, limits, mostly_short(limits), nulls, ignore, ignore);
  return take_cells(column, range, nulls, [=](std::size_t, const char* text, unsigned size) FIRN_KERNEL_STEP {
    return plain_number_at<true>(text, size, limits).within_limits;
  });
}

template <class T>
constexpr T with_sign(T magnitude, unsigned negative) {
  return (magnitude ^ -static_cast<T>(negative)) + static_cast<T>(negative);
}

/// Stores each number times 10^`scale`. The limits must allow no more than 18 digits then.
FIRN_KERNEL inline std::size_t convert_decimals(const cells& column, cell_range range, const number_limits& limits,
                                                unsigned scale, converted<std::int64_t> out) {
  const auto four = [=](std::size_t i, const auto& numbers) FIRN_KERNEL_STEP { numbers.store(out.values + i, scale); };
  const auto one = [=](std::size_t i, const plain_number& number) FIRN_KERNEL_STEP {
    const std::uint64_t magnitude = mantissa_of(number, scale) * small_powers_of_ten[scale - number.fraction];
    out.values[i] = with_sign(static_cast<std::int64_t>(magnitude), number.negative);
  };
  return take_numbers(column, range, limits, scale <= 7 && mostly_short(limits), out, four, one);
}

/// The same for wider types. It takes the values of up to 19 significant digits.
FIRN_KERNEL inline std::size_t convert_wide_decimals(const cells& column, cell_range range, const number_limits& limits,
                                                     unsigned scale, converted<int128> out) {
  return take_cells(column, range, out, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_at<false>(text, size, limits);
    if (!number.within_limits || number.significant > 19 || number.fraction > 24) return false;
    out.values[i] = with_sign(mantissa_of(number, scale) * power_of_ten(static_cast<int>(scale - number.fraction)),
                              number.negative);
    return true;
  });
}

/// The digits are known by then, so only the last step of fast_float is needed: the rounding.
FIRN_KERNEL inline std::size_t convert_reals(const cells& column, cell_range range, const number_limits& limits,
                                             converted<double> out) {
  return take_cells(column, range, out, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_at<true>(text, size, limits);
    if (!number.within_limits || number.significant > 19 || number.fraction > 24) return false;
    if (!limits.exponent && number.exponent_digits != 0) return false;
    const auto last = [&](unsigned place) {
      return (text[static_cast<int>(size - place)] & 15) & -static_cast<int>(number.exponent_digits >= place);
    };
    const int exponent =
        with_sign((last(2) * 10) + last(1), number.exponent_negative) - static_cast<int>(number.fraction);
    const auto rounded =
        fast_float::compute_float<fast_float::binary_format<double>>(exponent, mantissa_of(number, 24));
    fast_float::to_float(number.negative != 0, rounded, out.values[i]);
    return rounded.power2 >= 0;
  });
}

constexpr unsigned kind_bit(kind k) { return 1U << static_cast<unsigned>(k); }

FIRN_KERNEL inline std::size_t check_moments(const cells& column, cell_range range, unsigned kinds,
                                             null_counter& nulls) {
  return take_cells(column, range, nulls, [=](std::size_t, const char* text, unsigned size) FIRN_KERNEL_STEP {
    return (kind_bit(iso_moment_at(text, size).kind) & kinds) != 0;
  });
}

FIRN_KERNEL inline std::size_t convert_dates(const cells& column, cell_range range, converted<std::int32_t> out) {
  return take_cells(column, range, out, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const iso_moment moment = size == 10 ? iso_moment_at(text, 10) : iso_moment{};
    out.values[i] = to_date(moment.day).days;
    return moment.kind == kind::date;
  });
}

/// `zones` is null unless the kinds have zones.
FIRN_KERNEL inline std::size_t convert_timestamps(const cells& column, cell_range range, unsigned kinds,
                                                  converted<std::int64_t> out, std::int16_t* zones) {
  return take_cells(column, range, out, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const iso_moment moment = iso_moment_at(text, size);
    const timestamp local{(to_date(moment.day).days * micros_per_day) + moment.micros};
    out.values[i] = to_zoned(local, moment.offset_minutes).utc.micros;
    if (zones != nullptr) zones[i] = static_cast<std::int16_t>(moment.offset_minutes);
    return (kind_bit(moment.kind) & kinds) != 0;
  });
}

/// Whether a cell is `true` or `false` in any letter case, with no branch on which.
__attribute__((always_inline)) inline bool is_true_or_false(const char* text, unsigned size) {
  const std::uint64_t word = (load<std::uint64_t>(text) | 0x2020202020U) & low_bits(8 * (size & 7U));
  return (static_cast<unsigned>(word == 0x65757274U) | static_cast<unsigned>(word == 0x65736C6166U)) != 0 && size < 8;
}

FIRN_KERNEL inline std::size_t check_booleans(const cells& column, cell_range range, null_counter& nulls) {
  return take_cells(column, range, nulls,
                    [](std::size_t, const char* text, unsigned size) { return is_true_or_false(text, size); });
}

FIRN_KERNEL inline std::size_t convert_booleans(const cells& column, cell_range range, converted<std::uint8_t> out) {
  return take_cells(column, range, out, [=](std::size_t i, const char* text, unsigned size) {
    out.values[i] = size == 4 ? 1 : 0;
    return is_true_or_false(text, size);
  });
}

inline std::size_t check_known(const cells& column, cell_range range, const known_values& known, null_counter& nulls) {
  if (known.numbers) return check_numbers(column, range, *known.numbers, nulls);
  return known.booleans ? check_booleans(column, range, nulls) : check_moments(column, range, known.moments, nulls);
}

}  // namespace firn::detail
