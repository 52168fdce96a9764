#pragma once

#include <cstddef>
#include <string_view>

#include <firn/core/ascii.hpp>

// Which texts a spreadsheet would run when it opens a CSV file.
namespace firn::detail {

/// Whether `text` begins with a sign that can open a formula. Spreadsheets pass over a tab or CR before one.
constexpr bool may_open_formula(std::string_view text) {
  const char first = text.empty() ? '\0' : text.front();
  return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' || first == '\r';
}

/// `A1` or `$AB$12`, with or without an apostrophe before it.
constexpr bool begins_with_cell(std::string_view text) {
  if (text.starts_with('\'')) text.remove_prefix(1);
  if (text.starts_with('$')) text.remove_prefix(1);
  std::size_t letters = 0;
  while (letters < text.size() && is_letter(text[letters])) ++letters;
  const std::size_t row = letters + (text.substr(letters).starts_with('$') ? 1 : 0);
  return letters >= 1 && letters <= 3 && row < text.size() && is_digit(text[row]);
}

/// Whether a text that begins with a sign goes on with capitals, spaces and a bracket: `+SUM (A1:A9)`.
constexpr bool is_spaced_call(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] >= 'A' && text[end] <= 'Z') ++end;
  return end > 1 && trimmed(text.substr(end)).starts_with('(');
}

/// Any text after `=` runs. After `+`, `-` or `@`, it takes a function call or a link to another sheet or program to
/// do more than arithmetic, so phone numbers and list items pass.
constexpr bool would_run(std::string_view text) {
  while (text.starts_with('\t') || text.starts_with('\r')) text.remove_prefix(1);
  if (!may_open_formula(text)) return false;
  if (text.front() == '=' || is_spaced_call(text)) return true;
  bool in_name = false;
  bool after_bar = false;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const char c = text[at];
    const std::string_view rest = text.substr(at + 1);
    if (c == '(' && in_name) return true;
    if ((c == '|' || c == '!') && begins_with_cell(rest)) return true;
    // In `program|topic!item`, the item can have any name.
    if (c == '!' && after_bar && !rest.empty() && !is_blank(rest.front()) && rest.front() != '!') return true;
    after_bar = after_bar || c == '|';
    in_name = is_letter(c) || (in_name && (is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80));
  }
  return false;
}

}  // namespace firn::detail
