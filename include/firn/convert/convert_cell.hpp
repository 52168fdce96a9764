#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include <firn/column/cast.hpp>
#include <firn/lattice/cell_rules.hpp>

// From one cell that has been checked to its value.
namespace firn::detail {

/// A cell as a VARIANT holds it: a JSON value keeps its kind, and plain text is a string.
inline nested nested_from(std::string_view text, cell_kind kind) {
  if (kind == cell_kind::object || kind == cell_kind::array) return {std::string(text)};
  variant_builder builder;
  if (kind == cell_kind::number) {
    builder.add_json_number(text);
  } else if (kind == cell_kind::boolean) {
    builder.add(text == "true");
  } else {
    builder.add(text);
  }
  return {std::string(builder.finish())};
}

/// Whether markers are kept as they are written.
constexpr bool keeps_markers(const type& t) {
  return t == type::text() || t == type::markers() || t.kind == kind::variant;
}

/// The scalar reference for every conversion.
inline value convert_cell(std::string_view text, cell_kind kind, const candidate& as, const cell_rules& rules) {
  const cell_content found = rules.content_of(text, kind);
  if (found == cell_content::null || (found == cell_content::marker && !keeps_markers(as.type))) return {};
  const bool plain = kind == cell_kind::bare || kind == cell_kind::quoted;
  if (plain && !keeps_markers(as.type) && as.type.kind != kind::binary) text = trimmed(text);
  value result;
  if (as.convert != nullptr) {
    result = cast_value(as.convert(text), as.type).value_or(value());
  } else if (is_nested(as.type.kind)) {
    result = nested_from(text, kind);
  } else if (kind == cell_kind::object || kind == cell_kind::array) {
    result = to_string(nested_view(text));
  } else {
    result = parse_as(text, as.type, kind == cell_kind::number ? spelling::decimal_point : as.spelling, rules.spelled);
  }
  if (!is_null(result)) return result;
  // Only a file that changed, or a rule that accepts what it cannot convert, leads here.
  throw error({.cause = fmt::format("'{}' passed for {} but cannot be converted to it", shortened(text), as.type),
               .value = std::string(text),
               .remedy = "check that the file is complete, and the rule's convert function"});
}

}  // namespace firn::detail
