#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/core/schema.hpp>
#include <firn/core/value.hpp>
#include <firn/sql/syntax/lexer.hpp>

namespace firn::detail::sql {

struct identifier {
  std::string text{};  ///< In upper case, unless it was quoted.
  bool quoted = false;
  place at{};
};

/// Of one to three parts, or four for a column. `db..t` has PUBLIC as its second.
struct qualified_name {
  std::vector<identifier> parts{};

  [[nodiscard]] const identifier& last() const { return parts.back(); }
  [[nodiscard]] const place& at() const { return parts.front().at; }
};

inline std::string to_string(const identifier& name) { return name.quoted ? double_quoted(name.text) : name.text; }
inline std::string to_string(const qualified_name& name) {
  std::string text;
  for (const identifier& part : name.parts) text += (text.empty() ? "" : ".") + to_string(part);
  return text;
}
using detail::shortened;
using firn::to_string;

/// Whether `word` is one of `words`, each of which stands between spaces.
inline bool is_among(std::string_view word, std::string_view words) {
  return words.find(" " + upper_case(word) + " ") != std::string_view::npos;
}

[[noreturn]] inline void throw_unsupported(const place& at, std::string_view construct, std::string remedy = {}) {
  throw_at(at, fmt::format("{} is not supported", construct), std::move(remedy));
}

/// By their names in upper case.
using variable_map = std::map<std::string, value>;

/// The tokens of one statement, without its semicolon. A `phrase` is keywords and symbols with spaces between them,
/// such as "IF NOT EXISTS" or "(".
class cursor {
 public:
  /// `tokens` end with one of the kind `end`. `text` starts at the first.
  cursor(std::vector<token> tokens, std::string text) : tokens_(std::move(tokens)), text_(std::move(text)) {}

  /// For a statement that runs now. Stored text has neither. Both must outlive the cursor's use.
  void use(const variable_map& variables, const std::vector<value>& parameters) {
    variables_ = &variables;
    parameters_ = &parameters;
  }

  [[nodiscard]] const token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] const place& here() const { return peek().at; }
  [[nodiscard]] bool at_end() const { return at(token_kind::end); }
  [[nodiscard]] bool at(token_kind of) const { return peek().kind == of; }
  [[nodiscard]] bool at(std::string_view phrase) const { return matched(phrase) != 0; }
  [[nodiscard]] bool at_name(std::size_t ahead = 0) const {
    return peek(ahead).kind == token_kind::word || peek(ahead).kind == token_kind::quoted_name;
  }

  const token& next() {
    const token& taken = peek();
    next_ = std::min(next_ + 1, tokens_.size() - 1);
    return taken;
  }
  /// Takes all of the phrase or nothing.
  bool take(std::string_view phrase) {
    const std::size_t count = matched(phrase);
    next_ += count;
    return count != 0;
  }
  void expect(std::string_view phrase) {
    if (!take(phrase)) throw_expected(phrase);
  }
  const token& expect(token_kind of, std::string_view what) {
    if (!at(of)) throw_expected(what);
    return next();
  }
  void expect_end() const {
    if (!at_end()) throw_expected("the end of the statement");
  }

  /// "expected a name, but found ..."
  [[noreturn]] void throw_expected(std::string_view what, std::string remedy = {}) const {
    const std::string found =
        at_end() ? "the statement ends" : "found " + shortened(written(peek().at.offset, peek().end));
    throw_at(here(), fmt::format("expected {}, but {}", what, found), std::move(remedy));
  }

  /// Any word will do, even a reserved one.
  identifier name(std::string_view what = "a name") {
    if (!at_name()) throw_expected(what);
    const token& found = next();
    const bool quoted = found.kind == token_kind::quoted_name;
    return {quoted ? found.text : upper_case(found.text), quoted, found.at};
  }
  /// Takes `$name`.
  const value& variable() {
    const token& found = expect(token_kind::variable, "a variable");
    if (variables_ == nullptr) throw_stored_variable(found);
    const auto held = variables_->find(found.text);
    if (held != variables_->end()) return held->second;
    throw_at(found.at, fmt::format("there is no session variable ${}", found.text),
             fmt::format("run SET {} = ... first, in the same session", found.text));
  }

  /// Or a variable that holds text.
  std::string string(std::string_view what = "a string") {
    if (!at(token_kind::variable)) return expect(token_kind::string, what).text;
    const place start = here();
    if (const auto* held = std::get_if<std::string>(&variable())) return *held;
    throw_at(start, fmt::format("expected {}, but the variable holds no text", what));
  }
  std::uint64_t whole_number(std::string_view what = "a whole number") {
    const auto number = at(token_kind::number) ? parse_unsigned(peek().text) : std::nullopt;
    if (!number) throw_expected(what);
    next();
    return *number;
  }
  /// Also `IDENTIFIER('a.b')`, `IDENTIFIER($name)` and `IDENTIFIER(?)`.
  qualified_name full_name(std::string_view what = "a name");
  /// `(a, b)`
  std::vector<identifier> name_list(std::string_view what = "a column's name") {
    std::vector<identifier> names;
    expect("(");
    do names.push_back(name(what));
    while (take(","));
    expect(")");
    return names;
  }

  /// For `rewind` and `text_since`.
  [[nodiscard]] std::size_t mark() const { return next_; }
  void rewind(std::size_t to) { next_ = to; }
  /// What has been taken since the mark, as written.
  [[nodiscard]] std::string_view text_since(std::size_t from) const {
    return from < next_ ? written(tokens_[from].at.offset, tokens_[next_ - 1].end) : std::string_view();
  }
  /// The same for a view, a pipe or a default, which outlasts the session's variables and parameters.
  [[nodiscard]] std::string_view text_to_store(std::size_t from) const {
    for (std::size_t i = from; i < next_; ++i) {
      if (tokens_[i].kind == token_kind::variable) throw_stored_variable(tokens_[i]);
      if (tokens_[i].kind == token_kind::parameter) throw_at(tokens_[i].at, "a bound parameter cannot be stored");
    }
    return text_since(from);
  }

  /// The whole statement.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  [[noreturn]] static void throw_stored_variable(const token& found) {
    throw_at(found.at, "a session variable cannot be stored", "write its value");
  }

  [[nodiscard]] std::string_view written(std::size_t from, std::size_t to) const {
    return std::string_view(text_).substr(from - tokens_.front().at.offset, to - from);
  }

  [[nodiscard]] std::size_t matched(std::string_view phrase) const {
    for (std::size_t count = 0;; ++count) {
      const std::size_t space = phrase.find(' ');
      if (!peek(count).is(phrase.substr(0, space))) return 0;
      if (space == std::string_view::npos) return count + 1;
      phrase.remove_prefix(space + 1);
    }
  }

  std::vector<token> tokens_;
  std::string text_;
  std::size_t next_ = 0;
  const variable_map* variables_ = nullptr;
  const std::vector<value>* parameters_ = nullptr;
};

/// Splits a script at its semicolons, and looks no further than the statement that it gives. The text must outlive it,
/// but need not outlive the statements.
class script_reader {
 public:
  explicit script_reader(std::string_view text) : text_(text), lexer_(text) {}

  /// Passes over empty statements.
  std::optional<cursor> next() {
    std::vector<token> tokens;
    std::size_t parameters = 0;
    token found = lexer_.next();
    while (found.is(";")) found = lexer_.next();
    for (; found.kind != token_kind::end && !found.is(";"); found = lexer_.next()) {
      if (found.kind == token_kind::parameter) found.text = std::to_string(++parameters);
      tokens.push_back(std::move(found));
    }
    if (tokens.empty()) return std::nullopt;
    std::string text(text_.substr(tokens.front().at.offset, tokens.back().end - tokens.front().at.offset));
    tokens.push_back({.at = found.at, .end = found.at.offset});
    return cursor(std::move(tokens), std::move(text));
  }

 private:
  std::string_view text_;
  lexer lexer_;
};

/// For stored text, which is one statement, query or expression.
inline cursor cursor_over(std::string_view text) {
  script_reader reader(text);
  std::optional<cursor> first = reader.next();
  if (const auto second = reader.next()) throw_at(second->here(), "only one statement can stand here");
  if (first) return std::move(*first);
  return {{token{.at = {1, 1, 0}}}, {}};
}

/// A statement whose tokens are faulty is the last, as nothing after it would run.
inline std::size_t count_statements(std::string_view text) {
  std::size_t count = 0;
  try {
    for (script_reader reader(text); reader.next();) ++count;
  } catch (const error&) {
    ++count;
  }
  return count;
}

/// Whether a prompt should run the text: it is blank, ends with a semicolon, or has a fault that more would not mend.
inline bool is_complete(std::string_view text) {
  lexer tokens(text);
  try {
    bool closed = true;
    for (token found = tokens.next(); found.kind != token_kind::end; found = tokens.next()) closed = found.is(";");
    return closed;
  } catch (const error&) {
    return !tokens.ended_early();
  }
}

inline qualified_name dotted_name(cursor& in, std::string_view what) {
  qualified_name found{{in.name(what)}};
  if (in.take(". .")) found.parts.insert(found.parts.end(), {{"PUBLIC", false, found.at()}, in.name(what)});
  while (in.take(".")) found.parts.push_back(in.name(what));
  if (found.parts.size() > 3) throw_at(found.at(), "a name has at most three parts", "write database.schema.name");
  return found;
}

/// The name that a string at `at` holds, as in `FORMAT_NAME = 'db.schema.name'`.
inline qualified_name name_in(std::string_view text, const place& at) {
  try {
    cursor in = cursor_over(text);
    qualified_name found = dotted_name(in, "a name");
    in.expect_end();
    for (identifier& part : found.parts) part.at = at;
    return found;
  } catch (const error&) {
    throw_at(at, fmt::format("'{}' is not a name", shortened(text)),
             "a name has up to three parts, and unusual ones need double quotes");
  }
}

inline qualified_name cursor::full_name(std::string_view what) {
  const token& held = peek(2);
  const bool is_bound = held.kind == token_kind::parameter;
  if (!at("IDENTIFIER (") || (held.kind != token_kind::string && held.kind != token_kind::variable && !is_bound))
    return dotted_name(*this, what);
  expect("IDENTIFIER (");
  const std::string* given = nullptr;
  if (is_bound) {
    const std::uint64_t number = *parse_unsigned(next().text);
    if (parameters_ != nullptr && number <= parameters_->size())
      given = std::get_if<std::string>(&(*parameters_)[number - 1]);
    if (given == nullptr) throw_at(held.at, fmt::format("no text was given for parameter {}", number));
  }
  qualified_name found = name_in(given != nullptr ? *given : string("a name"), held.at);
  expect(")");
  return found;
}

}  // namespace firn::detail::sql
