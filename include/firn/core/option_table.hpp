#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/nearest_name.hpp>
#include <firn/core/option_rows.hpp>
#include <firn/core/option_value.hpp>
#include <firn/core/options.hpp>
#include <firn/core/parse_type.hpp>

// Sets options by name, as `--set` does.
namespace firn {
namespace detail {

/// Names that Snowflake has and that are no field of `options`. One that takes nothing is refused with its help.
inline std::span<const option_row> snowflake_rows() {
  constexpr std::string_view group = "snowflake";
  constexpr auto any_flag = [](options&, const option_value& given) { static_cast<void>(given.flag()); };
  constexpr auto listed_word = [](options&, const option_value& given) { static_cast<void>(given.choice()); };
  constexpr auto vectorized = [](options& opts, const option_value& given) {
    if (!given.flag()) return;
    opts.binary_as_text = false;
    opts.use_logical_type = true;
  };
  static constexpr auto rows = std::to_array<option_row>({
      option_for<&options::replace_invalid_characters>(group, "IGNORE_UTF8_ERRORS", as::flag, "FALSE",
                                                       "Another name of REPLACE_INVALID_CHARACTERS"),
      {{group, "USE_VECTORIZED_SCANNER", as::flag.takes, "FALSE",
        "TRUE turns BINARY_AS_TEXT off and USE_LOGICAL_TYPE on"},
       vectorized},
      {{group, "LOAD_UNCERTAIN_FILES", as::flag.takes, "FALSE", "No effect, as load history does not expire"},
       any_flag},
      {{group, "ENFORCE_LENGTH", as::flag.takes, "TRUE", "In SQL, FALSE cuts text to the length of its VARCHAR(n)"},
       any_flag},
      {{group, "TRUNCATECOLUMNS", as::flag.takes, "FALSE", "In SQL, TRUE cuts text to the length of its VARCHAR(n)"},
       any_flag},
      {{group, "KIND", "STANDARD", "STANDARD", "Any other value is refused"}, listed_word},
      {{group, "LOAD_MODE", "FULL_INGEST", "FULL_INGEST", "Any other value is refused"}, listed_word},
      {{group, "CLUSTER_AT_INGEST_TIME", "FALSE", "FALSE", "Any other value is refused"}, listed_word},
      {{group, "LOCATION", "", "", "Give the path itself"}, nullptr},
      {{group, "FILE_FORMAT", "", "", "Set TYPE and the format's own options"}, nullptr},
  });
  return rows;
}

inline const option_row& option_named(std::string_view key) {
  std::vector<std::string_view> names;
  for (const auto rows : {std::span<const option_row>(option_rows), snowflake_rows()}) {
    for (const option_row& row : rows) {
      if (equals_ignoring_case(row.info.name, key)) return row;
      if (row.set != nullptr) names.push_back(row.info.name);
    }
  }
  const std::string_view nearest = nearest_name(key, names);
  refuse_option(nearest, fmt::format("there is no option \"{}\"", shortened(key)),
                fmt::format("did you mean {}?", nearest));
}

inline void set_file_option(options& opts, std::string_view key, option_value given) {
  const auto& [info, set] = option_named(key);
  if (set == nullptr) {
    refuse_option(info.name, fmt::format("{} has no meaning in firn", info.name),
                  to_lower(info.help.front()) + std::string(info.help.substr(1)));
  }
  given.name = info.name;
  given.takes = info.takes;
  if (given.ready_list != nullptr && given.ready_list->size() != 1 && !info.takes.starts_with(as::list.takes)) {
    given.refuse();
  }
  set(opts, given);
}

inline void set_column_option(column_options& column, std::string_view key, std::string_view text) {
  const std::string name = upper_case(key);
  const option_value given{name, as::decimal_separator.takes, text};
  if (name == "DATE_FORMAT") {
    column.date_format = given.unless_auto();
  } else if (name == "TIME_FORMAT") {
    column.time_format = given.unless_auto();
  } else if (name == "TIMESTAMP_FORMAT") {
    column.timestamp_format = given.unless_auto();
  } else if (name == "DECIMAL_SEPARATOR") {
    column.decimal_separator = given.decimal_separator();
  } else if (name == "TYPE") {
    column.type = parse_type(text);
  } else if (name == "RENAME") {
    column.rename_to = text;
  } else {
    refuse_option(name, fmt::format("{} cannot be set for one column", option_named(name).info.name),
                  "DATE_FORMAT, TIME_FORMAT, TIMESTAMP_FORMAT, DECIMAL_SEPARATOR, TYPE and RENAME can");
  }
}

}  // namespace detail

/// Every option, group by group.
inline std::vector<option_info> list_options() {
  std::vector<option_info> result;
  for (const auto rows : {std::span<const detail::option_row>(detail::option_rows), detail::snowflake_rows()}) {
    for (const detail::option_row& row : rows) result.push_back(row.info);
  }
  return result;
}

/// Sets an option from text, as docs/options.md describes it. `key` is its name in any case, or `NAME.column` for one
/// column. An unknown key or a wrong value throws a usage error and changes nothing.
inline void set_option(options& opts, std::string_view key, std::string_view text) {
  const std::size_t dot = key.find('.');
  if (dot == std::string_view::npos) {
    detail::set_file_option(opts, detail::trimmed(key), {.text = text});
    return;
  }
  const std::string_view name = key.substr(dot + 1);
  const auto known =
      std::find_if(opts.columns.begin(), opts.columns.end(), [&](const auto& c) { return c.name == name; });
  column_options added{.name = std::string(name)};
  detail::set_column_option(known == opts.columns.end() ? added : *known, key.substr(0, dot), text);
  if (known == opts.columns.end()) opts.columns.push_back(std::move(added));
}

/// Sets an option from a ready list, whose items may hold commas.
inline void set_option(options& opts, std::string_view key, const std::vector<std::string>& items) {
  detail::set_file_option(opts, key, {.text = detail::joined(items, ","), .ready_list = &items});
}

}  // namespace firn
