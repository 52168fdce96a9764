#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/read/block_state.hpp>
#include <firn/read/csv/parser.hpp>

// Runs a record parser without the rest of firn.
namespace firn::testing {

/// All that a parser says of one record.
struct parsed_record {
  std::size_t offset = 0;
  std::string written{};
  std::vector<std::optional<std::string>> fields{};  ///< No value for one that is missing or empty and unquoted.
  std::string problem{};

  friend bool operator==(const parsed_record&, const parsed_record&) = default;
};

inline void append_records(detail::block_state& block, std::size_t offset, std::vector<parsed_record>& out) {
  const auto at = [&](detail::text_span span) {
    return parsed_record{offset + span.begin, std::string(block.text().substr(span.begin, span.end - span.begin))};
  };
  const std::size_t first = out.size();
  for (std::size_t row = 0; row < block.rows(); ++row) {
    out.push_back(at(block.record(row)));
    out.back().fields.resize(block.width());
  }
  std::string scratch;
  for (std::size_t index = 0; index < block.width(); ++index) {
    const detail::cells column = block.column(index);
    for (std::size_t i = 0; i < column.size; ++i) {
      const std::string_view text = column.value(i, scratch);
      if (!text.empty() || column.kind(i) == cell_kind::quoted) out[first + column.row(i)].fields[index] = text;
    }
  }
  for (const auto& bad : block.bad_records()) {
    out.push_back(at(bad.record));
    out.back().problem = fmt::format("{} at {}", bad.problem->cause, bad.problem->record_offset);
  }
  std::sort(out.begin() + static_cast<std::ptrdiff_t>(first), out.end(),
            [](const parsed_record& a, const parsed_record& b) { return a.offset < b.offset; });
}

/// Parses `text` in blocks that each bring `step` more bytes. Sets `simd_blocks` to how many the SIMD splitter took.
inline std::vector<parsed_record> parse_in_steps(const record_parser& parser, std::string_view text, std::size_t step,
                                                 std::size_t* simd_blocks = nullptr) {
  std::vector<parsed_record> records;
  detail::block_state block;
  for (std::size_t begin = 0, end = 0; begin < text.size();) {
    end += std::min(step, text.size() - end);
    block.reset(text.substr(begin, end - begin), parser.layout().names.size());
    const std::size_t consumed = parser.parse(block, end == text.size());
    block.seal();
    if (simd_blocks != nullptr && block.grid.rows != 0) ++*simd_blocks;
    append_records(block, begin, records);
    begin += consumed;
    if (end == text.size() && begin != end) throw error({.cause = "the parser left the end of the file unread"});
  }
  return records;
}

inline detail::csv_parser parser_for(const detail::csv_dialect& dialect, const detail::csv_shape& shape, bool simd) {
  return {{.names = std::vector<std::string>(shape.width)}, dialect, shape, simd};
}

/// A dialect and shape for each number: its bits pick the options.
inline std::pair<detail::csv_dialect, detail::csv_shape> numbered_dialect(unsigned bits) {
  const auto take = [&](unsigned choices) { return std::exchange(bits, bits / choices) % choices; };
  const auto rarely = [&] { return take(4) == 3; };
  detail::csv_dialect dialect;
  detail::csv_shape shape{.width = 1 + take(3)};
  dialect.delimiter = std::vector<std::string>{",", ",", ",", "\t", " ", ",;", ""}[take(7)];
  const unsigned ends = take(6);
  dialect.ends =
      ends < 3 ? detail::line_ends::any : (ends < 5 ? detail::line_ends::line_feed : detail::line_ends::literal);
  if (ends == 5) dialect.record_delimiter = "\r\n";
  if (rarely()) dialect.quote = '\0';
  if (rarely()) dialect.escape = '\\';
  if (rarely()) dialect.unquoted_escape = '\\';
  if (rarely()) dialect.comment = "#";
  dialect.stray_quotes = rarely();
  dialect.trim_space = rarely();
  dialect.multi_line = !rarely();
  shape.trailing_delimiter = rarely();
  shape.skip_blank_lines = !rarely();
  shape.exact_width = !rarely();
  shape.rows_beat_comments = rarely();
  shape.finds_footer = !rarely();
  shape.finds_notes = shape.finds_footer && shape.width > 1;
  shape.first_column_typed = rarely();
  dialect.escape_letters = dialect.unquoted_escape != '\0' && rarely();
  if (rarely()) shape.header = "a,a";
  dialect.aligned = dialect.trim_space && dialect.delimiter == " ";
  return {dialect, shape};
}

}  // namespace firn::testing
