#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <firn/simd/bytes.hpp>

namespace firn::detail {

/// What one pass over CSV text found.
struct separator_scan {
  std::size_t separators = 0;  ///< Delimiters and line feeds outside quotes.
  std::size_t row_ends = 0;    ///< Line feeds outside quotes.
  std::size_t line_feeds = 0;
  bool has_quotes = false;
  bool has_returns = false;
  bool has_non_ascii = false;
  bool ends_in_quotes = false;
  bool irregular = false;  ///< A quote inside a bare field, text after a closing quote, or a lone carriage return.

  friend bool operator==(const separator_scan&, const separator_scan&) = default;
};

using eight_positions = std::uint32_t __attribute__((vector_size(32)));

/// For each byte, the positions of its set bits.
alignas(32) inline constexpr std::array<std::array<std::uint32_t, 8>, 256> positions_of_bits = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bits = byte, i = 0; bits != 0; bits &= bits - 1)
      table[byte][i++] = static_cast<std::uint32_t>(std::countr_zero(bits));
  }
  return table;
}();

/// Writes `base` plus the position of each set bit, and up to eight more. It has no branch, which suits short fields.
FIRN_KERNEL_STEP inline std::uint32_t* write_many_positions(std::uint64_t bits, std::uint32_t base,
                                                            std::uint32_t* out) {
  eight_positions bases = eight_positions{} + base;
#pragma GCC unroll 8
  for (unsigned shift = 0; shift < 64; shift += 8) {
    const auto byte = static_cast<std::uint8_t>(bits >> shift);
    eight_positions positions;
    std::memcpy(&positions, positions_of_bits[byte].data(), sizeof positions);
    positions += bases;
    std::memcpy(out, &positions, sizeof positions);
    out += std::popcount(byte);
    bases += 8;
#if defined(__x86_64__)
    asm("" : "+x"(bases));  // Or g++ makes each sum anew from the scalar, in three steps.
#endif
  }
  return out;
}

/// The same for words that mostly have at most four bits.
FIRN_KERNEL_STEP inline std::uint32_t* write_few_positions(std::uint64_t bits, std::uint32_t base, std::uint32_t* out) {
  if (std::popcount(bits) > 4) return write_many_positions(bits, base, out);
  std::uint32_t* const end = out + std::popcount(bits);
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i, bits &= bits - 1) {
    out[i] = base + static_cast<std::uint32_t>(std::countr_zero(bits));
    asm("" : "+m"(out[i]));  // Four plain stores are quicker than the vector that compilers would assemble.
  }
  return end;
}

/// A bit for each byte of a kind, among 64.
struct word_masks {
  std::uint64_t feeds;
  std::uint64_t delimiters;
  std::uint64_t returns;
  std::uint64_t quotes;
  std::uint64_t non_ascii;
};

/// The two steps of a scan, for AVX2 and NEON.
struct narrow_steps {
  static constexpr std::size_t short_field = 17;  ///< Up to this mean size of a field, words have `many` positions.

  FIRN_KERNEL_STEP static word_masks classify(const char* at, char delimiter, char quote) {
    const bytes64 word(at);
    return {word.equal('\n'), word.equal(delimiter), word.equal('\r'), word.equal(quote), word.non_ascii()};
  }
  FIRN_KERNEL_STEP static std::uint32_t* write(std::uint64_t bits, std::uint32_t base, bool many, std::uint32_t* out) {
    return many ? write_many_positions(bits, base, out) : write_few_positions(bits, base, out);
  }
};

#if defined(__x86_64__)
/// The same for AVX-512, which compares straight into a mask and packs the positions in one instruction.
struct wide_steps {
  static constexpr std::size_t short_field = 5;
  using chars = char __attribute__((vector_size(64)));
  using positions = std::uint32_t __attribute__((vector_size(64)));
  static constexpr std::array<char, 64> counting = [] {
    std::array<char, 64> bytes{};
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i);
    return bytes;
  }();

  FIRN_AVX512 static word_masks classify(const char* at, char delimiter, char quote) {
    chars word;
    std::memcpy(&word, at, sizeof word);
    constexpr int equal = 0;
    return {__builtin_ia32_cmpb512_mask(word, chars{} + '\n', equal, ~0ULL),
            __builtin_ia32_cmpb512_mask(word, chars{} + delimiter, equal, ~0ULL),
            __builtin_ia32_cmpb512_mask(word, chars{} + '\r', equal, ~0ULL),
            __builtin_ia32_cmpb512_mask(word, chars{} + quote, equal, ~0ULL), __builtin_ia32_cvtb2mask512(word)};
  }

  FIRN_AVX512 static std::uint32_t* write(std::uint64_t bits, std::uint32_t base, bool many, std::uint32_t* out) {
    chars all;
    std::memcpy(&all, counting.data(), sizeof all);
    const chars packed = __builtin_ia32_compressqi512_mask(all, all, bits);
    const int count = std::popcount(bits);
    write_sixteen(packed, 0, base, out);
    if (many || count > 16) write_sixteen(packed, 16, base, out);
    for (int done = 32; done < count; done += 16) write_sixteen(packed, done, base, out);
    return out + count;
  }

 private:
  FIRN_AVX512 static void write_sixteen(const chars& packed, int from, std::uint32_t base, std::uint32_t* out) {
    using sixteen = char __attribute__((vector_size(16)));
    sixteen part;
    std::memcpy(&part, reinterpret_cast<const char*>(&packed) + from, sizeof part);
    positions wide;
    asm("vpmovzxbd %1, %0" : "=v"(wide) : "v"(part));  // Compilers have no builtin for it in common.
    wide += base;
    std::memcpy(out + from, &wide, sizeof wide);
  }
};
#endif

template <class Steps>
FIRN_KERNEL_STEP inline separator_scan scan_with(std::string_view text, char delimiter, char quote,
                                                 std::uint32_t* out) {
  std::uint32_t* const first = out;
  const std::uint64_t quotes_count = quote != '\0' ? ~std::uint64_t{0} : 0;
  separator_scan scan;
  std::uint64_t inside = 0;           // All ones while a quote is open.
  std::uint64_t after_separator = 1;  // These three carry a word's last byte over to the next word.
  std::uint64_t after_closing = 0;
  std::uint64_t after_return = 0;
  std::uint64_t any_quotes = 0;
  std::uint64_t any_returns = 0;
  std::uint64_t non_ascii = 0;
  std::uint64_t irregular = 0;
  std::size_t quoted_line_feeds = 0;
  // Positions are written in a loop of their own, which then never waits for the long way from a word to its mask.
  std::array<std::uint64_t, 32> masks{};
  for (std::size_t at = 0; at < text.size();) {
    auto base = static_cast<std::uint32_t>(at + 1);
    std::size_t count = 0;
    for (; count < masks.size() && at < text.size(); at += 64) {
      const word_masks word = Steps::classify(text.data() + at, delimiter, quote);
      std::uint64_t feeds = word.feeds;
      std::uint64_t separators = feeds | word.delimiters;
      std::uint64_t returns = word.returns;
      const std::uint64_t quotes = word.quotes & quotes_count;
      non_ascii |= word.non_ascii;
      if ((any_quotes | any_returns | quotes | returns) != 0) {
        const std::uint64_t quoted = prefix_parity(quotes) ^ inside;
        const std::uint64_t closing = quotes & ~quoted;
        inside = 0 - (quoted >> 63U);
        quoted_line_feeds += static_cast<std::size_t>(std::popcount(feeds & quoted));
        feeds &= ~quoted;
        separators &= ~quoted;
        returns &= ~quoted;
        const std::uint64_t follows_closing = (closing << 1U) | after_closing;
        const std::uint64_t faults = (quotes & quoted & ~((separators << 1U) | after_separator | follows_closing)) |
                                     (follows_closing & ~(separators | quotes | returns)) |
                                     (((returns << 1U) | after_return) & ~feeds);
        irregular |= text.size() - at < 64 ? faults & low_bits(text.size() - at) : faults;
        after_closing = closing >> 63U;
        after_return = returns >> 63U;
        any_quotes |= quotes;
        any_returns |= returns;
      }
      after_separator = separators >> 63U;
      scan.row_ends += static_cast<std::size_t>(std::popcount(feeds));
      masks[count++] = separators;
    }
    const bool many = static_cast<std::size_t>(out - first) * Steps::short_field >= base - 1;
    for (std::size_t i = 0; i < count; ++i, base += 64) out = Steps::write(masks[i], base, many, out);
  }
  scan.separators = static_cast<std::size_t>(out - first);
  scan.line_feeds = scan.row_ends + quoted_line_feeds;
  scan.has_quotes = any_quotes != 0;
  scan.has_returns = any_returns != 0;
  scan.has_non_ascii = non_ascii != 0;
  scan.ends_in_quotes = inside != 0;
  scan.irregular = irregular != 0;
  return scan;
}

FIRN_KERNEL inline separator_scan scan_narrow(std::string_view text, char delimiter, char quote, std::uint32_t* out) {
  return scan_with<narrow_steps>(text, delimiter, quote, out);
}

#if defined(__x86_64__)
FIRN_AVX512 __attribute__((flatten)) inline separator_scan scan_wide(std::string_view text, char delimiter, char quote,
                                                                     std::uint32_t* out) {
  return scan_with<wide_steps>(text, delimiter, quote, out);
}
#endif

/// Finds the separators of a text that starts at a record and is followed by 64 zero bytes. Each position is written
/// plus one. `out` needs room for one position a byte, and 32 more. `quote` may be 0 for none.
inline separator_scan scan_separators(std::string_view text, char delimiter, char quote, std::uint32_t* out) {
#if defined(__x86_64__)
  if (has_avx512()) return scan_wide(text, delimiter, quote, out);
#endif
  return scan_narrow(text, delimiter, quote, out);
}

}  // namespace firn::detail
