#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/column/buffer.hpp>
#include <firn/core/error.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>

namespace firn {

/// A column's memory, in Arrow's layout. What `values` holds for a NULL is unspecified.
///
/// | Kind                  | `values`                                                    |
/// |-----------------------|-------------------------------------------------------------|
/// | unknown               | nothing: every row is NULL                                  |
/// | BOOLEAN               | a bitmap                                                    |
/// | NUMBER                | unscaled `int64_t` up to precision 18, `int128` above       |
/// | BIGINT, REAL          | `int64_t`, `double`                                         |
/// | DATE, TIME            | `int32_t` days, `int64_t` nanoseconds                       |
/// | timestamps            | `int64_t` microseconds, in UTC for TIMESTAMP_TZ             |
/// | TEXT, BINARY, nested  | the bytes of all rows; a nested row is `firn::nested` bytes |
struct column_buffers {
  buffer validity{};  ///< A set bit for each row that is not NULL. Empty if none is NULL.
  buffer values{};
  buffer offsets{};  ///< For runs of bytes: `int32_t`, one more than there are rows.
  buffer nanos{};    ///< For timestamps: `uint16_t` nanoseconds after the microsecond. Empty if all are 0.
  buffer zones{};    ///< For TIMESTAMP_TZ: `int16_t` minutes east of UTC. Empty if all are 0.
};

namespace detail {

inline constexpr int max_narrow_precision = 18;

/// The bytes that one row takes in `values`, or 0 for bitmaps and runs of bytes.
constexpr std::size_t value_width(const type& t) {
  if (t.kind == kind::unknown || t.kind == kind::boolean || has_offsets(t.kind)) return 0;
  if (t.kind == kind::date) return 4;
  return t.kind == kind::number && t.precision > max_narrow_precision ? 16 : 8;
}

/// Whether `values` is an array of `T`.
template <class T>
constexpr bool is_element_of(const type& t) {
  if (t.kind == kind::real) return std::is_same_v<T, double>;
  if (t.kind == kind::date) return std::is_same_v<T, date> || std::is_same_v<T, std::int32_t>;
  if (t.kind == kind::time && std::is_same_v<T, time_of_day>) return true;
  return value_width(t) == 16 ? std::is_same_v<T, int128> : value_width(t) == 8 && std::is_same_v<T, std::int64_t>;
}

[[noreturn, gnu::cold]] inline void refuse_element(const type& t) {
  const std::string cause = "a column of " + to_string(t);
  if (value_width(t) == 0) throw_usage(cause + " is no array of values", "read it with get, row by row");
  std::string element(t.kind == kind::number || is_timestamp(t.kind) ? "std::int64_t" : cpp_type_of(t.kind));
  if (value_width(t) == 16) element = "firn::int128";
  const char* unit = t.kind == kind::number ? ", the digits without the point" : "";
  throw_usage(cause + " is an array of " + element + (is_timestamp(t.kind) ? ", in microseconds" : unit),
              "ask for values<" + element + ">()");
}

}  // namespace detail

/// An immutable run of values of one type. Copies share their memory.
class column {
 public:
  column() = default;
  column(firn::type type, std::size_t size, std::size_t null_count, column_buffers buffers)
      : type_(type), size_(size), null_count_(null_count), buffers_(std::move(buffers)) {}

  /// `size` NULLs of unknown type, which take no memory.
  static column nulls(std::size_t size) { return {firn::type::unknown(), size, size, {}}; }

  [[nodiscard]] const firn::type& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t null_count() const { return null_count_; }
  [[nodiscard]] const column_buffers& buffers() const { return buffers_; }

  /// All values as they are stored, for a type of fixed width. Throws, and names the right `T`, if this is not it.
  template <class T>
  [[nodiscard]] std::span<const T> values() const {
    if (!detail::is_element_of<T>(type_)) detail::refuse_element(type_);
    return buffers_.values.as<T>().first(size_);
  }

  [[nodiscard]] bool is_null(std::size_t row) const {
    return null_count_ != 0 && (null_count_ == size_ || !detail::test_bit(buffers_.validity.data(), row));
  }

  /// The value of a row that is not NULL, unchecked. `T` is the type that `firn::value` holds for this column's
  /// kind, or `std::string_view` for any run of bytes.
  template <class T>
  [[nodiscard]] T get(std::size_t row) const {
    if constexpr (std::is_same_v<T, bool>) {
      return detail::test_bit(buffers_.values.data(), row);
    } else if constexpr (std::is_same_v<T, decimal>) {
      const bool wide = type_.precision > detail::max_narrow_precision;
      return {wide ? item<int128>(buffers_.values, row) : item<std::int64_t>(buffers_.values, row), type_.scale};
    } else if constexpr (std::is_same_v<T, timestamp>) {
      return {item<std::int64_t>(buffers_.values, row), item_or_zero<std::uint16_t>(buffers_.nanos, row)};
    } else if constexpr (std::is_same_v<T, zoned_timestamp>) {
      return {get<timestamp>(row), item_or_zero<std::int16_t>(buffers_.zones, row)};
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      const auto offsets = buffers_.offsets.as<std::int32_t>();
      return {buffers_.values.data() + offsets[row], static_cast<std::size_t>(offsets[row + 1] - offsets[row])};
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, binary> || std::is_same_v<T, nested>) {
      return T{std::string(get<std::string_view>(row))};
    } else {
      return item<T>(buffers_.values, row);
    }
  }

  /// Any row as a `firn::value`. Convenient, and slower than `get`.
  [[nodiscard]] value at(std::size_t row) const {
    if (is_null(row)) return {};
    switch (type_.kind) {
      case kind::boolean: return get<bool>(row);
      case kind::number: return get<decimal>(row);
      case kind::bigint: return get<std::int64_t>(row);
      case kind::real: return get<double>(row);
      case kind::date: return get<date>(row);
      case kind::time: return get<time_of_day>(row);
      case kind::timestamp_ntz: return get<timestamp>(row);
      case kind::timestamp_tz: return get<zoned_timestamp>(row);
      case kind::text: return get<std::string>(row);
      case kind::binary: return get<binary>(row);
      default: return get<nested>(row);
    }
  }

 private:
  template <class T>
  static T item(const buffer& from, std::size_t row) {
    T result;
    std::memcpy(&result, from.data() + (row * sizeof(T)), sizeof(T));
    return result;
  }
  template <class T>
  static T item_or_zero(const buffer& from, std::size_t row) {
    return from.empty() ? T{} : item<T>(from, row);
  }

  firn::type type_;
  std::size_t size_ = 0;
  std::size_t null_count_ = 0;
  column_buffers buffers_;
};

/// Some rows, as one column for each field of a schema.
struct batch {
  std::size_t rows = 0;
  std::vector<column> columns{};
};

}  // namespace firn
