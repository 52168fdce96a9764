#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/text/number.hpp>

// A table as a SQL client prints it, or as Markdown has it: names between bars, and a rule below them.
namespace firn::detail {

struct printed_table {
  std::size_t lines_above = 0;  ///< Above the header: a prompt, a title, the top of a frame.
  std::string_view bar = "|";
  bool framed = false;  ///< Whether the lines begin with a bar.
};

[[FIRN_SMALL]] inline std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// `(3 rows)` or `3 rows in set (0.01 sec)`.
[[FIRN_SMALL]] inline bool is_row_count(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with('(')) line.remove_prefix(1);
  const std::size_t digits = count_digits(line);
  return digits != 0 && line.substr(digits).starts_with(" row");
}

[[FIRN_SMALL]] inline std::optional<printed_table> find_printed_table(std::string_view text) {
  constexpr std::size_t most_lines_above = 6;
  std::string_view header = take_line(text);
  for (printed_table found; found.lines_above <= most_lines_above; ++found.lines_above) {
    if (has_byte(header, '"')) break;  // The lines may be those of a quoted field.
    const std::string_view rule = take_line(text);
    if (has_byte(header, '\r') || has_byte(rule, '\r')) break;
    if (has_part(header, "│")) found.bar = "│";
    const std::size_t bars = count_parts(header, found.bar);
    const bool has_names = header.find_first_not_of(" \t|│") != std::string_view::npos;
    if (has_names && is_horizontal_rule(rule) && !is_horizontal_rule(header)) {
      std::string_view rest = text;
      const std::string_view next = take_line(rest);
      found.framed = trimmed(header).starts_with(found.bar);
      // psql prints one column with no bar, but with a space before its name.
      const bool lone = header.starts_with(' ') && !has_part(trimmed(header), "  ") && next.starts_with(' ') &&
                        rule.find_first_not_of('-') == std::string_view::npos;
      const bool goes_on =
          count_parts(next, found.bar) >= bars || next.empty() || is_horizontal_rule(next) || is_row_count(next);
      if (bars != 0 ? goes_on : lone) return found;
    }
    if (bars != 0 && !is_horizontal_rule(header)) break;
    header = rule;
  }
  return std::nullopt;
}

}  // namespace firn::detail
