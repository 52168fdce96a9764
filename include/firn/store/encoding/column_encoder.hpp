#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/range.hpp>
#include <firn/store/encoding/presence.hpp>
#include <firn/store/encoding/reals.hpp>
#include <firn/store/encoding/texts.hpp>

namespace firn::detail {

/// Bounds of at most a few bytes, so that long texts do not swell a segment's directory.
template <class Held>
value_range bounds_of_texts(const text_list& texts) {
  constexpr std::size_t longest = 32;
  const auto key_of = [](std::string_view text) { return __builtin_bswap64(padded_word(text)); };
  std::string_view least = texts.bytes.substr(0, static_cast<std::size_t>(texts.sizes.front()));
  std::string_view greatest = least;
  std::uint64_t least_key = key_of(least);
  std::uint64_t greatest_key = least_key;
  texts.for_each([&](std::string_view text) {
    const std::uint64_t key = key_of(text);
    if (key <= least_key && text < least) least_key = key_of(least = text);
    if (key >= greatest_key && text > greatest) greatest_key = key_of(greatest = text);
  });
  std::string above(greatest.substr(0, longest));
  if (greatest.size() > longest) {
    above.erase(above.find_last_not_of('\xFF') + 1);
    if (above.empty()) return {};
    above.back() = static_cast<char>(static_cast<unsigned char>(above.back()) + 1);
  }
  return {Held{std::string(least.substr(0, longest))}, Held{above}};
}

/// Doubles order as their bits do, once those of negative ones are flipped. NaNs lie outside the infinities.
inline value_range bounds_of_reals(integer_span bits) {
  const auto ordered = [](std::int64_t word) { return word ^ ((word >> 63U) & INT64_MAX); };
  integer_range range{INT64_MAX, INT64_MIN};
  for (const std::int64_t word : bits) range = {std::min(range.min, ordered(word)), std::max(range.max, ordered(word))};
  constexpr auto infinity = static_cast<std::int64_t>(exponent_mask << mantissa_bits);
  if (range.max > infinity || range.min < ~infinity) return {};
  return {std::bit_cast<double>(ordered(range.min)), std::bit_cast<double>(ordered(range.max))};
}

/// One thread's encoder. It keeps its scratch memory between calls.
class column_encoder {
 public:
  /// Appends the column, which takes nothing if all is NULL, and returns its bounds.
  value_range encode(const column& c, symbol_memory& memory, binary_writer& out) {
    if (c.null_count() == c.size()) return {};
    present_ = {c.size()};
    if (c.null_count() != 0) present_.bitmap = {c.buffers().validity.data(), bitmap_size(c.size())};
    out.raw(present_.bitmap);
    switch (c.type().kind) {
      case kind::boolean: {
        const auto range = integers_.encode(gather([&](std::size_t row) { return c.get<bool>(row); }), out);
        return {range.min != 0, range.max != 0};
      }
      case kind::number: return encode_numbers(c, out);
      case kind::bigint: {
        const auto range = integers_.encode(words(c), out);
        return {range.min, range.max};
      }
      case kind::real: {
        const integer_span bits = words(c);
        encode_reals(bits, integers_, parts_, out);
        return bounds_of_reals(bits);
      }
      case kind::date: {
        const auto range = integers_.encode(gather_items<std::int32_t>(c.buffers().values), out);
        return {date{static_cast<std::int32_t>(range.min)}, date{static_cast<std::int32_t>(range.max)}};
      }
      case kind::time: {
        const auto range = integers_.encode(words(c), out);
        return {time_of_day{range.min}, time_of_day{range.max}};
      }
      case kind::timestamp_ntz:
      case kind::timestamp_tz: return encode_timestamps(c, out);
      default: return encode_texts(c, memory, out);
    }
  }

 private:
  template <class Item>
  integer_span gather(const Item& item) {
    std::int64_t* dense = room_in(dense_, present_.rows);
    return {dense, present_.for_each([dense, item](std::size_t row, std::size_t rank) { dense[rank] = item(row); })};
  }
  template <class T>
  integer_span gather_items(const buffer& items) {
    return gather([bytes = items.data()](std::size_t row) { return load<T>(bytes + (row * sizeof(T))); });
  }
  integer_span words(const column& c) {
    const buffer& values = c.buffers().values;
    const bool is_dense = c.null_count() == 0 && c.type().kind != kind::real;  // Doubles may not be read as integers.
    return is_dense ? values.as<std::int64_t>().first(c.size()) : gather_items<std::int64_t>(values);
  }

  /// A wide number is `low + high * 2^64` with a signed `low`, so that `high` is 0 wherever 64 bits are enough.
  value_range encode_numbers(const column& c, binary_writer& out) {
    value_range bounds;
    if (c.type().precision <= max_narrow_precision) {
      const auto range = integers_.encode(words(c), out);
      bounds = {decimal{range.min, c.type().scale}, decimal{range.max, c.type().scale}};
    } else {
      const auto unscaled = [&](std::size_t row) { return c.get<decimal>(row).unscaled; };
      const auto low = [&](std::size_t row) { return static_cast<std::int64_t>(unscaled(row)); };
      const auto high = [&](std::size_t row) { return static_cast<std::int64_t>((unscaled(row) - low(row)) >> 64U); };
      integers_.encode(gather(low), out);
      integers_.encode(gather(high), out);
      bounds = range_of(c);
    }
    const int128 limit = power_of_ten(c.type().precision);
    if (std::get<decimal>(bounds.min).unscaled <= -limit || std::get<decimal>(bounds.max).unscaled >= limit) {
      throw_usage(fmt::format("a column of type {} holds a number with more digits", c.type()));
    }
    return bounds;
  }

  value_range encode_timestamps(const column& c, binary_writer& out) {
    const column_buffers& parts = c.buffers();
    const auto range = integers_.encode(words(c), out);
    out(!parts.nanos.empty(), !parts.zones.empty());
    if (!parts.nanos.empty()) integers_.encode(gather_items<std::uint16_t>(parts.nanos), out);
    if (!parts.zones.empty()) integers_.encode(gather_items<std::int16_t>(parts.zones), out);
    if (!parts.nanos.empty() || !parts.zones.empty()) return range_of(c);
    if (c.type().kind == kind::timestamp_ntz) return {timestamp{range.min}, timestamp{range.max}};
    return {zoned_timestamp{{range.min}}, zoned_timestamp{{range.max}}};
  }

  value_range encode_texts(const column& c, symbol_memory& memory, binary_writer& out) {
    const std::int32_t* offsets = c.buffers().offsets.as<std::int32_t>().data();
    text_list all{{c.buffers().values.data() + offsets[0], static_cast<std::size_t>(offsets[c.size()] - offsets[0])},
                  gather([offsets](std::size_t row) { return offsets[row + 1] - offsets[row]; })};
    if (c.null_count() != 0 && std::cmp_not_equal(std::reduce(all.sizes.begin(), all.sizes.end()), all.bytes.size())) {
      without_nulls_.clear();
      present_.for_each([&](std::size_t row, std::size_t) { without_nulls_ += c.get<std::string_view>(row); });
      all.bytes = without_nulls_;
    }
    const text_list distinct = texts_.encode(all, memory, integers_, out);
    if (is_nested(c.type().kind)) return {};
    return c.type().kind == kind::text ? bounds_of_texts<std::string>(distinct) : bounds_of_texts<binary>(distinct);
  }

  presence present_;
  integer_encoder integers_;
  text_encoder texts_;
  std::vector<std::int64_t> dense_;
  std::vector<std::int64_t> parts_;
  std::string without_nulls_;
};

}  // namespace firn::detail
