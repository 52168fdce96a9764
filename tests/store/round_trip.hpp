#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include <firn/store/disk/segment_format.hpp>

namespace store_round_trip {

inline std::shared_ptr<const firn::detail::segment_source> encoded(firn::detail::segment_encoder& encoder,
                                                                   const firn::batch& rows,
                                                                   std::size_t* size = nullptr) {
  firn::detail::stored_rows stored{rows.rows};
  const std::string bytes(encoder.encode(rows, stored.place));
  if (size != nullptr) *size = bytes.size();
  return std::make_shared<const firn::detail::encoded_segment>(
      stored, "segment", [bytes](std::uint64_t offset, std::uint64_t count) { return bytes.substr(offset, count); });
}

/// Doubles are compared by their bits.
inline bool same(const firn::value& a, const firn::value& b) {
  if (!std::holds_alternative<double>(a) || !std::holds_alternative<double>(b)) return a == b;
  return std::bit_cast<std::uint64_t>(std::get<double>(a)) == std::bit_cast<std::uint64_t>(std::get<double>(b));
}

/// Whether the column comes back as it was, with bounds that hold.
inline bool survives(firn::detail::segment_encoder& encoder, const firn::column& original) {
  const auto segment = encoded(encoder, {original.size(), {original}});
  const firn::column back = segment->read_all().front();
  const firn::value_range bounds = segment->summary(0).bounds;
  for (std::size_t row = 0; row < original.size(); ++row) {
    const firn::value item = original.at(row);
    if (!same(item, back.at(row))) return false;
    if (!firn::is_null(item) && !firn::is_null(bounds.min) && !(bounds.min <= item && item <= bounds.max)) return false;
  }
  return back.null_count() == original.null_count() &&
         (back.null_count() == back.size() || back.type() == original.type());
}

}  // namespace store_round_trip
