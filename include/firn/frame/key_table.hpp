#pragma once

#include <xxhash.h>

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/expr/literal.hpp>
#include <firn/expr/order.hpp>

// Numbers the distinct rows of some columns, from 0 in the order in which they first come.
namespace firn::detail {

/// The same for pairs of integers. A `Self` that is const adds none, and gives `no_row` for a new one.
class pair_numbers {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return slots_.size() * sizeof(slot); }

  template <class Self>
  [[gnu::always_inline]] static std::uint32_t number(Self& self, std::uint64_t word, std::uint32_t prefix) {
    auto& found = self.slots_[self.place(word, prefix)];
    if constexpr (!std::is_const_v<Self>) {
      if (found.number == no_row) return self.add(found, word, prefix);
    }
    return found.number;
  }

 private:
  struct slot {
    std::uint64_t word = 0;
    std::uint32_t prefix = 0;
    std::uint32_t number = no_row;
  };

  [[nodiscard, gnu::always_inline]] std::size_t place(std::uint64_t word, std::uint32_t prefix) const {
    std::uint64_t mixed = (word + (prefix * 0xD6E8FEB86659FD93U)) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 32U)) * 0xD6E8FEB86659FD93U;
    for (std::size_t at = mixed >> 32U;; ++at) {
      const slot& s = slots_[at & mask_];
      if ((s.word == word && s.prefix == prefix) || s.number == no_row) return at & mask_;
    }
  }

  [[gnu::noinline]] std::uint32_t add(slot& empty, std::uint64_t word, std::uint32_t prefix) {
    if (size_ == no_row / 4) throw error({.fault = fault::limit, .cause = "there are over a billion distinct keys"});
    empty = {word, prefix, size_++};
    // A small table is kept sparse, as a collision costs more than its room.
    if (std::size_t{size_} * (size_ < 4096 ? 8 : 2) > slots_.size()) {
      const std::vector<slot> old = std::exchange(slots_, std::vector<slot>(slots_.size() * 2));
      mask_ = slots_.size() - 1;
      for (const slot& s : old) {
        if (s.number != no_row) slots_[place(s.word, s.prefix)] = s;
      }
    }
    return size_ - 1;
  }

  std::vector<slot> slots_ = std::vector<slot>(256);
  std::size_t mask_ = 255;
  std::uint32_t size_ = 0;
};

/// Each column turns the number of a row's earlier columns and its own value into a new number. A value is one word:
/// itself if it fits, and otherwise its number among the long values. NULL equals NULL.
class key_table {
 public:
  explicit key_table(std::size_t columns) : levels_(columns) {}

  [[nodiscard]] row_list add(std::span<const column> keys, std::size_t rows) { return numbers(*this, keys, rows); }
  /// `no_row` for a row that was never added. Any thread may call it.
  [[nodiscard]] row_list find(std::span<const column> keys, std::size_t rows) const {
    return numbers(*this, keys, rows);
  }

  [[nodiscard]] std::size_t size() const { return levels_.empty() ? 1 : levels_.back().size(); }
  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = hashes_.bytes() + long_bytes_.size() + (long_ends_.size() * 8);
    for (const pair_numbers& level : levels_) total += level.bytes();
    return total;
  }

 private:
  enum form : std::uint8_t { is_word, is_null, is_long };

  /// The bytes that equal values share.
  static std::string_view key_bytes(const column& c, std::size_t row, std::string& scratch) {
    const kind of = c.type().kind;
    if (of == kind::text || of == kind::binary) return c.get<std::string_view>(row);
    if (is_nested(of)) return scratch = canonical_form(nested_view(c.get<std::string_view>(row)));
    int128 whole = 0;
    if (of == kind::real) {
      const double real = c.get<double>(row);
      whole = std::isnan(real) ? -1 : std::bit_cast<std::int64_t>(real + 0.0);
    } else if (is_timestamp(of)) {
      whole = (int128{c.get<timestamp>(row).micros} * 1000) + c.get<timestamp>(row).nanos;
    } else {
      whole = of == kind::boolean ? int128{c.get<bool>(row)} : whole_at(c, row);
    }
    return scratch.assign(reinterpret_cast<const char*>(&whole), magnitude_of(whole) >> 55U == 0 ? 7 : sizeof whole);
  }

  template <class Self>
  static std::uint32_t long_number(Self& self, std::string_view bytes) {
    const std::uint64_t hash = XXH3_64bits(bytes.data(), bytes.size());
    for (std::uint32_t attempt = 0;; ++attempt) {
      const std::uint32_t number = pair_numbers::number(self.hashes_, hash, attempt);
      if (number == no_row) return number;
      if constexpr (!std::is_const_v<Self>) {
        if (number + 1 == self.long_ends_.size()) self.long_ends_.push_back(self.long_bytes_.append(bytes).size());
      }
      const std::size_t begin = self.long_ends_[number];
      if (std::string_view(self.long_bytes_).substr(begin, self.long_ends_[number + 1] - begin) == bytes) return number;
    }
  }

  /// Up to seven bytes and their count. `end` is how far memory may be read.
  static std::uint64_t short_word(std::string_view bytes, const char* end) {
    std::uint64_t word = 0;
    if (end != nullptr && end - bytes.data() >= 8) {
      word = load<std::uint64_t>(bytes.data()) & ((std::uint64_t{1} << (8 * bytes.size())) - 1);
    } else {
      bytes.copy(reinterpret_cast<char*>(&word), bytes.size());
    }
    return word | (std::uint64_t{bytes.size()} << 56U);
  }

  template <class Self, class Level>
  static void refine(Self& self, Level& level, const column& c, row_list& numbers) {
    const bool is_text = c.type().kind == kind::text;
    const bool is_integer = value_width(c.type()) == 8 && is_exact_number(c.type().kind);
    const char* values = c.buffers().values.data();
    const char* end = is_text ? values + c.buffers().values.size() : nullptr;
    std::string scratch;
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      if (numbers[row] == no_row) continue;
      std::uint64_t word = 0;
      form held = is_word;
      if (c.is_null(row)) {
        held = is_null;
      } else if (is_integer) {
        word = item_at<std::uint64_t>(values, row);
      } else {
        const std::string_view bytes = is_text ? c.get<std::string_view>(row) : key_bytes(c, row, scratch);
        held = bytes.size() < 8 ? is_word : is_long;
        word = held == is_word ? short_word(bytes, end) : long_number(self, bytes);
      }
      numbers[row] = pair_numbers::number(level, word, (numbers[row] * 4) + held);
    }
  }

  template <class Self>
  static row_list numbers(Self& self, std::span<const column> keys, std::size_t rows) {
    row_list result(rows);
    for (std::size_t i = 0; i < self.levels_.size(); ++i) refine(self, self.levels_[i], keys[i], result);
    return result;
  }

  std::vector<pair_numbers> levels_;
  pair_numbers hashes_;
  std::string long_bytes_;
  std::vector<std::size_t> long_ends_{0};
};

/// Of numbers that a `key_table` gave, the rows at which each from `next` on first comes.
inline row_list first_rows_of(const row_list& numbers, std::size_t next, std::size_t end) {
  row_list rows;
  for (std::uint32_t row = 0; next < end; ++row) {
    if (numbers[row] != next) continue;
    rows.push_back(row);
    ++next;
  }
  return rows;
}

}  // namespace firn::detail
