#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/column/variant/json_text.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/unicode.hpp>
#include <firn/write/text_output.hpp>

namespace firn {

/// A value as JSON. A NUMBER has its exact digits; a REAL its shortest form, or the string `"NaN"`, `"inf"` or
/// `"-inf"`; dates and times are ISO strings; BINARY is hex. Bytes that are not UTF-8, as in a rejected record, become
/// U+FFFD.
inline std::string to_json(const value& any) {
  std::string text;
  detail::append_json_value(text, any);
  if (detail::is_utf8(text)) return text;
  std::string repaired;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t valid = detail::first_invalid_byte(rest);
    repaired.append(rest.substr(0, valid)).append(valid < rest.size() ? "\\uFFFD" : "");
    rest.remove_prefix(valid < rest.size() ? valid + 1 : valid);
  }
  return repaired;
}

/// A sink that writes one JSON object for each row, with every column, in the forms of `to_json`.
class jsonl_writer {
 public:
  explicit jsonl_writer(std::unique_ptr<byte_sink> target) : out_(std::move(target)) {}

  void begin(const schema& columns) {
    for (const field& f : columns) keys_.push_back((keys_.empty() ? "" : ",") + to_json(f.name) + ':');
  }

  void write(const batch& rows) {
    std::string& text = out_.text();
    for (std::size_t row = 0; row < rows.rows; ++row) {
      text += '{';
      for (std::size_t i = 0; i < keys_.size(); ++i) append(text += keys_[i], rows.columns[i], row);
      out_.end_line("}\n");
    }
    out_.flush();
  }

  static constexpr bool is_text() { return true; }
  void commit() { out_.finish(); }
  void abort() noexcept { out_.abandon(); }

 private:
  static void append(std::string& text, const column& from, std::size_t row) {
    const kind of = from.type().kind;
    if (from.is_null(row)) {
      text += "null";
    } else if (of == kind::text) {
      detail::append_json_string(text, from.get<std::string_view>(row));
    } else if (of == kind::number || detail::is_nested(of)) {
      detail::append_cell(text, from, row);
    } else if (detail::is_negative_zero(from, row)) {
      text += detail::negative_zero;
    } else {
      detail::append_json_value(text, from.at(row));
    }
  }

  detail::text_output out_;
  std::vector<std::string> keys_;
};

}  // namespace firn
