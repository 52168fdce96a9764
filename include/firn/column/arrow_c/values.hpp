#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/arrow_c/type.hpp>
#include <firn/column/buffer.hpp>
#include <firn/column/typed_values.hpp>
#include <firn/column/variant/scalar.hpp>
#include <firn/simd/bytes.hpp>

// Reads any `ArrowArray` one value at a time. Its buffers are trusted to be laid out as its type says.
namespace firn::detail {

struct arrow_view {
  const arrow_type* type;
  const ArrowArray* array;
  /// The same array read again with INT96 as nanoseconds, which wrap around but complete its microseconds.
  const ArrowArray* twin = nullptr;

  [[nodiscard]] arrow_view child(std::size_t i) const {
    if (type->kind == arrow_kind::dictionary) return {&type->children[0], array->dictionary};
    return {&type->children[i], array->children[i], twin != nullptr ? twin->children[i] : nullptr};
  }

  [[nodiscard]] const char* buffer_at(std::int64_t index) const {
    return static_cast<const char*>(array->buffers[index]);
  }
  [[nodiscard]] const char* slot(std::int64_t row, std::int64_t index = 1) const {
    return buffer_at(index) + ((array->offset + row) * type->width);
  }
  [[nodiscard]] bool bit(std::int64_t index, std::int64_t row) const {
    return test_bit(buffer_at(index), static_cast<std::size_t>(array->offset + row));
  }
  [[nodiscard]] bool has_validity() const { return array->null_count != 0 && array->buffers[0] != nullptr; }

  [[nodiscard]] std::int64_t integer(std::int64_t row, std::int64_t index = 1) const {
    const char* at = slot(row, index);
    if (type->width >= 4) return type->width == 8 ? load<std::int64_t>(at) : load<std::int32_t>(at);
    return type->width == 2 ? load<std::int16_t>(at) : load<std::int8_t>(at);
  }
  [[nodiscard]] std::uint64_t natural(std::int64_t row) const {
    return static_cast<std::uint64_t>(integer(row)) & (~std::uint64_t{0} >> (64 - (8 * type->width)));
  }

  /// Where a list's items begin and end in its child.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> items(std::int64_t row) const {
    if (type->extent == arrow_extent::offsets) return {integer(row), integer(row + 1)};
    if (type->extent == arrow_extent::views) return {integer(row), integer(row) + integer(row, 2)};
    return {(array->offset + row) * type->width, (array->offset + row + 1) * type->width};
  }

  [[nodiscard]] std::string_view bytes(std::int64_t row) const {
    if (type->extent == arrow_extent::fixed) return {slot(row), static_cast<std::size_t>(type->width)};
    if (type->extent == arrow_extent::offsets) {
      const auto [begin, end] = items(row);
      return begin == end ? "" : std::string_view(buffer_at(2) + begin, static_cast<std::size_t>(end - begin));
    }
    constexpr std::size_t max_inline = 12;
    const char* view = slot(row);
    const std::size_t size = load<std::uint32_t>(view);
    if (size <= max_inline) return {view + 4, size};
    return {buffer_at(2 + load<std::int32_t>(view + 8)) + load<std::int32_t>(view + 12), size};
  }
};

/// One value of an array.
struct arrow_cell {
  arrow_view in;
  std::int64_t row;

  /// The value that a union, a dictionary or a run stands for. It has no array if it is NULL.
  [[nodiscard]] arrow_cell resolved() const {
    switch (in.type->kind) {
      case arrow_kind::null: return {};
      case arrow_kind::runs: return arrow_cell{in.child(1), run()}.resolved();
      case arrow_kind::dense_union:
      case arrow_kind::sparse_union: return alternative().resolved();
      default: break;
    }
    if (in.has_validity() && !in.bit(0, row)) return {};
    if (in.type->kind != arrow_kind::dictionary) return *this;
    const std::int64_t index = in.type->signed_index ? in.integer(row) : static_cast<std::int64_t>(in.natural(row));
    if (index < 0 || index >= in.array->dictionary->length) throw_bad_value("an index is outside its dictionary");
    return arrow_cell{in.child(0), index}.resolved();
  }
  [[nodiscard]] bool is_null() const { return in.array == nullptr; }
  /// A struct's member.
  [[nodiscard]] arrow_cell member(std::size_t i) const { return {in.child(i), in.array->offset + row}; }
  /// A struct's member, resolved; or NULL if there is none.
  [[nodiscard]] arrow_cell named(std::string_view name) const {
    if (is_null() || (in.type->kind != arrow_kind::record && in.type->kind != arrow_kind::variant)) return {};
    for (std::size_t i = 0; i < in.type->children.size(); ++i) {
      if (in.type->children[i].name == name) return member(i).resolved();
    }
    return {};
  }

 private:
  [[nodiscard]] std::int64_t run() const {
    const arrow_view ends = in.child(0);
    std::int64_t low = 0;
    for (std::int64_t high = ends.array->length - 1; low < high;) {
      const std::int64_t middle = (low + high) / 2;
      ends.integer(middle) > in.array->offset + row ? high = middle : low = middle + 1;
    }
    return low;
  }

  [[nodiscard]] arrow_cell alternative() const {
    const std::int64_t at = in.array->offset + row;
    const auto& ids = in.type->type_ids;
    const auto index = static_cast<std::size_t>(std::find(ids.begin(), ids.end(), in.buffer_at(0)[at]) - ids.begin());
    if (index >= in.type->children.size()) throw_bad_value("a union has a value of no declared type");
    if (in.type->kind == arrow_kind::sparse_union) return member(index);
    return {in.child(index), load<std::int32_t>(in.buffer_at(1) + (4 * at))};
  }
};

inline double from_half_float(std::uint16_t bits) {
  const int exponent = (bits >> 10U) & 31;
  const int fraction = bits & 1023;
  using limits = std::numeric_limits<double>;
  const double special = fraction != 0 ? limits::quiet_NaN() : limits::infinity();
  const double finite = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  return std::copysign(exponent == 31 ? special : finite, (bits >> 15U) != 0 ? -1.0 : 1.0);
}

inline double arrow_real(const arrow_view& in, std::int64_t row) {
  if (in.type->width == 2) return from_half_float(load<std::uint16_t>(in.slot(row)));
  return in.type->width == 4 ? load<float>(in.slot(row)) : load<double>(in.slot(row));
}

inline date arrow_date(const arrow_view& in, std::int64_t row) {
  const std::int64_t per_day = in.type->width == 8 ? seconds_per_day * 1000 : 1;
  const std::int64_t count = in.integer(row);
  const date day{static_cast<std::int32_t>(count / per_day)};
  if (day.days * per_day != count) throw_bad_value(fmt::format("the date {} is not a whole day", count));
  return day;
}

/// Spark writes the years from 287564 on with a day and a time that have wrapped below 0, and reads them back
/// by wrapping again. Arrow takes both as unsigned, which lands before Julian day 0, where no INT96 can be.
inline timestamp unwrapped_int96(timestamp read) {
  constexpr std::int64_t julian_day_0 = -2'440'588 * micros_per_day;
  if (read.micros >= julian_day_0) return read;
  const std::uint64_t from_day = static_cast<std::uint64_t>(micros_per_day) << 32U;
  const std::uint64_t from_time = read.nanos != 0 ? ~std::uint64_t{0} / 1000 : 0;
  return {static_cast<std::int64_t>(static_cast<std::uint64_t>(read.micros) - from_day - from_time)};
}

inline timestamp arrow_timestamp(const arrow_view& in, std::int64_t row) {
  timestamp result = timestamp_from(in.integer(row), in.type->per_second);
  if (!in.type->nanos_in_twin) return result;
  const std::uint64_t nanos = arrow_view{in.type, in.twin}.natural(row) - (in.natural(row) * 1000);
  if (nanos > 999) throw_bad_value("an INT96 timestamp is out of range");
  result.nanos = static_cast<std::uint16_t>(nanos);
  return unwrapped_int96(result);
}

/// Passes on a resolved value that is neither NULL nor nested.
template <class Output>
void add_arrow_scalar(Output& out, const arrow_cell& cell, const options& opts) {
  const auto& [in, row] = cell;
  switch (in.type->kind) {
    case arrow_kind::boolean: return out.add(in.bit(1, row));
    case arrow_kind::integer: return out.add(decimal{in.integer(row)});
    case arrow_kind::natural: return out.add(decimal{in.natural(row)});
    case arrow_kind::real: return out.add(arrow_real(in, row));
    case arrow_kind::date: return out.add(arrow_date(in, row));
    case arrow_kind::time: return out.add(time_from(in.integer(row), in.type->per_second));
    case arrow_kind::timestamp: return add_timestamp(out, arrow_timestamp(in, row), in.type->utc);
    case arrow_kind::period: return in.type->period.add(out, in.integer(row));
    case arrow_kind::uuid: return out.add(std::string_view(variant_uuid(in.bytes(row))));
    case arrow_kind::decimal: {
      std::array<char, 32> reversed{};
      const std::string_view bytes = in.bytes(row).substr(0, reversed.size());
      std::reverse_copy(bytes.begin(), bytes.end(), reversed.begin());
      return in.type->digits.add(out, {reversed.data(), bytes.size()});
    }
    default:
      if (in.type->kind == arrow_kind::binary && !in.type->as_text) return out.add_binary(in.bytes(row));
      return add_text(out, in.bytes(row), opts);
  }
}

}  // namespace firn::detail
