#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/variant.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/context.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/unicode.hpp>
#include <firn/read/json/boundaries.hpp>
#include <firn/read/json/records.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/style.hpp>
#include <firn/read/reader.hpp>

namespace firn {
namespace detail {

class json_parser final : public record_parser {
 public:
  json_parser(std::string_view head, json_style style, const options& chosen)
      : record_parser(layout_for(head, style)), style_(std::move(style)), chosen_(chosen) {}

  std::size_t parse(field_block& block, bool at_end) const override {
    return json_records(block, style_, chosen_, at_end).parse();
  }

  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    return guess_json_record_start(bytes, style_);
  }

 private:
  static record_layout layout_for(std::string_view head, const json_style& style) {
    const std::string_view lead = head.substr(0, style.first_byte);
    return {.self_describing = true,
            .first_byte = style.first_byte,
            .first_line = 1 + static_cast<std::uint64_t>(std::count(lead.begin(), lead.end(), '\n')),
            .detected = {{"STRIP_OUTER_ARRAY", style.outer_array}}};
  }

  json_style style_;
  const options& chosen_;
};

}  // namespace detail

/// Reads JSON Lines, concatenated or pretty-printed objects, and one outer array of objects.
struct json {
  static constexpr std::string_view name = "JSON";

  [[nodiscard]] static claim claims(const opened_file& file) {
    for (const std::string_view ending : {".json", ".jsonl", ".ndjson", ".jsonlines", ".geojson"}) {
      if (detail::ends_ignoring_case(file.name, ending)) return claim::by_name;
    }
    return detail::json_head(file.head, true).looks_like_json() ? claim::by_look : claim::none;
  }

  [[nodiscard]] static std::unique_ptr<record_parser> open(const opened_file& file, const options& chosen,
                                                           const context& /*host*/) {
    detail::json_style style = detail::json_head(file.head, chosen.skip_byte_order_mark).style(chosen);
    return std::make_unique<detail::json_parser>(file.head, std::move(style), chosen);
  }
};

/// One JSON value of any kind, with its numbers exact. Of the options, those for JSON values apply: `ALLOW_DUPLICATE`,
/// `ENABLE_OCTAL`, `MAX_NESTING` and `STRIP_NULL_VALUES`. Throws `firn::error` if the text is anything else.
inline nested parse_json(std::string_view text, const options& chosen) {
  if (!detail::is_utf8(text)) {
    throw error({.cause = "the JSON is not UTF-8", .byte_offset = detail::first_invalid_byte(text)});
  }
  const std::string padded = std::string(text).append(detail::cell_padding, '\0');
  const std::string_view record(padded.data(), text.size());
  detail::json_scanner scanner(detail::json_rules::of(chosen));
  detail::variant_builder builder;
  if (const char* end = scanner.encode(detail::skip_json_space(padded.data()), 0, builder)) {
    end = detail::skip_json_space(end);
    if (end == record.data() + record.size()) return {std::string(builder.finish())};
    scanner.fail(detail::json_flaw::no_record_end, end);
  }
  diagnostic problem = detail::describe(scanner.fault(), record, scanner.rules());
  problem.byte_offset = problem.record_offset;
  problem.record = text;
  throw error(std::move(problem));
}

inline nested parse_json(std::string_view text) {
  static const options defaults;
  return parse_json(text, defaults);
}

}  // namespace firn
