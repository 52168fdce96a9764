#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include <firn/column/buffer.hpp>
#include <firn/core/binary_io.hpp>
#include <firn/simd/bytes.hpp>

// Lists of whole numbers, on which every other encoding rests. Each number is `base + factor * code`, with codes of one
// width packed end to end; or the steps between the numbers are stored so. Arithmetic is modulo 2^64.
namespace firn::detail {

using integer_span = std::span<const std::int64_t>;

enum class integer_form : std::uint8_t { packed = 0, steps = 1 };

/// A code this wide and the bits left over from the last byte fit one word. Wider ones take a whole word.
inline constexpr unsigned widest_packed_code = 56;

constexpr std::uint64_t distance(std::int64_t from, std::int64_t to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

struct integer_range {
  std::int64_t min = 0;
  std::int64_t max = 0;

  [[nodiscard]] unsigned width() const { return static_cast<unsigned>(std::bit_width(distance(min, max))); }
};

inline integer_range extremes(integer_span numbers) {
  if (numbers.empty()) return {};
  // Two chains, as each comparison waits for the one before.
  integer_range even{numbers.back(), numbers.back()};
  integer_range odd = even;
  for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) {
    even = {std::min(even.min, numbers[i]), std::max(even.max, numbers[i])};
    odd = {std::min(odd.min, numbers[i + 1]), std::max(odd.max, numbers[i + 1])};
  }
  return {std::min(even.min, odd.min), std::max(even.max, odd.max)};
}

/// Room for `count` items in a vector that is used again and again.
template <class T>
T* room_in(std::vector<T>& scratch, std::size_t count) {
  if (scratch.size() < count) scratch.resize(count);
  return scratch.data();
}

/// Writes codes of up to `widest_packed_code` bits. It may touch 8 bytes past the last one.
class bit_packer {
 public:
  explicit bit_packer(char* out) : out_(out) {}

  void put(std::uint64_t code, unsigned width) {
    pending_ |= code << filled_;
    filled_ += width;
    std::memcpy(out_, &pending_, sizeof pending_);
    out_ += filled_ / 8;
    pending_ >>= filled_ & ~7U;
    filled_ &= 7U;
  }

 private:
  char* out_;
  std::uint64_t pending_ = 0;
  unsigned filled_ = 0;
};

/// Narrow codes are first joined in fours or twos, by multiplying, which is cheaper than shifting by a variable.
inline void pack_codes(integer_span numbers, std::int64_t base, unsigned width, char* out) {
  const auto code = [numbers, base](std::size_t i) { return distance(base, numbers[i]); };
  if (width > widest_packed_code) {
    for (std::size_t i = 0; i < numbers.size(); ++i) std::memcpy(out + (8 * i), std::array{code(i)}.data(), 8);
    return;
  }
  bit_packer packer(out);
  const std::uint64_t next = std::uint64_t{1} << width;
  const auto pair = [&](std::size_t i) { return code(i) + (code(i + 1) * next); };
  std::size_t i = 0;
  if (4 * width <= widest_packed_code) {
    for (; i + 4 <= numbers.size(); i += 4) packer.put(pair(i) + (pair(i + 2) * (next * next)), 4 * width);
  } else if (2 * width <= widest_packed_code) {
    for (; i + 2 <= numbers.size(); i += 2) packer.put(pair(i), 2 * width);
  }
  for (; i < numbers.size(); ++i) packer.put(code(i), width);
}

/// Divides by multiplying with an inverse modulo 2^64. A number that is no multiple gives a result above `limit`.
struct exact_divider {
  explicit exact_divider(std::uint64_t divisor)
      : twos(std::countr_zero(divisor)), inverse(divisor >> twos), limit(~std::uint64_t{0} / divisor) {
    for (int doubling = 0; doubling < 5; ++doubling) inverse *= 2 - ((divisor >> twos) * inverse);
  }
  std::uint64_t operator()(std::uint64_t number) const { return std::rotr(number * inverse, twos); }

  int twos;
  std::uint64_t inverse;
  std::uint64_t limit;
};

/// Keeps its scratch memory between calls.
class integer_encoder {
 public:
  /// The reader must know the count. Returns the least and the greatest number.
  integer_range encode(integer_span numbers, binary_writer& out) {
    const integer_range range = extremes(numbers);
    if (!try_steps(numbers, range.width(), out)) {
      out.choice(integer_form::packed, integer_form::steps);
      pack(numbers, range, out);
    }
    return range;
  }

 private:
  integer_span steps_of(integer_span numbers) {
    std::int64_t* steps = room_in(steps_, numbers.size());
    for (std::size_t i = 1; i < numbers.size(); ++i) {
      steps[i - 1] = static_cast<std::int64_t>(distance(numbers[i - 1], numbers[i]));
    }
    return {steps, numbers.size() - 1};
  }

  bool try_steps(integer_span numbers, unsigned width, binary_writer& out) {
    constexpr std::size_t probe = 16;
    if (numbers.size() < probe || extremes(steps_of(numbers.first(probe))).width() + 1 >= width) return false;
    const integer_span steps = steps_of(numbers);
    const integer_range range = extremes(steps);
    if (range.width() >= width) return false;
    out.choice(integer_form::steps, integer_form::steps);
    out(numbers.front());
    pack(steps, range, out);
    return true;
  }

  /// The greatest factor of all distances from the least number. If it is over 1, `codes_` has the quotients.
  std::uint64_t divide(integer_span numbers, integer_range range) {
    std::uint64_t factor = distance(range.min, range.max);
    for (std::size_t i = 0; i < std::min<std::size_t>(numbers.size(), 8) && factor > 1; ++i) {
      factor = std::gcd(factor, distance(range.min, numbers[i]));
    }
    while (factor > 1) {
      const exact_divider divided(factor);
      std::int64_t* codes = room_in(codes_, numbers.size());
      std::size_t i = 0;
      for (; i < numbers.size(); ++i) {
        const std::uint64_t code = divided(distance(range.min, numbers[i]));
        if (code > divided.limit) break;
        codes[i] = static_cast<std::int64_t>(code);
      }
      if (i == numbers.size()) return factor;
      factor = std::gcd(factor, distance(range.min, numbers[i]));
    }
    return 1;
  }

  void pack(integer_span numbers, integer_range range, binary_writer& out) {
    const std::uint64_t factor = divide(numbers, range);
    auto width = static_cast<unsigned>(std::bit_width(distance(range.min, range.max) / factor));
    if (width > widest_packed_code) width = 64;
    out(width, range.min);
    if (width == 0) return;
    out(factor);
    const std::size_t start = out.bytes().size();
    const std::size_t size = bitmap_size(numbers.size() * width);
    out.bytes().resize(start + size + 8);
    if (factor > 1) numbers = {codes_.data(), numbers.size()};
    pack_codes(numbers, factor > 1 ? 0 : range.min, width, out.bytes().data() + start);
    out.bytes().resize(start + size);
  }

  std::vector<std::int64_t> steps_;
  std::vector<std::int64_t> codes_;
};

/// Up to 8 bytes as a word, with zeros for those that are missing.
inline std::uint64_t padded_word(std::string_view bytes) {
  if (bytes.size() >= 8) return load<std::uint64_t>(bytes.data());
  std::uint64_t word = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) word = (word << 8U) | static_cast<unsigned char>(bytes[i]);
  return word;
}

inline void unpack(binary_reader& in, std::span<std::int64_t> out) {
  const std::uint64_t width = in.at_most(64);
  const auto base = in.read<std::int64_t>();
  if (width == 0) return std::fill(out.begin(), out.end(), base);
  in.require(width <= widest_packed_code || width == 64, "a width is not known");
  const auto factor = in.read<std::uint64_t>();
  const std::string_view bytes = in.raw(bitmap_size(out.size() * width));
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
  const auto number = [=](std::uint64_t word, std::size_t bit) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) + (((word >> (bit % 8)) & mask) * factor));
  };
  const std::size_t whole_words =
      bytes.size() < 8 ? 0 : std::min<std::size_t>(out.size(), (bytes.size() - 8) * 8 / width);
  std::size_t i = 0;
  for (; i < whole_words; ++i) out[i] = number(load<std::uint64_t>(bytes.data() + (i * width / 8)), i * width);
  for (; i < out.size(); ++i) out[i] = number(padded_word(bytes.substr(i * width / 8)), i * width);
}

/// A buffer of `count` `int64_t`.
inline buffer decode_integers(binary_reader& in, std::size_t count) {
  buffer result = allocate(count * sizeof(std::int64_t));
  const std::span<std::int64_t> out(writable<std::int64_t>(result), count);
  integer_form form{};
  in.choice(form, integer_form::steps);
  if (form == integer_form::packed) {
    unpack(in, out);
    return result;
  }
  in.require(count != 0, "an empty list has steps");
  in(out.front());
  unpack(in, out.subspan(1));
  std::uint64_t sum = 0;
  for (std::int64_t& number : out) number = static_cast<std::int64_t>(sum += static_cast<std::uint64_t>(number));
  return result;
}

/// As `decode_integers`, for numbers that must lie in `allowed`.
inline buffer decode_integers(binary_reader& in, std::size_t count, integer_range allowed) {
  buffer result = decode_integers(in, count);
  const integer_range found = extremes(result.as<std::int64_t>());
  in.require(count == 0 || (found.min >= allowed.min && found.max <= allowed.max), "a value is out of range");
  return result;
}

}  // namespace firn::detail
