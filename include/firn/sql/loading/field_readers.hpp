#pragma once

#include <cstdint>
#include <string>

#include <firn/core/options.hpp>
#include <firn/expr/bind.hpp>
#include <firn/sql/loading/file_format.hpp>
#include <firn/sql/query/constants.hpp>

// How expressions read the fields of a file: under its format's options, and for the column that they go to.
namespace firn::detail::sql {

/// `$2`, or a path into it.
inline bool is_file_field(const term& item) {
  const term& whole = item->form == expr_form::path ? item->arguments.front() : item;
  return whole->form == expr_form::column && whole->name.starts_with('$');
}

/// Null if the options give the type no format.
inline term read_in_file_format(const term& given, const type& to, expr_form form, const options& opts) {
  const std::string format = is_among(opts.type, " CSV JSON ") ? format_for(to.kind, opts) : "";
  if (format.empty()) return nullptr;
  const std::string name = (form == expr_form::try_cast ? "TRY_TO_" : "TO_") + to_string(to.physical());
  term read = bound_call(name, {given, text_term(format)});
  if (given->type.kind == kind::text) return read;
  return bound(if_term(call_term("IS_VARCHAR", {given}), read, cast_term(given, to.physical(), form)));
}

/// Reads a text as inference read the values of this column.
inline term read_inferred_field(const term& text, const field& to, const options& opts) {
  if (term read = read_in_file_format(text, to.type, expr_form::cast, opts)) return read;
  spelling how = to.spelling;
  if (is_numeric(to.type.kind) && !opts.decimal_separator.empty())
    how = opts.decimal_separator == "," ? spelling::decimal_comma : spelling::decimal_point;
  return bound_call("AS INFERRED", {text, constant_term({}, to.type), literal_term(static_cast<std::int64_t>(how))});
}

inline bool has_spellings(const type& of) {
  return of.extension().empty() && of.kind != kind::unknown && !has_offsets(of.kind);
}

/// An item of COPY's SELECT. A field that is selected as it stands is read as it would be without the SELECT, and one
/// that is cast is read in the file's format.
inline term read_for_column(const term& item, const field& to, const options& opts) {
  if (!is_file_field(item)) {
    return rewritten(item, [&](const term& part) -> term {
      if (!part->is_cast() || !is_file_field(part->arguments.front())) return nullptr;
      return read_in_file_format(part->arguments.front(), part->type, part->form, opts);
    });
  }
  if (term read = read_in_file_format(item, to.type, expr_form::cast, opts)) return read;
  if (item->type.kind != kind::text) return item;
  if (is_nested(to.type.kind)) return bound_call("PARSE_JSON", {item});
  const bool has_mark = is_numeric(to.type.kind) && !opts.decimal_separator.empty();
  return (!to.declared || has_mark) && has_spellings(to.type) ? read_inferred_field(item, to, opts) : item;
}

}  // namespace firn::detail::sql
