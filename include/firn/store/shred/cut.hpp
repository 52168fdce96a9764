#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/cast.hpp>
#include <firn/column/variant/scalar_writer.hpp>
#include <firn/store/shred/path_type.hpp>

// Moves the scalars at frequent paths into typed columns, and leaves zeros in their place. What is left is still a
// nested value, with all keys, member order, scales and JSON nulls, and it repeats so much that it takes little room.
namespace firn::detail {

/// The values at one path of a nested column.
struct cut_path {
  key_path keys{};
  column values{};          ///< NULL for a missing key, a JSON null or a misfit.
  bool is_complete = true;  ///< Whether there is no misfit.
  bool as_written = true;   ///< See `path_type`.
};

/// Gives dates, times and timestamps the bytes that firn writes for them.
class moment_writer : public variant_scalar_writer<byte_run> {
 public:
  /// The content, if its tag would be the spot's. It lasts until the next call.
  std::optional<std::string_view> content_for(scalar_spot spot, const value& moment) {
    parts_.shrink_to(0);
    if (const auto* day = std::get_if<date>(&moment)) add(*day);
    if (const auto* time = std::get_if<time_of_day>(&moment)) add(*time);
    if (const auto* local = std::get_if<timestamp>(&moment)) add(*local);
    if (const auto* zoned = std::get_if<zoned_timestamp>(&moment)) add(*zoned);
    if (!parts_.view().starts_with(variant_header(spot.tag))) return std::nullopt;
    return parts_.view().substr(1);
  }
};

/// Cuts one path's values out of the bytes of a nested column.
class path_cutter {
 public:
  path_cutter(char* bytes, spot_span spots) : bytes_(bytes), spots_(spots) {}

  /// Nothing, and no change to the bytes, if no column can be made.
  std::optional<cut_path> cut(key_path keys) {
    const auto [of, as_written] = type_at(bytes_, spots_);
    if (of.kind == kind::unknown) return std::nullopt;
    column values = cut_as(of);
    return cut_path{std::move(keys), std::move(values), is_complete_, as_written};
  }

 private:
  column cut_as(const type& of) {
    switch (of.kind) {
      case kind::boolean: return booleans();
      case kind::bigint:
      case kind::number: return value_width(of) == 16 ? numbers<int128>(of) : numbers<std::int64_t>(of);
      case kind::real: return reals();
      case kind::text: return runs(of, variant_tag::string);
      case kind::binary: return runs(of, variant_tag::binary);
      default: return moments(of);
    }
  }

  /// `take(row, spot)` returns whether the value fits.
  template <class Take>
  column take_each(const type& of, column_buffers parts, const Take& take) {
    const buffer validity = zeroed(bitmap_size(spots_.size()));
    char* const bits = writable<char>(validity);
    std::size_t nulls = 0;
    for (std::size_t row = 0; const scalar_spot spot : spots_) {
      if (take(row, spot)) {
        set_bit(bits, row);
      } else {
        ++nulls;
        is_complete_ = is_complete_ && spot.tag == variant_tag::null;
      }
      ++row;
    }
    if (nulls != 0) parts.validity = validity;
    return {of, spots_.size(), nulls, std::move(parts)};
  }

  column booleans() {
    const buffer bits = zeroed(bitmap_size(spots_.size()));
    return take_each(type::boolean(), {.values = bits}, [&](std::size_t row, scalar_spot spot) {
      if (spot.tag != variant_tag::yes) return spot.tag == variant_tag::no;
      set_bit(writable<char>(bits), row);
      bytes_[spot.begin - 1] = variant_header(variant_tag::no);
      return true;
    });
  }

  template <class T>
  column numbers(const type& of) {
    const buffer items = zeroed(spots_.size() * sizeof(T));
    return take_each(of, {.values = items},
                     [bytes = bytes_, out = writable<T>(items), scale = of.scale](std::size_t row, scalar_spot spot) {
                       if (!is_exact_number(spot.tag)) return false;
                       const number_spot number(bytes, spot);
                       out[row] =
                           static_cast<T>(number.unscaled(bytes)) * static_cast<T>(power_of_ten(scale - number.scale));
                       std::memset(bytes + number.begin, 0, number.size);
                       return true;
                     });
  }

  /// Numbers that are no doubles are copied, and also stay where they are.
  column reals() {
    const buffer items = zeroed(spots_.size() * sizeof(double));
    return take_each(type::real(), {.values = items}, [&](std::size_t row, scalar_spot spot) {
      double& out = writable<double>(items)[row];
      if (spot.tag == variant_tag::float64) {
        std::memcpy(&out, bytes_ + spot.begin, sizeof out);
        std::memset(bytes_ + spot.begin, 0, sizeof out);
      } else if (spot.tag == variant_tag::float32) {
        out = load<float>(bytes_ + spot.begin);
      } else if (is_exact_number(spot.tag)) {
        const number_spot number(bytes_, spot);
        out = nearest_double(decimal{number.unscaled(bytes_), number.scale});
      } else {
        return false;
      }
      return true;
    });
  }

  column runs(const type& of, variant_tag tag) {
    std::size_t total = 0;
    for (const scalar_spot spot : spots_) total += spot.tag == tag ? spot.size : 0;
    const column_buffers parts{.values = allocate(total), .offsets = zeroed((spots_.size() + 1) * 4)};
    return take_each(of, parts,
                     [bytes = bytes_, tag, out = writable<char>(parts.values),
                      offsets = writable<std::int32_t>(parts.offsets)](std::size_t row, scalar_spot spot) {
                       const std::uint32_t size = spot.tag == tag ? spot.size : 0;
                       std::memcpy(out + offsets[row], bytes + spot.begin, size);
                       std::memset(bytes + spot.begin, 0, size);
                       offsets[row + 1] = offsets[row] + static_cast<std::int32_t>(size);
                       return spot.tag == tag;
                     });
  }

  column moments(const type& of) {
    column_builder builder(of);
    for (const scalar_spot spot : spots_) {
      const value moment = family_of(spot.tag) == of.kind ? take_moment(spot) : value();
      is_complete_ = is_complete_ && (!is_null(moment) || spot.tag == variant_tag::null);
      builder.append(moment);
    }
    return builder.finish();
  }

  /// NULL for one that would not come back with the same bytes.
  value take_moment(scalar_spot spot) {
    const std::string_view content(bytes_ + spot.begin, spot.size);
    try {
      value moment = value_of({spot.tag, content, {}});
      if (writer_.content_for(spot, moment) != content) return {};
      std::memset(bytes_ + spot.begin, 0, spot.size);
      return moment;
    } catch (const error&) {
      return {};
    }
  }

  char* bytes_;
  spot_span spots_;
  bool is_complete_ = true;
  moment_writer writer_;
};

struct shredded_column {
  column rest;
  std::vector<cut_path> paths{};
};

/// Paths for which no typed column can be made are left out, and their values stay.
inline shredded_column shred(const column& values, std::vector<key_path> paths) {
  if (paths.empty() || values.null_count() == values.size()) return {values};
  const auto offsets = values.buffers().offsets.as<std::int32_t>();
  const auto first = static_cast<std::size_t>(offsets[0]);
  const auto end = static_cast<std::size_t>(offsets[values.size()]);
  column_buffers parts = values.buffers();
  parts.values = allocate(end);
  char* const bytes = writable<char>(parts.values);
  if (first != end) std::memcpy(bytes + first, values.buffers().values.data() + first, end - first);
  shredded_column result{{values.type(), values.size(), values.null_count(), std::move(parts)}};
  const auto spots = path_locator(paths).locate(values);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (auto path = path_cutter(bytes, spots[i]).cut(std::move(paths[i]))) result.paths.push_back(std::move(*path));
  }
  return result;
}

}  // namespace firn::detail
