#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include <firn/column/buffer.hpp>
#include <firn/column/column.hpp>
#include <firn/store/row_mask.hpp>

// Takes removed rows out of a column, by copying the runs between them.
namespace firn::detail {

inline buffer items_without(const buffer& from, std::size_t width, const row_mask& removed) {
  if (from.empty()) return {};
  buffer kept = allocate((removed.size() - removed.count()) * width);
  char* out = writable<char>(kept);
  removed.for_each_gap([&](std::size_t first, std::size_t count) {
    std::memcpy(out, from.data() + (first * width), count * width);
    out += count * width;
  });
  return kept;
}

inline buffer bits_without(const buffer& from, const row_mask& removed) {
  buffer kept = zeroed(bitmap_size(removed.size() - removed.count()));
  std::size_t next = 0;
  removed.for_each_gap([&](std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row, ++next) {
      if (test_bit(from.data(), row)) set_bit(writable<char>(kept), next);
    }
  });
  return kept;
}

inline void copy_runs_without(const column_buffers& from, const row_mask& removed, column_buffers& to) {
  const auto offsets = from.offsets.as<std::int32_t>();
  to.offsets = allocate((removed.size() - removed.count() + 1) * sizeof(std::int32_t));
  to.values = allocate(static_cast<std::size_t>(offsets[removed.size()] - offsets[0]));
  auto* next = writable<std::int32_t>(to.offsets);
  std::int32_t end = 0;
  removed.for_each_gap([&](std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row) *next++ = end + (offsets[row] - offsets[first]);
    const std::int32_t bytes = offsets[first + count] - offsets[first];
    if (bytes == 0) return;
    std::memcpy(writable<char>(to.values) + end, from.values.data() + offsets[first], static_cast<std::size_t>(bytes));
    end += bytes;
  });
  *next = end;
  to.values = to.values.first(static_cast<std::size_t>(end));
}

inline std::size_t nulls_without(const column& from, const row_mask& removed) {
  std::size_t nulls = from.null_count();
  if (nulls != 0) removed.for_each([&](std::size_t row) { nulls -= from.is_null(row) ? 1U : 0U; });
  return nulls;
}

inline column without_rows(const column& from, const row_mask& removed) {
  const std::size_t rows = from.size() - removed.count();
  const std::size_t nulls = nulls_without(from, removed);
  if (nulls == rows) return column::nulls(rows);
  const column_buffers& all = from.buffers();
  column_buffers kept{.validity = nulls == 0 ? buffer{} : bits_without(all.validity, removed),
                      .nanos = items_without(all.nanos, 2, removed),
                      .zones = items_without(all.zones, 2, removed)};
  if (has_offsets(from.type().kind)) {
    copy_runs_without(all, removed, kept);
  } else {
    kept.values = from.type().kind == kind::boolean ? bits_without(all.values, removed)
                                                    : items_without(all.values, value_width(from.type()), removed);
  }
  return {from.type(), rows, nulls, std::move(kept)};
}

}  // namespace firn::detail
