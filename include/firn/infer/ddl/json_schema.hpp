#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/variant/json_text.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/schema.hpp>

// A JSON Schema for the rows that `jsonl_writer` writes.
namespace firn::detail {

/// The JSON types of a kind's values, and what else holds of them.
inline std::pair<std::string_view, std::string_view> json_form(const type& of) {
  switch (of.kind) {
    case kind::boolean: return {R"("boolean")", ""};
    case kind::number: return {of.scale == 0 ? R"("integer")" : R"("number")", ""};
    case kind::bigint: return {R"("integer")", ""};
    case kind::real: return {R"("number", "string")", R"~(, "pattern": "^(NaN|-?inf)$")~"};
    case kind::date: return {R"("string")", R"(, "format": "date")"};
    case kind::timestamp_tz: return {R"("string")", R"(, "format": "date-time")"};
    case kind::binary: return {R"("string")", R"(, "contentEncoding": "base16")"};
    case kind::object: return {R"("object")", ""};
    case kind::array: return {R"("array")", ""};
    case kind::variant: return {R"("boolean", "number", "string", "object", "array")", ""};
    default: return {R"("string")", ""};
  }
}

inline std::string json_schema_of(const field& f);

/// `gap` goes before each member.
inline std::string json_properties(const std::vector<field>& fields, std::string_view gap) {
  std::vector<std::string> members;
  for (const field& f : fields) members.push_back(fmt::format("{}{}: {}", gap, json_quoted(f.name), json_schema_of(f)));
  return joined(members, ",");
}

inline std::string json_schema_of(const field& f) {
  const auto [types, rest] = json_form(f.type);
  std::string text = fmt::format(R"({{"type": [{}{}], "description": {}{})", types, f.nullable ? R"(, "null")" : "",
                                 json_quoted(to_string(f.type)), rest);
  if (f.children.empty()) return text + '}';
  if (f.type.kind == kind::array) return fmt::format(R"({}, "items": {}}})", text, json_schema_of(f.children.front()));
  return fmt::format(R"({}, "properties": {{{} }}}})", text, json_properties(f.children, " "));
}

inline std::string json_schema(const schema& columns, std::string_view title) {
  std::vector<std::string> required;
  for (const field& f : columns) {
    if (!f.nullable) required.push_back(json_quoted(f.name));
  }
  return fmt::format(R"({{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "title": {},
  "type": "object",
  "properties": {{{}
  }},
  "required": [{}]
}}
)",
                     json_quoted(title), json_properties(columns.fields, "\n    "), joined(required, ", "));
}

}  // namespace firn::detail
