#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/builder.hpp>
#include <firn/column/cast.hpp>
#include <firn/column/variant.hpp>
#include <firn/core/error.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/unicode.hpp>
#include <firn/text/parse.hpp>
#include <firn/text/snowflake_text.hpp>

namespace firn::detail {

/// The text of a string, also of one in a VARIANT. For a timestamp, that of a number in a VARIANT too.
inline std::optional<std::string> text_to_read(const value& item, kind to) {
  if (const auto* text = std::get_if<std::string>(&item)) return *text;
  const auto* held = std::get_if<nested>(&item);
  if (held == nullptr) return std::nullopt;
  const nested_view view(*held);
  const bool is_read =
      view.kind() == kind::text || (is_timestamp(to) && (view.kind() == kind::number || view.kind() == kind::bigint));
  return is_read ? std::optional(to_string(view.scalar())) : std::nullopt;
}

/// How SQL assigns a value. Text is spelled as Snowflake reads it, and `01/02/2024` is read in the `Order`, if that is
/// not `none`. A session's zone is UTC, so a time in UTC and one with no zone stand for each other.
template <spelling Order = spelling::month_first>
std::optional<value> cast_in_utc(const value& item, const type& to) {
  if (const auto text = has_offsets(to.kind) ? std::nullopt : text_to_read(item, to.kind)) {
    value read = parse_as(*text, to, Order, {.in_utc = true, .epochs = true, .snowflake = true, .groups = false});
    return is_null(read) ? std::nullopt : std::optional(std::move(read));
  }
  if (auto exact = cast_value(item, to)) return exact;
  const bool needs_zone = to.kind == kind::timestamp_tz;
  if (!needs_zone && to.kind != kind::timestamp_ntz && to.kind != kind::date) return std::nullopt;
  const auto other = cast_value(item, needs_zone ? type::timestamp_ntz() : type::timestamp_tz());
  if (!other) return std::nullopt;
  if (needs_zone) return zoned_timestamp{std::get<timestamp>(*other)};
  const auto& zoned = std::get<zoned_timestamp>(*other);
  return zoned.offset_minutes == 0 ? cast_value(zoned.utc, to) : std::nullopt;
}

/// Whether one of the values is a date such as `03/13/2024`, which can only be month first.
inline bool shows_month_first(const column& values) {
  for (std::size_t row = 0; has_offsets(values.type().kind) && row < values.size(); ++row) {
    const auto text = text_to_read(values.at(row), kind::date);
    const auto moment = text ? split_moment(trimmed(*text)) : std::nullopt;
    if (moment && !moment->day_first) return true;
  }
  return false;
}

/// Older writers leave strings unannotated, so bytes that are loaded into TEXT are its characters and not hex digits.
inline std::optional<value> bytes_as_text(const value& item, const type& /*to*/) {
  const auto* held = std::get_if<binary>(&item);
  if (held == nullptr) return item;
  return is_utf8(held->bytes) ? std::optional<value>(held->bytes) : std::nullopt;
}

/// The one wording of a broken NOT NULL.
[[gnu::cold]] inline diagnostic null_refused(std::string column) {
  return {.cause = "the value is NULL, but the column is NOT NULL",
          .column = std::move(column),
          .remedy = "give it a value, or drop NOT NULL from the column"};
}

[[gnu::cold]] inline diagnostic null_key_refused(std::string column) {
  return {.cause = "the row has no value in this column, which is part of the key",
          .column = std::move(column),
          .option = "ON_ERROR",
          .remedy = "give it one"};
}

[[noreturn]] inline void refuse_misfit(const value& item, const field& to) {
  const std::string text = to_string(item);
  throw error({.cause = fmt::format("'{}' does not fit {}", shortened(text), to.type),
               .column = to.name,
               .value = text,
               .remedy = "cast it, or give the column a type that holds it: SET DATA TYPE in SQL, retype in C++"});
}

/// What a table asks of a column's values beyond their type, and gives rows that have none. Loads, INSERT and frames
/// all go by it.
struct column_constraints {
  std::uint64_t length = 0;  ///< The most code points of TEXT, or bytes of BINARY. 0 for any number.
  bool cuts = false;         ///< Whether a longer value is cut instead of refused.
  /// For a nested column: reads a CSV field as JSON, or gives NULL. Without it such a field is a string.
  value (*parse_json)(std::string_view) = nullptr;
  bool in_utc = false;                   ///< Whether values are read and cast as by `cast_in_utc`.
  bool doubts_dates = false;             ///< With `in_utc`: whether dates that all read both ways are refused.
  bool keeps_not_null = false;           ///< Whatever the table's policy allows.
  bool could_cut = false;                ///< Whether the call has the option TRUNCATECOLUMNS.
  bool is_numbered = false;              ///< Whether the commit numbers the rows that lack it: AUTOINCREMENT.
  std::string default_text{};            ///< The default, as SQL. Empty for none.
  std::optional<value> default_value{};  ///< Nothing if only SQL can compute it.

  [[nodiscard]] bool has_default() const { return !default_text.empty() || is_numbered; }

  /// The value of a row that lacks the column.
  [[nodiscard]] const value& default_for(const field& of) const {
    if (default_value) return *default_value;
    if (is_numbered) {
      throw error({.cause = "some rows have this AUTOINCREMENT column, and others lack it",
                   .column = of.name,
                   .remedy = "give it in all rows of a file, or in none"});
    }
    throw error({.cause = fmt::format("a row lacks this column, and only SQL can compute its default, {}",
                                      shortened(default_text)),
                 .column = of.name,
                 .remedy = "give the rows that column, or use SQL's INSERT or COPY INTO with a column list"});
  }

  /// The values in the column's type: all of them unchanged, or it throws.
  [[nodiscard]] column admitted(const column& values, const field& to) const {
    cast_result made = cast(values, to.type);
    if (!made.failed_rows.empty()) refuse_misfit(values.at(made.failed_rows.front()), to);
    if (!to.nullable && made.values.null_count() != 0) throw error(null_refused(to.name));
    for (std::size_t row = 0; length != 0 && row < values.size(); ++row) {
      if (made.values.is_null(row) || !is_too_long(made.values.get<std::string_view>(row), to.type.kind)) continue;
      throw error(too_long(to.name, to_string(made.values.at(row))));
    }
    return std::move(made.values);
  }

  [[nodiscard]] cast_result cast(const column& values, const type& to) const {
    if (values.type().kind == kind::binary && to.kind == kind::text) return detail::cast(values, to, bytes_as_text);
    if (!in_utc) return detail::cast(values, to);
    if (!doubts_dates) return detail::cast(values, to, cast_in_utc<>);
    cast_result certain = detail::cast(values, to, cast_in_utc<spelling::none>);
    if (certain.failed_rows.empty() || !shows_month_first(values)) return certain;
    return detail::cast(values, to, cast_in_utc<>);
  }

  [[nodiscard]] bool refuses_long() const { return length != 0 && !cuts; }

  /// As much of a stored value as the column holds.
  [[nodiscard]] std::string_view head_of(std::string_view bytes, kind of) const {
    if (length == 0 || bytes.size() <= length) return bytes;
    std::size_t end = of == kind::binary ? length : 0;
    for (std::uint64_t left = of == kind::binary ? 0 : length; left != 0 && end < bytes.size(); --left) {
      end += first_code_point(bytes.substr(end)).size;
    }
    return bytes.substr(0, end);
  }

  [[nodiscard]] bool is_too_long(std::string_view bytes, kind of) const {
    return head_of(bytes, of).size() != bytes.size();
  }

  [[nodiscard]] column cut(const column& values) const {
    if (!cuts || length == 0 || !has_offsets(values.type().kind)) return values;
    column_builder heads(values.type());
    for (std::size_t row = 0; row < values.size(); ++row) {
      values.is_null(row) ? heads.append_null()
                          : heads.append(head_of(values.get<std::string_view>(row), values.type().kind));
    }
    return heads.finish();
  }

  [[nodiscard]] diagnostic too_long(std::string column, std::string_view text) const {
    return {.cause = fmt::format("'{}' is longer than the column's length of {}", shortened(text), length),
            .column = std::move(column),
            .value = std::string(text),
            .option = could_cut ? "TRUNCATECOLUMNS" : "",
            .remedy = could_cut ? "make the column longer, or set TRUNCATECOLUMNS=true to cut such values"
                                : "shorten it, or make the column longer"};
  }
};

}  // namespace firn::detail
