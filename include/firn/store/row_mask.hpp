#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace firn::detail {

/// Some of a segment's rows, at a bit for each row. It takes no memory while it has none.
class row_mask {
 public:
  row_mask() = default;
  explicit row_mask(std::size_t rows) : size_(rows) {}

  /// From what `bitmap` gave. Bits past the last row do not count.
  static row_mask of_bitmap(std::size_t rows, std::string_view bytes) {
    row_mask made(rows);
    made.words_.resize((rows + 63) / 64);
    bytes.copy(reinterpret_cast<char*>(made.words_.data()), (rows + 7) / 8);
    if (rows % 64 != 0) made.words_.back() &= (std::uint64_t{1} << (rows % 64)) - 1;
    for (const std::uint64_t word : made.words_) made.count_ += static_cast<std::size_t>(std::popcount(word));
    return made;
  }
  /// Only for one that has rows.
  [[nodiscard]] std::string_view bitmap() const {
    return {reinterpret_cast<const char*>(words_.data()), (size_ + 7) / 8};
  }

  /// The rows of the segment.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Those of them that it has.
  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] bool has(std::size_t row) const { return count_ != 0 && ((words_[row / 64] >> (row % 64)) & 1U) != 0; }

  void add(std::size_t row) {
    if (has(row)) return;
    if (count_++ == 0) words_.resize((size_ + 63) / 64);
    words_[row / 64] |= std::uint64_t{1} << (row % 64);
  }

  /// Calls `use(row)` in ascending order.
  template <class Use>
  void for_each(const Use& use) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
        use((64 * i) + static_cast<std::size_t>(std::countr_zero(word)));
      }
    }
  }

  /// Calls `use(first, count)` for each run of rows that it lacks.
  template <class Use>
  void for_each_gap(const Use& use) const {
    std::size_t first = 0;
    for_each([&](std::size_t row) {
      if (row != first) use(first, row - first);
      first = row + 1;
    });
    if (first != size_) use(first, size_ - first);
  }

  /// Adds the rows that `more` has, where `more` numbers only those that this lacks.
  void add_among_others(const row_mask& more) {
    std::vector<std::size_t> own;
    for_each([&](std::size_t row) { own.push_back(row); });
    std::size_t passed = 0;
    more.for_each([&](std::size_t row) {
      while (passed < own.size() && own[passed] <= row + passed) ++passed;
      add(row + passed);
    });
  }

 private:
  std::size_t size_ = 0;
  std::size_t count_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace firn::detail
