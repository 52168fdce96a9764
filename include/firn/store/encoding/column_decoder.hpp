#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include <firn/column/column.hpp>
#include <firn/store/encoding/presence.hpp>
#include <firn/store/encoding/reals.hpp>
#include <firn/store/encoding/texts.hpp>

namespace firn::detail {

/// Undoes `column_encoder`. Whatever the bytes, it gives a column whose parts fit each other, or throws.
class column_decoder {
 public:
  column_decoder(binary_reader& in, std::size_t rows, std::size_t null_count)
      : in_(in), present_{rows}, count_(rows - null_count) {}

  column decode(const type& of) {
    const std::size_t rows = present_.rows;
    if (count_ == 0) return column::nulls(rows);
    column_buffers parts;
    if (count_ != rows) {
      present_.bitmap = in_.raw(bitmap_size(rows));
      in_.require(present_.for_each([](std::size_t, std::size_t) {}) == count_, "the NULLs do not add up");
      parts.validity = copy_of(std::span<const char>(present_.bitmap));
    }
    decode_values(of, parts);
    return {of, rows, rows - count_, std::move(parts)};
  }

 private:
  void decode_values(const type& of, column_buffers& parts) {
    in_.require(of.kind != kind::unknown, "a column without a type has values");
    if (has_offsets(of.kind)) return decode_text(parts);
    switch (of.kind) {
      case kind::boolean: parts.values = booleans(); break;
      case kind::number: parts.values = numbers(of.precision); break;
      case kind::real: parts.values = spread<std::int64_t>(decode_reals(in_, count_)); break;
      case kind::date: parts.values = narrow<std::int32_t>(); break;
      default: parts.values = spread<std::int64_t>(decode_integers(in_, count_));
    }
    if (!is_timestamp(of.kind)) return;
    const bool has_nanos = in_.read<bool>();
    const bool has_zones = in_.read<bool>();
    if (has_nanos) parts.nanos = narrow<std::uint16_t>();
    if (has_zones) parts.zones = narrow<std::int16_t>();
  }

  /// Gives each value its row, and NULLs a 0.
  template <class T>
  [[nodiscard]] buffer spread(const buffer& dense) const {
    if (std::is_same_v<T, std::int64_t> && count_ == present_.rows) return dense;
    buffer result = zeroed(present_.rows * sizeof(T));
    present_.for_each([out = writable<T>(result), in = dense.as<std::int64_t>()](std::size_t row, std::size_t rank) {
      out[row] = static_cast<T>(in[rank]);
    });
    return result;
  }

  template <class T>
  buffer narrow() {
    return spread<T>(decode_integers(in_, count_, {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()}));
  }

  buffer booleans() {
    const buffer dense = decode_integers(in_, count_);
    buffer bits = zeroed(bitmap_size(present_.rows));
    present_.for_each(
        [out = writable<unsigned char>(bits), in = dense.as<std::int64_t>()](std::size_t row, std::size_t rank) {
          out[row / 8] |= static_cast<unsigned char>((in[rank] & 1) << (row % 8));
        });
    return bits;
  }

  buffer numbers(int precision) {
    const int128 greatest = power_of_ten(precision) - 1;
    if (precision <= max_narrow_precision) {
      const auto limit = static_cast<std::int64_t>(greatest);
      return spread<std::int64_t>(decode_integers(in_, count_, {-limit, limit}));
    }
    const buffer low = decode_integers(in_, count_);
    const buffer high = decode_integers(in_, count_);
    buffer result = zeroed(present_.rows * sizeof(int128));
    present_.for_each([&](std::size_t row, std::size_t rank) {
      const auto number = static_cast<int128>((static_cast<uint128>(high.as<std::int64_t>()[rank]) << 64U) +
                                              static_cast<uint128>(low.as<std::int64_t>()[rank]));
      in_.require(number >= -greatest && number <= greatest, "a value is out of range");
      writable<int128>(result)[row] = number;
    });
    return result;
  }

  void decode_text(column_buffers& parts) {
    const decoded_texts texts = decode_texts(in_, count_);
    parts.values = texts.bytes;
    parts.offsets = zeroed((present_.rows + 1) * sizeof(std::int32_t));
    auto* offsets = writable<std::int32_t>(parts.offsets);
    present_.for_each([offsets, sizes = texts.sizes.as<std::int64_t>()](std::size_t row, std::size_t rank) {
      offsets[row + 1] = static_cast<std::int32_t>(sizes[rank]);
    });
    for (std::size_t row = 0; row < present_.rows; ++row) offsets[row + 1] += offsets[row];
  }

  binary_reader& in_;
  presence present_;
  std::size_t count_;
};

}  // namespace firn::detail
