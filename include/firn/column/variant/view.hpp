#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/variant/encoding.hpp>
#include <firn/column/variant/scalar.hpp>
#include <firn/core/error.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>

namespace firn {
namespace detail {

/// The keys of one nested value.
class variant_metadata {
 public:
  /// From bytes that begin with the metadata.
  explicit variant_metadata(std::string_view bytes) {
    const unsigned header = variant_load<std::uint8_t>(bytes, 0);
    if ((header & 15U) != variant_version) throw_damaged_variant(fmt::format("it has version {}", header & 15U));
    width_ = (header >> 6U) + 1;
    count_ = static_cast<std::uint32_t>(variant_unsigned(bytes, 1, width_));
    bytes_ = variant_part(bytes, 0, names_begin() + variant_unsigned(bytes, names_begin() - width_, width_));
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  [[nodiscard]] std::string_view name(std::size_t id) const {
    if (id >= count_) throw_damaged_variant("a key is missing");
    const std::size_t begin = variant_unsigned(bytes_, 1 + ((id + 1) * width_), width_);
    const std::size_t end = variant_unsigned(bytes_, 1 + ((id + 2) * width_), width_);
    return variant_part(bytes_, names_begin() + begin, end - begin);
  }

 private:
  [[nodiscard]] std::size_t names_begin() const { return 1 + ((std::size_t{count_} + 2) * width_); }

  std::string_view bytes_;
  std::uint32_t count_ = 0;
  unsigned width_ = 1;
};

inline variant_basic basic_of(std::string_view encoded) {
  return static_cast<variant_basic>(variant_load<std::uint8_t>(encoded, 0) & 3U);
}
inline bool is_container(std::string_view encoded) { return basic_of(encoded) >= variant_basic::object; }

/// The tables at the start of an encoded object or array.
class variant_container {
 public:
  explicit variant_container(std::string_view encoded) : bytes_(encoded) {
    const unsigned header = variant_load<std::uint8_t>(encoded, 0) >> 2U;
    const bool object = basic_of(encoded) == variant_basic::object;
    const unsigned count_width = (header & (object ? 16U : 4U)) != 0 ? 4 : 1;
    offset_width_ = (header & 3U) + 1;
    id_width_ = object ? ((header >> 2U) & 3U) + 1 : 0;
    size_ = variant_unsigned(encoded, 1, count_width);
    ids_ = 1 + count_width;
    offsets_ = ids_ + (size_ * id_width_);
    values_ = variant_part(encoded, tables_size(), offset(size_));
  }

  [[nodiscard]] bool is_object() const { return id_width_ != 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t id(std::size_t i) const {
    return variant_unsigned(bytes_, ids_ + (i * id_width_), id_width_);
  }
  [[nodiscard]] std::size_t offset(std::size_t i) const {
    return variant_unsigned(bytes_, offsets_ + (i * offset_width_), offset_width_);
  }

  [[nodiscard]] unsigned offset_width() const { return offset_width_; }
  /// The bytes before the first item. The offsets, of which there are `size() + 1`, are the last of them.
  [[nodiscard]] std::size_t tables_size() const { return offsets_ + ((size_ + 1) * offset_width_); }

  /// The item `i`, which ends where the item `next` begins at the latest. `size()` stands for the end.
  [[nodiscard]] std::string_view item(std::size_t i, std::size_t next) const {
    const std::size_t begin = offset(i);
    return variant_part(values_, begin, offset(next) - begin);
  }

  /// Appends the indexes of an object's members in the order of their values, which is the order of writing.
  void append_written_order(std::vector<std::uint32_t>& order) const {
    for (std::size_t i = 0; i < size_; ++i) order.push_back(static_cast<std::uint32_t>(i));
    std::sort(order.end() - static_cast<std::ptrdiff_t>(size_), order.end(),
              [this](std::uint32_t a, std::uint32_t b) { return offset(a) < offset(b); });
  }

 private:
  std::string_view bytes_;
  std::string_view values_;
  std::size_t size_ = 0;
  std::size_t ids_ = 0;
  std::size_t offsets_ = 0;
  unsigned id_width_ = 0;
  unsigned offset_width_ = 1;
};

struct variant_access;

}  // namespace detail

/// Looks into a nested value, whose bytes must outlive it. Any call throws `firn::error` if it meets damaged bytes.
class nested_view {
 public:
  /// From the bytes of a `firn::nested`, or of a row of a nested column.
  explicit nested_view(std::string_view bytes) : metadata_(bytes), value_(bytes.substr(metadata_.bytes().size())) {}
  nested_view(const nested& whole) : nested_view(std::string_view(whole.bytes)) {}
  nested_view(nested&&) = delete;
  /// From the two parts of a Parquet Variant.
  nested_view(std::string_view metadata, std::string_view encoded) : metadata_(metadata), value_(encoded) {}

  /// `kind::unknown` for a JSON null, and `kind::variant` for a number that neither NUMBER nor REAL holds.
  [[nodiscard]] firn::kind kind() const {
    if (!detail::is_container(value_)) return detail::kind_of(detail::scalar_at(value_));
    return detail::basic_of(value_) == detail::variant_basic::object ? kind::object : kind::array;
  }
  [[nodiscard]] bool is_null() const {
    return value_.starts_with(detail::variant_header(detail::variant_tag::null)) || is_undefined();
  }
  /// Whether it is a SQL NULL that was put into an array. Such an element `is_null` too.
  [[nodiscard]] bool is_undefined() const {
    return value_.starts_with(detail::variant_header(detail::variant_tag::undefined));
  }

  /// NULL for a JSON null, an object or an array. A number of `kind::variant` gives its digits as a string.
  [[nodiscard]] value scalar() const {
    return detail::is_container(value_) ? value{} : detail::value_of(detail::scalar_at(value_));
  }

  /// A string without a copy, or nothing for any other value.
  [[nodiscard]] std::optional<std::string_view> text() const {
    if (detail::is_container(value_)) return std::nullopt;
    const detail::variant_scalar found = detail::scalar_at(value_);
    return found.tag == detail::variant_tag::string ? std::optional(found.content) : std::nullopt;
  }

  /// The members of an object or the elements of an array; 0 for a scalar.
  [[nodiscard]] std::size_t size() const {
    return detail::is_container(value_) ? detail::variant_container(value_).size() : 0;
  }

  /// An array's element, or nothing if there is none or this is no array.
  [[nodiscard]] std::optional<nested_view> element(std::size_t index) const {
    if (detail::basic_of(value_) != detail::variant_basic::array) return std::nullopt;
    const detail::variant_container array(value_);
    if (index >= array.size()) return std::nullopt;
    return nested_view(metadata_, array.item(index, index + 1));
  }

  /// An object's member by its exact key, or nothing if there is none or this is no object.
  [[nodiscard]] std::optional<nested_view> find(std::string_view key) const {
    if (detail::basic_of(value_) != detail::variant_basic::object) return std::nullopt;
    const detail::variant_container object(value_);
    for (std::size_t low = 0, high = object.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      const int order = metadata_.name(object.id(middle)).compare(key);
      if (order == 0) return nested_view(metadata_, object.item(middle, object.size()));
      order < 0 ? low = middle + 1 : high = middle;
    }
    return std::nullopt;
  }

  /// An object's keys and values in the order in which they were written; empty if this is no object.
  [[nodiscard]] std::vector<std::pair<std::string_view, nested_view>> members() const {
    std::vector<std::pair<std::string_view, nested_view>> result;
    if (detail::basic_of(value_) != detail::variant_basic::object) return result;
    const detail::variant_container object(value_);
    std::vector<std::uint32_t> order;
    object.append_written_order(order);
    result.reserve(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::size_t next = i + 1 < order.size() ? order[i + 1] : order.size();
      result.emplace_back(metadata_.name(object.id(order[i])), nested_view(metadata_, object.item(order[i], next)));
    }
    return result;
  }

 private:
  friend struct detail::variant_access;
  nested_view(const detail::variant_metadata& keys, std::string_view encoded) : metadata_(keys), value_(encoded) {}

  detail::variant_metadata metadata_;
  std::string_view value_;
};

namespace detail {

struct variant_access {
  static const variant_metadata& metadata(const nested_view& view) { return view.metadata_; }
  /// Begins with the value. It may go on behind it, unless the view is of a whole nested value.
  static std::string_view encoded(const nested_view& view) { return view.value_; }
};

}  // namespace detail
}  // namespace firn
