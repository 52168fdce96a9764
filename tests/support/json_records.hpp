#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <firn/read/block_state.hpp>
#include <firn/read/json.hpp>

// Drives the JSON reader block by block, and shows each record as one line.
namespace support {

inline std::unique_ptr<firn::record_parser> open_json(std::string_view text, const firn::options& opts) {
  return firn::json::open({.head = std::string(text.substr(0, 65'536))}, opts, {});
}

inline std::string shown_json_cell(const firn::detail::cells& column, std::size_t i, bool with_values) {
  const std::string_view text = column.raw(i);
  if (column.kind(i) == firn::cell_kind::string) return fmt::format("'{}'", text);
  if (column.kind(i) < firn::cell_kind::object) return std::string(text);
  if (!with_values) return "nested";
  const firn::nested_view view(text);
  return to_nested(view).bytes == text ? to_string(view) : "bytes that a builder would not give";
}

/// A row is `a=1 b='x'`, sorted by name. A rejected record is `!record@offset: cause`.
inline void show_json_block(firn::detail::block_state& block, bool with_values, std::vector<std::string>& lines) {
  std::vector<std::vector<std::string>> rows(block.rows());
  for (std::size_t index = 0; index < block.width(); ++index) {
    const firn::detail::cells column = block.column(index);
    if (column.size == 0) lines.push_back("a column with no cells: " + block.names()[index]);
    for (std::size_t i = 0; i < column.size; ++i) {
      rows.at(column.row(i)).push_back(block.names()[index] + "=" + shown_json_cell(column, i, with_values));
    }
  }
  auto bad = block.bad_records().begin();
  for (std::size_t row = 0; row <= rows.size(); ++row) {
    for (; bad != block.bad_records().end() && bad->rows_before == row; ++bad) {
      lines.push_back(fmt::format("!{}@{}: {}",
                                  block.text().substr(bad->record.begin, bad->record.end - bad->record.begin),
                                  bad->problem->record_offset, to_string(*bad->problem)));
    }
    if (row == rows.size()) break;
    std::sort(rows[row].begin(), rows[row].end());
    lines.push_back(firn::detail::joined(rows[row], " "));
  }
}

/// The text grows by `step` bytes at a time. `values` is `wants_values`; nested values are shown if `show_values`.
inline std::vector<std::string> json_records(std::string_view text, const firn::options& opts, std::size_t step,
                                             bool values = true, bool show_values = true) {
  const auto parser = open_json(text, opts);
  std::vector<std::string> lines;
  firn::detail::block_state block;
  block.want_values(values);
  std::size_t begin = parser->layout().first_byte;
  for (std::size_t end = begin; end <= text.size();) {
    end += step;
    block.reset(text.substr(begin, end - begin), 0);
    begin += parser->parse(block, end > text.size());
    block.seal();
    show_json_block(block, values && show_values, lines);
  }
  if (begin != text.size()) lines.emplace_back("bytes were left over");
  return lines;
}

}  // namespace support
