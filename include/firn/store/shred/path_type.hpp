#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/lattice/path_types.hpp>
#include <firn/simd/bytes.hpp>
#include <firn/store/shred/locator.hpp>

// The type of the hidden column for one path.
namespace firn::detail {

using spot_span = std::span<const scalar_spot>;

constexpr bool has_scale(variant_tag tag) { return tag >= variant_tag::decimal4 && tag <= variant_tag::decimal16; }
constexpr bool is_exact_number(variant_tag tag) {
  return (tag >= variant_tag::int8 && tag <= variant_tag::int64) || has_scale(tag);
}

/// Where the two's complement of an exact number lies, and its scale, which is not checked.
struct number_spot {
  number_spot(const char* bytes, scalar_spot spot) : begin(spot.begin), size(spot.size) {
    if (!has_scale(spot.tag)) return;
    scale = static_cast<unsigned char>(bytes[begin++]);
    --size;
  }

  [[nodiscard]] int128 unscaled(const char* bytes) const {
    if (size == 4) return load<std::int32_t>(bytes + begin);
    if (size == 2) return load<std::int16_t>(bytes + begin);
    if (size == 1) return load<std::int8_t>(bytes + begin);
    return size == 8 ? load<std::int64_t>(bytes + begin) : load<int128>(bytes + begin);
  }

  std::uint32_t begin;
  std::uint32_t size;
  int scale = 0;
};

/// Kinds that one column can hold together have one family. `unknown` for what none holds.
inline kind family_of(variant_tag tag) {
  if (tag == scalar_spot::misfit || tag == variant_tag::uuid) return kind::unknown;
  const kind own = layout_of(tag).kind;
  return own == kind::bigint || own == kind::real ? kind::number : own;
}

struct path_type {
  firn::type type = type::unknown();  ///< Unknown if no column can be made.
  bool as_written = true;             ///< Whether each value that it holds keeps its own kind and scale.
};

/// The lattice's join of all numbers. It sees the widest number of each scale.
inline path_type joined_numbers(const char* bytes, spot_span spots) {
  std::array<uint128, 256> above{};  // By scale: the greatest magnitude plus 1.
  bool has_bigints = false;
  bool has_reals = false;
  for (const scalar_spot spot : spots) {
    if (spot.tag == variant_tag::int64) {
      has_bigints = true;
    } else if (is_exact_number(spot.tag)) {
      const number_spot number(bytes, spot);
      const auto bits = static_cast<uint128>(number.unscaled(bytes));
      uint128& most = above[static_cast<std::size_t>(number.scale)];
      const uint128 magnitude = (bits >> 127U) != 0 ? 0 - bits : bits;
      if (magnitude >= most) most = magnitude + 1;
    } else {
      has_reals = has_reals || spot.tag == variant_tag::float64 || spot.tag == variant_tag::float32;
    }
  }
  path_types seen;
  int types = 0;
  const auto observe = [&](const type& one) {
    seen.observe(one);
    ++types;
  };
  if (has_bigints) observe(type::bigint());
  if (has_reals) observe(type::real());
  for (int scale = 0; scale < static_cast<int>(above.size()); ++scale) {
    const uint128 limit = above[static_cast<std::size_t>(scale)];
    if (limit == 0) continue;
    int precision = std::max(scale, 1);
    while (precision <= type::max_precision && static_cast<uint128>(power_of_ten(precision)) < limit) ++precision;
    if (precision > type::max_precision) return {};
    observe(type::number(precision, scale));
  }
  const type joined = seen.joined(false);
  return joined.kind == kind::variant ? path_type{} : path_type{joined, types == 1};
}

/// The type of the family that most values have. A string stays TEXT whatever it spells, as it must come back as it is.
inline path_type type_at(const char* bytes, spot_span spots) {
  std::array<std::size_t, static_cast<std::size_t>(kind::variant) + 1> counts{};
  for (auto run = spots.begin(); run != spots.end();) {
    const auto end = std::find_if(run, spots.end(), [&](scalar_spot spot) { return spot.tag != run->tag; });
    counts[static_cast<std::size_t>(family_of(run->tag))] += static_cast<std::size_t>(end - run);
    run = end;
  }
  counts[static_cast<std::size_t>(kind::unknown)] = 0;
  const auto most = static_cast<kind>(std::max_element(counts.begin(), counts.end()) - counts.begin());
  return most == kind::number ? joined_numbers(bytes, spots) : path_type{{most}};
}

}  // namespace firn::detail
