#pragma once

#include <array>
#include <span>
#include <string_view>

#include <firn/core/option_value.hpp>
#include <firn/core/options.hpp>
#include <firn/core/pattern.hpp>

namespace firn {

/// What the manual says of an option.
struct option_info {
  std::string_view group;
  std::string_view name;
  std::string_view takes;          ///< The kind of value, or the words to choose from.
  std::string_view default_value;  ///< As `set_option` takes it.
  std::string_view help;
};

namespace detail {

struct option_row {
  option_info info;
  void (*set)(options&, const option_value&);
};

/// A kind of value: how it is read, and what the manual calls it.
template <auto Read>
struct value_kind {
  std::string_view takes;
};

namespace as {

inline constexpr value_kind<&option_value::flag> flag{"TRUE, FALSE"};
inline constexpr value_kind<&option_value::detected_flag> detected_flag{"TRUE, FALSE"};
inline constexpr value_kind<&option_value::count> count{"a count"};
inline constexpr value_kind<&option_value::optional_count> optional_count{"a count"};
inline constexpr value_kind<&option_value::positive_count> positive_count{"a count from 1"};
inline constexpr value_kind<&option_value::optional_positive_count> optional_positive_count{"a count from 1"};
inline constexpr value_kind<&option_value::positive_size> positive_size{"a size"};
inline constexpr value_kind<&option_value::optional_size> optional_size{"a size"};
inline constexpr value_kind<&option_value::seconds> seconds{"seconds, such as 0.5"};
inline constexpr value_kind<&option_value::as_written> text{"a text"};
inline constexpr value_kind<&option_value::unless_auto> format{"a format"};
inline constexpr value_kind<&option_value::keyword> keyword{"a name"};
inline constexpr value_kind<&option_value::encoding> encoding{"a name"};
inline constexpr value_kind<&option_value::decimal_separator> decimal_separator{"a point or a comma"};
inline constexpr value_kind<&option_value::detected_characters> detected_characters{"characters"};
inline constexpr value_kind<&option_value::list> list{"a list"};
inline constexpr value_kind<&option_value::metadata_columns> metadata_columns{"a list of COLUMN=METADATA$NAME"};
inline constexpr value_kind<&option_value::name_matching> name_matching{"NONE, CASE_SENSITIVE, CASE_INSENSITIVE"};
inline constexpr value_kind<&option_value::error_action> error_action{
    "ABORT_STATEMENT, CONTINUE, SKIP_FILE, SKIP_FILE_n, SKIP_FILE_n%"};
inline constexpr value_kind<&option_value::validation> validation{"RETURN_ERRORS, RETURN_ALL_ERRORS, RETURN_n_ROWS"};

constexpr value_kind<&option_value::policy> policy(std::string_view names) { return {names}; }
/// `words` are in the order of the enumerators.
template <class Enum>
constexpr value_kind<&option_value::enumerator<Enum>> choice(std::string_view words) {
  return {words};
}

}  // namespace as

template <auto Member, auto Read>
constexpr option_row option_for(std::string_view group, std::string_view name, value_kind<Read> kind,
                                std::string_view default_value, std::string_view help) {
  return {{group, name, kind.takes, default_value, help},
          [](options& opts, const option_value& given) { opts.*Member = (given.*Read)(); }};
}

/// The one table of options, in the manual's order.
inline constexpr auto option_rows = std::to_array<option_row>({
    option_for<&options::type>("input", "TYPE", as::keyword, "AUTO",
                               "The file format: CSV, JSON, PARQUET, ORC, AVRO, XML or XLSX"),
    option_for<&options::compression>("input", "COMPRESSION", as::keyword, "AUTO",
                                      "GZIP, ZSTD, BZ2, XZ, BROTLI, DEFLATE, RAW_DEFLATE or NONE"),
    option_for<&options::encoding>("input", "ENCODING", as::encoding, "UTF8",
                                   "The character set of a text file, such as WINDOWS1252 or UTF16; never guessed"),
    option_for<&options::replace_invalid_characters>(
        "input", "REPLACE_INVALID_CHARACTERS", as::flag, "FALSE",
        "Reads bytes that are not UTF-8 as U+FFFD instead of refusing them"),
    option_for<&options::skip_byte_order_mark>("input", "SKIP_BYTE_ORDER_MARK", as::flag, "TRUE",
                                               "Drops a byte-order mark at the start of a file"),
    option_for<&options::selected_columns>("input", "COLUMNS", as::list, "",
                                           "Reads only these columns of each file; `selected_columns` in C++"),
    option_for<&options::files>("input", "FILES", as::list, "", "Reads only these files of a folder or prefix"),
    option_for<&options::pattern>("input", "PATTERN", as::text, "",
                                  "Reads only files whose whole path matches this regular expression"),
    option_for<&options::sheet>("input", "SHEET", as::text, "",
                                "The sheet of a workbook, by name or by number from 1; by default the first"),
    option_for<&options::max_file_count>("input", "MAX_FILE_COUNT", as::optional_positive_count, "NONE",
                                         "Infers from the first so many files"),
    option_for<&options::partitions>("input", "PARTITIONS", as::choice<partitions>("none, hive"), "none",
                                     "With hive, day=2024-03-31/ in a path becomes a typed column"),

    option_for<&options::field_delimiter>("csv", "FIELD_DELIMITER", as::detected_characters, "AUTO",
                                          "What separates fields"),
    option_for<&options::record_delimiter>("csv", "RECORD_DELIMITER", as::detected_characters, "AUTO",
                                           "What ends a record"),
    option_for<&options::field_optionally_enclosed_by>("csv", "FIELD_OPTIONALLY_ENCLOSED_BY", as::detected_characters,
                                                       "AUTO", "The quote"),
    option_for<&options::escape>("csv", "ESCAPE", as::detected_characters, "AUTO",
                                 "The escape within quotes; with NONE, a quote is doubled"),
    option_for<&options::escape_unenclosed_field>("csv", "ESCAPE_UNENCLOSED_FIELD", as::detected_characters, "AUTO",
                                                  "The escape outside quotes"),
    option_for<&options::escape_letters>("csv", "ESCAPE_LETTERS", as::flag, "TRUE",
                                         "Whether n, r and t after a given ESCAPE_UNENCLOSED_FIELD are LF, CR and tab"),
    option_for<&options::aligned_columns>("csv", "ALIGNED_COLUMNS", as::flag, "FALSE",
                                          "Takes all spaces after a delimiter, or before a row, for padding"),
    option_for<&options::allow_stray_quotes>("csv", "ALLOW_STRAY_QUOTES", as::detected_flag, "AUTO",
                                             "Whether a quote that closes no field is data instead of an error"),
    option_for<&options::comment>("csv", "COMMENT", as::detected_characters, "AUTO",
                                  "Lines that begin with this are skipped"),
    option_for<&options::parse_header>("csv", "PARSE_HEADER", as::detected_flag, "AUTO",
                                       "Whether the first row names the columns"),
    option_for<&options::skip_header>("csv", "SKIP_HEADER", as::optional_count, "AUTO", "Lines to drop at the start"),
    option_for<&options::skip_header_by_lines>(
        "csv", "SKIP_HEADER_BY_LINES", as::flag, "FALSE",
        "Whether SKIP_HEADER counts line breaks even under another RECORD_DELIMITER"),
    option_for<&options::skip_footer>("csv", "SKIP_FOOTER", as::optional_count, "AUTO", "Lines to drop at the end"),
    option_for<&options::skip_blank_lines>("csv", "SKIP_BLANK_LINES", as::flag, "TRUE",
                                           "With FALSE, a blank line is a row of one field"),
    option_for<&options::trailing_delimiter>("csv", "TRAILING_DELIMITER", as::detected_flag, "AUTO",
                                             "Whether every row ends in a delimiter that adds no column"),
    option_for<&options::column_count>("csv", "COLUMN_COUNT", as::optional_positive_count, "AUTO",
                                       "How many fields a row has; AUTO is as many as the first"),
    option_for<&options::error_on_column_count_mismatch>(
        "csv", "ERROR_ON_COLUMN_COUNT_MISMATCH", as::flag, "TRUE",
        "With FALSE, extra fields are dropped and missing ones are NULL"),
    option_for<&options::empty_field_as_null>("csv", "EMPTY_FIELD_AS_NULL", as::flag, "TRUE",
                                              "With FALSE, an empty field is an empty text"),
    option_for<&options::multi_line>("csv", "MULTI_LINE", as::flag, "TRUE",
                                     "With FALSE, a line break inside a CSV or JSON record is an error"),

    option_for<&options::strip_outer_array>("json", "STRIP_OUTER_ARRAY", as::detected_flag, "AUTO",
                                            "Whether the elements of an outer array are the rows"),
    option_for<&options::strip_null_values>("json", "STRIP_NULL_VALUES", as::flag, "FALSE",
                                            "Drops members whose value is null"),
    option_for<&options::strip_null_elements>(
        "json", "STRIP_NULL_ELEMENTS", as::flag, "FALSE",
        "With STRIP_NULL_VALUES, null in an array is SQL's NULL, and is dropped at the array's end"),
    option_for<&options::allow_duplicate>("json", "ALLOW_DUPLICATE", as::flag, "FALSE",
                                          "The last of a repeated key wins, instead of being an error"),
    option_for<&options::enable_octal>("json", "ENABLE_OCTAL", as::flag, "FALSE",
                                       "Reads a number with a leading zero as octal"),
    option_for<&options::flatten_objects>(
        "json", "FLATTEN_OBJECTS", as::flag, "FALSE",
        "Makes a column of each member of an object, as in user.geo.lat; arrays stay whole"),
    option_for<&options::record_path>("json", "RECORD_PATH", as::text, "",
                                      "The keys that lead to the rows inside an envelope, as in result.items"),
    option_for<&options::record_column>("json", "RECORD_COLUMN", as::text, "",
                                        "Puts each whole record in one VARIANT column of this name"),

    option_for<&options::strip_outer_element>("xml", "STRIP_OUTER_ELEMENT", as::flag, "FALSE",
                                              "The root's children are the rows"),
    option_for<&options::preserve_space>("xml", "PRESERVE_SPACE", as::flag, "FALSE", "Keeps the spaces around text"),
    option_for<&options::disable_auto_convert>("xml", "DISABLE_AUTO_CONVERT", as::flag, "FALSE",
                                               "Leaves numbers and booleans as text"),

    option_for<&options::binary_as_text>("parquet", "BINARY_AS_TEXT", as::flag, "FALSE",
                                         "Reads bytes with no declared meaning as TEXT"),
    option_for<&options::use_logical_type>("parquet", "USE_LOGICAL_TYPE", as::flag, "TRUE",
                                           "With FALSE, Parquet's nanosecond timestamps are numbers"),

    {{"values", "NULL_IF", as::list.takes, "\\N", "Texts that are NULL in every column"},
     [](options& opts, const option_value& given) {
       opts.null_if = given.list();
       opts.null_if_quoted = opts.null_if_quoted.value_or(true);  // Also if the list is given as its default.
     }},
    option_for<&options::null_if_quoted>(
        "values", "NULL_IF_QUOTED", as::detected_flag, "AUTO",
        "Whether NULL_IF also takes quoted fields and JSON strings; AUTO is TRUE if NULL_IF is given"),
    option_for<&options::null_markers>("values", "NULL_MARKERS", as::list,
                                       "NA,N/A,#N/A,NULL,None,-,--,?,0000-00-00,0000-00-00 00:00:00,",
                                       "Texts that are NULL in a column that is not TEXT"),
    option_for<&options::snowflake_spellings>(
        "values", "SNOWFLAKE_SPELLINGS", as::flag, "FALSE",
        "Whether declared columns read text as SQL does: no markers, no groups of digits, and the month first"),
    option_for<&options::true_values>("values", "TRUE_VALUES", as::list, "", "More spellings of true"),
    option_for<&options::false_values>("values", "FALSE_VALUES", as::list, "", "More spellings of false"),
    option_for<&options::trim_space>("values", "TRIM_SPACE", as::flag, "FALSE", "Drops the spaces around text"),
    option_for<&options::decimal_separator>("values", "DECIMAL_SEPARATOR", as::decimal_separator, "AUTO",
                                            "Settles whether 1,234 and 1.234 have decimals"),
    option_for<&options::date_format>("values", "DATE_FORMAT", as::format, "AUTO",
                                      "How dates are written, such as DD/MM/YYYY"),
    option_for<&options::time_format>("values", "TIME_FORMAT", as::format, "AUTO",
                                      "How times are written, such as HH12:MI AM"),
    option_for<&options::timestamp_format>("values", "TIMESTAMP_FORMAT", as::format, "AUTO",
                                           "How timestamps are written, such as DD/MM/YYYY HH24:MI:SS"),
    option_for<&options::two_digit_century_start>(
        "values", "TWO_DIGIT_CENTURY_START", as::optional_positive_count, "AUTO",
        "The first of the hundred years that YY in a format stands for; AUTO is 1970"),
    option_for<&options::binary_format>("values", "BINARY_FORMAT", as::choice<binary_format>("HEX, BASE64, UTF8"),
                                        "HEX", "How text is read into a BINARY column"),

    option_for<&options::sampling>("inference", "SAMPLING", as::policy("all, head, spread, reservoir"), "AUTO",
                                   "Which records inference reads; AUTO is the pipeline's policy, by default all"),
    option_for<&options::max_records_per_file>("inference", "MAX_RECORDS_PER_FILE", as::optional_positive_count, "NONE",
                                               "How many records of each file a sample has"),
    option_for<&options::matching>(
        "inference", "MATCHING", as::policy("ignore_case, exact, by_position, normalized"), "AUTO",
        "Which field goes to which column; AUTO is the pipeline's policy, by default ignore_case"),
    option_for<&options::ignore_case>("inference", "IGNORE_CASE", as::flag, "FALSE",
                                      "Puts the inferred names in upper case"),
    option_for<&options::infer_nested_types>("inference", "INFER_NESTED_TYPES", as::flag, "FALSE",
                                             "Gives OBJECT and ARRAY columns the types of their members"),

    option_for<&options::on_error>("loading", "ON_ERROR", as::error_action, "ABORT_STATEMENT", "What a bad row does"),
    option_for<&options::evolution>(
        "loading", "EVOLUTION", as::policy("widening, additive, rescue, frozen"), "AUTO",
        "What a load may change; AUTO is the table's or the pipeline's policy, by default widening"),
    option_for<&options::rescue>("loading", "RESCUE", as::flag, "FALSE",
                                 "Keeps the values and fields that the table cannot take in the column _rescued"),
    option_for<&options::max_new_columns>(
        "loading", "MAX_NEW_COLUMNS", as::optional_count, "AUTO",
        "The columns that one load may add; AUTO is the policy's limit, by default 10"),
    option_for<&options::match_by_column_name>("loading", "MATCH_BY_COLUMN_NAME", as::name_matching, "AUTO",
                                               "NONE loads by position; AUTO follows MATCHING"),
    option_for<&options::column_list>("loading", "COLUMN_LIST", as::list, "",
                                      "The columns that take the fields, by position"),
    option_for<&options::key>("loading", "KEY", as::list, "",
                              "The columns by which a row replaces an earlier one; the table remembers them"),
    option_for<&options::include_metadata>("loading", "INCLUDE_METADATA", as::metadata_columns, "",
                                           "Fills columns with facts about the file, as in source=METADATA$FILENAME"),
    option_for<&options::on_changed_file>(
        "loading", "ON_CHANGED_FILE", as::choice<on_changed_file>("error, replace, append"), "error",
        "For a loaded path that now has other content; replace drops its earlier rows"),
    option_for<&options::skip_equal_files>("loading", "SKIP_EQUAL_FILES", as::flag, "FALSE",
                                           "Skips a new file that has the same bytes as a loaded one"),
    option_for<&options::require_matching_column>("loading", "REQUIRE_MATCHING_COLUMN", as::flag, "TRUE",
                                                  "Refuses a file that matches none of the table's columns"),
    option_for<&options::rejects>("loading", "REJECTS", as::text, "",
                                  "A file to which rejected records are added, before the commit"),
    option_for<&options::force>("loading", "FORCE", as::flag, "FALSE", "Loads files again that were loaded before"),
    option_for<&options::purge>("loading", "PURGE", as::flag, "FALSE",
                                "Deletes the loaded files once the commit is durable"),
    option_for<&options::size_limit>("loading", "SIZE_LIMIT", as::optional_size, "NONE",
                                     "Starts no more files once this much was loaded"),
    option_for<&options::return_failed_only>("loading", "RETURN_FAILED_ONLY", as::flag, "FALSE",
                                             "Reports only the files that failed"),
    option_for<&options::validation_mode>("loading", "VALIDATION_MODE", as::validation, "NONE",
                                          "Checks the files and stores nothing"),
    option_for<&options::dry_run>("loading", "DRY_RUN", as::flag, "FALSE",
                                  "Reports the changes and errors of a load and stores nothing"),
    option_for<&options::settle_seconds>("loading", "SETTLE_SECONDS", as::seconds, "2",
                                         "How long a watched file must stay unchanged before it is loaded"),

    option_for<&options::headroom>("output", "HEADROOM", as::flag, "TRUE",
                                   "In DDL for other systems, rounds precision up to 18 or 38"),
    option_for<&options::escape_formulas>(
        "output", "ESCAPE_FORMULAS", as::detected_flag, "AUTO",
        "In CSV output, puts ' before text that a spreadsheet could run; AUTO refuses a formula"),
    option_for<&options::nested_export>(
        "output", "NESTED_EXPORT", as::choice<nested_export>("AUTO, TEXT"), "AUTO",
        "AUTO gives Arrow, Parquet and Iceberg structs and lists where values have one shape; TEXT gives JSON"),
    option_for<&options::timestamp_export>(
        "output", "TIMESTAMP_EXPORT", as::choice<timestamp_export>("AUTO, MICROSECONDS, NANOSECONDS, ROUND, TEXT"),
        "AUTO", "How Arrow and Parquet get times and timestamps; ROUND drops nanoseconds and TEXT keeps offsets"),

    option_for<&options::max_record_size>("limits", "MAX_RECORD_SIZE", as::positive_size, "128MB",
                                          "The longest record"),
    option_for<&options::max_columns>("limits", "MAX_COLUMNS", as::positive_count, "100000", "The most columns"),
    option_for<&options::max_nesting>("limits", "MAX_NESTING", as::positive_count, "1024", "The deepest nested value"),
    option_for<&options::max_expansion>("limits", "MAX_EXPANSION", as::positive_count, "200",
                                        "How many times its size a ZIP archive or a workbook may unpack to"),
    option_for<&options::max_errors_kept>("limits", "MAX_ERRORS_KEPT", as::count, "1000",
                                          "The bad rows that a result describes; the others are only counted"),
    option_for<&options::memory_limit>("limits", "MEMORY_LIMIT", as::positive_size, "512MB",
                                       "For buffers in flight, not for a table held in memory"),
});

}  // namespace detail
}  // namespace firn
