#pragma once

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store/encoding/integers.hpp>

namespace firn::detail {

/// Texts that lie end to end.
struct text_list {
  std::string_view bytes;
  integer_span sizes;

  template <class Use>
  void for_each(const Use& use) const {
    const char* next = bytes.data();
    for (const std::int64_t size : sizes) {
      use(std::string_view(next, static_cast<std::size_t>(size)));
      next += size;
    }
  }
};

/// Numbers the different texts of a list, if they are few. Keeps its memory between calls.
class dictionary_builder {
 public:
  /// False, and soon, if a dictionary would not pay.
  bool build(const text_list& texts) {
    constexpr std::size_t probe = 256;
    const std::size_t count = texts.sizes.size();
    const std::size_t limit = std::min<std::size_t>(count / 3, 1U << 15U);
    if (limit == 0) return false;
    reset(limit);
    std::int64_t* codes = room_in(codes_, count);
    const char* next = texts.bytes.data();
    for (std::size_t i = 0; i < count; next += texts.sizes[i++]) {
      codes[i] = code_of({next, static_cast<std::size_t>(texts.sizes[i])});
      if (codes[i] < 0 || keys_.size() > limit || (i == probe && keys_.size() > probe - 8)) return false;
    }
    count_ = count;
    return true;
  }

  [[nodiscard]] text_list entries() const { return {bytes_, sizes_}; }
  [[nodiscard]] integer_span codes() const { return {codes_.data(), count_}; }

 private:
  struct entry_key {
    std::uint64_t word;
    std::string_view text;
  };

  void reset(std::size_t limit) {
    slots_.assign(std::bit_ceil(4 * limit), 0);
    shift_ = 64 - std::countr_zero(slots_.size());
    keys_.clear();
    bytes_.clear();
    sizes_.clear();
  }

  /// Among texts of one size up to 8 bytes, no two have the same word.
  static std::uint64_t word_of(std::string_view text) {
    if (text.size() > 8) return XXH3_64bits(text.data(), text.size());
    if (text.size() < 4) return padded_word(text);
    return load<std::uint32_t>(text.data()) | (std::uint64_t{load<std::uint32_t>(&text.back() - 3)} << 32U);
  }

  /// Negative if too many texts collide, which keeps the time linear for any input.
  std::int64_t code_of(std::string_view text) {
    const std::uint64_t word = word_of(text);
    std::size_t slot = ((word + text.size()) * 0x9E3779B97F4A7C15U) >> shift_;
    for (int tries = 0; tries < 64; ++tries, slot = (slot + 1) & (slots_.size() - 1)) {
      if (slots_[slot] == 0) add(slot, {word, text});
      const entry_key& key = keys_[slots_[slot] - 1];
      if (key.word == word && key.text.size() == text.size() && (text.size() <= 8 || key.text == text)) {
        return slots_[slot] - 1;
      }
    }
    return -1;
  }

  void add(std::size_t slot, entry_key key) {
    keys_.push_back(key);
    slots_[slot] = static_cast<std::uint16_t>(keys_.size());
    bytes_ += key.text;
    sizes_.push_back(static_cast<std::int64_t>(key.text.size()));
  }

  std::vector<std::uint16_t> slots_;  // A code plus 1, or 0.
  int shift_ = 0;
  std::vector<entry_key> keys_;
  std::string bytes_;
  std::vector<std::int64_t> sizes_;
  std::vector<std::int64_t> codes_;
  std::size_t count_ = 0;
};

}  // namespace firn::detail
