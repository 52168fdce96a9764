#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include <firn/core/entry_point.hpp>
#include <firn/core/value.hpp>
#include <firn/simd/number_limits.hpp>
#include <firn/text/cell_run.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <firn/simd/grouped_number.hpp>
#include <firn/simd/long_numbers.hpp>
#include <firn/simd/short_numbers.hpp>
#include <firn/simd/whole_numbers.hpp>
#include <firn/text/real.hpp>
#endif

namespace firn::detail {

/// The kernel of all rules for numbers, and of declared ones: it reads plain numbers within limits.
struct number_kernel {
  using stored = std::tuple<std::int64_t, int128, double>;
  number_limits limits;
  unsigned scale = 0;  ///< Of the exact type to store.

  FIRN_KERNEL FIRN_ENTRY_POINT std::size_t check_run(const cell_run& cells, std::size_t& nulls) const;
  /// The limits must allow no more than 18 digits at that scale.
  [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells,
                                                                  cell_output<std::int64_t> out) const;
  /// These two take the values of up to 19 significant digits.
  [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells, cell_output<int128> out) const;
  [[nodiscard]] FIRN_KERNEL FIRN_ENTRY_POINT std::size_t read_run(const cell_run& cells, cell_output<double> out) const;
};

#ifdef FIRN_DEFINES_ENGINE

/// Takes cells four at a time while they are short, and otherwise as long ones. `take_four(index, short_numbers)` and
/// `take_long(from, to)` do the work; the second returns where it stopped.
template <class TakeFour, class TakeLong>
FIRN_KERNEL_STEP inline std::size_t take_numbers(const cell_run& cells, [[maybe_unused]] const number_limits& limits,
                                                 [[maybe_unused]] bool tries_four,
                                                 [[maybe_unused]] const TakeFour& take_four,
                                                 const TakeLong& take_long) {
  for (std::size_t at = 0;;) {
    std::size_t step = long_numbers::most;
#if defined(__x86_64__)
    // Limits may be far above what a column has, as a declared type's are, so it is the cells that tell.
    if (tries_four) {
      const std::size_t from = at;
      for (const std::uint32_t* bounds = cells.bounds + (at * cells.stride); at + 4 <= cells.size;
           at += 4, bounds += 4 * cells.stride) {
        const short_numbers four(cells.text, bounds, cells.stride, limits);
        if (!four.within(limits)) break;
        take_four(at, four);
      }
      tries_four = at != from || at == 0;
      if (at != from) step = 8;
    }
#endif
    if (at == cells.size) return at;
    const std::size_t end = std::min(at + step, cells.size);
    at = take_long(at, end);
    if (at != end) return at;
  }
}

/// The limits within which `digits_of` works.
inline number_limits for_groups(number_limits limits) {
  if (limits.group == '\0') limits.group = limits.mark == '.' ? ',' : '.';
  for (unsigned* whole : {&limits.whole, &limits.marked_whole, &limits.grouped_whole}) *whole = std::min(*whole, 12U);
  limits.fraction = std::min(limits.fraction, 7U);
  return limits;
}

/// A byte for each of four bits.
FIRN_KERNEL_STEP inline void store_flags(std::uint8_t* out, unsigned bits) {
  const std::uint32_t flags = (bits * 0x00204081U) & 0x01010101U;
  std::memcpy(out, &flags, sizeof flags);
}

/// A number as a kernel has read it: `digits` times ten to `exponent`.
struct read_number {
  std::uint64_t digits;
  int exponent;
  unsigned significant;  ///< Of the digits, or more.
  unsigned negative;
};

// These two are functions of their own, so that a run of short numbers does not set up their constants.

[[gnu::noinline]] FIRN_KERNEL inline std::size_t check_long_numbers(const cell_run cells, const number_limits& limits,
                                                                    std::size_t& nulls) {
  long_numbers numbers;
  const std::size_t count = numbers.take<false>(cells.text, cells.bounds, cells.stride, cells.size, limits);
  std::size_t empty = 0;
  for (std::size_t i = 0; i < count; ++i) empty += numbers.is_empty(i) ? 1 : 0;
  nulls += empty;
  return count;
}

template <class Stored, class Make>
[[gnu::noinline, gnu::flatten]] FIRN_KERNEL std::size_t read_long_numbers(const cell_run cells,
                                                                          const cell_output<Stored> out,
                                                                          const number_limits& limits,
                                                                          const Make make) {
  long_numbers numbers;
  const std::size_t count = numbers.take<true>(cells.text, cells.bounds, cells.stride, cells.size, limits);
  std::array<std::uint64_t, long_numbers::most> digits;
  for (std::size_t i = 0; i < count; ++i) digits[i] = numbers.digits(i, cells[i].data());
  for (std::size_t i = 0; i < count; ++i) {
    out.values[i] = make({digits[i], numbers.exponent(i), numbers.significant(i), numbers.negative(i)});
    out.nulls[i] = numbers.is_empty(i) ? 1 : 0;
  }
  return count;
}

/// Stores `make(read_number)` for the numbers that are not taken four at a time.
template <class Stored, class StoreFour, class Make>
FIRN_KERNEL_STEP inline std::size_t read_numbers(const cell_run cells, const cell_output<Stored> out,
                                                 const number_limits limits, bool tries_four,
                                                 const StoreFour& store_four, const Make& make) {
  if (limits.grouped_whole != 0) {
    return read_each(cells, out, [&, own = for_groups(limits)](padded_text text, Stored& item) FIRN_KERNEL_STEP {
      const grouped_number number = grouped_number_at(text.data(), static_cast<unsigned>(text.size()), own);
      if (!number.within_limits) return false;
      item = make({digits_of(number), -static_cast<int>(number.fraction), 19, number.negative});
      return true;
    });
  }
  const auto four = [&](std::size_t i, const auto& numbers) FIRN_KERNEL_STEP {
    store_four(out.values + i, numbers);
    store_flags(out.nulls + i, numbers.empty());
  };
  const auto others = [&](std::size_t from, std::size_t to) FIRN_KERNEL_STEP {
    return from + read_long_numbers(cells.part(from, to), out.from(from), number_limits(limits), make);
  };
  return take_numbers(cells, limits, tries_four, four, others);
}

/// Passes over cells four at a time while they have nothing but digits. Returns how many.
template <class TakeFour>
FIRN_KERNEL_STEP inline std::size_t take_whole_numbers([[maybe_unused]] const cell_run cells,
                                                       [[maybe_unused]] const number_limits& limits,
                                                       [[maybe_unused]] const TakeFour& take_four) {
  std::size_t at = 0;
#if defined(__x86_64__)
  if (limits.fraction != 0 || limits.grouped_whole != 0) return 0;
  for (const std::uint32_t* bounds = cells.bounds; at + 4 <= cells.size; at += 4, bounds += 4 * cells.stride) {
    const whole_numbers four(cells.text, bounds, cells.stride);
    if (!four.within(limits.whole)) break;
    take_four(at, four);
  }
#endif
  return at;
}

template <class T>
constexpr T with_sign(T magnitude, unsigned negative) {
  return (magnitude ^ -static_cast<T>(negative)) + static_cast<T>(negative);
}

constexpr double with_sign(double magnitude, unsigned negative) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) | (std::uint64_t{negative} << 63U));
}

FIRN_KERNEL std::size_t number_kernel::check_run(const cell_run& cells, std::size_t& nulls) const {
  const number_limits own = limits;
  if (own.grouped_whole != 0) {
    return check_each(cells, nulls, [grouped = for_groups(own)](padded_text text) FIRN_KERNEL_STEP {
      return grouped_number_at(text.data(), static_cast<unsigned>(text.size()), grouped).within_limits;
    });
  }
  std::size_t empty = 0;
  const auto four = [&](std::size_t, const auto& numbers)
                        FIRN_KERNEL_STEP { empty += static_cast<std::size_t>(std::popcount(numbers.empty())); };
  const std::size_t done = take_whole_numbers(cells, own, four);
  const cell_run run = cells.part(done, cells.size);
  const auto others = [&](std::size_t from, std::size_t to)
                          FIRN_KERNEL_STEP { return from + check_long_numbers(run.part(from, to), limits, nulls); };
  const std::size_t passed = done + take_numbers(run, own, true, four, others);
  nulls += empty;
  return passed;
}

FIRN_KERNEL std::size_t number_kernel::read_run(const cell_run& cells, cell_output<std::int64_t> out) const {
  const unsigned own = scale;
  const auto whole = [out](std::size_t i, const auto& numbers) FIRN_KERNEL_STEP {
    numbers.store(out.values + i);
    store_flags(out.nulls + i, numbers.empty());
  };
  const std::size_t done = own == 0 ? take_whole_numbers(cells, number_limits(limits), whole) : 0;
  const auto four = [own](std::int64_t* to, const auto& numbers) FIRN_KERNEL_STEP { numbers.store(to, own); };
  return done +
         read_numbers(cells.part(done, cells.size), out.from(done), limits, own <= 7, four, [own](read_number number) {
           const std::uint64_t unit = small_powers_of_ten[own - static_cast<unsigned>(-number.exponent)];
           return with_sign(static_cast<std::int64_t>(number.digits * unit), number.negative);
         });
}

FIRN_KERNEL std::size_t number_kernel::read_run(const cell_run& cells, cell_output<int128> out) const {
  const unsigned own = scale;
  const auto four = [own](int128* to, const auto& numbers) FIRN_KERNEL_STEP {
    std::array<std::int64_t, 4> narrow;
    numbers.store(narrow.data(), own);
    std::copy(narrow.begin(), narrow.end(), to);
  };
  return read_numbers(cells, out, limits, own <= 7, four, [own](read_number number) {
    return with_sign(number.digits * power_of_ten(static_cast<int>(own) + number.exponent), number.negative);
  });
}

FIRN_KERNEL std::size_t number_kernel::read_run(const cell_run& cells, cell_output<double> out) const {
  const auto four = [](double* to, const auto& numbers) FIRN_KERNEL_STEP { numbers.store(to); };
  // fast_float takes another way for digits below 2^53. Where lengths are about that, filling all up to 19 digits keeps
  // the branch predicted.
  const unsigned length = limits.significant > 15 && limits.exponent ? 19 : 0;
  return read_numbers(cells, out, limits, true, four, [length](read_number number) {
    const unsigned zeros = std::max(length, number.significant) - number.significant;
    const std::uint64_t digits = number.digits * small_powers_of_ten[zeros];
    return with_sign(nearest_double(digits, number.exponent - static_cast<int>(zeros)), number.negative);
  });
}

#endif

}  // namespace firn::detail
