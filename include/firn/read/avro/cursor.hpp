#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <firn/core/error.hpp>

namespace firn::detail {

[[noreturn]] inline void throw_damaged_avro(std::string_view why) {
  throw error({.cause = fmt::format("the Avro data is damaged or cut off: {}", why), .remedy = "get the file again"});
}

/// Reads Avro's primitives, and never past the end of its bytes.
class avro_cursor {
 public:
  static constexpr std::size_t max_number_size = 10;

  explicit avro_cursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  /// A zigzag varint.
  std::int64_t number() {
    std::uint64_t bits = 0;
    for (unsigned i = 0; i < max_number_size && i < rest_.size(); ++i) {
      const auto byte = static_cast<unsigned char>(rest_[i]);
      bits |= std::uint64_t{byte & 0x7FU} << (7 * i);
      if (byte >= (i + 1 < max_number_size ? 0x80 : 2)) continue;
      rest_.remove_prefix(i + 1);
      return static_cast<std::int64_t>((bits >> 1U) ^ (0 - (bits & 1U)));
    }
    throw_damaged_avro("a number has no end");
  }

  std::int32_t int32() {
    const std::int64_t wide = number();
    if (wide != static_cast<std::int32_t>(wide)) throw_damaged_avro("an int has over 32 bits");
    return static_cast<std::int32_t>(wide);
  }

  std::uint64_t length() {
    const std::int64_t count = number();
    if (count < 0) throw_damaged_avro("a length is negative");
    return static_cast<std::uint64_t>(count);
  }

  /// A choice among `count` symbols or types.
  std::size_t index(std::size_t count) {
    const auto member = static_cast<std::uint64_t>(number());
    if (member >= count) throw_damaged_avro("an enum or a union has no such member");
    return member;
  }

  /// The items in the next block of an array or a map. 0 is the end.
  std::uint64_t item_count() {
    const std::int64_t count = number();
    if (count >= 0) return static_cast<std::uint64_t>(count);
    length();
    return 0 - static_cast<std::uint64_t>(count);
  }

  std::string_view fixed(std::uint64_t size) {
    if (size > rest_.size()) throw_damaged_avro("a value is longer than its block");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::string_view bytes() { return fixed(length()); }

  bool boolean() {
    const auto byte = raw<std::uint8_t>();
    if (byte > 1) throw_damaged_avro("a boolean is neither 0 nor 1");
    return byte == 1;
  }

  template <class T>
  T raw() {
    T result;
    std::memcpy(&result, fixed(sizeof result).data(), sizeof result);
    return result;
  }

 private:
  std::string_view rest_;
};

}  // namespace firn::detail
