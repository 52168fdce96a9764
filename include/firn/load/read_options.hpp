#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>

// The options that decide what a file's bytes mean. Load history keeps those that were set, so that a reload reads
// each file as its load did. They are stored as names, each with its value in the forms of binary_io.hpp.
namespace firn::detail {

/// In the place of the options, for rows that a query made of a file.
inline constexpr std::string_view read_by_query = "\xFF";

/// Calls `use` with the stored name and the member of each.
template <class Use>
void for_each_read_option(const Use& use) {
  use("ALIGNED_COLUMNS", &options::aligned_columns);
  use("ALLOW_DUPLICATE", &options::allow_duplicate);
  use("ALLOW_STRAY_QUOTES", &options::allow_stray_quotes);
  use("BINARY_AS_TEXT", &options::binary_as_text);
  use("BINARY_FORMAT", &options::binary_format);
  use("COLUMN_COUNT", &options::column_count);
  use("COLUMN_LIST", &options::column_list);
  use("COLUMN_OPTIONS", &options::columns);
  use("COLUMNS", &options::selected_columns);
  use("COMMENT", &options::comment);
  use("COMPRESSION", &options::compression);
  use("DATE_FORMAT", &options::date_format);
  use("DECIMAL_SEPARATOR", &options::decimal_separator);
  use("DISABLE_AUTO_CONVERT", &options::disable_auto_convert);
  use("EMPTY_FIELD_AS_NULL", &options::empty_field_as_null);
  use("ENABLE_OCTAL", &options::enable_octal);
  use("ENCODING", &options::encoding);
  use("ERROR_ON_COLUMN_COUNT_MISMATCH", &options::error_on_column_count_mismatch);
  use("ESCAPE", &options::escape);
  use("ESCAPE_LETTERS", &options::escape_letters);
  use("ESCAPE_UNENCLOSED_FIELD", &options::escape_unenclosed_field);
  use("FALSE_VALUES", &options::false_values);
  use("FIELD_DELIMITER", &options::field_delimiter);
  use("FIELD_OPTIONALLY_ENCLOSED_BY", &options::field_optionally_enclosed_by);
  use("FLATTEN_OBJECTS", &options::flatten_objects);
  use("IGNORE_CASE", &options::ignore_case);
  use("INCLUDE_METADATA", &options::include_metadata);
  use("INFER_NESTED_TYPES", &options::infer_nested_types);
  use("MATCH_BY_COLUMN_NAME", &options::match_by_column_name);
  use("MATCHING", &options::matching);
  use("MAX_COLUMNS", &options::max_columns);
  use("MAX_EXPANSION", &options::max_expansion);
  use("MAX_NESTING", &options::max_nesting);
  use("MAX_RECORD_SIZE", &options::max_record_size);
  use("MULTI_LINE", &options::multi_line);
  use("NULL_IF", &options::null_if);
  use("NULL_IF_QUOTED", &options::null_if_quoted);
  use("NULL_MARKERS", &options::null_markers);
  use("PARSE_HEADER", &options::parse_header);
  use("PARTITIONS", &options::partitions);
  use("PRESERVE_SPACE", &options::preserve_space);
  use("RECORD_COLUMN", &options::record_column);
  use("RECORD_DELIMITER", &options::record_delimiter);
  use("RECORD_PATH", &options::record_path);
  use("REJECTS", &options::rejects);  // To know a file of mended rows.
  use("REPLACE_INVALID_CHARACTERS", &options::replace_invalid_characters);
  use("RESCUE", &options::rescue);
  use("SHEET", &options::sheet);
  use("SKIP_BLANK_LINES", &options::skip_blank_lines);
  use("SKIP_BYTE_ORDER_MARK", &options::skip_byte_order_mark);
  use("SKIP_FOOTER", &options::skip_footer);
  use("SKIP_HEADER", &options::skip_header);
  use("SKIP_HEADER_BY_LINES", &options::skip_header_by_lines);
  use("SNOWFLAKE_SPELLINGS", &options::snowflake_spellings);
  use("STRIP_NULL_ELEMENTS", &options::strip_null_elements);
  use("STRIP_NULL_VALUES", &options::strip_null_values);
  use("STRIP_OUTER_ARRAY", &options::strip_outer_array);
  use("STRIP_OUTER_ELEMENT", &options::strip_outer_element);
  use("TIME_FORMAT", &options::time_format);
  use("TIMESTAMP_FORMAT", &options::timestamp_format);
  use("TRAILING_DELIMITER", &options::trailing_delimiter);
  use("TRIM_SPACE", &options::trim_space);
  use("TRUE_VALUES", &options::true_values);
  use("TWO_DIGIT_CENTURY_START", &options::two_digit_century_start);
  use("TYPE", &options::type);
  use("USE_LOGICAL_TYPE", &options::use_logical_type);
}

void transfer(auto& io, form_of<binary_format> auto& f) { io.choice(f, binary_format::utf8); }
void transfer(auto& io, form_of<partitions> auto& p) { io.choice(p, partitions::hive); }
void transfer(auto& io, form_of<match_by_column_name> auto& m) { io.choice(m, match_by_column_name::case_insensitive); }
void transfer(auto& io, form_of<std::pair<std::string, metadata>> auto& m) {
  io(m.first);
  io.choice(m.second, metadata::start_scan_time);
}
/// Without the type, which the table keeps.
void transfer(auto& io, form_of<column_options> auto& c) {
  io(c.name, c.date_format, c.decimal_separator, c.rename_to, c.time_format, c.timestamp_format);
}

/// Empty if none is set.
[[FIRN_SMALL]] inline std::string stored_read_options(options opts) {
  for (column_options& own : opts.columns) own.type.reset();
  std::erase_if(opts.columns, [](const column_options& own) { return own == column_options{own.name}; });
  const options unset;
  binary_writer out;
  for_each_read_option([&](std::string_view name, auto member) {
    if (opts.*member != unset.*member) out(name, opts.*member);
  });
  return std::move(out.bytes());
}

inline void unset_read_options(options& opts) {
  const options unset;
  for_each_read_option([&](std::string_view /*name*/, auto member) { opts.*member = unset.*member; });
}

/// Sets the options that `stored` holds. Those for single columns are added to the ones that are there.
[[FIRN_SMALL]] inline void apply_read_options(options& opts, std::string_view stored) {
  std::vector<column_options> columns = std::exchange(opts.columns, {});
  for (binary_reader in(stored, "the table's load history"); !in.rest().empty();) {
    const auto wanted = in.read<std::string>();
    bool is_known = false;
    for_each_read_option([&](std::string_view name, auto member) {
      if (name == wanted) in(opts.*member);
      is_known = is_known || name == wanted;
    });
    if (is_known) continue;
    throw error({.cause = fmt::format("a file was loaded with the option {}, which this firn lacks", wanted),
                 .remedy = "use a newer firn"});
  }
  opts.columns.insert(opts.columns.begin(), columns.begin(), columns.end());
}

}  // namespace firn::detail
