#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include <firn/store/encoding/integers.hpp>

// Bytes as one-byte codes, each for a frequent run of 1 to 8 bytes. The idea is that of FSST (Boncz, Neumann and Leis,
// 2020). The code 255 says that the next byte stands for itself.
namespace firn::detail {

struct symbol {
  std::uint64_t word = 0;
  unsigned size = 0;

  [[nodiscard]] std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - (8 * size)); }
  /// Cut to 8 bytes.
  [[nodiscard]] symbol followed_by(symbol next) const {
    return {word | (next.word << (8 * size)), std::min(8U, size + next.size)};
  }
  friend auto operator<=>(const symbol&, const symbol&) = default;
};

class symbol_table {
 public:
  static constexpr unsigned escape = 255;

  symbol_table() {
    long_codes_.fill(escape);
    short_codes_.fill(escape);
    byte_codes_.fill(escape);
    words_[escape] = 1;  // With a mask of 0, it never matches.
    sizes_[escape] = 1;
  }

  [[nodiscard]] bool full() const { return count_ == escape; }
  [[nodiscard]] symbol at(unsigned code) const { return {words_[code], sizes_[code]}; }

  /// Does nothing if its place is taken: matching tries one symbol of 4 or more bytes, one of 2 or 3, and one of 1.
  void add(symbol s) {
    std::uint8_t& place = s.size >= 4 ? long_codes_[long_place(s.word)]
                                      : (s.size >= 2 ? short_codes_[short_place(s.word)] : byte_codes_[s.word]);
    if (place != escape || full()) return;
    place = static_cast<std::uint8_t>(count_++);
    words_[place] = s.word;
    masks_[place] = s.mask();
    sizes_[place] = static_cast<std::uint8_t>(s.size);
  }

  /// The code for the start of a text that is not empty.
  [[nodiscard]] unsigned match(std::string_view text) const {
    const std::uint64_t word = padded_word(text);
    const unsigned code = match(word);
    return sizes_[code] <= text.size() ? code : byte_codes_[word & 0xFFU];
  }

  void write(binary_writer& out) const {
    out(count_);
    for (unsigned code = 0; code < count_; ++code) {
      out(std::string_view(reinterpret_cast<const char*>(&words_[code]), sizes_[code]));
    }
  }

  /// The codes, in parts that lie in `scratch`. The parts are worked on in step, as each look-up waits for the last.
  std::array<std::string_view, 4> encode(std::string_view text, std::vector<char>& scratch) const {
    char* const room = room_in(scratch, 2 * text.size());
    const auto cut = [&](std::size_t part) { return text.size() * part / 4; };
    const auto lane_of = [&](std::size_t part) { return lane{text.data() + cut(part), room + (2 * cut(part))}; };
    const auto left = [&](const lane& l, std::size_t part) {
      return static_cast<std::size_t>(text.data() + cut(part + 1) - l.in);
    };
    lane a = lane_of(0);
    lane b = lane_of(1);
    lane c = lane_of(2);
    lane d = lane_of(3);
    while (std::size_t steps = std::min({left(a, 0), left(b, 1), left(c, 2), left(d, 3)}) / 8) {
      for (; steps > 0; --steps) {
        step(a);
        step(b);
        step(c);
        step(d);
      }
    }
    const auto finish = [&](lane l, std::size_t part) {
      while (left(l, part) > 0) put_code(l, match({l.in, left(l, part)}), *l.in);
      return std::string_view(lane_of(part).out, l.out);
    };
    return {finish(a, 0), finish(b, 1), finish(c, 2), finish(d, 3)};
  }

 private:
  static constexpr unsigned place_bits = 12;

  struct lane {
    const char* in;
    char* out;
  };

  static std::size_t long_place(std::uint64_t word) {
    return (static_cast<std::uint32_t>(word) * 0x9E3779B1U) >> (32 - place_bits);
  }
  static std::size_t short_place(std::uint64_t word) {
    return (static_cast<std::uint32_t>(word) * 0x9E370000U) >> (32 - place_bits);
  }

  /// Chooses by arithmetic, as a branch here could not be predicted.
  [[nodiscard]] unsigned prefer(unsigned code, unsigned otherwise, std::uint64_t word) const {
    std::uint64_t differs = 0 - static_cast<std::uint64_t>(((word & masks_[code]) ^ words_[code]) != 0);
    asm("" : "+r"(differs));  // Or GCC makes a branch of it again.
    return code ^ ((code ^ otherwise) & static_cast<unsigned>(differs));
  }
  [[nodiscard]] __attribute__((always_inline)) unsigned match(std::uint64_t word) const {
    const unsigned brief = prefer(short_codes_[short_place(word)], byte_codes_[word & 0xFFU], word);
    return prefer(long_codes_[long_place(word)], brief, word);
  }
  void put_code(lane& l, unsigned code, char first) const {
    l.in += sizes_[code];
    l.out[0] = static_cast<char>(code);
    l.out[1] = first;
    l.out += (code + 257) >> 8U;  // 2 for the escape.
  }
  __attribute__((always_inline)) void step(lane& l) const {
    const auto word = load<std::uint64_t>(l.in);
    put_code(l, match(word), static_cast<char>(word));
  }

  std::array<std::uint64_t, 256> words_{};
  std::array<std::uint64_t, 256> masks_{};
  std::array<std::uint8_t, 256> sizes_{};
  std::array<std::uint8_t, 256> byte_codes_{};
  std::array<std::uint8_t, 1U << place_bits> short_codes_{};
  std::array<std::uint8_t, 1U << place_bits> long_codes_{};
  unsigned count_ = 0;
};

/// Reads a table and the codes after it, which must give exactly `size` bytes.
inline buffer decode_symbols(binary_reader& in, std::size_t size) {
  std::array<std::uint64_t, 256> words{};
  std::array<std::uint8_t, 256> sizes{};
  for (std::size_t code = 0, count = in.at_most(symbol_table::escape); code < count; ++code) {
    const std::string_view bytes = in.raw(in.at_most(8));
    words[code] = padded_word(bytes);
    sizes[code] = static_cast<std::uint8_t>(bytes.size());
  }
  const auto codes = in.read<std::string_view>();
  in.require(size <= 8 * codes.size(), "there are too few codes");
  const buffer result = allocate(size + 8);
  char* const out = writable<char>(result);
  std::size_t done = 0;
  std::size_t i = 0;
  for (; i < codes.size() && done < size; ++i) {
    const auto code = static_cast<unsigned char>(codes[i]);
    std::memcpy(out + done, &words[code], 8);
    done += sizes[code];
    if (code == symbol_table::escape && ++i < codes.size()) out[done++] = codes[i];
  }
  in.require(i == codes.size() && done == size, "the codes do not add up");
  return result.first(size);
}

}  // namespace firn::detail
