#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/abi.hpp>
#include <firn/column/arrow_c/period.hpp>
#include <firn/column/typed_values.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>

// Reads an `ArrowSchema`, and says which of firn's types holds it.
namespace firn::detail {

enum class arrow_kind : std::uint8_t {
  null,
  boolean,
  integer,
  natural,  ///< Unsigned.
  real,
  decimal,
  date,
  time,
  timestamp,
  text,
  binary,
  uuid,
  period,  ///< Of pandas.
  duration,
  interval,
  calendar_duration,  ///< Parquet's INTERVAL.
  record,
  list,
  map,
  variant,
  dense_union,
  sparse_union,
  dictionary,
  runs,
};

/// How the bytes of a text or the items of a list are found.
enum class arrow_extent : std::uint8_t { fixed, offsets, views };

struct arrow_type {
  arrow_kind kind = arrow_kind::null;
  /// Of a value, an offset or a dictionary's index, in bytes; or the length of a fixed list.
  std::int64_t width = 0;
  arrow_extent extent = arrow_extent::fixed;
  std::int64_t per_second = 1;
  bool utc = false;
  bool as_text = false;  ///< For bytes: `BINARY_AS_TEXT`.
  bool signed_index = true;
  /// For Parquet's INT96, which neither unit of Arrow holds: see `arrow_view::twin`.
  bool nanos_in_twin = false;
  declared_decimal digits{};
  pandas_period period{};
  std::vector<int> type_ids{};  ///< Of a union's children.
  std::string name{};
  bool nullable = true;
  std::vector<arrow_type> children{};  ///< A dictionary's values are its child.
};

[[noreturn]] inline void throw_unsupported_arrow(std::string_view format) {
  throw error({.cause = fmt::format("firn cannot read Arrow's type \"{}\"", format),
               .remedy = "have the column written in another type"});
}

inline std::vector<int> arrow_parameters(std::string_view format, std::size_t at_least) {
  std::vector<int> numbers;
  for (const std::string& part : split(format.substr(format.find(':') + 1), ',')) {
    int number = 0;
    if (std::from_chars(part.data(), part.data() + part.size(), number).ec == std::errc{}) numbers.push_back(number);
  }
  if (numbers.size() < at_least) throw_unsupported_arrow(format);
  return numbers;
}

/// For the formats that have no parameters.
inline bool read_plain_format(std::string_view format, arrow_type& out) {
  using enum arrow_kind;
  using enum arrow_extent;
  struct row {
    std::string_view format;
    arrow_kind kind;
    int width = 0;
    arrow_extent extent = fixed;
  };
  static constexpr auto rows = std::to_array<row>({
      {"n", null},
      {"b", boolean},
      {"c", integer, 1},
      {"s", integer, 2},
      {"i", integer, 4},
      {"l", integer, 8},
      {"C", natural, 1},
      {"S", natural, 2},
      {"I", natural, 4},
      {"L", natural, 8},
      {"e", real, 2},
      {"f", real, 4},
      {"g", real, 8},
      {"u", text, 4, offsets},
      {"U", text, 8, offsets},
      {"vu", text, 16, views},
      {"z", binary, 4, offsets},
      {"Z", binary, 8, offsets},
      {"vz", binary, 16, views},
      {"tdD", arrow_kind::date, 4},
      {"tdm", arrow_kind::date, 8},
      {"tiM", interval, 4},
      {"tiD", interval, 8},
      {"tin", interval, 16},
      {"+s", record},
      {"+l", list, 4, offsets},
      {"+L", list, 8, offsets},
      {"+vl", list, 4, views},
      {"+vL", list, 8, views},
      {"+m", map, 4, offsets},
      {"+r", runs},
  });
  const auto* const found = std::find_if(rows.begin(), rows.end(), [&](const row& r) { return r.format == format; });
  if (found != rows.end()) out = {.kind = found->kind, .width = found->width, .extent = found->extent};
  return found != rows.end();
}

inline bool read_time_format(std::string_view format, arrow_type& out) {
  if (format.size() < 3 || format[0] != 't') return false;
  const std::size_t unit = std::string_view("smun").find(format[2]);
  const std::size_t what = std::string_view("tsD").find(format[1]);
  if (unit == std::string_view::npos || what == std::string_view::npos) return false;
  out = {.kind = std::array{arrow_kind::time, arrow_kind::timestamp, arrow_kind::duration}.at(what),
         .width = what == 0 && unit < 2 ? 4 : 8,
         .per_second = static_cast<std::int64_t>(power_of_ten(3 * static_cast<int>(unit))),
         .utc = format.size() > 4};
  return true;
}

inline arrow_type read_arrow_format(std::string_view format) {
  if (arrow_type result; read_plain_format(format, result) || read_time_format(format, result)) return result;
  if (format.starts_with("w:")) return {.kind = arrow_kind::binary, .width = arrow_parameters(format, 1)[0]};
  if (format.starts_with("+w:")) return {.kind = arrow_kind::list, .width = arrow_parameters(format, 1)[0]};
  if (format.starts_with("+ud:")) return {.kind = arrow_kind::dense_union, .type_ids = arrow_parameters(format, 0)};
  if (format.starts_with("+us:")) return {.kind = arrow_kind::sparse_union, .type_ids = arrow_parameters(format, 0)};
  if (format.starts_with("d:")) {
    const std::vector<int> given = arrow_parameters(format, 2);
    constexpr int most = declared_decimal::max_digits;
    if (given[0] > 0 && given[0] <= most && given[1] >= -most && given[1] <= most) {
      return {
          .kind = arrow_kind::decimal, .width = given.size() > 2 ? given[2] / 8 : 16, .digits = {given[0], given[1]}};
    }
  }
  throw_unsupported_arrow(format);
}

/// The value of a key in a schema's metadata, or "".
inline std::string_view arrow_metadata(const ArrowSchema& from, std::string_view key) {
  const char* at = from.metadata;
  const auto number = [&] {
    std::int32_t result = 0;
    std::memcpy(&result, std::exchange(at, at + sizeof result), sizeof result);
    return static_cast<std::size_t>(result);
  };
  const auto text = [&] {
    const std::size_t size = number();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (std::size_t pairs = at != nullptr ? number() : 0; pairs > 0; --pairs) {
    const bool wanted = text() == key;
    if (const std::string_view found = text(); wanted) return found;
  }
  return {};
}

/// Any other extension is read as the type that stores it.
inline void apply_arrow_extension(const ArrowSchema& from, arrow_type& to) {
  const std::string_view extension = arrow_metadata(from, "ARROW:extension:name");
  if (extension == "arrow.uuid" && to.kind == arrow_kind::binary && to.extent == arrow_extent::fixed &&
      to.width == 16) {
    to.kind = arrow_kind::uuid;
  } else if (extension.ends_with("parquet.variant") && to.kind == arrow_kind::record) {
    to.kind = arrow_kind::variant;
  } else if (extension == "pandas.period" && to.kind == arrow_kind::integer) {
    const std::vector<std::string> parts =
        split(arrow_metadata(from, "ARROW:extension:metadata"), '"');  // {"freq": "D"}
    const auto period = parts.size() > 3 && parts[1] == "freq" ? pandas_period::of(parts[3]) : std::nullopt;
    if (!period) throw_unsupported_arrow("pandas.period " + joined(parts, ""));
    to.kind = arrow_kind::period;
    to.period = *period;
  }
}

inline arrow_type read_arrow_type(const ArrowSchema& from, const options& opts, std::size_t depth = 0) {
  arrow_type result = read_arrow_format(from.format);
  with_text(from.name != nullptr ? from.name : "", opts, [&](std::string_view name) { result.name = name; });
  result.as_text = opts.binary_as_text;
  result.nullable = (from.flags & ARROW_FLAG_NULLABLE) != 0;
  if (from.n_children != 0) check_nesting(depth + 1, opts);
  for (std::int64_t i = 0; i < from.n_children; ++i) {
    result.children.push_back(read_arrow_type(*from.children[i], opts, depth + 1));
  }
  if (from.dictionary != nullptr) {
    result.signed_index = result.kind == arrow_kind::integer;
    result.kind = arrow_kind::dictionary;
    result.children = {read_arrow_type(*from.dictionary, opts, depth + 1)};
  }
  apply_arrow_extension(from, result);
  return result;
}

/// A column that is to be BINARY gets its bytes as they are, whatever `BINARY_AS_TEXT` says.
inline void keep_bytes_if_declared(arrow_type& column, const options& opts) {
  for (const column_options& own : opts.columns) {
    if (own.type != type::binary() || case_folded(own.name) != case_folded(column.name)) continue;
    (column.kind == arrow_kind::dictionary ? column.children[0] : column).as_text = false;
  }
}

/// A type for each column of a struct's schema.
inline std::vector<arrow_type> read_arrow_columns(const ArrowSchema& from, const options& opts) {
  if (std::string_view(from.format) != "+s") throw_usage("Arrow's schema is not that of a record batch");
  std::vector<arrow_type> columns;
  for (std::int64_t i = 0; i < from.n_children; ++i) {
    const ArrowSchema& child = *from.children[i];
    try {
      keep_bytes_if_declared(columns.emplace_back(read_arrow_type(child, opts)), opts);
    } catch (const error& thrown) {
      throw_placed(thrown, child.name != nullptr ? child.name : "", 0);
    }
  }
  return columns;
}

/// The type of the values, however they are encoded.
inline const arrow_type& decoded(const arrow_type& from) {
  const arrow_type* at = &from;
  while (at->kind == arrow_kind::dictionary || at->kind == arrow_kind::runs) at = &at->children.back();
  return *at;
}

inline type type_for(const arrow_type& encoded) {
  const arrow_type& from = decoded(encoded);
  switch (from.kind) {
    case arrow_kind::null: return type::unknown();
    case arrow_kind::boolean: return type::boolean();
    case arrow_kind::integer:
    case arrow_kind::natural:
      if (from.width == 8) return type::number(from.kind == arrow_kind::integer ? 19 : 20);
      return type::number(from.width == 4 ? 10 : (from.width == 2 ? 5 : 3));
    case arrow_kind::real: return type::real();
    case arrow_kind::decimal: return from.digits.type();
    case arrow_kind::date: return type::date();
    case arrow_kind::time: return type::time();
    case arrow_kind::timestamp: return from.utc ? type::timestamp_tz() : type::timestamp_ntz();
    case arrow_kind::text:
    case arrow_kind::uuid: return type::text();
    case arrow_kind::binary: return from.as_text ? type::text() : type::binary();
    case arrow_kind::period: return from.period.type();
    case arrow_kind::list: return type::array();
    case arrow_kind::variant:
    case arrow_kind::dense_union:
    case arrow_kind::sparse_union: return type::variant();
    default: return type::object();
  }
}

inline field field_for(const arrow_type& encoded, const options& opts) {
  const arrow_type& from = decoded(encoded);
  field result{.name = encoded.name, .type = type_for(from)};
  // These have NULLs that their own validity does not show.
  const bool hides_nulls = result.type.kind == kind::unknown || result.type.kind == kind::variant;
  result.nullable = encoded.nullable || hides_nulls;
  if (opts.infer_nested_types && (from.kind == arrow_kind::record || from.kind == arrow_kind::list)) {
    for (const arrow_type& child : from.children) result.children.push_back(field_for(child, opts));
    if (from.kind == arrow_kind::list) result.children.front().name.clear();
  }
  return result;
}

}  // namespace firn::detail
