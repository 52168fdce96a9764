#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/read/json.hpp>

namespace firn::detail {

/// What Snowflake's PARSE_JSON takes beyond JSON: `TRUE` in any case, single quotes, keys with no quotes, and gaps in
/// arrays, as in `[1,,2]`. The JSON reader reads the strings and numbers.
class loose_json {
 public:
  /// Nothing if the text is not even that.
  static std::optional<nested> parse(std::string_view text, const options& opts) {
    loose_json reader(text, opts);
    try {
      if (!reader.add_value(0) || reader.peek() != '\0' || !reader.rest_.empty()) return std::nullopt;
    } catch (const error&) {
      return std::nullopt;
    }
    return nested{std::string(reader.out_.finish())};
  }

 private:
  static constexpr std::size_t max_depth = 250;

  loose_json(std::string_view text, const options& opts) : rest_(text), opts_(&opts) {}

  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool take(char sign) {
    if (peek() != sign) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n,:[]{}\"'"));
    rest_.remove_prefix(word.size());
    return word;
  }

  /// At a quote of either kind.
  nested take_string() {
    const char quote = rest_.front();
    std::string json = "\"";
    std::size_t at = 1;
    for (; at < rest_.size() && rest_[at] != quote; ++at) {
      const bool escaped = rest_[at] == '\\' && at + 1 < rest_.size();
      at += escaped ? 1 : 0;
      if (rest_[at] == '"' || (escaped && rest_[at] != '\'')) json += '\\';
      json += rest_[at];
    }
    if (at < rest_.size()) json += '"';
    rest_.remove_prefix(std::min(at + 1, rest_.size()));
    return parse_json(json);
  }

  bool at_string() { return peek() == '"' || peek() == '\''; }

  bool add_key() {
    if (at_string()) {
      const nested key = take_string();
      out_.key(nested_view(key).text().value());
      return true;
    }
    const std::string_view word = take_word();
    out_.key(word);
    return is_plain_name(word);
  }

  bool add_object(std::size_t depth) {
    out_.begin_object();
    for (bool more = peek() != '}'; more; more = take(',')) {
      if (!add_key() || !take(':') || !add_value(depth + 1)) return false;
    }
    return take('}') && (out_.end_object() || opts_->allow_duplicate);
  }

  bool add_array(std::size_t depth) {
    out_.begin_array();
    for (bool more = peek() != ']'; more; more = take(',')) {
      if (peek() == ',' || peek() == ']' || rest_.starts_with("undefined")) {
        if (take_word().size() > std::string_view("undefined").size()) return false;
        out_.add_undefined();
      } else if (!add_value(depth + 1)) {
        return false;
      }
    }
    out_.end_array();
    return take(']');
  }

  bool add_value(std::size_t depth) {
    if (depth > max_depth) return false;
    if (take('{')) return add_object(depth);
    if (take('[')) return add_array(depth);
    std::string word(at_string() ? "" : take_word());
    std::transform(word.begin(), word.end(), word.begin(), [](char c) { return to_lower(c); });
    const nested scalar = word.empty() && at_string() ? take_string() : parse_json(word);
    out_.add(nested_view(scalar));
    return true;
  }

  std::string_view rest_;
  const options* opts_;
  variant_builder out_;
};

}  // namespace firn::detail
