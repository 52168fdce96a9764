#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <firn/column/column.hpp>
#include <firn/store/shred/cut.hpp>

// Undoes `shred`. Whatever the columns hold, nothing is written outside the spot of a scalar.
namespace firn::detail {

/// Calls `put(row, spot)` for each value, for as long as it returns true.
template <class Put>
bool put_each(const column& values, spot_span spots, const Put& put) {
  for (std::size_t row = 0; row < spots.size(); ++row) {
    if (!values.is_null(row) && !put(row, spots[row])) return false;
  }
  return true;
}

template <class T>
bool paste_numbers(char* bytes, spot_span spots, const column& values) {
  return put_each(values, spots, [&, items = values.buffers().values.data()](std::size_t row, scalar_spot spot) {
    if (!is_exact_number(spot.tag)) return false;
    const number_spot number(bytes, spot);
    const int added_digits = values.type().scale - number.scale;
    if (added_digits < 0) return false;
    const T item = load<T>(items + (row * sizeof(T)));
    const int128 unscaled = added_digits == 0 ? item : item / static_cast<T>(power_of_ten(added_digits));
    std::memcpy(bytes + number.begin, &unscaled, number.size);
    return number.unscaled(bytes) == unscaled;
  });
}

/// Returns whether every value fitted its spot.
inline bool paste_path(char* bytes, spot_span spots, const column& values) {
  const auto put_bytes = [bytes](scalar_spot spot, std::string_view content) {
    return content.size() == spot.size && content.copy(bytes + spot.begin, spot.size) == spot.size;
  };
  const kind of = values.type().kind;
  if (of == kind::number && value_width(values.type()) == 16) return paste_numbers<int128>(bytes, spots, values);
  if (of == kind::number || of == kind::bigint) return paste_numbers<std::int64_t>(bytes, spots, values);
  if (of == kind::boolean) {
    return put_each(values, spots, [&](std::size_t row, scalar_spot spot) {
      if (spot.tag != variant_tag::no) return false;
      bytes[spot.begin - 1] = variant_header(values.get<bool>(row) ? variant_tag::yes : variant_tag::no);
      return true;
    });
  }
  if (of == kind::real) {
    return put_each(values, spots, [&](std::size_t row, scalar_spot spot) {
      if (spot.tag != variant_tag::float64) return family_of(spot.tag) == kind::number;
      return put_bytes(spot, {values.buffers().values.data() + (row * sizeof(double)), sizeof(double)});
    });
  }
  if (of == kind::text || of == kind::binary) {
    const variant_tag tag = of == kind::text ? variant_tag::string : variant_tag::binary;
    return put_each(values, spots, [&](std::size_t row, scalar_spot spot) {
      return spot.tag == tag && put_bytes(spot, values.get<std::string_view>(row));
    });
  }
  moment_writer writer;
  return put_each(values, spots, [&](std::size_t row, scalar_spot spot) {
    const auto content = writer.content_for(spot, values.at(row));
    return content && put_bytes(spot, *content);
  });
}

/// Puts the values of each path back into `rest`, whose memory nothing else may use yet. Returns whether all fitted.
[[nodiscard]] inline bool paste(const column& rest, std::span<const key_path> paths, std::span<const column> values) {
  const auto spots = path_locator(paths).locate(rest);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!paste_path(writable<char>(rest.buffers().values), spots[i], values[i])) return false;
  }
  return true;
}

}  // namespace firn::detail
