#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <firn/column/builder.hpp>
#include <firn/column/column.hpp>
#include <firn/simd/bytes.hpp>

namespace firn::detail {

/// Eight of `count` bytes that are 0 or 1, with 0 for those past the last. Seven more bytes may be read.
inline std::uint64_t eight_flags(const std::uint8_t* flags, std::size_t at, std::size_t count) {
  return load<std::uint64_t>(flags + at) & (count - at < 8 ? low_bits(8 * (count - at)) : ~std::uint64_t{0});
}

inline std::size_t count_flags(const std::uint8_t* flags, std::size_t count) {
  std::size_t total = 0;
  for (std::size_t at = 0; at < count; at += 8) total += (eight_flags(flags, at, count) * 0x0101010101010101U) >> 56U;
  return total;
}

/// A bitmap from such bytes, with each bit flipped if `invert`.
inline buffer pack_bits(const std::uint8_t* flags, std::size_t count, bool invert, arena& memory) {
  buffer bits = memory.allocate(bitmap_size(count));
  auto* out = writable<std::uint8_t>(bits);
  for (std::size_t at = 0; at < count; at += 8) {
    const std::uint64_t all = count - at < 8 ? low_bits(count - at) : 0xFF;
    out[at / 8] =
        static_cast<std::uint8_t>(((eight_flags(flags, at, count) * 0x0102040810204080U) >> 56U) ^ (invert ? all : 0));
  }
  return bits;
}

inline buffer spread_items(const buffer& from, std::size_t width, std::span<const std::uint32_t> rows,
                           std::size_t size) {
  if (from.empty()) return {};
  buffer result = zeroed(size * width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::memcpy(writable<char>(result) + (rows[i] * width), from.data() + (i * width), width);
  }
  return result;
}

/// A column of `size` rows that has the values of `from` at `rows`, which ascend, and NULL elsewhere.
inline column spread(const column& from, std::span<const std::uint32_t> rows, std::size_t size) {
  if (from.null_count() == from.size()) return column::nulls(size);
  const column_buffers& own = from.buffers();
  const bool boolean = from.type().kind == kind::boolean;
  column_buffers buffers{.validity = zeroed(bitmap_size(size)),
                         .values = boolean ? zeroed(bitmap_size(size)) : own.values,
                         .nanos = spread_items(own.nanos, 2, rows, size),
                         .zones = spread_items(own.zones, 2, rows, size)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (from.is_null(i)) continue;
    set_bit(writable<char>(buffers.validity), rows[i]);
    if (boolean && from.get<bool>(i)) set_bit(writable<char>(buffers.values), rows[i]);
  }
  if (const std::size_t width = value_width(from.type()); width != 0) {
    buffers.values = spread_items(own.values, width, rows, size);
  } else if (!boolean) {
    buffers.offsets = allocate((size + 1) * 4);
    auto* out = writable<std::int32_t>(buffers.offsets);
    for (std::size_t row = 0, i = 0; row <= size; ++row) {
      out[row] = own.offsets.as<std::int32_t>()[i];
      if (i < rows.size() && rows[i] == row) ++i;
    }
  }
  return {from.type(), size, size - from.size() + from.null_count(), std::move(buffers)};
}

/// `size` rows of one value.
inline column repeated(const value& item, const type& of, std::size_t size) {
  if (is_null(item)) return column::nulls(size);
  column_builder builder(of);
  for (std::size_t row = 0; row < size; ++row) builder.append(item);
  return builder.finish();
}

}  // namespace firn::detail
