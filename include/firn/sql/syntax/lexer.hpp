#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/core/unicode.hpp>
#include <firn/expr/place.hpp>

namespace firn::detail::sql {

using place = script_place;

inline constexpr std::size_t max_name_length = 255;

enum class token_kind : std::uint8_t {
  end,
  word,         ///< A keyword or an unquoted name, as written.
  quoted_name,  ///< Without its quotes.
  string,       ///< `'a'` or `$$a$$`, with escapes undone.
  hex_string,   ///< The digits of `X'AB'`.
  number,       ///< With no sign.
  position,     ///< The digits of `$1`.
  variable,     ///< The name of `$name`, in upper case.
  parameter,    ///< `?`. In a statement its text is its number, from 1.
  stage,        ///< `@name/path`, as written.
  url,          ///< `file:///tmp/*.csv`
  symbol,
};

struct token {
  token_kind kind = token_kind::end;
  std::string text{};
  place at{};
  std::size_t end = 0;  ///< The offset after it.

  /// Whether it is this keyword, in any case, or this symbol.
  [[nodiscard]] bool is(std::string_view what) const {
    return (kind == token_kind::word || kind == token_kind::symbol) && equals_ignoring_case(text, what);
  }
};

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool starts_word(char c) { return is_letter(c) || c == '_'; }
constexpr bool continues_word(char c) { return starts_word(c) || is_digit(c) || c == '$'; }

/// The text must outlive it.
class lexer {
 public:
  explicit lexer(std::string_view text) : text_(text) {
    if (text.starts_with("\xEF\xBB\xBF")) at_.offset = 3;
  }

  token next() {
    skip_gaps();
    token found{.at = at_};
    if (!rest().empty()) found.kind = read(found.text);
    found.end = at_.offset;
    const std::string_view written = text_.substr(found.at.offset, found.end - found.at.offset);
    if (first_invalid_byte(written) != written.size() || first_invalid_byte(found.text) != found.text.size())
      throw_at(found.at, "this is not UTF-8", "write bytes as X'FF'");
    if (found.kind == token_kind::word || found.kind == token_kind::quoted_name) check_length(found);
    return found;
  }

  /// After an error: whether more text could have mended it.
  [[nodiscard]] bool ended_early() const { return ended_early_; }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_.offset); }
  [[nodiscard]] char ahead(std::size_t by = 0) const { return by < rest().size() ? rest()[by] : '\0'; }
  [[nodiscard]] std::size_t run_from(std::size_t from, bool (*belongs)(char)) const {
    while (from < rest().size() && belongs(rest()[from])) ++from;
    return from;
  }

  std::string_view take(std::size_t bytes) {
    const std::string_view taken = rest().substr(0, bytes);
    for (const char c : taken) {
      at_.column = c == '\n' ? 1 : at_.column + (starts_code_point(c) ? 1 : 0);
      at_.line += c == '\n' ? 1 : 0;
    }
    at_.offset += taken.size();
    return taken;
  }

  [[noreturn]] void throw_unclosed(const place& start, std::string_view what, std::string_view closer) {
    ended_early_ = true;
    throw_at(start, fmt::format("this {} is not closed", what), fmt::format("end it with {}", closer));
  }

  static void check_length(const token& name) {
    const auto length = static_cast<std::size_t>(std::count_if(name.text.begin(), name.text.end(), starts_code_point));
    if (length > max_name_length)
      throw_at(name.at, fmt::format("a name has more than {} characters", max_name_length), {}, fault::limit);
  }

  /// What lies between an opener of two bytes and `closer`.
  std::string_view enclosed(std::string_view what, std::string_view closer) {
    const std::size_t end = rest().find(closer, 2);
    if (end == std::string_view::npos) throw_unclosed(at_, what, closer);
    return take(end + closer.size()).substr(2, end - 2);
  }

  void skip_gaps() {
    for (;;) {
      take(run_from(0, is_space));
      if (rest().starts_with("--") || rest().starts_with("//")) {
        take(rest().find_first_of("\r\n"));
      } else if (rest().starts_with("/*")) {
        enclosed("comment", "*/");
      } else if (rest().starts_with("\xC2\xA0")) {  // The no-break space of text that was copied from a page.
        take(2);
      } else {
        return;
      }
    }
  }

  token_kind read(std::string& text) {
    const char first = ahead();
    if (first == '\'' || first == '"') {
      text = quoted(first);
      return first == '"' ? token_kind::quoted_name : token_kind::string;
    }
    if (rest().starts_with("$$")) {
      text = enclosed("string", "$$");
      return token_kind::string;
    }
    if (first == '$' && is_digit(ahead(1))) {
      text = take(run_from(1, is_digit)).substr(1);
      return token_kind::position;
    }
    if (first == '$' && starts_word(ahead(1))) {
      text = upper_case(take(run_from(1, continues_word)).substr(1));
      return token_kind::variable;
    }
    if (first == '@') {
      text = take(stage_size());
      return token_kind::stage;
    }
    if (starts_word(first)) return read_word(text);
    if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) {
      text = take(number_size());
      return token_kind::number;
    }
    text = take(symbol_size());
    return first == '?' ? token_kind::parameter : token_kind::symbol;
  }

  token_kind read_word(std::string& text) {
    const std::size_t size = run_from(0, continues_word);
    if (size == 1 && to_upper(ahead()) == 'X' && ahead(1) == '\'') {
      text = enclosed("string", "'");
      return token_kind::hex_string;
    }
    const bool is_url = rest().substr(size).starts_with("://");
    text = take(is_url ? run_from(size, [](char c) { return !is_space(c) && c != ';'; }) : size);
    return is_url ? token_kind::url : token_kind::word;
  }

  [[nodiscard]] std::size_t number_size() const {
    std::size_t size = run_from(0, is_digit);
    if (ahead(size) == '.') size = run_from(size + 1, is_digit);
    const std::size_t digits = size + (ahead(size + 1) == '+' || ahead(size + 1) == '-' ? 2 : 1);
    if (to_upper(ahead(size)) == 'E' && is_digit(ahead(digits))) size = run_from(digits, is_digit);
    if (!continues_word(ahead(size))) return size;
    throw_at(
        at_,
        fmt::format("{} is neither a number nor a name", shortened(rest().substr(0, run_from(size, continues_word)))),
        "put a name that starts with a digit in double quotes");
  }

  std::size_t stage_size() {
    bool in_quotes = false;
    std::size_t size = 1;
    for (; size < rest().size(); ++size) {
      const char c = ahead(size);
      if (c == '"') in_quotes = !in_quotes;
      if (!in_quotes && (is_space(c) || c == ';' || c == ',' || c == '(' || c == ')')) break;
    }
    if (in_quotes) throw_unclosed(at_, "stage's quoted name", "\"");
    return size;
  }

  [[nodiscard]] std::size_t symbol_size() const {
    for (const std::string_view longer : {"->>", "::", "=>", "->", "<=", ">=", "<>", "!=", "||"}) {
      if (rest().starts_with(longer)) return longer.size();
    }
    if (ahead() > ' ' && ahead() < '\x7F') return 1;
    throw_at(at_, fmt::format("the character {} cannot stand here", rest().substr(0, first_code_point(rest()).size)),
             "put a name in straight double quotes, and text in straight single ones");
  }

  std::string quoted(char quote) {
    const place start = at_;
    std::string text;
    for (take(1);;) {
      text += take(rest().find_first_of(quote == '"' ? "\"" : "'\\"));
      if (rest().empty() || rest() == "\\") throw_unclosed(start, quote == '"' ? "name" : "string", {&quote, 1});
      if (ahead() == '\\') {
        append_escape(text);
      } else if (ahead(1) == quote) {
        text += take(2).front();
      } else {
        take(1);
        return text;
      }
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> digits_at(std::size_t from, std::size_t count, int base) const {
    return from + count <= rest().size() ? parse_unsigned(rest().substr(from, count), base) : std::nullopt;
  }

  /// As in Snowflake, a backslash before any other character is dropped.
  void append_escape(std::string& text) {
    const char letter = ahead(1);
    if (const auto octal = digits_at(1, 3, 8)) {
      append_code_point(text, static_cast<std::int32_t>(*octal));
      take(4);
    } else if (letter == 'x' || letter == 'u') {
      append_code_point(text, hex_escape(letter == 'x' ? 2 : 4));
    } else {
      const std::size_t known = std::string_view("bfnrt0").find(letter);
      text += known == std::string_view::npos ? letter : "\b\f\n\r\t"[known];
      take(2);
    }
  }

  std::int32_t hex_escape(std::size_t digits) {
    const place start = at_;
    auto code = digits_at(2, digits, 16);
    if (!code)
      throw_at(start, fmt::format("\\{} needs {} hexadecimal digits", ahead(1), digits), "write a backslash as \\\\");
    take(2 + digits);
    if (*code < 0xD800 || *code > 0xDFFF) return static_cast<std::int32_t>(*code);
    const std::uint64_t low = rest().starts_with("\\u") ? digits_at(2, 4, 16).value_or(0) : 0;
    if (*code > 0xDBFF || low < 0xDC00 || low > 0xDFFF) throw_at(start, "this is half of a surrogate pair");
    take(6);
    return static_cast<std::int32_t>(0x10000 + ((*code - 0xD800) << 10U) + (low - 0xDC00));
  }

  std::string_view text_;
  place at_{1, 1, 0};
  bool ended_early_ = false;
};

}  // namespace firn::detail::sql
