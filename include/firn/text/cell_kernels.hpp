#pragma once

#include <fast_float/fast_float.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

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
};

/// For converting: a byte for each cell, 1 for NULL. Bytes rather than bits, so that no cell waits for the last one.
struct null_flags {
  std::uint8_t* flags;
  /// Sets four flags from four bits. Those after the cells that were meant are overwritten later, or lie in padding.
  void add(std::size_t first, unsigned nulls) const {
    const std::uint32_t spread = (nulls * 0x00204081U) & 0x01010101U;
    std::memcpy(flags + first, &spread, sizeof spread);
  }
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
    const plain_number number = plain_number_at(text, size, limits.mark);
    if (!limits.hold(number)) return false;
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
  return take_numbers(column, range, limits, mostly_short(limits), nulls, ignore, ignore);
}

/// For limits of at most 18 digits in all. Stores each number times 10^`limits.fraction`.
FIRN_KERNEL inline std::size_t convert_decimals(const cells& column, cell_range range, const number_limits& limits,
                                                null_flags nulls, std::int64_t* out) {
  const unsigned scale = limits.fraction;
  const auto four = [=](std::size_t i, const auto& numbers) FIRN_KERNEL_STEP { numbers.store(out + i, scale); };
  const auto one = [=](std::size_t i, const plain_number& number) FIRN_KERNEL_STEP {
    const auto magnitude =
        static_cast<std::int64_t>(mantissa_of(number) * small_powers_of_ten[scale - number.fraction]);
    out[i] = number.negative ? -magnitude : magnitude;
  };
  return take_numbers(column, range, limits, scale <= 7 && mostly_short(limits), nulls, four, one);
}

/// The same for wider types. It takes the values of up to 19 digits.
FIRN_KERNEL inline std::size_t convert_wide_decimals(const cells& column, cell_range range, const number_limits& limits,
                                                     null_flags nulls, int128* out) {
  return take_cells(column, range, nulls, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_at(text, size, limits.mark);
    if (!limits.hold(number) || number.whole + number.fraction > 19) return false;
    const int128 magnitude = mantissa_of(number) * power_of_ten(static_cast<int>(limits.fraction - number.fraction));
    out[i] = number.negative ? -magnitude : magnitude;
    return true;
  });
}

/// For numbers with a decimal point, which must have been checked.
FIRN_KERNEL inline std::size_t convert_reals(const cells& column, cell_range range, null_flags nulls, double* out) {
  return take_cells(column, range, nulls, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const auto parsed = fast_float::from_chars(text, text + size, out[i]);
    return parsed.ptr == text + size && parsed.ec == std::errc{};
  });
}

/// The kinds of moment that a column has seen, as bits.
constexpr unsigned kind_bit(kind k) { return 1U << static_cast<unsigned>(k); }

FIRN_KERNEL inline std::size_t check_moments(const cells& column, cell_range range, unsigned kinds,
                                             null_counter& nulls) {
  return take_cells(column, range, nulls, [=](std::size_t, const char* text, unsigned size) FIRN_KERNEL_STEP {
    return (kind_bit(iso_moment_at(text, size).kind) & kinds) != 0;
  });
}

FIRN_KERNEL inline std::size_t convert_dates(const cells& column, cell_range range, null_flags nulls,
                                             std::int32_t* out) {
  return take_cells(column, range, nulls, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const iso_moment moment = size == 10 ? iso_moment_at(text, 10) : iso_moment{};
    out[i] = to_date(moment.day).days;
    return moment.kind == kind::date;
  });
}

/// `zones` is null for timestamps that have none.
FIRN_KERNEL inline std::size_t convert_timestamps(const cells& column, cell_range range, null_flags nulls,
                                                  std::int64_t* out, std::int16_t* zones) {
  return take_cells(column, range, nulls, [=](std::size_t i, const char* text, unsigned size) FIRN_KERNEL_STEP {
    const iso_moment moment = iso_moment_at(text, size);
    const timestamp local{(to_date(moment.day).days * micros_per_day) + moment.micros};
    out[i] = to_zoned(local, moment.offset_minutes).utc.micros;
    if (zones != nullptr) zones[i] = static_cast<std::int16_t>(moment.offset_minutes);
    return moment.kind != kind::unknown && (moment.kind == kind::timestamp_tz) == (zones != nullptr);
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

FIRN_KERNEL inline std::size_t convert_booleans(const cells& column, cell_range range, null_flags nulls,
                                                std::uint8_t* out) {
  return take_cells(column, range, nulls, [=](std::size_t i, const char* text, unsigned size) {
    out[i] = size == 4 ? 1 : 0;
    return is_true_or_false(text, size);
  });
}

}  // namespace firn::detail
