#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/text/amount.hpp>
#include <firn/text/moment.hpp>
#include <firn/text/number.hpp>

// What detection sees in one field or line. The writer quotes by the same signs, so that its output reads back.
namespace firn::detail {

inline constexpr std::string_view common_delimiters = ",;\t|\x01\x1F";
inline constexpr std::string_view rare_delimiters = " :#^~";
/// What separators of several characters are made of.
inline constexpr std::string_view separator_signs = "|~^*#@:;!$&<>";
/// Separators of one character beyond ASCII, with a space after each.
inline constexpr std::string_view wide_separators = "¦ § │ ";
/// Ctrl-Z, with which DOS ends a text file.
inline constexpr char end_of_file_mark = '\x1A';

constexpr bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
constexpr bool has_byte(std::string_view text, char byte) { return text.find(byte) != std::string_view::npos; }
constexpr bool is_beyond_ascii(char c) { return static_cast<unsigned char>(c) >= 0x80; }

/// A line of nothing but Ctrl-Z.
constexpr bool is_end_mark(std::string_view line) {
  return line.starts_with(end_of_file_mark) && line.find_first_not_of(end_of_file_mark) == std::string_view::npos;
}

[[FIRN_SMALL]] inline std::size_t count_parts(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size())) ++count;
  return count;
}

/// Takes the first word off a list in which a space follows each.
[[FIRN_SMALL]] inline std::string_view take_word(std::string_view& list) {
  const std::string_view word = list.substr(0, list.find(' '));
  list.remove_prefix(word.size() + 1);
  return word;
}

[[FIRN_SMALL]] inline bool is_listed(std::string_view text, std::string_view list) {
  while (!list.empty()) {
    if (equals_ignoring_case(text, take_word(list))) return true;
  }
  return false;
}

/// A number, an amount of money or a percentage.
[[FIRN_SMALL]] inline std::optional<written_amount> split_figure(std::string_view text, char mark) {
  if (text.ends_with('%')) text.remove_suffix(1);
  return split_amount(trimmed(text), mark);
}

/// What a field looks like, as far as detection cares. It does not depend on the lattice, so neither does the dialect.
enum class look : std::uint8_t { empty, text, boolean, number, amount, moment, time };

[[FIRN_SMALL]] inline look look_of(std::string_view text) {
  text = trimmed(text);
  if (text.empty()) return look::empty;
  if (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false")) return look::boolean;
  if (is_non_finite(text)) return look::number;
  if (!is_digit(text.back()) && text.find_first_of("0123456789") == std::string_view::npos) return look::text;
  if (split_number(text, '.') || split_number(text, ',')) return look::number;
  if (split_moment(text)) return look::moment;
  if (parse_time(text)) return look::time;
  return split_figure(text, '.') || split_figure(text, ',') ? look::amount : look::text;
}

constexpr bool is_typed(look kind) { return kind != look::empty && kind != look::text; }

[[FIRN_SMALL]] inline bool is_sentence(std::string_view text) {
  return text.ends_with('.') ? has_byte(text, ' ') : has_part(text, ": ");
}

/// Whether a text is words that no writer has to quote.
[[FIRN_SMALL]] inline bool is_plain_words(std::string_view text) {
  for (const char c : text) {
    if (!is_letter(c) && !is_digit(c) && !is_beyond_ascii(c) && !has_byte(" _-./()", c)) return false;
  }
  return !text.empty() && trimmed(text).size() == text.size();
}

[[gnu::noinline]] inline bool begins_with_word_for_total(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && (is_letter(text[end]) || is_beyond_ascii(text[end]))) ++end;
  const std::string_view word = text.substr(0, end);
  if (equals_ignoring_case(word, "grand")) return equals_ignoring_case(text.substr(end, 6), " total");
  return is_listed(word, "total totals totale totaal totalt sum summe suma somme gesamt insgesamt Итого 合計 合计 ");
}

/// `Total`, `Grand total:` or `Summe 2024`. Every row is asked, so two letters turn most away.
inline bool is_total_label(std::string_view text) {
  if (text.size() < 3) return false;
  const char first = to_lower(text[0]);
  const char third = to_lower(text[2]);
  const bool may_be = (first == 't' && third == 't') || (first == 's' && third == 'm') ||
                      (first == 'g' && (third == 'a' || third == 's')) || (first == 'i' && third == 's') ||
                      text.starts_with("Ит") || text.starts_with("合");
  return may_be && begins_with_word_for_total(text);
}

/// A line that is drawn between the parts of a printed table: `----+---`, `|:---|`, `--- ----` or `├───┼───┤`.
[[FIRN_SMALL]] inline bool is_horizontal_rule(std::string_view line, std::string_view delimiter = {}) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (rest.starts_with("\xE2\x94") || rest.starts_with("\xE2\x95")) {  // Unicode's box drawings.
      at += 2;
    } else if (!has_byte("-=+:| ", line[at]) && !has_byte(delimiter, line[at])) {
      return false;
    }
  }
  return has_part(line, "---") || has_part(line, "===") || has_part(line, "-+-") || has_part(line, "──");
}

}  // namespace firn::detail
