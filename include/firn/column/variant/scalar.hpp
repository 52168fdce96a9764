#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <firn/column/variant/encoding.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/text/format.hpp>
#include <firn/text/number.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/text/real.hpp>
#endif

// Decodes Variant scalars. No length or value in the bytes is trusted.
namespace firn::detail {

inline std::string_view variant_part(std::string_view bytes, std::size_t from, std::size_t size) {
  if (from > bytes.size() || size > bytes.size() - from) throw_damaged_variant("it is cut off");
  return {bytes.data() + from, size};
}

template <class T>
T variant_load(std::string_view bytes, std::size_t at) {
  T item;
  std::memcpy(&item, variant_part(bytes, at, sizeof item).data(), sizeof item);
  return item;
}

inline std::size_t variant_unsigned(std::string_view bytes, std::size_t at, unsigned width) {
  const std::string_view part = variant_part(bytes, at, width);
  std::size_t number = static_cast<unsigned char>(part[0]);
  for (unsigned i = 1; i < width; ++i) number |= std::size_t{static_cast<unsigned char>(part[i])} << (8 * i);
  return number;
}

/// A value that is neither an object nor an array.
struct variant_scalar {
  variant_tag tag = variant_tag::null;  ///< `string` for a short string too.
  std::string_view content;             ///< Without header and length.
  std::string_view encoded;             ///< With them.
};

struct variant_layout {
  static constexpr int counted = -1;
  firn::kind kind;
  int size;  ///< Of the content.
};

inline variant_layout layout_of(variant_tag tag) {
  switch (tag) {
    case variant_tag::undefined:
    case variant_tag::null: return {kind::unknown, 0};
    case variant_tag::yes:
    case variant_tag::no: return {kind::boolean, 0};
    case variant_tag::int8: return {kind::number, 1};
    case variant_tag::int16: return {kind::number, 2};
    case variant_tag::int32: return {kind::number, 4};
    case variant_tag::int64: return {kind::bigint, 8};
    case variant_tag::float32: return {kind::real, 4};
    case variant_tag::float64: return {kind::real, 8};
    case variant_tag::decimal4: return {kind::number, 5};
    case variant_tag::decimal8: return {kind::number, 9};
    case variant_tag::decimal16: return {kind::number, 17};
    case variant_tag::date: return {kind::date, 4};
    case variant_tag::time_micros:
    case variant_tag::time_nanos: return {kind::time, 8};
    case variant_tag::local_micros:
    case variant_tag::local_nanos: return {kind::timestamp_ntz, 8};
    case variant_tag::local_exact: return {kind::timestamp_ntz, 10};
    case variant_tag::utc_micros:
    case variant_tag::utc_nanos: return {kind::timestamp_tz, 8};
    case variant_tag::zoned_exact: return {kind::timestamp_tz, 12};
    case variant_tag::uuid: return {kind::text, 16};
    case variant_tag::string: return {kind::text, variant_layout::counted};
    case variant_tag::binary: return {kind::binary, variant_layout::counted};
    case variant_tag::digits: return {kind::variant, variant_layout::counted};
  }
  throw_damaged_variant(fmt::format("it has the unknown type {}", static_cast<int>(tag)));
}

/// The scalar at the start of `bytes`.
inline variant_scalar scalar_at(std::string_view bytes) {
  const unsigned header = variant_load<std::uint8_t>(bytes, 0);
  const bool is_short = static_cast<variant_basic>(header & 3U) == variant_basic::short_string;
  const variant_tag tag = is_short ? variant_tag::string : static_cast<variant_tag>(header >> 2U);
  const int size = is_short ? static_cast<int>(header >> 2U) : layout_of(tag).size;
  const bool is_counted = size == variant_layout::counted;
  const std::string_view content = is_counted ? variant_part(bytes, 5, variant_load<std::uint32_t>(bytes, 1))
                                              : variant_part(bytes, 1, static_cast<std::size_t>(size));
  if (tag == variant_tag::digits &&
      (content.empty() || content.find_first_not_of("0123456789+-.eE") != std::string_view::npos)) {
    throw_damaged_variant("a number has other characters than digits");
  }
  return {tag, content, bytes.substr(0, (is_counted ? 5 : 1) + content.size())};
}

inline kind kind_of(const variant_scalar& scalar) {
  if (scalar.tag != variant_tag::digits) return layout_of(scalar.tag).kind;
  const auto number = split_number(scalar.content, '.');
  return number && real_holds(*number) ? kind::real : kind::variant;
}

template <class Unscaled>
decimal variant_decimal(std::string_view content) {
  const decimal number{variant_load<Unscaled>(content, 1), variant_load<std::uint8_t>(content, 0)};
  const int128 limit = power_of_ten(type::max_precision);
  if (number.scale > type::max_precision || number.unscaled >= limit || number.unscaled <= -limit) {
    throw_damaged_variant("a decimal has over 38 digits");
  }
  return number;
}

inline time_of_day variant_time(std::string_view content, std::int64_t nanos_per_unit) {
  const auto units = variant_load<std::int64_t>(content, 0);
  if (units < 0 || units >= seconds_per_day * nanos_per_second / nanos_per_unit) {
    throw_damaged_variant("a time lies outside the day");
  }
  return {units * nanos_per_unit};
}

inline timestamp variant_timestamp(const variant_scalar& scalar) {
  const auto units = variant_load<std::int64_t>(scalar.content, 0);
  if (scalar.tag == variant_tag::local_nanos || scalar.tag == variant_tag::utc_nanos) {
    return {floor_divide(units, 1000), static_cast<std::uint16_t>(((units % 1000) + 1000) % 1000)};
  }
  if (scalar.content.size() == sizeof units) return {units};
  const auto nanos = variant_load<std::uint16_t>(scalar.content, 8);
  if (nanos > 999) throw_damaged_variant("a timestamp is out of range");
  return {units, nanos};
}

inline zoned_timestamp variant_zoned(const variant_scalar& scalar) {
  const zoned_timestamp moment{variant_timestamp(scalar), variant_load<std::int16_t>(scalar.content, 10)};
  std::int64_t local = 0;
  if (__builtin_add_overflow(moment.utc.micros, std::int64_t{moment.offset_minutes} * 60 * micros_per_second, &local)) {
    throw_damaged_variant("a timestamp is out of range");
  }
  return moment;
}

inline std::string variant_uuid(std::string_view content) {
  std::string text;
  for (std::size_t i = 0; i < content.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(content[i]));
  }
  return text;
}

FIRN_ENTRY_POINT value value_of(const variant_scalar& scalar);

#ifdef FIRN_DEFINES_ENGINE

value value_of(const variant_scalar& scalar) {
  const std::string_view content = scalar.content;
  switch (scalar.tag) {
    case variant_tag::undefined:
    case variant_tag::null: break;
    case variant_tag::yes: return true;
    case variant_tag::no: return false;
    case variant_tag::int8: return decimal{variant_load<std::int8_t>(content, 0)};
    case variant_tag::int16: return decimal{variant_load<std::int16_t>(content, 0)};
    case variant_tag::int32: return decimal{variant_load<std::int32_t>(content, 0)};
    case variant_tag::int64: return variant_load<std::int64_t>(content, 0);
    case variant_tag::float32: return double{variant_load<float>(content, 0)};
    case variant_tag::float64: return variant_load<double>(content, 0);
    case variant_tag::decimal4: return variant_decimal<std::int32_t>(content);
    case variant_tag::decimal8: return variant_decimal<std::int64_t>(content);
    case variant_tag::decimal16: return variant_decimal<int128>(content);
    case variant_tag::date: return date{variant_load<std::int32_t>(content, 0)};
    case variant_tag::time_micros: return variant_time(content, 1000);
    case variant_tag::time_nanos: return variant_time(content, 1);
    case variant_tag::local_micros:
    case variant_tag::local_nanos:
    case variant_tag::local_exact: return variant_timestamp(scalar);
    case variant_tag::utc_micros:
    case variant_tag::utc_nanos: return zoned_timestamp{variant_timestamp(scalar)};
    case variant_tag::zoned_exact: return variant_zoned(scalar);
    case variant_tag::uuid: return variant_uuid(content);
    case variant_tag::string: return std::string(content);
    case variant_tag::binary: return binary{std::string(content)};
    case variant_tag::digits:
      return kind_of(scalar) == kind::real ? value(nearest_double(content)) : std::string(content);
  }
  return {};
}

#endif

}  // namespace firn::detail
