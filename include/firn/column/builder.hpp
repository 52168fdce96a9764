#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include <firn/column/column.hpp>
#include <firn/core/error.hpp>

namespace firn {
namespace detail {

/// Offsets are 32 bits wide, as in Arrow.
inline std::int32_t checked_offset(std::size_t bytes) {
  if (bytes > static_cast<std::size_t>(std::numeric_limits<std::int32_t>::max())) {
    throw error({.fault = fault::limit, .cause = "one column of one batch would hold over 2 GB"});
  }
  return static_cast<std::int32_t>(bytes);
}

}  // namespace detail

/// Makes a column row by row. Each value must be of the type that `firn::value` holds for the column's kind (or a
/// `std::string_view`, for any run of bytes); a `decimal` must have the column's scale and fit its precision.
class column_builder {
 public:
  explicit column_builder(firn::type type) : type_(type) {
    if (detail::has_offsets(type.kind)) put(offsets_, std::int32_t{0});
  }

  [[nodiscard]] const firn::type& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  void append_null() {
    if (detail::has_offsets(type_.kind)) put(offsets_, detail::checked_offset(values_.size()));
    if (type_.kind == kind::boolean) put_bit(values_, false);
    values_.append(detail::value_width(type_), '\0');
    ++null_count_;
    end_row(false);
  }

  template <class T>
  void append(const T& item) {
    if constexpr (std::is_same_v<T, value>) {
      std::visit([this](const auto& held) { this->append(held); }, item);
    } else if constexpr (std::is_same_v<T, std::monostate>) {
      append_null();
    } else {
      store(item);
      end_row(true);
    }
  }

  /// Appends a row of a column of the same type.
  void append_row(const column& from, std::size_t row) {
    if (from.is_null(row)) {
      append_null();
    } else if (detail::has_offsets(type_.kind)) {
      append(from.get<std::string_view>(row));
    } else if (type_.kind == kind::boolean) {
      append(from.get<bool>(row));
    } else if (detail::is_timestamp(type_.kind)) {
      append(from.get<zoned_timestamp>(row));
    } else {
      const std::size_t width = detail::value_width(type_);
      values_.append(from.buffers().values.data() + (row * width), width);
      end_row(true);
    }
  }

  /// The rows so far.
  [[nodiscard]] column finish() const {
    if (type_.kind == kind::unknown) return column::nulls(size_);
    return {type_,
            size_,
            null_count_,
            {.validity = null_count_ == 0 ? buffer{} : copy(validity_),
             .values = copy(values_),
             .offsets = offsets_.empty() ? buffer{} : copy(offsets_),
             .nanos = sparse_copy(nanos_),
             .zones = sparse_copy(zones_)}};
  }

 private:
  template <class T>
  static void put(std::string& bytes, T item) {
    bytes.append(reinterpret_cast<const char*>(&item), sizeof item);
  }
  void put_bit(std::string& bitmap, bool bit) const {
    if (size_ % 8 == 0) bitmap.push_back('\0');
    if (bit) detail::set_bit(bitmap.data(), size_);
  }
  /// For the 16-bit parts that are left out while they are all 0.
  template <class T>
  void put_sparse(std::string& bytes, T item) const {
    if (item == 0) return;
    bytes.resize(size_ * sizeof(T));
    put(bytes, item);
  }
  static buffer copy(const std::string& bytes) { return detail::copy_of(std::span<const char>(bytes)); }
  [[nodiscard]] buffer sparse_copy(std::string bytes) const {
    if (bytes.empty()) return {};
    bytes.resize(size_ * 2);
    return copy(bytes);
  }

  void end_row(bool valid) {
    put_bit(validity_, valid);
    ++size_;
  }

  template <class T>
  void store(const T& item) {
    if constexpr (std::is_same_v<T, bool>) {
      put_bit(values_, item);
    } else if constexpr (std::is_same_v<T, decimal>) {
      type_.precision > detail::max_narrow_precision ? put(values_, item.unscaled)
                                                     : put(values_, static_cast<std::int64_t>(item.unscaled));
    } else if constexpr (std::is_same_v<T, timestamp>) {
      put(values_, item.micros);
      put_sparse(nanos_, item.nanos);
    } else if constexpr (std::is_same_v<T, zoned_timestamp>) {
      store(item.utc);
      put_sparse(zones_, item.offset_minutes);
    } else if constexpr (std::is_same_v<T, binary> || std::is_same_v<T, nested>) {
      store(item.bytes);
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      values_.append(std::string_view(item));
      put(offsets_, detail::checked_offset(values_.size()));
    } else {
      static_assert(std::is_same_v<T, std::int64_t> || std::is_same_v<T, double> || std::is_same_v<T, date> ||
                        std::is_same_v<T, time_of_day>,
                    "firn: append one of the types that firn::value holds");
      put(values_, item);
    }
  }

  firn::type type_;
  std::size_t size_ = 0;
  std::size_t null_count_ = 0;
  std::string validity_;
  std::string values_;
  std::string offsets_;
  std::string nanos_;
  std::string zones_;
};

namespace detail {

/// The given rows of a column, in the given order.
inline column take(const column& from, std::span<const std::uint32_t> rows) {
  column_builder builder(from.type());
  for (const std::uint32_t row : rows) builder.append_row(from, row);
  return builder.finish();
}

inline batch take(const batch& from, std::span<const std::uint32_t> rows) {
  batch result{.rows = rows.size()};
  for (const column& c : from.columns) result.columns.push_back(take(c, rows));
  return result;
}

/// The rows of columns that all have the type `of`, one after another.
inline column concatenate(const type& of, std::span<const column> parts) {
  column_builder builder(of);
  for (const column& part : parts) {
    for (std::size_t row = 0; row < part.size(); ++row) builder.append_row(part, row);
  }
  return builder.finish();
}

}  // namespace detail
}  // namespace firn
