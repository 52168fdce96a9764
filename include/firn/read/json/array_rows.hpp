#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/matching/column_index.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/tokens.hpp>
#include <firn/read/typed_header.hpp>

namespace firn::detail {

/// The columns of a file whose records are arrays, from the first of them.
class json_array_rows {
 public:
  /// `first` is the bracket of the first record, in padded text.
  [[FIRN_SMALL]] json_array_rows(const char* first, json_scanner& scanner, const options& opts)
      : scanner_(scanner), opts_(opts) {
    std::vector<typed_row> rows(1);
    const char* end = read_row(first, rows[0]);
    const std::size_t width = width_;
    const bool all_strings = end != nullptr && strings_ == width && is_utf8(between(first, end));
    const char* second = end != nullptr ? next_row(end) : nullptr;
    for (const char* at = second; at != nullptr && *at == '[' && rows.size() < rows_judged;) {
      at = read_row(at, rows.emplace_back());
      if (at != nullptr) at = next_row(at);
    }
    const header_verdict verdict = all_strings ? typed_header_judge(rows).verdict() : header_verdict::data;
    names.resize(width);
    if (end != nullptr && is_utf8(between(first, end)) && opts.parse_header.value_or(verdict != header_verdict::data)) {
      for (typed_cell& cell : rows[0]) names[cell.column] = std::move(cell.text);
      after_header = second;
      is_guess = !opts.parse_header && verdict == header_verdict::likely;
    }
    names = column_names(std::move(names));
  }

  std::vector<std::string> names;
  const char* after_header = nullptr;  ///< Null if the first record is a row.
  bool is_guess = false;               ///< Whether the header could as well be a row.

 private:
  static constexpr std::size_t rows_judged = 24;

  static const char* next_row(const char* end) {
    end = skip_json_space(end);
    return *end == ',' ? skip_json_space(end + 1) : end;
  }

  /// Returns its end, or null if it is broken.
  const char* read_row(const char* at, typed_row& row) {
    width_ = strings_ = 0;
    at = skip_json_space(at + 1);
    for (bool more = *at != ']'; more; ++width_) {
      json_scalar found{.kind = cell_kind::array};
      const char* end = *at == '[' || *at == '{' ? scanner_.check(at, 0) : scanner_.scalar(at, found);
      if (end == nullptr) return end;
      if (found.kind == cell_kind::string) {
        const std::string_view text = scanner_.decoded(found);
        if (!text.empty()) row.push_back({width_, look_of_string(text, opts_), std::string(text)});
        ++strings_;
      } else if (found.kind != cell_kind::null) {
        const cell_look look = found.kind == cell_kind::number ? cell_look::number : cell_look::other;
        row.push_back({width_, look, std::string(between(at, end))});
      }
      at = skip_json_space(end);
      more = *at == ',';
      if (more) at = skip_json_space(at + 1);
    }
    return *at == ']' ? at + 1 : nullptr;
  }

  json_scanner& scanner_;
  const options& opts_;
  std::size_t width_ = 0;  // Of the last row that was read.
  std::size_t strings_ = 0;
};

}  // namespace firn::detail
