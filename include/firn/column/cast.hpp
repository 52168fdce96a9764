#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/column.hpp>
#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/column/variant/json_text.hpp>
#include <firn/simd/bytes.hpp>
#include <firn/text/parse.hpp>
#include <firn/text/real.hpp>

// From one type to another. Nothing here rounds or cuts: what would not stay the same value fails.
namespace firn::detail {

inline std::optional<decimal> rescaled(const decimal& number, int precision, int scale) {
  const int128 factor = power_of_ten(scale < number.scale ? number.scale - scale : scale - number.scale);
  int128 unscaled = number.unscaled / factor;
  if (scale >= number.scale ? __builtin_mul_overflow(number.unscaled, factor, &unscaled)
                            : number.unscaled % factor != 0) {
    return std::nullopt;
  }
  if (unscaled >= power_of_ten(precision) || unscaled <= -power_of_ten(precision)) return std::nullopt;
  return decimal{unscaled, scale};
}

/// Between scalar kinds; NULL if it fails. Numbers go through their exact text, whose rules say what each type holds.
inline value cast_scalar(const value& item, const type& to) {
  if (to.kind == kind::text) return to_string(item);
  const auto* number = std::get_if<decimal>(&item);
  if (number != nullptr && to.kind == kind::number) return value_or_null(rescaled(*number, to.precision, to.scale));
  if (const auto* text = std::get_if<std::string>(&item)) return parse_as(*text, to);
  if (std::holds_alternative<binary>(item) || to.kind == kind::binary) {
    return std::holds_alternative<binary>(item) && to.kind == kind::binary ? item : value();
  }
  if (std::holds_alternative<zoned_timestamp>(item)) return to.kind == kind::timestamp_tz ? item : value();
  if (const auto* moment = std::get_if<timestamp>(&item)) {
    if (to.kind == kind::date) return time_of(*moment).nanos == 0 ? value(date_of(*moment)) : value();
    return to.kind == kind::timestamp_ntz ? item : value();
  }
  if (const auto* day = std::get_if<date>(&item)) {
    const bool in_range = day->days > -100'000'000 && day->days < 100'000'000;  // 64 bits of microseconds.
    if (to.kind == kind::timestamp_ntz) return in_range ? value(to_timestamp(*day)) : value();
    return to.kind == kind::date ? item : value();
  }
  if (const auto* truth = std::get_if<bool>(&item)) return parse_as(*truth ? "1" : "0", to);
  return std::holds_alternative<double>(item) && to.kind == kind::real ? item : parse_as(to_string(item), to);
}

/// Nothing if the type cannot hold the value. A JSON null is NULL for every type but VARIANT.
inline std::optional<value> cast_value(const value& item, const type& to) {
  if (is_null(item)) return item;
  if (const auto* held = std::get_if<nested>(&item)) {
    const nested_view view(*held);
    if (to.kind == kind::variant || (is_nested(to.kind) && view.kind() == to.kind)) return item;
    if (view.is_null()) return value();
    if (is_nested(to.kind)) return std::nullopt;
    return cast_value(is_nested(view.kind()) ? value(to_string(view)) : view.scalar(), to);
  }
  if (to.kind == kind::variant) {
    variant_builder builder;
    builder.add(item);
    return nested{std::string(builder.finish())};
  }
  value result = cast_scalar(item, to);
  if (is_null(result)) return std::nullopt;
  return result;
}

/// Columns never change, so all that a batch lacks can share the same zeros.
inline buffer shared_zeros(std::size_t size) {
  constexpr std::size_t shared_size = std::size_t{2} << 20U;
  if (size > shared_size) return zeroed(size);
  alignas(64) static std::array<char, shared_size + 64>
      zeros{};  // Not const, which would put them in the program's file.
  return {nullptr, zeros.data(), size};
}

inline column typed_nulls(const type& of, std::size_t size) {
  if (of.kind == kind::unknown) return column::nulls(size);
  return {of,
          size,
          size,
          {.validity = shared_zeros(bitmap_size(size)),
           .values = shared_zeros(of.kind == kind::boolean ? bitmap_size(size) : size * value_width(of)),
           .offsets = has_offsets(of.kind) ? shared_zeros((size + 1) * 4) : buffer{}}};
}

/// For a NUMBER type that has at least as many digits on each side of the point.
template <class From, class To>
column rescaled_as(const column& from, const type& to) {
  column_buffers buffers{.validity = from.buffers().validity, .values = allocate(from.size() * sizeof(To))};
  const auto factor = static_cast<To>(power_of_ten(to.scale - from.type().scale));
  To* out = writable<To>(buffers.values);
  for (std::size_t row = 0; row < from.size(); ++row) {
    // What a NULL holds is unspecified, so it may overflow.
    __builtin_mul_overflow(static_cast<To>(load<From>(from.buffers().values.data() + (row * sizeof(From)))), factor,
                           out + row);
  }
  return {to, from.size(), from.null_count(), std::move(buffers)};
}

/// The column under a type that holds all that its own type does, where that takes no look at the values.
inline std::optional<column> widened_quickly(const column& from, const type& to) {
  const type& own = from.type();
  if (own == to) return from;
  if (from.null_count() == from.size() || (own == type::markers() && to.kind != kind::text)) {
    return typed_nulls(to, from.size());
  }
  const bool numbers = own.kind == kind::number && to.kind == kind::number;
  if (numbers && (to.scale < own.scale || to.precision - to.scale < own.precision - own.scale)) return std::nullopt;
  if (numbers && value_width(own) == 16) {
    if (own.scale != to.scale) return rescaled_as<int128, int128>(from, to);
  } else if (numbers && (own.scale != to.scale || value_width(to) == 16)) {
    return value_width(to) == 16 ? rescaled_as<std::int64_t, int128>(from, to)
                                 : rescaled_as<std::int64_t, std::int64_t>(from, to);
  }
  const bool same_integers =
      own.kind == kind::number && own.scale == 0 && value_width(own) == 8 && to.kind == kind::bigint;
  if (own.kind != to.kind && !same_integers && !(is_nested(own.kind) && to.kind == kind::variant)) return std::nullopt;
  return column(to, from.size(), from.null_count(), from.buffers());
}

struct cast_result {
  column values;  ///< NULL where the cast failed.
  std::vector<std::uint32_t> failed_rows;
};

inline cast_result cast(const column& from, const type& to,
                        std::optional<value> (*cast_one)(const value&, const type&) = cast_value) {
  if (auto wider = widened_quickly(from, to)) return {std::move(*wider), {}};
  column_builder builder(to);
  std::vector<std::uint32_t> failed;
  for (std::size_t row = 0; row < from.size(); ++row) {
    const auto item = cast_one(from.at(row), to);
    if (!item) failed.push_back(static_cast<std::uint32_t>(row));
    builder.append(item.value_or(value()));
  }
  return {builder.finish(), std::move(failed)};
}

/// For changes that are known to hold every value: those that evolution makes.
inline column widened(const column& from, const type& to) {
  if (from.type().kind == kind::number && to.kind == kind::real) {
    column_builder builder(to);
    for (std::size_t row = 0; row < from.size(); ++row) {
      from.is_null(row) ? builder.append_null() : builder.append(nearest_double(from.get<decimal>(row)));
    }
    return builder.finish();
  }
  cast_result result = cast(from, to);
  if (result.failed_rows.empty()) return std::move(result.values);
  const std::string item = to_string(from.at(result.failed_rows.front()));
  throw error({.cause = fmt::format("'{}' does not fit {}", shortened(item), to), .value = item});
}

}  // namespace firn::detail
