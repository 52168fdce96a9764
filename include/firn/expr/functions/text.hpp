#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include <firn/expr/builtin.hpp>

// Functions on text. Lengths and positions count code points, from 1.
namespace firn::detail {

inline constexpr std::size_t max_text_result = std::size_t{128} << 20U;

inline void check_text_size(int128 bytes) {
  if (bytes > max_text_result) throw error({.fault = fault::limit, .cause = "a value would be longer than 128 MB"});
}

inline std::int64_t letter_count(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return starts_code_point(byte); });
}

inline std::string_view first_letters(std::string_view text, std::int64_t count) {
  std::size_t end = 0;
  for (; end < text.size() && count > 0; --count) {
    for (++end; end < text.size() && !starts_code_point(text[end]);) ++end;
  }
  return text.substr(0, end);
}

inline std::string_view after_letters(std::string_view text, std::int64_t count) {
  return text.substr(first_letters(text, count).size());
}

/// Those of `ß` and of ligatures such as `ﬁ`. Empty for any other letter.
inline std::string several_capitals(std::int32_t code) {
  if (code != 0xDF && (code < 0xFB00 || code > 0xFB06)) return {};
  std::array<utf8proc_int32_t, 4> letters{};
  utf8proc_decompose_char(code, letters.data(), 4, UTF8PROC_CASEFOLD, nullptr);
  std::string capitals;
  for (const std::int32_t letter : letters) {
    if (letter != 0) append_code_point(capitals, utf8proc_toupper(letter));
  }
  return capitals;
}

inline std::string with_case(std::string_view text, bool upper) {
  std::string result;
  while (!text.empty()) {
    const code_point next =
        static_cast<unsigned char>(text.front()) < 0x80 ? code_point{-1, 1} : first_code_point(text);
    if (next.value < 0) {
      result += upper ? to_upper(text.front()) : to_lower(text.front());
    } else if (const std::string capitals = upper ? several_capitals(next.value) : ""; !capitals.empty()) {
      result += capitals;
    } else {
      append_code_point(result, upper ? utf8proc_toupper(next.value) : utf8proc_tolower(next.value));
    }
    text.remove_prefix(next.size);
  }
  return result;
}

inline value substring(const call_row& in) {
  const std::int64_t start = in.whole(1);
  const std::int64_t skipped = start < 0 ? letter_count(in.text(0)) + start : std::max<std::int64_t>(start - 1, 0);
  if (skipped < 0) return std::string();
  return to_value(
      first_letters(after_letters(in.text(0), skipped), in.whole(2, std::numeric_limits<std::int64_t>::max())));
}

inline value trim_text(const call_row& in, bool left, bool right) {
  std::string_view text = in.text(0);
  const auto is_dropped = [&](std::string_view letter) {
    return in.text(1, " ").find(letter) != std::string_view::npos;
  };
  while (left && !text.empty() && is_dropped(first_letters(text, 1))) text = after_letters(text, 1);
  while (right && !text.empty()) {
    const std::size_t last = code_point_start(text, text.size() - 1);
    if (!is_dropped(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return to_value(text);
}

inline value pad_text(const call_row& in, bool left) {
  const std::int64_t length = std::max<std::int64_t>(in.whole(1), 0);
  const std::string_view filler = in.text(2, " ");
  std::string text(first_letters(in.text(0), length));
  const std::int64_t missing = length - letter_count(text);
  const std::int64_t each = letter_count(filler);
  if (each == 0) return text;
  check_text_size(int128{missing} * filler.size() / each);
  std::string padding;
  for (std::int64_t still = missing; still > 0; still -= each) padding += first_letters(filler, still);
  return left ? padding + text : text + padding;
}

inline value join_texts(const call_row& in, std::size_t first, std::string_view separator) {
  std::string text;
  for (std::size_t i = first; i < in.size(); ++i) {
    check_text_size(text.append(i == first ? "" : separator).append(in.text(i)).size());
  }
  return text;
}

inline value replace_text(const call_row& in) {
  std::string_view rest = in.text(0);
  const std::string_view old = in.text(1);
  std::string text;
  for (std::size_t at = rest.find(old); !old.empty() && at != std::string_view::npos; at = rest.find(old)) {
    check_text_size(text.append(rest.substr(0, at)).append(in.text(2)).size());
    rest.remove_prefix(at + old.size());
  }
  return text.append(rest);
}

inline value repeat_text(const call_row& in) {
  const std::int64_t times = in.text(0).empty() ? 0 : in.whole(1);
  check_text_size(int128{times} * in.text(0).size());
  std::string text;
  for (std::int64_t i = 0; i < times; ++i) text += in.text(0);
  return text;
}

inline value insert_text(const call_row& in) {
  if (in.whole(1) < 1 || in.whole(2) < 0)
    throw_data("INSERT needs a position from 1, and a length that is not negative");
  const std::string_view head = first_letters(in.text(0), in.whole(1) - 1);
  check_text_size(int128{in.text(0).size()} + in.text(3).size());
  return std::string(head).append(in.text(3)).append(after_letters(in.text(0).substr(head.size()), in.whole(2)));
}

inline value reverse_text(const call_row& in) {
  std::string text(in.text(0).size(), '\0');
  for (std::string_view rest = in.text(0); !rest.empty(); rest = after_letters(rest, 1)) {
    const std::string_view letter = first_letters(rest, 1);
    letter.copy(text.data() + rest.size() - letter.size(), letter.size());
  }
  return text;
}

inline std::vector<std::string_view> split_text(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find(separator); !separator.empty() && at != std::string_view::npos;
       at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(text);
  return parts;
}

inline value split_part(const call_row& in) {
  const auto parts = split_text(in.text(0), in.text(1));
  const auto count = static_cast<std::int64_t>(parts.size());
  const std::int64_t index = in.whole(2) < 0 ? count + in.whole(2) : std::max<std::int64_t>(in.whole(2) - 1, 0);
  return to_value(index >= 0 && index < count ? parts[static_cast<std::size_t>(index)] : "");
}

inline value position_in(const call_row& in) {
  const std::string_view text = in.text(1);
  if (in.whole(2) > 1 && in.whole(2) > letter_count(text)) return to_value(0);
  const std::size_t at = text.find(in.text(0), first_letters(text, std::max<std::int64_t>(in.whole(2), 1) - 1).size());
  return to_value(at == std::string_view::npos ? 0 : letter_count(text.substr(0, at)) + 1);
}

/// Goes back only to the last `%`, so that it never takes longer than the product of the two lengths.
inline bool is_like(std::string_view text, std::string_view pattern, std::string_view escape) {
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!text.empty() || !pattern.empty()) {
    const bool escaped = !escape.empty() && pattern.starts_with(escape) && pattern.size() > escape.size();
    if (escaped) pattern.remove_prefix(escape.size());
    const std::string_view wanted = first_letters(pattern, 1);
    const std::string_view next = first_letters(text, 1);
    pattern.remove_prefix(wanted.size());
    if (!escaped && wanted == "%") {
      if (pattern.empty()) return true;
      retry = {text, pattern};
    } else if (!next.empty() && (wanted == next || (!escaped && wanted == "_"))) {
      text.remove_prefix(next.size());
    } else if (retry && !retry->first.empty()) {
      text = retry->first = after_letters(retry->first, 1);
      pattern = retry->second;
    } else {
      return false;
    }
  }
  return true;
}

inline value is_like_in_any_case(const call_row& in) {
  return is_like(case_folded(in.text(0)), case_folded(in.text(1)), case_folded(in.text(2)));
}

inline value last_letters(const call_row& in) {
  return to_value(after_letters(in.text(0), letter_count(in.text(0)) - std::max<std::int64_t>(in.whole(1), 0)));
}

inline std::span<const builtin> text_functions() {
  using in = const call_row&;
  constexpr auto text = gives<kind::text>;
  constexpr auto truth = gives<kind::boolean>;
  static constexpr auto table = std::to_array<builtin>({
      {"CONCAT", takes(arg::text).and_more(), text, [](in a) { return join_texts(a, 0, ""); }, "="},
      {"CONCAT_WS", takes(arg::text, arg::text).and_more(), text, [](in a) { return join_texts(a, 1, a.text(0)); }},
      {"LENGTH", takes(arg::text), gives<kind::number>, [](in a) { return to_value(letter_count(a.text(0))); }, "="},
      {"UPPER", takes(arg::text), text, [](in a) { return value(with_case(a.text(0), true)); }, "="},
      {"LOWER", takes(arg::text), text, [](in a) { return value(with_case(a.text(0), false)); }, "="},
      {"TRIM", takes(arg::text).and_maybe(arg::text), text, [](in a) { return trim_text(a, true, true); }, "="},
      {"LTRIM", takes(arg::text).and_maybe(arg::text), text, [](in a) { return trim_text(a, true, false); }, "="},
      {"RTRIM", takes(arg::text).and_maybe(arg::text), text, [](in a) { return trim_text(a, false, true); }, "="},
      {"SUBSTR", takes(arg::text, arg::whole).and_maybe(arg::whole), text, substring, "="},
      {"LEFT", takes(arg::text, arg::whole), text, [](in a) { return to_value(first_letters(a.text(0), a.whole(1))); },
       "left({0}, greatest({1}, {1} * 0))"},
      {"RIGHT", takes(arg::text, arg::whole), text, last_letters, "right({0}, greatest({1}, {1} * 0))"},
      {"LPAD", takes(arg::text, arg::whole).and_maybe(arg::text), text, [](in a) { return pad_text(a, true); },
       "lpad({0}, CAST({1} AS INTEGER), {2| })"},
      {"RPAD", takes(arg::text, arg::whole).and_maybe(arg::text), text, [](in a) { return pad_text(a, false); },
       "rpad({0}, CAST({1} AS INTEGER), {2| })"},
      {"REPLACE", takes(arg::text, arg::text).and_maybe(arg::text), text, replace_text, "replace({0}, {1}, {2|})"},
      {"REPEAT", takes(arg::text, arg::whole), text, repeat_text, "="},
      {"INSERT", takes(arg::text, arg::whole, arg::whole, arg::text), text, insert_text},
      {"REVERSE", takes(arg::text), text, reverse_text, "="},
      {"SPLIT_PART", takes(arg::text, arg::text, arg::whole), text, split_part, "="},
      {"POSITION", takes(arg::text, arg::text).and_maybe(arg::whole), gives<kind::number>, position_in,
       "instr({1}, {0})"},
      {"CONTAINS", takes(arg::text, arg::text), truth,
       [](in a) { return value(a.text(0).find(a.text(1)) != std::string_view::npos); }, "="},
      {"STARTSWITH", takes(arg::text, arg::text), truth, [](in a) { return value(a.text(0).starts_with(a.text(1))); },
       "starts_with({*})"},
      {"ENDSWITH", takes(arg::text, arg::text), truth, [](in a) { return value(a.text(0).ends_with(a.text(1))); },
       "ends_with({*})"},
      {"LIKE", takes(arg::text, arg::text).and_maybe(arg::text), truth,
       [](in a) { return value(is_like(a.text(0), a.text(1), a.text(2))); }, "="},
      {"ILIKE", takes(arg::text, arg::text).and_maybe(arg::text), truth, is_like_in_any_case, "="},
  });
  return table;
}

}  // namespace firn::detail
