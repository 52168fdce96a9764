#pragma once

#include <memory>
#include <string_view>

#include <firn/column/variant.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/read/reader.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/core/ascii.hpp>
#include <firn/read/json/parser.hpp>
#include <firn/read/json/single_value.hpp>
#endif

namespace firn {

/// Reads JSON Lines, concatenated or pretty-printed objects, and one outer array of objects. Records may be arrays too.
struct json {
  static constexpr std::string_view name = "JSON";

  [[nodiscard]] static FIRN_ENTRY_POINT claim claims(const opened_file& file);
  [[nodiscard]] static FIRN_ENTRY_POINT std::unique_ptr<record_parser> open(const opened_file& file,
                                                                            const options& opts, const context& ctx);

  /// How a CSV field is read into a column that is declared OBJECT or ARRAY. NULL for what is no JSON.
  [[nodiscard]] static FIRN_ENTRY_POINT value nested_or_null(std::string_view text);
};

/// One JSON value of any kind, with its numbers exact. Of the options, those for JSON values apply: `ALLOW_DUPLICATE`,
/// `ENABLE_OCTAL`, `MAX_NESTING` and `STRIP_NULL_VALUES`. Throws `firn::error` if the text is anything else.
FIRN_ENTRY_POINT nested parse_json(std::string_view text, const options& opts);

inline nested parse_json(std::string_view text) {
  static const options defaults;
  return parse_json(text, defaults);
}

#ifdef FIRN_DEFINES_ENGINE

claim json::claims(const opened_file& file) {
  for (const std::string_view ending : {".json", ".jsonl", ".ndjson", ".jsonlines", ".geojson"}) {
    if (detail::ends_ignoring_case(file.name, ending)) return claim::by_name;
  }
  return detail::json_head(file.head, true).looks_like_json() ? claim::by_look : claim::none;
}

std::unique_ptr<record_parser> json::open(const opened_file& file, const options& opts, const context& /*host*/) {
  return detail::open_json(file, opts);
}

value json::nested_or_null(std::string_view text) {
  try {
    return parse_json(text);
  } catch (const error&) {
    return {};
  }
}

nested parse_json(std::string_view text, const options& opts) { return detail::parse_single_value(text, opts); }

#endif

}  // namespace firn
