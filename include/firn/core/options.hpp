#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/file_pattern.hpp>
#include <firn/core/type.hpp>

namespace firn {
namespace detail {

inline constexpr std::string_view default_null = "\\N";
/// The empty one stands for a quoted empty field and for a field of spaces.
inline constexpr std::array<std::string_view, 11> default_markers{
    "NA", "N/A", "#N/A", "NULL", "None", "-", "--", "?", "0000-00-00", "0000-00-00 00:00:00", ""};
inline constexpr int default_century_start = 1970;

}  // namespace detail

/// What a bad row does to a load.
struct on_error {
  enum class action : std::uint8_t { abort, skip_row, skip_file, skip_file_percent };

  action what = action::abort;
  std::uint64_t threshold = 1;

  static const on_error abort;      ///< `ABORT_STATEMENT`: nothing is loaded.
  static const on_error skip_row;   ///< `CONTINUE`
  static const on_error skip_file;  ///< `SKIP_FILE`
  /// `SKIP_FILE_n`: bad rows are skipped, and so is a file that has `rows` of them.
  static constexpr on_error skip_file_at(std::uint64_t rows) { return {action::skip_file, rows}; }
  /// `SKIP_FILE_n%`: bad rows are skipped, and so is a file that has over `percent` of them.
  static constexpr on_error skip_file_above(std::uint64_t percent) { return {action::skip_file_percent, percent}; }

  friend constexpr bool operator==(const on_error&, const on_error&) = default;
};
inline constexpr on_error on_error::abort{};
inline constexpr on_error on_error::skip_row{action::skip_row};
inline constexpr on_error on_error::skip_file{action::skip_file};

enum class on_changed_file : std::uint8_t { error, replace, append };
enum class partitions : std::uint8_t { none, hive };
enum class binary_format : std::uint8_t { hex, base64, utf8 };
enum class nested_export : std::uint8_t { automatic, text };
enum class timestamp_export : std::uint8_t { automatic, microseconds, nanoseconds, round, text };
enum class match_by_column_name : std::uint8_t { none, case_sensitive, case_insensitive };
enum class metadata : std::uint8_t { filename, file_row_number, file_content_key, file_last_modified, start_scan_time };

/// `VALIDATION_MODE`. Any mode but `none` stores nothing.
struct validation_mode {
  enum class result : std::uint8_t { none, errors, all_errors, rows };
  result returns = result::none;
  std::uint64_t rows = 0;  ///< For `result::rows`.
  friend constexpr bool operator==(const validation_mode&, const validation_mode&) = default;
};

/// Options for one column, which come before those for the file.
struct column_options {
  std::string name{};
  std::string date_format{};
  std::string decimal_separator{};
  std::string rename_to{};  ///< Loads the field `name` into the column of this name.
  std::string time_format{};
  std::string timestamp_format{};
  std::optional<firn::type> type{};  ///< Declares the type instead of inferring it.
  friend bool operator==(const column_options&, const column_options&) = default;
};

/// Every file format, inference and copy option, in alphabetical order so that designated initialisers are easy to
/// write. What is left unset is detected; an empty string is `NONE` or `AUTO`. See option_rows.hpp for each meaning.
struct options {
  bool aligned_columns = false;
  bool allow_duplicate = false;
  std::optional<bool> allow_stray_quotes{};
  bool binary_as_text = false;
  firn::binary_format binary_format = firn::binary_format::hex;
  std::optional<std::uint64_t> column_count{};
  std::vector<std::string> column_list{};
  std::vector<column_options> columns{};
  std::optional<std::string> comment{};
  std::string compression{};
  std::string date_format{};
  std::string decimal_separator{};
  bool disable_auto_convert = false;
  bool dry_run = false;
  bool empty_field_as_null = true;
  bool enable_octal = false;
  std::string encoding{};
  bool error_on_column_count_mismatch = true;
  std::optional<std::string> escape{};
  std::optional<bool> escape_formulas{};
  bool escape_letters = true;
  std::optional<std::string> escape_unenclosed_field{};
  std::string evolution{};
  std::vector<std::string> false_values{};
  std::optional<std::string> field_delimiter{};
  std::optional<std::string> field_optionally_enclosed_by{};
  std::vector<std::string> files{};
  bool flatten_objects = false;
  bool force = false;
  bool headroom = true;
  bool ignore_case = false;
  std::vector<std::pair<std::string, metadata>> include_metadata{};
  bool infer_nested_types = false;
  std::vector<std::string> key{};
  std::optional<firn::match_by_column_name> match_by_column_name{};
  std::string matching{};
  std::uint64_t max_columns = 100'000;
  std::uint64_t max_errors_kept = 1000;
  std::uint64_t max_expansion = 200;
  std::optional<std::uint64_t> max_file_count{};
  std::uint64_t max_nesting = 1024;
  std::optional<std::uint64_t> max_new_columns{};
  std::uint64_t max_record_size = std::uint64_t{128} << 20U;
  std::optional<std::uint64_t> max_records_per_file{};
  std::uint64_t memory_limit = std::uint64_t{512} << 20U;
  bool multi_line = true;
  firn::nested_export nested_export = firn::nested_export::automatic;
  std::vector<std::string> null_if{std::string(detail::default_null)};
  std::optional<bool> null_if_quoted{};
  std::vector<std::string> null_markers{detail::default_markers.begin(), detail::default_markers.end()};
  firn::on_changed_file on_changed_file = firn::on_changed_file::error;
  firn::on_error on_error{};
  std::optional<bool> parse_header{};
  firn::partitions partitions = firn::partitions::none;
  file_pattern pattern{};
  bool preserve_space = false;
  bool purge = false;
  std::string record_column{};
  std::optional<std::string> record_delimiter{};
  std::string record_path{};
  std::string rejects{};
  bool replace_invalid_characters = false;
  bool require_matching_column = true;
  bool rescue = false;
  bool return_failed_only = false;
  std::string sampling{};
  std::vector<std::string> selected_columns{};  ///< `COLUMNS`
  double settle_seconds = 2;
  std::string sheet{};
  std::optional<std::uint64_t> size_limit{};
  bool skip_blank_lines = true;
  bool skip_byte_order_mark = true;
  bool skip_equal_files = false;
  std::optional<std::uint64_t> skip_footer{};
  std::optional<std::uint64_t> skip_header{};
  bool skip_header_by_lines = false;
  bool snowflake_spellings = false;
  bool strip_null_elements = false;
  bool strip_null_values = false;
  std::optional<bool> strip_outer_array{};
  bool strip_outer_element = false;
  std::string time_format{};
  firn::timestamp_export timestamp_export = firn::timestamp_export::automatic;
  std::string timestamp_format{};
  std::optional<bool> trailing_delimiter{};
  bool trim_space = false;
  std::vector<std::string> true_values{};
  std::optional<std::uint64_t> two_digit_century_start{};
  std::string type{};  ///< The format: `CSV`, `JSON`, …
  bool use_logical_type = true;
  firn::validation_mode validation_mode{};

  friend bool operator==(const options&, const options&) = default;
};

}  // namespace firn
