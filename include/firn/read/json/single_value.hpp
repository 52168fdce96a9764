#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/core/unicode.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/scanner.hpp>

namespace firn::detail {

inline nested parse_single_value(std::string_view text, const options& opts) {
  if (!is_utf8(text)) {
    throw error({.cause = "the JSON is not UTF-8", .byte_offset = first_invalid_byte(text)});
  }
  const std::string padded = std::string(text).append(cell_padding, '\0');
  const std::string_view record(padded.data(), text.size());
  json_scanner scanner(json_rules::of(opts));
  variant_builder builder;
  if (const char* end = scanner.encode(skip_json_space(padded.data()), 0, builder)) {
    end = skip_json_space(end);
    if (end == record.data() + record.size()) return {std::string(builder.finish())};
    scanner.fail(json_flaw::no_record_end, end);
  }
  diagnostic problem = describe(scanner.fault(), record, scanner.rules());
  problem.byte_offset = problem.record_offset;
  problem.record = text;
  throw error(std::move(problem));
}

}  // namespace firn::detail
