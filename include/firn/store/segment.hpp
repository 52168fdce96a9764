#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/column/range.hpp>
#include <firn/core/schema.hpp>
#include <firn/io/bytes.hpp>
#include <firn/store/row_mask.hpp>

namespace firn::detail {

/// A constant column takes no room, so without a limit a few bytes could ask for any amount of memory.
inline constexpr std::uint64_t max_segment_rows = std::uint64_t{1} << 26U;

/// What is known of a segment's column without its data.
struct column_summary {
  firn::type type{};
  std::uint64_t null_count = 0;
  /// No value lies outside these, though long texts are cut. Both are NULL if nothing is known, as with a NaN.
  value_range bounds{};
};

/// A typed column with every row's value at one path of a nested column. NULL is a missing key or a JSON null.
struct shredded_path {
  column_summary summary{};
  bool as_written = true;          ///< If not, numbers have the column's kind and scale in place of their own.
  std::function<column()> read{};  ///< Valid for as long as the segment is open.
};

/// The columns of one segment, by position and in the types that they were written with. Any thread may call it.
class segment_source : public interface {
 public:
  [[nodiscard]] virtual std::size_t width() const = 0;
  [[nodiscard]] virtual column_summary summary(std::size_t position) const = 0;
  [[nodiscard]] virtual std::vector<column> read(std::span<const std::size_t> positions) const = 0;
  /// Nothing if the path is rare or has misfits.
  [[nodiscard]] virtual std::optional<shredded_path> shredded(std::size_t position,
                                                              std::span<const std::string> keys) const = 0;

  [[nodiscard]] std::vector<column> read_all() const { return read(first_positions(width())); }
};

/// Where a segment lies on disk.
struct segment_place {
  std::uint64_t file = 0;  ///< 0 in memory.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t directory_size = 0;
  std::uint64_t directory_checksum = 0;
};

/// Rows that a store has taken, whether or not a table has them yet.
struct stored_rows {
  std::uint64_t rows = 0;
  std::uint64_t weight = 0;  ///< Bytes when decoded.
  segment_place place{};
  std::shared_ptr<const segment_source> in_memory{};
};

struct column_slot {
  std::uint32_t id = 0;
  std::uint32_t position = 0;

  friend auto operator<=>(const column_slot&, const column_slot&) = default;
};
/// Which of a segment's columns holds which column of the table. Sorted.
using column_layout = std::vector<column_slot>;

inline std::optional<std::size_t> position_of(const column_layout& layout, std::uint32_t id) {
  const auto found = std::lower_bound(layout.begin(), layout.end(), column_slot{id, 0});
  if (found == layout.end() || found->id != id) return std::nullopt;
  return found->position;
}

/// That of a segment which has all these columns, in their order.
inline std::shared_ptr<const column_layout> whole_layout(const schema& columns) {
  column_layout places;
  for (const field& f : columns) places.push_back({f.id, static_cast<std::uint32_t>(places.size())});
  std::sort(places.begin(), places.end());
  return std::make_shared<const column_layout>(std::move(places));
}

/// Consecutive rows that came from one file.
struct origin {
  std::uint64_t load = 0;  ///< From 1, among the table's load records; 0 for none.
  std::uint64_t rows = 0;
};

/// Some of a table's rows. It never changes.
struct segment {
  stored_rows data{};
  std::shared_ptr<const column_layout> layout{};
  std::vector<origin> origins{};              ///< Of all stored rows. See `origins_of`.
  std::shared_ptr<const row_mask> removed{};  ///< Stored rows that the table no longer has. Null for none.

  [[nodiscard]] std::size_t rows() const { return data.rows - (removed ? removed->count() : 0); }
};
using segment_ptr = std::shared_ptr<const segment>;

/// Of the rows that the table still has.
inline std::vector<origin> origins_of(const segment& of) {
  if (!of.removed) return of.origins;
  std::vector<origin> left = of.origins;
  std::size_t at = 0;
  std::uint64_t end = of.origins.front().rows;
  of.removed->for_each([&](std::size_t row) {
    while (row >= end) end += of.origins[++at].rows;
    --left[at].rows;
  });
  std::erase_if(left, [](const origin& from) { return from.rows == 0; });
  return left;
}

/// `rows` are numbered as they are stored.
inline segment_ptr without_stored_rows(segment from, const row_mask& rows) {
  row_mask all = from.removed ? *from.removed : row_mask(from.data.rows);
  rows.for_each([&](std::size_t row) { all.add(row); });
  from.removed = std::make_shared<const row_mask>(std::move(all));
  return std::make_shared<const segment>(std::move(from));
}

/// `rows` are numbered as they are read.
inline segment_ptr without_rows(const segment_ptr& from, const row_mask& rows) {
  if (rows.count() == 0) return from;
  row_mask all = from->removed ? *from->removed : row_mask(from->data.rows);
  all.add_among_others(rows);
  return std::make_shared<const segment>(
      segment{from->data, from->layout, from->origins, std::make_shared<const row_mask>(std::move(all))});
}

inline std::uint64_t weight_of(const batch& rows) {
  std::uint64_t bytes = 0;
  for (const column& c : rows.columns) bytes += c.buffers().values.size() + c.buffers().offsets.size();
  return std::max<std::uint64_t>(bytes, rows.rows);
}

}  // namespace firn::detail
