#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/core/schema.hpp>
#include <firn/expr/node.hpp>
#include <firn/text/moment.hpp>

// Paths into nested values, such as `a.b[0]."c d"`.
namespace firn::detail {

inline std::optional<nested_view> follow(const nested_view& from, std::span<const expr_step> path) {
  std::optional<nested_view> found = from;
  for (const expr_step& step : path) {
    const auto* key = std::get_if<std::string>(&step);
    found = key != nullptr ? found->find(*key) : found->element(std::get<std::size_t>(step));
    if (!found || found->is_undefined()) return std::nullopt;
  }
  return found;
}

inline void append_step(std::string& path, const expr_step& step) {
  if (const auto* key = std::get_if<std::string>(&step)) {
    path.append(path.empty() ? "" : ".").append(is_plain_name(*key) ? *key : double_quoted(*key));
  } else {
    path += fmt::format("[{}]", std::get<std::size_t>(step));
  }
}

inline std::string path_text(std::span<const expr_step> path) {
  std::string text;
  for (const expr_step& step : path) append_step(text, step);
  return text;
}

/// What follows an opening quote, up to the closing one.
inline std::optional<expr_step> take_quoted_key(text_cursor& in, char quote) {
  std::string key;
  while (!in.done()) {
    const char next = in.peek();
    in.take(next);
    if (next == quote && !in.take(quote)) return key;
    key += next;
  }
  return std::nullopt;
}

inline std::optional<expr_step> take_step(text_cursor& in, bool is_first) {
  std::optional<expr_step> step;
  if (in.take('[')) {
    if (const char quote = in.peek(); in.take('\'') || in.take('"')) {
      step = take_quoted_key(in, quote);
    } else if (const int index = in.number(1, 9); index >= 0) {
      step = static_cast<std::size_t>(index);
    }
    return in.take(']') ? step : std::nullopt;
  }
  if (!in.take('.') && !is_first && !in.take(':')) return step;
  if (in.take('"')) return take_quoted_key(in, '"');
  const std::string_view key = in.rest().substr(0, in.rest().find_first_of(".:["));
  if (!key.empty() && in.take(key)) step = std::string(key);
  return step;
}

inline std::vector<expr_step> parse_expr_path(std::string_view text) {
  std::vector<expr_step> path;
  for (text_cursor in(text); !in.done();) {
    const auto step = take_step(in, path.empty());
    if (!step) throw_usage(fmt::format("'{}' is no path", shortened(text)), "write it as a.b[0].\"c d\"");
    path.push_back(*step);
  }
  return path;
}

}  // namespace firn::detail
