#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/simd/count.hpp>
#include <firn/simd/separators.hpp>

// The fast path of the CSV reader: blocks in which every row is regular. mixed_rows.hpp takes the others.
namespace firn::detail {

struct plain_dialect {
  char delimiter = ',';
  char quote = '"';  ///< Or 0.
  std::size_t width = 0;
  bool trailing_delimiter = false;
  char escape = '\0';   ///< Or 0. A block in which it protects something is not plain.
  char comment = '\0';  ///< Or 0. A block with a row that starts with it is not plain.
  bool multi_line = true;
  bool trim_space = false;
  bool escape_letters = false;
  std::string_view header{};  ///< A block with a row that repeats it is not plain.
};

/// Tells with one comparison that a row does not repeat the header.
class header_filter {
 public:
  explicit header_filter(std::string_view header) : header_(header) {
    if (header.empty()) return;
    const std::size_t size = std::min(header.size(), sizeof start_);
    start_ = 0;
    std::memcpy(&start_, header.data(), size);
    std::memset(&mask_, 0xFF, size);
  }

  /// Eight bytes of `row` can be read, however short it is.
  [[nodiscard]] bool matches(const char* row, std::size_t size) const {
    std::uint64_t start = 0;
    std::memcpy(&start, row, sizeof start);
    if ((start & mask_) != start_ && row[0] != utf8_byte_order_mark[0]) [[likely]]
      return false;
    return !header_.empty() && without_byte_order_mark({row, size}) == header_;
  }

 private:
  std::string_view header_;
  std::uint64_t start_ = 1;
  std::uint64_t mask_ = 0;
};

template <class T>
[[gnu::noinline]] T* room_for(buffer& storage, std::size_t count) {
  if (storage.size() < count * sizeof(T)) storage = allocate((count + (count / 8)) * sizeof(T));
  return writable<T>(storage);
}

/// The first escape from `at` on that protects something, or `npos`. The one in `\N` is data.
[[gnu::noinline]] inline std::size_t find_escape(std::string_view text, std::size_t at, const plain_dialect& dialect) {
  if (dialect.escape == '\0') return std::string_view::npos;
  for (at = text.find(dialect.escape, at); at < text.size() - 1; at = text.find(dialect.escape, at + 1)) {
    const char next = text[at + 1];
    const bool is_letter_of_escape = dialect.escape_letters && (next == 'n' || next == 'r' || next == 't');
    const bool ends_field = next == dialect.delimiter || next == '\n' || next == '\r';
    if (is_letter_of_escape || ends_field || next == dialect.escape || next == dialect.quote) break;
  }
  return at;
}

/// Whether each row has `stride` fields, not all empty, and is not the header. `text` is one byte before the block.
/// As the count of row ends is known, a line feed at each expected place leaves none for another. With `Returns`, it
/// writes bounds for the last field of each row that leave out a carriage return.
template <bool Returns>
bool rows_are_regular(const char* text, const field_grid& grid, std::string_view header_line,
                      std::uint32_t* last_bounds) {
  const header_filter header(header_line);
  const std::size_t stride = grid.stride;
  const std::uint32_t* const last = grid.separators + (grid.rows * stride);
  std::uint32_t before = 0;
  for (const std::uint32_t* next = grid.separators; next != last;) {
    next += stride;
    const std::uint32_t feed = *next;
    const std::uint32_t end = feed - (Returns && text[feed - 1] == '\r' ? 1 : 0);
    if (text[feed] != '\n' || end - before <= stride || header.matches(text + before + 1, end - before - 1))
        [[unlikely]]
      return false;
    if constexpr (Returns) {
      *last_bounds++ = next[-1];
      *last_bounds++ = end;
    }
    before = feed;
  }
  return true;
}

/// Whether no row is a comment, and each ends in a delimiter if it should.
inline bool row_edges_are_regular(const char* text, const field_grid& grid, const plain_dialect& dialect) {
  bool regular = true;
  for (std::size_t row = 0; row < grid.rows && (dialect.comment != '\0' || dialect.trailing_delimiter); ++row) {
    const std::uint32_t* separators = grid.separators + (row * grid.stride);
    const char after_last = text[separators[grid.stride - 1] + 1];
    if (dialect.comment != '\0') regular &= text[separators[0] + 1] != dialect.comment;
    if (dialect.trailing_delimiter) regular &= after_last == '\n' || after_last == '\r';
  }
  return regular;
}

/// Gives every field bounds that leave out its quotes and a carriage return after it.
inline void strip_quotes(const char* text, char quote, block_state& block) {
  field_grid& grid = block.grid;
  const std::size_t count = grid.rows * grid.stride;
  const std::uint32_t* separators = grid.separators;
  auto* bounds = room_for<std::uint32_t>(block.storage.bounds, 2 * count);
  auto* kinds = room_for<cell_kind>(block.storage.kinds, 2 * count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t before = separators[i];
    const std::uint32_t end = separators[i + 1];
    const std::uint32_t quoted = text[before + 1] == quote ? 1 : 0;
    bounds[2 * i] = before + quoted;
    bounds[(2 * i) + 1] = end - quoted;
    kinds[2 * i] = static_cast<cell_kind>(quoted);
  }
  for (std::size_t next = grid.stride; next <= count; next += grid.stride) {
    bounds[(2 * next) - 1] -= text[separators[next] - 1] == '\r' ? 1 : 0;
  }
  grid.bounds = bounds;
  grid.kinds = kinds;
  grid.doubled_quote = quote;
}

/// Whether the first row suggests that few columns have quotes, so that a pass for each of them is the shorter way.
inline bool few_columns_are_quoted(const char* text, char quote, const field_grid& grid) {
  constexpr std::size_t widest = 64;
  if (grid.stride > widest) return false;
  const auto opens = [&](std::uint32_t before) { return text[before + 1] == quote; };
  return 4 * static_cast<std::size_t>(std::count_if(grid.separators, grid.separators + grid.stride, opens)) <=
         grid.stride;
}

/// As `strip_quotes`, column by column: only the wanted ones, and of those only where it changes something. Columns
/// that begin with a quote go first, as no other need be searched if they account for all quotes.
inline void strip_quoted_columns(const char* text, char quote, bool has_returns, block_state& block) {
  field_grid& grid = block.grid;
  const std::size_t stride = grid.stride;
  const std::size_t count = grid.rows * stride;
  const std::uint32_t* separators = grid.separators;
  auto* bounds = room_for<std::uint32_t>(block.storage.bounds, 2 * count);
  auto* kinds = room_for<cell_kind>(block.storage.kinds, 2 * count);
  char* stripped = room_for<char>(block.storage.stripped, stride);
  std::memset(stripped, 0, stride);
  const auto& wanted = block.wanted_columns;
  // Counting the quotes pays only where there are many short fields to search.
  const std::string_view rows(text + 1, separators[count]);
  const bool counts = wanted.empty() && rows.size() < 24 * count;
  const std::size_t quotes = counts ? count_byte(rows, quote) : SIZE_MAX;
  std::size_t quoted_fields = 0;
  for (const bool begins_quoted : {true, false}) {
    for (std::size_t turn = 0; turn < (wanted.empty() ? stride : wanted.size()); ++turn) {
      const std::size_t column = wanted.empty() ? turn : wanted[turn];
      if (column >= stride || (text[separators[column] + 1] == quote) != begins_quoted) continue;
      const bool ends_row = has_returns && column + 1 == stride;
      std::size_t i = 2 * quoted_fields < quotes ? column : count;
      while (i < count && text[separators[i] + 1] != quote) i += stride;
      if (i >= count && !ends_row) continue;
      stripped[column] = 1;
      for (i = column; i < count; i += stride) {
        const std::uint32_t quoted = text[separators[i] + 1] == quote ? 1 : 0;
        bounds[2 * i] = separators[i] + quoted;
        bounds[(2 * i) + 1] = separators[i + 1] - quoted - (ends_row && text[separators[i + 1] - 1] == '\r' ? 1 : 0);
        kinds[2 * i] = static_cast<cell_kind>(quoted);
        quoted_fields += quoted;
      }
    }
  }
  grid.bounds = bounds;
  grid.kinds = kinds;
  grid.doubled_quote = quote;
  grid.stripped = stripped;
}

/// Takes the blanks off the bounds of bare fields. False if that leaves a row empty.
inline bool strip_blanks(const char* text, block_state& block) {
  const field_grid& grid = block.grid;
  auto* bounds = writable<std::uint32_t>(block.storage.bounds);
  for (std::size_t row = 0, i = 0; row < grid.rows; ++row) {
    bool filled = false;
    for (const std::size_t next = i + (2 * grid.stride); i < next; i += 2) {
      const bool bare = grid.kinds[i] == cell_kind::bare;
      while (bare && bounds[i] + 1 < bounds[i + 1] && is_blank(text[bounds[i] + 1])) ++bounds[i];
      while (bare && bounds[i] + 1 < bounds[i + 1] && is_blank(text[bounds[i + 1] - 1])) --bounds[i + 1];
      filled |= !bare || bounds[i] + 1 < bounds[i + 1];
    }
    if (!filled) return false;
  }
  return true;
}

/// Fills the block's grid and returns the bytes consumed. If it returns nothing, call `forget_plain_rows`.
[[gnu::noinline]] inline std::optional<std::size_t> split_plain_rows(block_state& block, const plain_dialect& dialect,
                                                                     bool at_end) {
  const std::string_view text = block.text();
  const std::size_t stride = dialect.width + (dialect.trailing_delimiter ? 1 : 0);
  if ((at_end && !text.ends_with('\n')) || find_escape(text, 0, dialect) != std::string_view::npos) return {};

  auto* separators = room_for<std::uint32_t>(block.storage.separators, text.size() + 64);
  separators[0] = 0;
  const separator_scan scan = scan_separators(text, dialect.delimiter, dialect.quote, separators + 1);
  if (scan.irregular || scan.row_ends == 0 || scan.row_ends * stride > scan.separators) return {};
  const field_grid grid{.rows = scan.row_ends, .stride = stride, .separators = separators};
  const std::size_t consumed = separators[grid.rows * stride];
  auto* last_bounds = scan.has_returns ? room_for<std::uint32_t>(block.storage.bounds, 2 * grid.rows) : nullptr;
  const bool regular = scan.has_returns ? rows_are_regular<true>(text.data() - 1, grid, dialect.header, last_bounds)
                                        : rows_are_regular<false>(text.data() - 1, grid, dialect.header, nullptr);
  if (!regular || !row_edges_are_regular(text.data() - 1, grid, dialect)) return {};
  if (at_end && consumed != text.size()) return {};
  const std::uint64_t lines = scan.line_feeds - count_byte(text.substr(consumed), '\n');
  if (!dialect.multi_line && scan.line_feeds != grid.rows) return {};

  block.grid = grid;
  block.line_count = lines;
  block.known_utf8 = !scan.has_non_ascii;
  if (scan.has_quotes && !dialect.trim_space &&
      (!block.wanted_columns.empty() || few_columns_are_quoted(text.data() - 1, dialect.quote, grid))) {
    strip_quoted_columns(text.data() - 1, dialect.quote, scan.has_returns, block);
  } else if (scan.has_quotes || dialect.trim_space) {
    if (dialect.quote == '\0' && text.find('\0') != std::string_view::npos) return {};  // It would pass for a quote.
    strip_quotes(text.data() - 1, dialect.quote, block);
    if (dialect.trim_space && !strip_blanks(text.data() - 1, block)) return {};
  } else {
    block.grid.last_bounds = last_bounds;
  }
  return consumed;
}

inline void forget_plain_rows(block_state& block) {
  block.grid = {};
  block.line_count.reset();
  block.known_utf8 = false;
}

}  // namespace firn::detail
