#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/unicode.hpp>
#include <firn/read/byte_order_mark.hpp>

// What can be wrong with JSON, and how firn says it.
namespace firn::detail {

/// The options that change what counts as valid.
struct json_rules {
  std::uint64_t max_nesting = 0;
  bool allow_duplicate = false;
  bool enable_octal = false;
  bool strip_null_values = false;
  bool replace_invalid_characters = false;
  bool strip_null_elements = false;

  static json_rules of(const options& opts) {
    return {opts.max_nesting,
            opts.allow_duplicate,
            opts.enable_octal,
            opts.strip_null_values,
            opts.replace_invalid_characters,
            opts.strip_null_values && opts.strip_null_elements};
  }
};

enum class json_flaw : std::uint8_t {
  no_value,
  no_key,
  no_colon,
  no_object_end,
  no_array_end,
  no_record_end,
  bad_number,
  leading_zero,
  bad_escape,
  lone_surrogate,
  control_character,
  repeated_key,
  too_deep,
  not_an_object,
  not_an_array,
  several_lines,
  cut_off,
  // The rest concern the outer array.
  no_comma,
  after_array,
  array_cut_off,
};

struct json_fault {
  json_flaw flaw = json_flaw::no_value;
  const char* at = nullptr;
  std::string key{};  ///< For `repeated_key`.
};

/// The word or sign at the start of `rest`.
inline std::string json_token_at(std::string_view rest) {
  const std::size_t end = rest.substr(0, 64).find_first_of(" \t\r\n,:[]{}");
  return shortened(rest.substr(0, end == 0 ? 1 : end), 30);
}

inline diagnostic unexpected_json(std::string_view expected, std::string_view rest) {
  diagnostic problem{.cause = fmt::format("the JSON has `{}` where {} should be", json_token_at(rest), expected)};
  if (rest.starts_with(utf8_byte_order_mark)) {
    problem.cause = "the JSON has a byte-order mark";
    problem.reason = "SKIP_BYTE_ORDER_MARK=true skips one at the start of a file";
  } else if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) {
    problem.reason = "JSON has no comments";
  } else if (rest.starts_with("```")) {
    problem.reason = "the fence of a Markdown code block is no part of the JSON";
  } else if (rest.starts_with('}') && expected.starts_with("a key")) {
    problem.reason = "JSON allows no comma after an object's last member";
  } else if (rest.starts_with('\'')) {
    problem.reason = "JSON strings stand in double quotes";
  }
  return problem;
}

inline diagnostic json_problem_with_option(std::string cause, std::string_view setting, std::string_view effect) {
  return {.cause = std::move(cause),
          .option = std::string(setting.substr(0, setting.find('='))),
          .remedy = fmt::format("set {} to {}", setting, effect)};
}

/// `rest` is the record from the fault on.
inline diagnostic describe_json_flaw(const json_fault& found, std::string_view rest, const json_rules& rules) {
  switch (found.flaw) {
    case json_flaw::no_value: return unexpected_json("a value", rest);
    case json_flaw::no_key: return unexpected_json("a key in double quotes", rest);
    case json_flaw::no_colon: return unexpected_json("`:`", rest);
    case json_flaw::no_object_end: return unexpected_json("`,` or `}`", rest);
    case json_flaw::no_array_end: return unexpected_json("`,` or `]`", rest);
    case json_flaw::no_record_end: return unexpected_json("the end of the record", rest);
    case json_flaw::bad_number: return {.cause = fmt::format("`{}` is not a JSON number", json_token_at(rest))};
    case json_flaw::leading_zero:
      return json_problem_with_option(fmt::format("the number `{}` has a leading zero", json_token_at(rest)),
                                      "ENABLE_OCTAL=true", "read it as octal, or put it in quotes to keep it as text");
    case json_flaw::bad_escape:
      return {.cause = fmt::format("`{}` is not a JSON escape", shortened(rest, rest.starts_with("\\u") ? 6 : 2)),
              .reason = "a backslash of its own is written twice"};
    case json_flaw::lone_surrogate:
      return json_problem_with_option(fmt::format("`{}` is only half of a character", rest.substr(0, 6)),
                                      "REPLACE_INVALID_CHARACTERS=true", "read it as U+FFFD");
    case json_flaw::control_character:
      if (rest.starts_with('\n') || rest.starts_with('\r')) return {.cause = "a JSON string is not closed on its line"};
      return {.cause = fmt::format("a JSON string holds the control character {}", printable(rest.substr(0, 1))),
              .reason = "JSON writes these as escapes"};
    case json_flaw::repeated_key:
      return json_problem_with_option(fmt::format("an object has the key \"{}\" twice", shortened(found.key)),
                                      "ALLOW_DUPLICATE=true", "keep the last value");
    case json_flaw::too_deep:
      return {.fault = fault::limit,
              .cause = fmt::format("the JSON is nested over {} levels deep", rules.max_nesting),
              .option = "MAX_NESTING",
              .remedy = "raise MAX_NESTING"};
    case json_flaw::not_an_object:
      return json_problem_with_option(
          "the record is not a JSON object", "RECORD_COLUMN=name",
          rest.starts_with('[') ? "load whole records into one column, or STRIP_OUTER_ARRAY=true if one array holds all"
                                : "load whole records into one column");
    case json_flaw::not_an_array:
      return json_problem_with_option("the record is not an array, as the file's first is", "RECORD_COLUMN=name",
                                      "load whole records into one column");
    case json_flaw::several_lines:
      return json_problem_with_option("the record takes several lines", "MULTI_LINE=true", "allow that in a file");
    case json_flaw::no_comma: return {.cause = "no `,` or `]` follows this element of the outer array"};
    case json_flaw::after_array:
      return json_problem_with_option("more follows after the end of the outer array", "STRIP_OUTER_ARRAY=false",
                                      "read each array as one record");
    case json_flaw::array_cut_off: return {.cause = "the file is cut off: its outer array has no closing `]`"};
    case json_flaw::cut_off: break;
  }
  return {.cause = "the JSON record is cut off before its end"};
}

/// A fault behind the record means that the scan ran on into the next one.
inline diagnostic describe(json_fault found, std::string_view record, const json_rules& rules) {
  auto offset = static_cast<std::size_t>(found.at - record.data());
  if (offset >= record.size()) {
    offset = record.size();
    if (found.flaw < json_flaw::cut_off) found.flaw = json_flaw::cut_off;
  }
  diagnostic problem = describe_json_flaw(found, record.substr(offset), rules);
  problem.record_offset = offset;
  return problem;
}

}  // namespace firn::detail
