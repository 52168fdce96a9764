#pragma once

#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <firn/sql/catalog/clauses.hpp>
#include <firn/sql/catalog/result.hpp>
#include <firn/sql/loading/kept_settings.hpp>

// File formats. They start from Snowflake's defaults, so nothing is detected but the compression.
namespace firn::detail::sql {

struct format_default {
  std::string_view name;
  std::string_view types;  ///< Each between spaces.
  std::string_view text;   ///< As `set_option` takes it.
};

inline constexpr std::string_view format_types = " CSV JSON AVRO ORC PARQUET XML XLSX ";

inline constexpr auto format_defaults = std::to_array<format_default>({
    {"COMPRESSION", format_types, "AUTO"},
    {"RECORD_DELIMITER", " CSV ", "\\n"},
    {"FIELD_DELIMITER", " CSV ", ","},
    {"PARSE_HEADER", " CSV ", "false"},
    {"SKIP_HEADER", " CSV ", "0"},
    {"SKIP_HEADER_BY_LINES", " CSV ", "true"},
    {"SKIP_BLANK_LINES", " CSV ", "false"},
    {"FIELD_OPTIONALLY_ENCLOSED_BY", " CSV ", "NONE"},
    {"ESCAPE", " CSV ", "NONE"},
    {"ESCAPE_UNENCLOSED_FIELD", " CSV ", "\\\\"},
    {"EMPTY_FIELD_AS_NULL", " CSV ", "true"},
    {"ERROR_ON_COLUMN_COUNT_MISMATCH", " CSV ", "true"},
    {"ALLOW_STRAY_QUOTES", " CSV ", "false"},
    {"TRAILING_DELIMITER", " CSV ", "false"},
    {"ENCODING", " CSV ", "UTF8"},
    {"MULTI_LINE", " CSV JSON ", "true"},
    {"DATE_FORMAT", " CSV JSON ", "AUTO"},
    {"TIME_FORMAT", " CSV JSON ", "AUTO"},
    {"TIMESTAMP_FORMAT", " CSV JSON ", "AUTO"},
    {"BINARY_FORMAT", " CSV JSON ", "HEX"},
    {"TRIM_SPACE", " CSV JSON AVRO ORC PARQUET ", "false"},
    {"NULL_IF", " CSV JSON AVRO ORC PARQUET ", "\\N"},
    {"SNOWFLAKE_SPELLINGS", format_types, "true"},
    {"REPLACE_INVALID_CHARACTERS", format_types, "false"},
    {"SKIP_BYTE_ORDER_MARK", " CSV JSON XML ", "true"},
    {"STRIP_OUTER_ARRAY", " JSON ", "false"},
    {"STRIP_NULL_VALUES", " JSON ", "false"},
    {"STRIP_NULL_ELEMENTS", " JSON ", "true"},
    {"ALLOW_DUPLICATE", " JSON ", "false"},
    {"ENABLE_OCTAL", " JSON ", "false"},
    {"BINARY_AS_TEXT", " PARQUET ", "true"},
    {"USE_LOGICAL_TYPE", " PARQUET ", "false"},
    {"USE_VECTORIZED_SCANNER", " PARQUET ", "false"},
    {"STRIP_OUTER_ELEMENT", " XML ", "false"},
    {"PRESERVE_SPACE", " XML ", "false"},
    {"DISABLE_AUTO_CONVERT", " XML ", "false"},
});

inline std::string type_of_format(const setting_list& format) {
  const setting* given = find_setting(format, "TYPE");
  if (given == nullptr) return "CSV";
  if (text_of(*given).find(' ') == std::string::npos && is_among(given->text, format_types))
    return upper_case(given->text);
  throw_at(given->value_at, fmt::format("there is no file format of TYPE {}", shortened(given->text)),
           "TYPE is CSV, JSON, AVRO, ORC, PARQUET, XML or XLSX");
}

/// Whether it says what to do with files rather than how they are written.
inline bool is_copy_option(const setting& given) {
  if (given.key.empty() || given.key.find('.') != std::string::npos) return false;
  const std::string_view group = at_place(given.at, [&] { return option_named(given.key).info.group; });
  return group == "loading" || is_among(given.key, " FILES PATTERN MAX_FILE_COUNT ENFORCE_LENGTH TRUNCATECOLUMNS ");
}

/// Refuses an option that a reader of this type would ignore. A stored one, which has no place, was accepted before.
inline void require_for_type(const setting& given, const std::string& type) {
  if (given.at.line == 0 || type == "XLSX" || is_among(given.key, " ENCODING SKIP_BYTE_ORDER_MARK ")) return;
  for (const format_default& row : format_defaults) {
    if (row.name != given.key || is_among(type, row.types) || equals_ignoring_case(given.text, row.text)) continue;
    throw_at(given.at, fmt::format("{} is no option of TYPE = {}", given.key, type),
             fmt::format("leave it out: it is for {}", joined(split(trimmed(row.types), ' '), ", ")));
  }
}

inline options format_options(const setting_list& format) {
  options opts{.comment = "",
               .escape_letters = find_setting(format, "ESCAPE_UNENCLOSED_FIELD") != nullptr,
               .skip_footer = 0,
               .type = type_of_format(format)};
  for (const format_default& row : format_defaults) {
    if (is_among(opts.type, row.types)) set_option(opts, row.name, row.text);
  }
  for (const setting& given : format) {
    // Two are for unloading, and the others have no effect in Snowflake either.
    if (is_among(given.key, " FILE_EXTENSION VALIDATE_UTF8 SNAPPY_COMPRESSION DISABLE_SNOWFLAKE_DATA ")) continue;
    if (is_copy_option(given)) throw_at(given.at, given.key + " is no part of a file format", "give it to COPY");
    if (find_setting(format, "TYPE") != nullptr) require_for_type(given, opts.type);
    apply(given, opts);
  }
  if (const setting* scanner = find_setting(format, "USE_VECTORIZED_SCANNER")) apply(*scanner, opts);
  if (opts.parse_header == true && opts.skip_header.value_or(0) != 0) {
    throw_at(find_setting(format, "SKIP_HEADER")->at, "SKIP_HEADER cannot be used with PARSE_HEADER",
             "leave it out: PARSE_HEADER takes the first row");
  }
  return opts;
}

/// How the options say that values of a kind are written, as TO_DATE and TO_CHAR take it. Empty for the usual way.
inline std::string format_for(kind of, const options& opts) {
  if (of == kind::date) return opts.date_format;
  if (of == kind::time) return opts.time_format;
  if (is_timestamp(of)) return opts.timestamp_format;
  if (of != kind::binary || opts.binary_format == binary_format::hex) return {};
  return opts.binary_format == binary_format::base64 ? "BASE64" : "UTF8";
}

/// The part of `FILE_FORMAT = ...` that names a stored format, or null.
template <class Setting>
Setting* format_name_in(Setting& clause) {
  if (clause.form != setting_form::list) return &clause;
  for (Setting& item : clause.items) {
    if (item.key == "FORMAT_NAME" || (item.key.empty() && clause.items.size() == 1)) return &item;
  }
  return nullptr;
}

inline setting_list inline_options(const setting& clause) {
  setting_list given;
  for (const setting& item : clause.items) {
    if (&item != format_name_in(clause)) given.push_back(item);
  }
  return given;
}

/// What `FILE_FORMAT = ...` stands for now. With no clause it is CSV.
inline setting_list format_settings(const session_state& session, const setting* clause) {
  setting_list all;
  if (clause == nullptr) return all;
  if (const setting* named = format_name_in(*clause)) {
    const object_name name = resolved(session, name_of(*named));
    all = kept_settings(at_place(named->value_at, [&] { return require_object(session.db, "FILE FORMAT", name); }));
  }
  for (setting& given : inline_options(*clause)) all.push_back(std::move(given));
  return all;
}

/// The clause as a stage or a table keeps it: checked, and with a name that means the same in any schema.
inline setting lasting_format(const session_state& session, setting clause) {
  static_cast<void>(format_options(inline_options(clause)));
  if (setting* named = format_name_in(clause)) {
    named->text = spelled(resolved(session, name_of(*named)));
    named->form = setting_form::name;
  }
  return clause;
}

inline void define_file_format(session_state& /*session*/, cursor& in, catalog_object& format) {
  const setting_list given = parse_settings(in);
  in.expect_end();
  setting_list all = kept_settings(format);
  for (const setting& one : given) {
    keep(one, format);
    if (one.key != "COMMENT") all.push_back(one);
  }
  static_cast<void>(format_options(all));
}

inline std::vector<value> show_file_format(session_state& /*session*/, const catalog_object& format) {
  const setting_list all = kept_settings(format);
  std::vector<std::string> given;
  for (const setting& one : all) given.push_back(one.key + " = " + written_value(one));
  return {type_of_format(all), joined(given, " ")};
}

inline std::string shown_value(const setting& given) {
  return given.form == setting_form::list ? '[' + joined(texts_of(given), ", ") + ']' : given.text;
}

/// Rows of a property, its type, its value and its default.
inline std::vector<result_row> format_properties(const setting_list& format) {
  const std::string type = type_of_format(format);
  std::vector<result_row> rows{{std::string("TYPE"), std::string("String"), type, std::string("CSV")}};
  const auto add = [&](std::string_view name, const std::string& otherwise) {
    const setting* given = find_setting(format, name);
    const bool is_flag = otherwise == "true" || otherwise == "false";
    std::string shown = given != nullptr ? shown_value(*given) : otherwise;
    if (is_flag) shown = flag_of(format, name, otherwise == "true") ? "true" : "false";
    const char* takes = name == "NULL_IF" ? "List" : (name == "SKIP_HEADER" ? "Integer" : "String");
    rows.push_back({std::string(name), std::string(is_flag ? "Boolean" : takes), shown, otherwise});
  };
  for (const format_default& row : format_defaults) {
    if (is_among(type, row.types)) add(row.name, row.name == "NULL_IF" ? "[\\N]" : std::string(row.text));
  }
  for (const setting& given : format) {
    const auto is_shown = [&](const result_row& row) { return row[0] == value(given.key); };
    if (std::none_of(rows.begin(), rows.end(), is_shown)) add(given.key, "");
  }
  return rows;
}

inline constexpr std::string_view property_columns = "property, property_type, property_value, property_default";

inline frame describe_file_format(session_state& /*session*/, const catalog_object& format) {
  return result_of(property_columns, format_properties(kept_settings(format)));
}

}  // namespace firn::detail::sql
