#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include <firn/infer/unite.hpp>
#include <firn/text/moment_format.hpp>
#include <firn/text/number.hpp>

// Why a column that nearly had a type is TEXT or VARIANT, and the option that would change that.
namespace firn::detail {

inline bool has_two_digit_year(std::string_view text) {
  constexpr std::array<std::string_view, 6> formats{"DD/MM/YY", "MM/DD/YY",  "DD-MM-YY",
                                                    "MM-DD-YY", "DD-MON-YY", "DD.MM.YY"};
  const std::string_view day = trimmed(text).substr(0, trimmed(text).find(' '));
  if (day.size() < 8 && day.find('.') != std::string_view::npos) return false;  // `1.2.10` is a version.
  return std::any_of(formats.begin(), formats.end(),
                     [&](std::string_view format) { return format_reader(day, format).moment().has_value(); });
}

/// Whether a value would have had the column's earlier type, had it been spelled as the values before it.
inline bool is_spelled_otherwise(std::string_view text, kind earlier) {
  text = trimmed(text);
  if (is_numeric(earlier)) {
    return text.find_first_of(".,") != std::string_view::npos && (split_number(text, '.') || split_number(text, ','));
  }
  const auto moment = earlier == kind::date || is_timestamp(earlier) ? split_moment(text) : std::nullopt;
  return moment && moment->layout != date_layout::iso;
}

inline std::optional<diagnostic> lost_type_note(const united_column& column) {
  if (!takes_anything(column.field.type) || !column.forced_by) return std::nullopt;
  const witness& cause = *column.forced_by;
  const bool had_type = column.earlier && !takes_anything(column.earlier->type);
  const bool short_year = has_two_digit_year(cause.value);
  if (!had_type && !short_year) return std::nullopt;
  diagnostic note{.cause = fmt::format("it is {} because of '{}'", column.field.type, cause.value),
                  .file = cause.file,
                  .line = cause.line,
                  .column = column.field.name,
                  .value = cause.value,
                  .reason = had_type ? fmt::format("{} had made it {}", *column.earlier, column.earlier->type)
                                     : "a year of two digits is not guessed",
                  .option = "NULL_IF",
                  .remedy = "if that value means missing, add it to NULL_IF; or declare the column's type"};
  const bool respelled = had_type && is_spelled_otherwise(cause.value, column.earlier->type.kind);
  if (respelled && is_numeric(column.earlier->type.kind)) {
    note.option = "DECIMAL_SEPARATOR";
    note.remedy =
        "if the file mixes decimal marks, correct it, or set DECIMAL_SEPARATOR and declare the column's type to find "
        "the odd rows";
  } else if (respelled || short_year) {
    note.option = "DATE_FORMAT";
    note.remedy = "to read such dates, set DATE_FORMAT or TIMESTAMP_FORMAT to their form, such as DD/MM/YY";
  }
  return note;
}

}  // namespace firn::detail
