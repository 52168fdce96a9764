#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <firn/lattice/cell_rules.hpp>
#include <firn/text/cell_run.hpp>

namespace firn::detail {

/// The words for a missing value that a typed column has shown, such as `NA`. It shows them to kernels as empty cells,
/// so that they cost one comparison and end no run. A column that has none pays nothing.
class missing_words {
 public:
  /// Room for the cells of one tile.
  class hidden {
   public:
    /// How many of the first cells were markers, rather than NULL whatever the column's type.
    [[nodiscard]] std::size_t markers_before(std::size_t count) const { return markers_[count]; }

   private:
    friend missing_words;
    std::array<std::uint32_t, 2 * tile_rows> bounds_;
    std::array<std::uint8_t, tile_rows + 1> markers_;
  };

  [[nodiscard]] bool empty() const { return words_[0].size == 0; }

  /// Takes the text of a cell that was no value. It keeps the last two that have up to eight bytes.
  void learn(std::string_view text, const cells& column, const cell_rules& rules) {
    if (text.empty() || text.size() > 8) return;
    const cell_content content = rules.content_of(text, cell_kind::bare);
    const bool whatever_kind =
        column.kinds == nullptr ||
        content == rules.content_of(text, rules.spelled.json ? cell_kind::string : cell_kind::quoted);
    if (content == cell_content::value || !whatever_kind) return;
    word learnt{.size = static_cast<std::uint32_t>(text.size()),
                .is_marker = content == cell_content::marker ? 1U : 0U};
    std::memcpy(&learnt.bytes, text.data(), text.size());
    std::memset(&learnt.mask, 0xFF, text.size());
    if (learnt.bytes == words_[0].bytes && learnt.size == words_[0].size) return;
    words_ = {learnt, words_[0]};
  }

  /// The same cells, or a tile of them, with these words made empty.
  [[nodiscard]] cell_run hide(const cell_run& cells, hidden& room) const {
    const std::size_t count = std::min(cells.size, tile_rows);
    words_[1].size == 0 ? hide<1>(cells, count, room) : hide<2>(cells, count, room);
    return {cells.text, room.bounds_.data(), 2, count, cells.doubled_quote};
  }

 private:
  struct word {
    std::uint64_t bytes = 0;
    std::uint64_t mask = 0;
    std::uint32_t size = 0;
    std::uint32_t is_marker = 0;
  };

  /// With no branch, as missing values come at random.
  template <std::size_t Words>
  void hide(const cell_run cells, std::size_t count, hidden& room) const {
    const std::array<word, 2> words = words_;
    std::uint32_t markers = 0;
    const std::uint32_t* bounds = cells.bounds;
    for (std::size_t i = 0; i < count; ++i, bounds += cells.stride) {
      const std::uint32_t before = bounds[0];
      const std::uint32_t size = bounds[1] - before - 1;
      std::uint64_t first = 0;
      std::memcpy(&first, cells.text + before + 1, sizeof first);
      room.markers_[i] = static_cast<std::uint8_t>(markers);
      std::uint32_t kept = size;
      for (std::size_t w = 0; w < Words; ++w) {
        const std::uint32_t found = (((first ^ words[w].bytes) & words[w].mask) | (size ^ words[w].size)) == 0 ? 1 : 0;
        kept &= found - 1;
        markers += found & words[w].is_marker;
      }
      room.bounds_[2 * i] = before;
      room.bounds_[(2 * i) + 1] = before + 1 + kept;
    }
    room.markers_[count] = static_cast<std::uint8_t>(markers);
  }

  std::array<word, 2> words_{};
};

}  // namespace firn::detail
