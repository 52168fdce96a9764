#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/cast.hpp>
#include <firn/lattice/order.hpp>
#include <firn/simd/bytes.hpp>

// Moving the rows of columns about, a buffer at a time.
namespace firn::detail {

using row_list = std::vector<std::uint32_t>;
/// In a list of rows, stands for a NULL.
inline constexpr std::uint32_t no_row = std::numeric_limits<std::uint32_t>::max();

inline row_list row_range(std::size_t first, std::size_t count) {
  row_list rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(first));
  return rows;
}

/// A column of one row stands for that value in every row: multiply a row by this.
inline std::size_t step_of(const column& c) { return c.size() == 1 ? 0 : 1; }

template <class T>
T item_at(const char* values, std::size_t row) {
  return load<T>(values + (row * sizeof(T)));
}

/// A row of a NUMBER, BIGINT, DATE or TIME as it is stored.
inline int128 whole_at(const column& c, std::size_t row) {
  const char* values = c.buffers().values.data();
  if (c.type().precision > max_narrow_precision) return item_at<int128>(values, row);
  return c.type().kind == kind::date ? item_at<std::int32_t>(values, row) : item_at<std::int64_t>(values, row);
}

template <class Bit>
buffer bitmap_of(std::size_t rows, Bit bit) {
  buffer bits = allocate(bitmap_size(rows));
  auto* out = writable<std::uint8_t>(bits);
  std::size_t row = 0;
  for (; row + 8 <= rows; row += 8) {
    unsigned byte = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i) byte |= static_cast<unsigned>(bit(row + i)) << i;
    out[row / 8] = static_cast<std::uint8_t>(byte);
  }
  if (row < rows) out[row / 8] = 0;
  for (; row < rows; ++row) out[row / 8] |= static_cast<std::uint8_t>(static_cast<unsigned>(bit(row)) << (row % 8));
  return bits;
}

/// The 64 bits from `first`, which is a multiple of 8. Those from `end` on are 0.
inline std::uint64_t bits_at(const char* bits, std::size_t first, std::size_t end) {
  if (first + 64 <= end) return load<std::uint64_t>(bits + (first / 8));
  std::uint64_t word = 0;
  std::memcpy(&word, bits + (first / 8), bitmap_size(end - first));
  return word & ((std::uint64_t{1} << (end - first)) - 1);
}

inline std::size_t count_bits(const buffer& bits, std::size_t rows) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; row += 64) {
    count += static_cast<std::size_t>(std::popcount(bits_at(bits.data(), row, rows)));
  }
  return count;
}

inline row_list rows_set_in(const buffer& bits, std::size_t rows) {
  row_list found(count_bits(bits, rows));
  std::uint32_t* out = found.data();
  for (std::size_t row = 0; row < rows; row += 64) {
    for (std::uint64_t word = bits_at(bits.data(), row, rows); word != 0; word &= word - 1) {
      *out++ = static_cast<std::uint32_t>(row + static_cast<std::size_t>(std::countr_zero(word)));
    }
  }
  return found;
}

/// `combine(x, y)` of each pair of bytes.
template <class Combine>
buffer combined(const buffer& a, const buffer& b, std::size_t rows, Combine combine) {
  buffer bits = allocate(bitmap_size(rows));
  char* out = writable<char>(bits);
  const char* x = a.data();
  const char* y = b.data();
  for (std::size_t i = 0, size = bits.size(); i < size; ++i) out[i] = static_cast<char>(combine(x[i], y[i]));
  return bits;
}
inline buffer both(const buffer& a, const buffer& b, std::size_t rows) {
  return combined(a, b, rows, [](char x, char y) { return x & y; });
}
inline buffer either(const buffer& a, const buffer& b, std::size_t rows) {
  return combined(a, b, rows, [](char x, char y) { return x | y; });
}
inline buffer inverted(const buffer& a, std::size_t rows) {
  return combined(a, a, rows, [](char x, char /*same*/) { return ~x; });
}

inline buffer all_bits(std::size_t rows, bool set) {
  buffer bits = allocate(bitmap_size(rows));
  std::memset(writable<char>(bits), set ? 0xFF : 0, bits.size());
  return bits;
}

inline buffer valid_bits(const column& c, std::size_t rows) {
  return c.null_count() == 0 || c.null_count() == c.size() ? all_bits(rows, c.null_count() == 0) : c.buffers().validity;
}

/// The rows in which neither is NULL; empty if that is all of them.
inline buffer valid_in_both(const column& a, const column& b, std::size_t rows) {
  if (a.null_count() == 0 && b.null_count() == 0) return {};
  return both(valid_bits(a, rows), valid_bits(b, rows), rows);
}

/// Counts the NULLs.
inline column column_from(const type& of, std::size_t rows, column_buffers buffers) {
  const std::size_t nulls = buffers.validity.empty() ? 0 : rows - count_bits(buffers.validity, rows);
  if (nulls == 0) buffers.validity = {};
  return {of, rows, nulls, std::move(buffers)};
}

template <class T>
buffer gathered_items(const buffer& from, std::span<const std::uint32_t> rows) {
  if (from.empty()) return {};
  buffer items = allocate(rows.size() * sizeof(T));
  T* out = writable<T>(items);
  const char* in = from.data();
  for (const std::uint32_t row : rows) *out++ = item_at<T>(in, row);
  return items;
}

inline void gather_runs(const column& from, std::span<const std::uint32_t> rows, column_buffers& to) {
  constexpr std::size_t piece = 16;  // Copying a fixed size takes no call.
  const std::int32_t* begins = from.buffers().offsets.as<std::int32_t>().data();
  to.offsets = allocate((rows.size() + 1) * 4);
  auto* ends = writable<std::int32_t>(to.offsets);
  std::size_t total = 0;
  *ends++ = 0;
  for (const std::uint32_t row : rows) {
    total += static_cast<std::size_t>(begins[row + 1] - begins[row]);
    *ends++ = static_cast<std::int32_t>(total);
  }
  to.values = allocate(static_cast<std::size_t>(checked_offset(total)) + piece).first(total);
  char* out = writable<char>(to.values);
  const char* in = from.buffers().values.data();
  const std::size_t available = from.buffers().values.size();
  for (const std::uint32_t row : rows) {
    const auto size = static_cast<std::size_t>(begins[row + 1] - begins[row]);
    if (size <= piece && static_cast<std::size_t>(begins[row]) + piece <= available) {
      std::memcpy(out, in + begins[row], piece);
    } else if (size != 0) {
      std::memcpy(out, in + begins[row], size);
    }
    out += size;
  }
}

/// The given rows, in the given order.
inline column gather(const column& from, std::span<const std::uint32_t> rows) {
  if (from.null_count() == from.size()) return typed_nulls(from.type(), rows.size());
  const auto bits = [&](const buffer& source) {
    return bitmap_of(rows.size(), [in = source.data(), rows](std::size_t i) { return test_bit(in, rows[i]); });
  };
  const column_buffers& in = from.buffers();
  column_buffers out{.validity = from.null_count() == 0 ? buffer{} : bits(in.validity),
                     .nanos = gathered_items<std::uint16_t>(in.nanos, rows),
                     .zones = gathered_items<std::int16_t>(in.zones, rows)};
  switch (value_width(from.type())) {
    case 4: out.values = gathered_items<std::int32_t>(in.values, rows); break;
    case 8: out.values = gathered_items<std::int64_t>(in.values, rows); break;
    case 16: out.values = gathered_items<int128>(in.values, rows); break;
    default: from.type().kind == kind::boolean ? void(out.values = bits(in.values)) : gather_runs(from, rows, out);
  }
  return column_from(from.type(), rows.size(), std::move(out));
}

/// As `gather`, for rows among which may be `no_row`.
inline column gather_or_null(const column& from, std::span<const std::uint32_t> rows) {
  if (std::find(rows.begin(), rows.end(), no_row) == rows.end()) return gather(from, rows);
  column_builder builder(from.type());
  for (const std::uint32_t row : rows) row == no_row ? builder.append_null() : builder.append_row(from, row);
  return builder.finish();
}

inline batch gather(const batch& from, std::span<const std::uint32_t> rows) {
  batch result{.rows = rows.size()};
  for (const column& c : from.columns) result.columns.push_back(gather(c, rows));
  return result;
}

inline column broadcast(column c, std::size_t rows) {
  if (c.size() == rows) return c;
  if (c.type().kind == kind::boolean && c.null_count() == 0)
    return {c.type(), rows, 0, {.values = all_bits(rows, c.get<bool>(0))}};
  return gather(c, row_list(rows));
}

inline column one_row(const type& of, const value& item) {
  column_builder builder(of);
  builder.append(item);
  return builder.finish();
}

/// Shares the column's memory where the bitmaps allow it.
inline column slice(const column& from, std::size_t first, std::size_t rows) {
  if (rows == from.size()) return from;
  if (first % 8 != 0 || from.null_count() == from.size()) return gather(from, row_range(first, rows));
  const auto owner = std::make_shared<const column_buffers>(from.buffers());
  const auto part = [&](const buffer& whole, std::size_t begin, std::size_t size) {
    return whole.empty() ? buffer{} : buffer(owner, whole.data() + begin, size);
  };
  column_buffers out{.validity = part(owner->validity, first / 8, bitmap_size(rows)),
                     .nanos = part(owner->nanos, first * 2, rows * 2),
                     .zones = part(owner->zones, first * 2, rows * 2)};
  if (has_offsets(from.type().kind)) {
    const std::int32_t* offsets = owner->offsets.as<std::int32_t>().data() + first;
    out.values =
        part(owner->values, static_cast<std::size_t>(offsets[0]), static_cast<std::size_t>(offsets[rows] - offsets[0]));
    out.offsets = allocate((rows + 1) * 4);
    std::transform(offsets, offsets + rows + 1, writable<std::int32_t>(out.offsets),
                   [base = offsets[0]](std::int32_t offset) { return offset - base; });
  } else if (const std::size_t width = value_width(from.type()); width != 0) {
    out.values = part(owner->values, first * width, rows * width);
  } else {
    out.values = part(owner->values, first / 8, bitmap_size(rows));
  }
  return column_from(from.type(), rows, std::move(out));
}

inline batch slice(const batch& from, std::size_t first, std::size_t rows) {
  batch result{.rows = rows};
  for (const column& c : from.columns) result.columns.push_back(slice(c, first, rows));
  return result;
}

/// The rows of batches with the same types, one after another.
inline batch stacked(std::span<const batch> parts, std::span<const type> types) {
  if (parts.size() == 1) return parts.front();
  batch result;
  for (const batch& part : parts) result.rows += part.rows;
  if (result.rows >= no_row) throw error({.fault = fault::limit, .cause = "over 4 billion rows would be held at once"});
  for (std::size_t i = 0; i < types.size(); ++i) {
    std::vector<column> pieces;
    for (const batch& part : parts) pieces.push_back(part.columns[i]);
    result.columns.push_back(concatenate(types[i], pieces));
  }
  return result;
}

}  // namespace firn::detail
