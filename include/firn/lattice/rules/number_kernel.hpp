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
#include <bit>
#include <cstring>

#include <firn/simd/plain_number.hpp>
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

/// Takes cells four at a time while they are short, and otherwise one by one. `take_four(index, numbers)` and
/// `take_each(from, to)` do the work; the second returns where it stopped.
template <class TakeFour, class TakeEach>
FIRN_KERNEL_STEP inline std::size_t take_numbers(const cell_run& cells, [[maybe_unused]] const number_limits& limits,
                                                 [[maybe_unused]] bool tries_four,
                                                 [[maybe_unused]] const TakeFour& take_four,
                                                 const TakeEach& take_each) {
  for (std::size_t at = 0, misses = 0;; ++misses) {
    std::size_t end = cells.size;
#if defined(__x86_64__)
    // Limits may be far above what a column has, as a declared type's are, so it is the cells that tell.
    if (tries_four && misses <= 1 + (at / 16)) {
      for (const std::uint32_t* bounds = cells.bounds + (at * cells.stride); at + 4 <= cells.size;
           at += 4, bounds += 4 * cells.stride) {
        const short_numbers four(cells.text, bounds, cells.stride, limits);
        if (!four.within(limits)) break;
        take_four(at, four);
      }
      end = at + 4 < end ? at + 4 : end;
    }
#endif
    at = take_each(at, end);
    if (at != end || at == cells.size) return at;
  }
}

template <bool Exponent, bool Grouped = false>
FIRN_KERNEL_STEP inline plain_number plain_number_in(padded_text text, const number_limits& limits) {
  return plain_number_at<Exponent, Grouped>(text.data(), static_cast<unsigned>(text.size()), limits);
}

/// The limits within which `grouped_mantissa_of` works.
inline number_limits for_groups(number_limits limits) {
  if (limits.group == '\0') limits.group = limits.mark == '.' ? ',' : '.';
  for (unsigned* whole : {&limits.whole, &limits.marked_whole, &limits.grouped_whole}) *whole = std::min(*whole, 12U);
  limits.fraction = std::min(limits.fraction, 7U);
  return limits;
}

/// Reads a column that has numbers with groups. `make(number, digits)` gives each value.
template <class Stored, class Make>
FIRN_KERNEL_STEP inline std::size_t read_grouped(const cell_run& cells, cell_output<Stored> out,
                                                 const number_limits& limits, const Make& make) {
  return read_each(cells, out, [&, own = for_groups(limits)](padded_text text, Stored& item) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_in<false, true>(text, own);
    if (number.within_limits) item = make(number, grouped_mantissa_of(number));
    return number.within_limits;
  });
}

/// A byte for each of four bits.
FIRN_KERNEL_STEP inline void store_flags(std::uint8_t* out, unsigned bits) {
  const std::uint32_t flags = (bits * 0x00204081U) & 0x01010101U;
  std::memcpy(out, &flags, sizeof flags);
}

/// Stores cells four at a time while they have nothing but digits. Returns how many.
FIRN_KERNEL_STEP inline std::size_t read_whole_numbers([[maybe_unused]] const cell_run& cells,
                                                       [[maybe_unused]] unsigned digits,
                                                       [[maybe_unused]] cell_output<std::int64_t> out) {
  std::size_t at = 0;
#if defined(__x86_64__)
  for (const std::uint32_t* bounds = cells.bounds; at + 4 <= cells.size; at += 4, bounds += 4 * cells.stride) {
    const whole_numbers four(cells.text, bounds, cells.stride);
    if (!four.within(digits)) break;
    four.store(out.values + at);
    store_flags(out.nulls + at, four.empty());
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
  const cell_run run = cells;
  if (own.grouped_whole != 0) {
    return check_each(run, nulls, [grouped = for_groups(own)](padded_text text) FIRN_KERNEL_STEP {
      return plain_number_in<false, true>(text, grouped).within_limits;
    });
  }
  if (own.exponent) {
    return check_each(
        run, nulls, [&](padded_text text) FIRN_KERNEL_STEP { return plain_number_in<true>(text, own).within_limits; });
  }
  std::size_t empty = 0;
  const auto four = [&](std::size_t, const auto& numbers)
                        FIRN_KERNEL_STEP { empty += static_cast<std::size_t>(std::popcount(numbers.empty())); };
  const auto each = [&](std::size_t from, std::size_t to) FIRN_KERNEL_STEP {
    return from + check_each(run.part(from, to), empty, [&](padded_text text) FIRN_KERNEL_STEP {
             return plain_number_in<false>(text, own).within_limits;
           });
  };
  const std::size_t passed = take_numbers(run, own, true, four, each);
  nulls += empty;
  return passed;
}

FIRN_KERNEL std::size_t number_kernel::read_run(const cell_run& cells, cell_output<std::int64_t> out) const {
  const number_kernel own = *this;
  if (own.limits.grouped_whole != 0) {
    return read_grouped(cells, out, own.limits, [&](const plain_number& number, std::uint64_t digits) {
      return with_sign(static_cast<std::int64_t>(digits * small_powers_of_ten[own.scale - number.fraction]),
                       number.negative);
    });
  }
  const std::size_t done = own.scale == 0 ? read_whole_numbers(cell_run(cells), own.limits.whole, out) : 0;
  const cell_run run = cells.part(done, cells.size);
  out = out.from(done);
  const auto four = [&](std::size_t i, const auto& numbers) FIRN_KERNEL_STEP {
    numbers.store(out.values + i, own.scale);
    store_flags(out.nulls + i, numbers.empty());
  };
  const auto one = [&](padded_text text, std::int64_t& item) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_in<false>(text, own.limits);
    if (!number.within_limits) return false;
    const std::uint64_t magnitude = mantissa_of(number, own.scale) * small_powers_of_ten[own.scale - number.fraction];
    item = with_sign(static_cast<std::int64_t>(magnitude), number.negative);
    return true;
  };
  const auto each = [&](std::size_t from, std::size_t to)
                        FIRN_KERNEL_STEP { return from + read_each(run.part(from, to), out.from(from), one); };
  return done + take_numbers(run, own.limits, own.scale <= 7, four, each);
}

FIRN_KERNEL std::size_t number_kernel::read_run(const cell_run& cells, cell_output<int128> out) const {
  if (limits.grouped_whole != 0) {
    return read_grouped(cells, out, limits, [&](const plain_number& number, std::uint64_t digits) {
      return with_sign(digits * power_of_ten(static_cast<int>(scale - number.fraction)), number.negative);
    });
  }
  return read_each(cells, out, [own = *this](padded_text text, int128& item) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_in<false>(text, own.limits);
    if (!number.within_limits || number.significant > 19 || number.fraction > 24) return false;
    item = with_sign(mantissa_of(number, own.scale) * power_of_ten(static_cast<int>(own.scale - number.fraction)),
                     number.negative);
    return true;
  });
}

FIRN_KERNEL __attribute__((flatten)) std::size_t number_kernel::read_run(const cell_run& cells,
                                                                         cell_output<double> out) const {
  if (limits.grouped_whole != 0) {
    return read_grouped(cells, out, limits, [](const plain_number& number, std::uint64_t digits) {
      return with_sign(nearest_double(digits, -static_cast<int>(number.fraction)), number.negative);
    });
  }
  const number_limits own = limits;
  const cell_run run = cells;
  const auto four = [&](std::size_t i, const auto& numbers) FIRN_KERNEL_STEP {
    numbers.store(out.values + i);
    store_flags(out.nulls + i, numbers.empty());
  };
  const auto one = [&](padded_text text, double& item) FIRN_KERNEL_STEP {
    const plain_number number = plain_number_in<true>(text, own);
    if (!number.within_limits || number.significant > 19 || number.fraction > 24) return false;
    if (!own.exponent && number.exponent_digits != 0) return false;
    const char* const end = text.data() + text.size();
    const auto last = [&](unsigned place) {
      return (*(end - place) & 15) & -static_cast<int>(number.exponent_digits >= place);
    };
    const int exponent =
        with_sign((last(2) * 10) + last(1), number.exponent_negative) - static_cast<int>(number.fraction);
    item = with_sign(nearest_double(mantissa_of(number, 24), exponent), number.negative);
    return true;
  };
  const auto each = [&](std::size_t from, std::size_t to)
                        FIRN_KERNEL_STEP { return from + read_each(run.part(from, to), out.from(from), one); };
  return take_numbers(run, own, own.significant >= 8, four, each);
}

#endif

}  // namespace firn::detail
