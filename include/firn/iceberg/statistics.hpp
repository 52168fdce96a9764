#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <firn/column/range.hpp>
#include <firn/core/binary_io.hpp>
#include <firn/core/unicode.hpp>
#include <firn/simd/bytes.hpp>

// What a manifest says of a data file's column, with bounds in Iceberg's binary form for single values.
namespace firn::detail::iceberg {

struct column_statistics {
  std::uint32_t id = 0;
  std::optional<std::uint64_t> values{};  ///< NULLs too.
  std::optional<std::uint64_t> nulls{};
  std::optional<std::uint64_t> nans{};
  std::optional<std::string> lower{};
  std::optional<std::string> upper{};
};

void transfer(auto& io, form_of<column_statistics> auto& s) { io(s.id, s.values, s.nulls, s.nans, s.lower, s.upper); }

inline constexpr std::size_t max_bound_size = 32;

template <class T>
std::string little_endian(T number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// Two's complement, big-endian, in the fewest bytes.
inline std::string decimal_bytes(int128 number) {
  std::string bytes = little_endian(number);
  const auto is_negative = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
  while (bytes.size() > 1 && bytes.back() == (is_negative(bytes[bytes.size() - 2]) ? '\xFF' : '\0')) bytes.pop_back();
  std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

/// A long text is cut. An upper bound then gets a greater last character, and there is none if no character has one.
inline std::optional<std::string> text_bound(std::string text, bool upper) {
  if (text.size() <= max_bound_size) return text;
  text.resize(code_point_start(text, max_bound_size));
  while (upper && !text.empty()) {
    const std::size_t last = code_point_start(text, text.size() - 1);
    const std::int32_t next = first_code_point(std::string_view(text).substr(last)).value + 1;
    text.resize(last);
    if (next == 0xD800 || next > 0x10FFFF) continue;
    append_code_point(text, next);
    return text;
  }
  return upper ? std::nullopt : std::optional(text);
}

inline std::optional<std::string> bytes_bound(std::string bytes, bool upper) {
  if (bytes.size() <= max_bound_size) return bytes;
  bytes.resize(max_bound_size);
  if (!upper) return bytes;
  bytes.erase(bytes.find_last_not_of('\xFF') + 1);
  if (bytes.empty()) return std::nullopt;
  bytes.back() = static_cast<char>(static_cast<unsigned char>(bytes.back()) + 1);
  return bytes;
}

/// Nanoseconds are dropped, as they are from the values if those are written at all.
inline std::optional<std::string> bound_of(const value& item, bool upper) {
  if (const auto* truth = std::get_if<bool>(&item)) return little_endian(*truth);
  if (const auto* whole = std::get_if<std::int64_t>(&item)) return little_endian(*whole);
  if (const auto* exact = std::get_if<decimal>(&item)) return decimal_bytes(exact->unscaled);
  if (const auto* real = std::get_if<double>(&item)) {
    const double outer_zero = upper ? 0.0 : -0.0;
    return little_endian(*real == 0 ? outer_zero : *real);
  }
  if (const auto* day = std::get_if<date>(&item)) return little_endian(day->days);
  if (const auto* clock = std::get_if<time_of_day>(&item)) return little_endian(clock->nanos / 1000);
  if (const auto* moment = std::get_if<timestamp>(&item)) return little_endian(moment->micros);
  if (const auto* instant = std::get_if<zoned_timestamp>(&item)) return little_endian(instant->utc.micros);
  if (const auto* text = std::get_if<std::string>(&item)) return text_bound(*text, upper);
  if (const auto* bytes = std::get_if<binary>(&item)) return bytes_bound(bytes->bytes, upper);
  return std::nullopt;
}

/// NULL for a bound that has another width than the type, as those have that were written before a promotion.
inline value value_of_bound(const std::string& bytes, const type& of) {
  if (of.kind == kind::text) return bytes;
  if (of.kind == kind::binary) return binary{bytes};
  if (of.kind == kind::number && !bytes.empty() && bytes.size() <= sizeof(int128)) {
    std::string wide(bytes.rbegin(), bytes.rend());
    wide.resize(sizeof(int128), static_cast<unsigned char>(bytes.front()) >= 0x80 ? '\xFF' : '\0');
    return decimal{load<int128>(wide.data()), of.scale};
  }
  if (of.kind == kind::date && bytes.size() == 4) return date{load<std::int32_t>(bytes.data())};
  if (bytes.size() != 8) return {};
  const auto whole = load<std::int64_t>(bytes.data());
  switch (of.kind) {
    case kind::bigint: return whole;
    case kind::real: return load<double>(bytes.data());
    case kind::time: return whole >= 0 && whole < micros_per_day ? value(time_of_day{whole * 1000}) : value();
    case kind::timestamp_ntz: return timestamp{whole};
    case kind::timestamp_tz: return zoned_timestamp{{whole}};
    default: return {};
  }
}

/// Gives a bound that was written for an `int` or a `float` the width of the type that its column has now, as some
/// readers fail on the old one.
inline void promote_bound(std::optional<std::string>& bytes, std::string_view stored) {
  if (!bytes || bytes->size() != 4 || (stored != "long" && stored != "double")) return;
  bytes = stored == "long" ? little_endian(std::int64_t{load<std::int32_t>(bytes->data())})
                           : little_endian(double{load<float>(bytes->data())});
}

/// Gathers one column's statistics over the batches of a file.
class column_tally {
 public:
  void add(const column& rows) {
    values_ += rows.size();
    nulls_ += rows.null_count();
    if (rows.type().kind == kind::real) {
      std::uint64_t count = nans_.value_or(0);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (!rows.is_null(row) && std::isnan(rows.get<double>(row))) ++count;
      }
      nans_ = count;
    }
    value_range own = range_of(rows);
    if (is_null(own.min)) return;
    if (is_null(range_.min) || own.min < range_.min) range_.min = std::move(own.min);
    if (range_.max < own.max) range_.max = std::move(own.max);
  }

  [[nodiscard]] column_statistics result(std::uint32_t id, std::string_view stored) const {
    const auto bound = [&](const value& item, bool upper) {
      std::optional<std::string> bytes = bound_of(item, upper);
      if (bytes && stored == "int")
        return std::optional(little_endian(static_cast<std::int32_t>(std::get<decimal>(item).unscaled)));
      if (bytes && stored == "float")
        return std::optional(little_endian(static_cast<float>(load<double>(bytes->data()))));
      return bytes;
    };
    return {id, values_, nulls_, nans_, bound(range_.min, false), bound(range_.max, true)};
  }

 private:
  std::uint64_t values_ = 0;
  std::uint64_t nulls_ = 0;
  std::optional<std::uint64_t> nans_;
  value_range range_;
};

}  // namespace firn::detail::iceberg
