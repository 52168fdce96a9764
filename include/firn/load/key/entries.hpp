#pragma once

#include <xxhash.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include <firn/column/column.hpp>

// A row's key as 128 bits. Rows are brought to the same types first, so equal values give equal bits.
namespace firn::detail {

struct row_place {
  std::uint32_t segment = 0;
  std::uint32_t row = 0;
};

struct key_entry {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  row_place place{};

  [[nodiscard]] bool has_key_of(const key_entry& other) const { return low == other.low && high == other.high; }
};

inline void hash_into(key_entry& entry, const void* bytes, std::size_t size) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, entry.low);
  entry.low = hash.low64;
  entry.high = hash.high64 ^ (entry.high * 3);
}

inline void hash_column(const column& values, std::vector<key_entry>& entries) {
  const kind of = values.type().kind;
  const std::size_t width = value_width(values.type());
  for (std::size_t row = 0; row < entries.size(); ++row) {
    if (values.is_null(row)) continue;
    if (has_offsets(of)) {
      const auto text = values.get<std::string_view>(row);
      hash_into(entries[row], text.data(), text.size());
    } else if (of == kind::boolean) {
      hash_into(entries[row], values.get<bool>(row) ? "1" : "0", 1);
    } else if (of == kind::real) {
      const auto given = values.get<double>(row);
      const double number = std::isnan(given) ? std::numeric_limits<double>::quiet_NaN() : given + 0.0;  // Not -0.
      hash_into(entries[row], &number, sizeof number);
    } else if (is_timestamp(of)) {
      const auto moment = values.get<timestamp>(row);  // The instant, whatever its offset.
      const std::array<std::int64_t, 2> parts{moment.micros, moment.nanos};
      hash_into(entries[row], parts.data(), sizeof parts);
    } else {
      hash_into(entries[row], values.buffers().values.data() + (row * width), width);
    }
  }
}

/// One for each row that has no NULL among `keys`, in order.
inline std::vector<key_entry> entries_of(const batch& keys, std::uint32_t segment, std::uint64_t seed) {
  std::vector<key_entry> entries(keys.rows);
  const column& first = keys.columns.front();
  const kind of = first.type().kind;
  // The usual key is one whole number. It needs no hash, only to be scattered in a way that keeps all numbers apart.
  const bool is_word = (of == kind::number || of == kind::bigint) && value_width(first.type()) == 8;
  const std::int64_t* words = is_word ? first.values<std::int64_t>().data() : nullptr;
  for (std::uint32_t row = 0; row < keys.rows; ++row) {
    const std::uint64_t word = (seed ^ (is_word ? static_cast<std::uint64_t>(words[row]) : 0)) * 0x9E37'79B9'7F4A'7C15U;
    const std::uint64_t mixed = (word ^ (word >> 32U)) * 0xD6E8'FEB8'6659'FD93U;
    entries[row] = {mixed ^ (mixed >> 32U), 0, {segment, row}};
  }
  for (std::size_t i = is_word ? 1 : 0; i < keys.columns.size(); ++i) hash_column(keys.columns[i], entries);
  for (const column& values : keys.columns) {
    if (values.null_count() != 0)
      std::erase_if(entries, [&](const key_entry& e) { return values.is_null(e.place.row); });
  }
  return entries;
}

}  // namespace firn::detail
