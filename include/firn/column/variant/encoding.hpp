#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>

// The constants of the Parquet Variant encoding, version 1, and the bytes in which a value is put together.
namespace firn::detail {

static_assert(std::endian::native == std::endian::little, "firn: the Variant codec copies little-endian numbers");

/// The low two bits of a value's first byte.
enum class variant_basic : std::uint8_t { primitive = 0, short_string = 1, object = 2, array = 3 };

/// The high six bits of a primitive's first byte. Stored data holds these numbers.
enum class variant_tag : std::uint8_t {
  null = 0,
  yes = 1,
  no = 2,
  int8 = 3,
  int16 = 4,
  int32 = 5,
  int64 = 6,
  float64 = 7,
  decimal4 = 8,
  decimal8 = 9,
  decimal16 = 10,
  date = 11,
  utc_micros = 12,
  local_micros = 13,
  float32 = 14,
  binary = 15,
  string = 16,
  time_micros = 17,
  utc_nanos = 18,
  local_nanos = 19,
  uuid = 20,
  // firn's own, for values that no standard tag holds unchanged.
  undefined = 59,    ///< SQL's NULL in an array. To all but SQL's functions it is a JSON null.
  time_nanos = 60,   ///< 8 bytes.
  local_exact = 61,  ///< Microseconds (8 bytes) and nanoseconds (2).
  zoned_exact = 62,  ///< The same in UTC, and the offset in minutes (2).
  digits = 63,       ///< A JSON number as written, laid out like `string`.
};

inline constexpr unsigned variant_version = 1;
inline constexpr std::size_t max_short_string = 63;
inline constexpr std::size_t max_small_count = 255;

constexpr char variant_header(variant_basic basic, unsigned rest) {
  return static_cast<char>(static_cast<unsigned>(basic) | (rest << 2U));
}
constexpr char variant_header(variant_tag tag) {
  return variant_header(variant_basic::primitive, static_cast<unsigned>(tag));
}

/// The bytes, 1 to 4, that offsets or ids up to `largest` take.
constexpr unsigned variant_width(std::size_t largest) {
  return largest <= 0xFF ? 1 : (largest <= 0xFFFF ? 2 : (largest <= 0xFF'FFFF ? 3 : 4));
}

[[noreturn]] inline void throw_damaged_variant(std::string_view what) {
  throw error({.cause = fmt::format("a nested value is damaged: {}", what)});
}

inline void check_variant_size(std::size_t size) {
  if (size > 0x7FFF'FFFF) throw error({.fault = fault::limit, .cause = "one nested value would take over 2 GB"});
}

/// Growing bytes with room behind them, so that short pieces are written and copied in whole words.
class byte_run {
 public:
  static constexpr std::size_t slack = 32;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const char* data() const { return bytes_.data(); }
  [[nodiscard]] char* data() { return bytes_.data(); }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }
  void shrink_to(std::size_t size) { size_ = size; }

  /// Adds `count` bytes for the caller to fill. `slack` more may be overwritten.
  [[gnu::always_inline]] char* extend(std::size_t count) {
    const std::size_t before = size_;
    if (before + count + slack > bytes_.size()) [[unlikely]]
      grow(count);
    size_ = before + count;
    return bytes_.data() + before;
  }

  void append(std::string_view text) { std::copy(text.begin(), text.end(), extend(text.size())); }

 private:
  [[gnu::noinline]] void grow(std::size_t count) { bytes_.resize(std::max(2 * size_, size_ + count) + (2 * slack)); }

  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

/// Copies between places that both have `byte_run::slack` bytes behind them, and returns the end.
[[gnu::always_inline]] inline char* copy_with_slack(char* to, const char* from, std::size_t count) {
  if (count <= byte_run::slack) {
    std::memcpy(to, from, byte_run::slack);
  } else {
    std::memcpy(to, from, count);
  }
  return to + count;
}

/// Writes the low `width` bytes of `number` into a `byte_run` and returns their end.
inline char* put_unsigned(char* to, std::size_t number, unsigned width) {
  const auto word = static_cast<std::uint32_t>(number);
  std::memcpy(to, &word, sizeof word);
  return to + width;
}

}  // namespace firn::detail
