#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <firn/store/encoding/integers.hpp>

// Doubles, given as their bits. Short decimals are stored as whole numbers and a scale. Others are cut into exponents,
// which seldom need all their bits, and the rest.
namespace firn::detail {

inline constexpr unsigned max_real_scale = 15;
inline constexpr unsigned split_reals = max_real_scale + 1;  ///< In the place of a scale.
inline constexpr unsigned mantissa_bits = 52;
inline constexpr std::uint64_t mantissa_mask = (std::uint64_t{1} << mantissa_bits) - 1;
inline constexpr std::uint64_t exponent_mask = 0x7FF;

class decimal_scale {
 public:
  explicit decimal_scale(unsigned scale) : power_(static_cast<double>(power_of_ten(static_cast<int>(scale)))) {}

  [[nodiscard]] std::int64_t bits_of(std::int64_t whole) const {
    return std::bit_cast<std::int64_t>(static_cast<double>(whole) / power_);
  }
  /// The whole number that gives exactly these bits back, if there is one.
  [[nodiscard]] std::optional<std::int64_t> whole_of(std::int64_t bits) const {
    const double scaled = std::bit_cast<double>(bits) * power_;
    if (!(std::abs(scaled) < 1e15)) return std::nullopt;
    const auto whole = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
    return bits_of(whole) == bits ? std::optional(whole) : std::nullopt;
  }

 private:
  volatile double power_;  // Keeps a build with fast maths from multiplying by a rounded inverse.
};

/// The least scale at which all are whole numbers, which it puts in `wholes`, or `split_reals`.
inline unsigned find_scale(integer_span bits, std::int64_t* wholes) {
  std::size_t i = 0;
  for (unsigned scale = 0; scale <= max_real_scale; ++scale) {
    const decimal_scale scaled(scale);
    if (i < bits.size() && !scaled.whole_of(bits[i])) continue;  // What failed last is the quickest test.
    for (i = 0; i < bits.size(); ++i) {
      const auto whole = scaled.whole_of(bits[i]);
      if (!whole) break;
      wholes[i] = *whole;
    }
    if (i == bits.size()) return scale;
  }
  return split_reals;
}

inline void encode_reals(integer_span bits, integer_encoder& integers, std::vector<std::int64_t>& scratch,
                         binary_writer& out) {
  std::int64_t* parts = room_in(scratch, 2 * bits.size());
  const unsigned scale = find_scale(bits, parts);
  out(scale);
  if (scale == split_reals) {
    std::int64_t* rests = parts + bits.size();
    for (std::size_t i = 0; i < bits.size(); ++i) {
      const auto word = static_cast<std::uint64_t>(bits[i]);
      parts[i] = static_cast<std::int64_t>((word >> mantissa_bits) & exponent_mask);
      rests[i] = static_cast<std::int64_t>((word & mantissa_mask) | ((word >> 63U) << mantissa_bits));
    }
    integers.encode({rests, bits.size()}, out);
  }
  integers.encode({parts, bits.size()}, out);
}

/// A buffer of `count` doubles' bits.
inline buffer decode_reals(binary_reader& in, std::size_t count) {
  const auto scale = static_cast<unsigned>(in.at_most(split_reals));
  buffer result = decode_integers(in, count);
  auto* out = writable<std::int64_t>(result);
  if (scale != split_reals) {
    const decimal_scale scaled(scale);
    for (std::size_t i = 0; i < count; ++i) out[i] = scaled.bits_of(out[i]);
    return result;
  }
  const buffer exponents = decode_integers(in, count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto rest = static_cast<std::uint64_t>(out[i]);
    const auto exponent = static_cast<std::uint64_t>(exponents.as<std::int64_t>()[i]) & exponent_mask;
    out[i] = static_cast<std::int64_t>((rest & mantissa_mask) | (exponent << mantissa_bits) |
                                       ((rest >> mantissa_bits) << 63U));
  }
  return result;
}

}  // namespace firn::detail
