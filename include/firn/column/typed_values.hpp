#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/unicode.hpp>

// What the readers of typed formats share: each check that a declared value needs. They pass values to an output with
// `add`, `add_binary` and `add_null`: a `variant_builder` or a `column_output`.
namespace firn::detail {

/// Lets code that fills a `variant_builder` fill a column.
struct column_output {
  column_builder& rows;

  template <class T>
  void add(const T& item) {
    rows.append(item);
  }
  void add_binary(std::string_view bytes) { rows.append(bytes); }
  void add_null() { rows.append_null(); }
};

[[noreturn]] inline void throw_bad_value(std::string cause) {
  throw error({.cause = std::move(cause), .remedy = "have the file written again"});
}

/// Throws the error again with the place that its thrower did not know. `row` counts from 1.
[[noreturn]] inline void throw_placed(const error& thrown, std::string_view column, std::uint64_t row) {
  diagnostic details = thrown.details();
  if (details.column.empty()) details.column = column;
  if (details.row == 0) details.row = row;
  throw error(std::move(details));
}

inline void check_nesting(std::size_t depth, const options& opts) {
  constexpr std::uint64_t max_recursion = 4096;  // These readers recurse, and a stack has an end.
  const std::uint64_t limit = std::min(opts.max_nesting, max_recursion);
  if (depth <= limit) return;
  throw error({.fault = fault::limit,
               .cause = fmt::format("values are nested over {} deep", limit),
               .option = "MAX_NESTING",
               .remedy = fmt::format("raise MAX_NESTING, to at most {} for this format", max_recursion)});
}

/// The most that a file may make a reader allocate in one piece.
inline std::uint64_t max_block_size(const options& opts) { return std::max(opts.memory_limit, opts.max_record_size); }

[[noreturn]] inline void throw_block_too_large(std::uint64_t limit) {
  throw error({.fault = fault::limit,
               .cause = fmt::format("a block of the file takes over {} bytes, or its size is damaged", limit),
               .option = "MEMORY_LIMIT",
               .remedy = "raise MEMORY_LIMIT"});
}

/// Passes `use` the bytes as UTF-8.
template <class Use>
void with_text(std::string_view bytes, const options& opts, const Use& use) {
  if (is_utf8(bytes)) return use(bytes);
  if (!opts.replace_invalid_characters) {
    throw error({.cause = fmt::format("the text \"{}\" is not UTF-8", shortened(bytes)),
                 .option = "REPLACE_INVALID_CHARACTERS",
                 .remedy = "set REPLACE_INVALID_CHARACTERS=TRUE to read such bytes as U+FFFD"});
  }
  std::string text;
  for (std::size_t valid = 0; (valid = first_invalid_byte(bytes)) < bytes.size(); bytes.remove_prefix(valid + 1)) {
    text.append(bytes.substr(0, valid)).append("\uFFFD");
  }
  use(std::string_view(text.append(bytes)));
}

template <class Output>
void add_text(Output& out, std::string_view bytes, const options& opts) {
  with_text(bytes, opts, [&](std::string_view text) { out.add(text); });
}

inline void end_map(variant_builder& out, const options& opts) {
  if (out.end_object() || opts.allow_duplicate) return;
  throw error({.cause = "a map or struct repeats a key",
               .option = "ALLOW_DUPLICATE",
               .remedy = "set ALLOW_DUPLICATE=TRUE to keep the last value"});
}

inline void add_count(variant_builder& out, std::string_view unit, std::int64_t count) {
  out.key(unit);
  out.add(decimal{count});
}

/// The duration of Avro and Parquet: three unsigned 32-bit numbers.
inline void add_calendar_duration(variant_builder& out, std::string_view bytes) {
  out.begin_object();
  add_count(out, "months", variant_load<std::uint32_t>(bytes, 0));
  add_count(out, "days", variant_load<std::uint32_t>(bytes, 4));
  add_count(out, "milliseconds", variant_load<std::uint32_t>(bytes, 8));
  out.end_object();
}

/// From a count of seconds or of their thousandths, millionths or billionths.
inline timestamp timestamp_from(std::int64_t count, std::int64_t per_second) {
  if (per_second == nanos_per_second) {
    return {floor_divide(count, 1000), static_cast<std::uint16_t>(((count % 1000) + 1000) % 1000)};
  }
  timestamp result;
  if (__builtin_mul_overflow(count, micros_per_second / per_second, &result.micros)) {
    throw_bad_value(fmt::format("the timestamp {} is over 292,000 years from 1970", count));
  }
  return result;
}

template <class Output>
void add_timestamp(Output& out, timestamp moment, bool utc) {
  utc ? out.add(zoned_timestamp{moment}) : out.add(moment);
}

inline time_of_day time_from(std::int64_t count, std::int64_t per_second) {
  if (count < 0 || count / per_second >= seconds_per_day) {
    throw_bad_value(fmt::format("the time {} is not within a day", count));
  }
  return {count * (nanos_per_second / per_second)};
}

/// A decimal type as a file declares it: the scale may be negative, or above the precision.
struct declared_decimal {
  static constexpr int max_digits = 1000;

  int precision = 0;
  int scale = 0;

  [[nodiscard]] int digits() const { return scale < 0 ? precision - scale : std::max(precision, scale); }
  [[nodiscard]] bool is_text() const { return digits() > type::max_precision; }
  [[nodiscard]] firn::type type() const {
    return is_text() ? type::text() : type::number(digits(), std::max(scale, 0));
  }

  [[nodiscard]] diagnostic text_note(std::string column) const {
    return {.cause = fmt::format("its decimals have {} digits and NUMBER holds 38, so they are TEXT", digits()),
            .column = std::move(column)};
  }

  /// From the unscaled value in two's complement, with the most significant byte first.
  template <class Output>
  void add(Output& out, std::string_view bytes) const {
    const bool negative = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0;
    bytes.remove_prefix(std::min(bytes.find_first_not_of(negative ? '\xFF' : '\0'), bytes.size()));
    if (is_text()) return out.add(std::string_view(as_text(bytes, negative)));
    if (bytes.size() > sizeof(int128)) throw_too_long();
    uint128 bits = negative ? ~uint128{0} : 0;
    for (const char byte : bytes) bits = (bits << 8U) | static_cast<unsigned char>(byte);
    const auto unscaled = static_cast<int128>(bits);
    if ((unscaled < 0) != negative || !holds(unscaled)) throw_too_long();
    out.add(scale < 0 ? decimal{unscaled * power_of_ten(-scale)} : decimal{unscaled, scale});
  }

  [[nodiscard]] bool holds(int128 unscaled) const {
    return unscaled < power_of_ten(precision) && unscaled > -power_of_ten(precision);
  }

 private:
  [[noreturn]] void throw_too_long() const {
    throw_bad_value(fmt::format("a decimal has more than the {} digits that the file declares", precision));
  }

  /// `bytes` are without the leading bytes that only repeat the sign.
  [[nodiscard]] std::string as_text(std::string_view bytes, bool negative) const {
    if (bytes.size() > static_cast<std::size_t>(precision)) throw_too_long();
    std::string text;  // Least significant digit first.
    const auto multiply_and_add = [&](unsigned factor, unsigned carry) {
      for (char& digit : text) {
        carry += static_cast<unsigned>(digit - '0') * factor;
        digit = static_cast<char>('0' + (carry % 10));
        carry /= 10;
      }
      for (; carry != 0; carry /= 10) text += static_cast<char>('0' + (carry % 10));
    };
    for (const char byte : bytes) multiply_and_add(256, static_cast<unsigned char>(negative ? ~byte : byte));
    if (negative) multiply_and_add(1, 1);
    if (scale < 0 && !text.empty()) text.insert(0, static_cast<std::size_t>(-scale), '0');
    const auto decimals = static_cast<std::size_t>(std::max(scale, 0));
    text.resize(std::max(text.size(), decimals + 1), '0');
    if (decimals != 0) text.insert(decimals, 1, '.');
    if (negative) text += '-';
    return {text.rbegin(), text.rend()};
  }
};

}  // namespace firn::detail
