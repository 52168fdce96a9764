#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <firn/column/variant/encoding.hpp>
#include <firn/column/variant/scalar.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/value.hpp>
#include <firn/text/format.hpp>
#include <firn/text/number.hpp>
#include <firn/text/real.hpp>

namespace firn::detail {

/// Encodes Variant scalars. `Parts::extend(size)` gives the room for each, with `byte_run::slack` behind it.
template <class Parts>
class variant_scalar_writer {
 public:
  void add_null() { put(variant_tag::null); }
  void add_undefined() { put(variant_tag::undefined); }
  void add(std::monostate /*null*/) { add_null(); }
  void add(std::same_as<bool> auto item) { put(item ? variant_tag::yes : variant_tag::no); }
  void add(std::same_as<std::int64_t> auto item) { put(variant_tag::int64, item); }
  void add(std::same_as<double> auto item) { put(variant_tag::float64, item); }
  void add(date item) { put(variant_tag::date, item.days); }
  void add(const binary& item) { add_binary(item.bytes); }
  void add_binary(std::string_view bytes) { put_counted(variant_tag::binary, bytes); }

  /// A string, which must be UTF-8.
  void add(std::string_view text) {
    if (text.size() > max_short_string) return put_counted(variant_tag::string, text);
    std::copy(text.begin(), text.end(), short_string(text.size()));
  }

  /// `int64` is left to BIGINT, so that both kinds come back as they went in.
  void add(const decimal& item) {
    if (item.scale <= 18 && item.unscaled > -power_of_ten(18) && item.unscaled < power_of_ten(18))
      return add_narrow(static_cast<std::int64_t>(item.unscaled), item.scale);
    put(variant_tag::decimal16, static_cast<std::uint8_t>(item.scale), item.unscaled);
  }

  void add(time_of_day item) {
    item.nanos % 1000 == 0 ? put(variant_tag::time_micros, item.nanos / 1000)
                           : put(variant_tag::time_nanos, item.nanos);
  }

  void add(timestamp item) {
    if (item.nanos == 0) return put(variant_tag::local_micros, item.micros);
    const auto nanos = total_nanos(item);
    nanos ? put(variant_tag::local_nanos, *nanos) : put(variant_tag::local_exact, item.micros, item.nanos);
  }

  void add(zoned_timestamp item) {
    if (item.offset_minutes == 0) {
      if (item.utc.nanos == 0) return put(variant_tag::utc_micros, item.utc.micros);
      if (const auto nanos = total_nanos(item.utc)) return put(variant_tag::utc_nanos, *nanos);
    }
    put(variant_tag::zoned_exact, item.utc.micros, item.utc.nanos, item.offset_minutes);
  }

  void add(const variant_scalar& item) {
    std::copy(item.encoded.begin(), item.encoded.end(), parts_.extend(item.encoded.size()));
  }

  /// A string behind which `byte_run::slack` bytes may be read.
  [[gnu::always_inline]] void add_padded(std::string_view text) {
    if (text.size() > max_short_string) return add(text);
    copy_with_slack(short_string(text.size()), text.data(), text.size());
  }

  /// A decimal of up to 18 digits.
  [[gnu::always_inline]] void add_narrow(std::int64_t unscaled, int scale) {
    if (scale == 0 && unscaled == static_cast<std::int32_t>(unscaled)) {
      const unsigned steps = (unscaled != static_cast<std::int8_t>(unscaled) ? 1 : 0) +
                             (unscaled != static_cast<std::int16_t>(unscaled) ? 1 : 0);
      char* to = parts_.extend(1 + (1U << steps));
      *to = variant_header(static_cast<variant_tag>(static_cast<unsigned>(variant_tag::int8) + steps));
      put_unsigned(to + 1, static_cast<std::size_t>(unscaled), 4);
    } else if (scale <= 9 && unscaled > -1'000'000'000 && unscaled < 1'000'000'000) {
      put(variant_tag::decimal4, static_cast<std::uint8_t>(scale), static_cast<std::int32_t>(unscaled));
    } else {
      put(variant_tag::decimal8, static_cast<std::uint8_t>(scale), unscaled);
    }
  }

  /// A valid JSON number: as a NUMBER if it can be, else as a REAL if that prints the same number, else as written.
  void add_json_number(std::string_view text) {
    if (text.size() > 18) return add_long_number(text);
    const bool negative = text.front() == '-';
    std::int64_t unscaled = 0;
    std::size_t scale = 0;
    for (std::size_t i = negative ? 1 : 0; i < text.size(); ++i) {
      if (is_digit(text[i])) {
        unscaled = (unscaled * 10) + (text[i] - '0');
      } else if (text[i] == '.') {
        scale = text.size() - i - 1;
      } else {
        return add_long_number(text);
      }
    }
    add_narrow(negative ? -unscaled : unscaled, static_cast<int>(scale));
  }

 protected:
  Parts parts_;

 private:
  char* short_string(std::size_t size) {
    char* to = parts_.extend(1 + size);
    *to = variant_header(variant_basic::short_string, static_cast<unsigned>(size));
    return to + 1;
  }

  template <class... Fields>
  [[gnu::always_inline]] void put(variant_tag tag, Fields... fields) {
    char* to = parts_.extend((1 + ... + sizeof fields));
    *to++ = variant_header(tag);
    ((std::memcpy(to, &fields, sizeof fields), to += sizeof fields), ...);
  }

  void put_counted(variant_tag tag, std::string_view bytes) {
    check_variant_size(bytes.size());
    char* to = parts_.extend(5 + bytes.size());
    *to = variant_header(tag);
    std::copy(bytes.begin(), bytes.end(), put_unsigned(to + 1, bytes.size(), 4));
  }

  /// Whether the shortest form of `nearest` has the digits of `number`.
  static bool prints_as(double nearest, const written_number& number) {
    const significand written = significand_of(number);
    if (written.digits <= 15 && written.magnitude > -300) return true;
    const std::string text = as_text(nearest);
    const significand printed = significand_of(*split_number(text, '.'));
    return printed.digits == written.digits && printed.leading == written.leading;
  }

  [[gnu::noinline]] void add_long_number(std::string_view text) {
    const auto number = split_number(text, '.');
    if (number && !number->has_exponent) {
      const auto scale = static_cast<int>(number->fraction.size());
      if (number->whole_digits + scale <= type::max_precision) {
        return add(decimal{*to_unscaled(*number, type::max_precision, scale), scale});
      }
    }
    if (number && real_holds(*number)) {
      if (const double nearest = nearest_double(text); prints_as(nearest, *number)) return add(nearest);
    }
    put_counted(variant_tag::digits, text);
  }
};

}  // namespace firn::detail
