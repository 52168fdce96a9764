#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>

namespace firn::rule {

/// BOOLEAN from one pair of words, in any letter case: `yes` and `no`, `y` and `n`, `t` and `f`, or `on` and `off`.
/// A column that has only one word of its pair is doubtful: `N` may be north, and `F` female.
struct yes_no {
  /// A bit for each word seen: true and false of the first pair, then of the next.
  using state = std::uint8_t;

  /// The word's bit, or 0.
  static constexpr state word_of(std::string_view text) {
    if (text.size() > 3) return 0;
    std::uint32_t letters = 0;
    for (const char c : text) letters = (letters << 8U) | (c >= 'A' ? static_cast<unsigned char>(c) | 0x20U : 0xFFU);
    constexpr std::uint32_t words[]{0x796573, 0x6E6F, 'y', 'n', 't', 'f', 0x6F6E, 0x6F6666};  // yes no … on off
    unsigned found = 0;
    for (unsigned i = 0; i < 8; ++i) found |= (letters == words[i] ? 1U : 0U) << i;
    return static_cast<state>(found);
  }

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& /*opts*/) {
    const state word = word_of(text);
    seen |= word;
    return word != 0;
  }

  static constexpr candidate_list candidates(const state& seen) {
    for (unsigned pair = 0b11; pair <= 0xFF; pair <<= 2U) {
      if ((seen & ~pair) == 0) return {{.type = type::boolean(), .doubtful = seen != pair && pair != 0b11}};
    }
    return {};
  }

  static constexpr bool convert(std::string_view text) { return (word_of(text) & true_words) != 0; }

  struct kernel {
    using stored = bool;
    state seen;

    constexpr bool read(padded_text text, bool& truth) const {
      const state word = word_of(text);
      truth = (word & true_words) != 0;
      return (word & seen) != 0;
    }
  };
  static std::optional<kernel> fast(const state& seen, const rule_options& /*opts*/) { return kernel{seen}; }

 private:
  static constexpr state true_words = 0b0101'0101;
};

}  // namespace firn::rule
