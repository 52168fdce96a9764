#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/regex.hpp>
#include <firn/expr/functions/text.hpp>

// Functions with regular expressions.
namespace firn::detail {

/// A pattern with the parameters of its call.
class regex_matcher {
 public:
  /// Of the `flags`, `c` or `i` is for case, `m` makes `^` and `$` work on lines, and `s` lets `.` take a line break.
  regex_matcher(std::string_view pattern, std::string_view flags)
      : pattern_(pattern),
        flags_(flags),
        compiled_(pattern, {.ignores_case = has_flag('i') && flags[flags.find_last_of("ci")] == 'i',
                            .anchors_at_lines = has_flag('m'),
                            .dot_takes_line_break = has_flag('s')}) {
    if (flags.find_first_not_of("cimes") != std::string_view::npos)
      throw_usage(fmt::format("'{}' are no parameters of a pattern", shortened(flags)), "they are c, i, m, e and s");
  }

  [[nodiscard]] bool is_for(std::string_view pattern, std::string_view flags) const {
    return pattern == pattern_ && flags == flags_;
  }
  [[nodiscard]] bool has_flag(char flag) const { return flags_.find(flag) != std::string::npos; }
  [[nodiscard]] const regex& compiled() const { return compiled_; }

 private:
  std::string pattern_;
  std::string flags_;
  regex compiled_;
};

/// The second argument is the pattern.
inline const regex_matcher& matcher_for(const call_row& in, std::size_t flags) {
  const auto* last = static_cast<const regex_matcher*>(in.kept.get());
  if (last == nullptr || !last->is_for(in.text(1), in.text(flags)))
    in.kept = std::make_shared<regex_matcher>(in.text(1), in.text(flags));
  return *static_cast<regex_matcher*>(in.kept.get());
}

/// Gives each match from a position on with its offset and its number, until `take` returns false.
inline void each_match(const regex_matcher& matcher, const std::string& text, std::int64_t position, bool wants_groups,
                       const std::function<bool(const regex::match&, std::size_t, std::int64_t)>& take) {
  if (position < 1) throw_data("positions are counted from 1");
  if (position > letter_count(text) + 1) return;
  std::int64_t count = 0;
  std::size_t last_end = std::string::npos;
  for (std::size_t from = first_letters(text, position - 1).size(); from <= text.size();) {
    const auto found = matcher.compiled().search(text, from, wants_groups);
    if (!found) return;
    const std::string_view whole = found->front();
    const auto start = static_cast<std::size_t>(whole.data() - text.data());
    if ((!whole.empty() || start != last_end) && !take(*found, start, ++count)) return;
    from = last_end = start + whole.size();
    if (whole.empty()) from += std::max<std::size_t>(first_letters(std::string_view(text).substr(from), 1).size(), 1);
  }
}

inline std::optional<std::string_view> matched_group(const regex_matcher& matcher, const regex::match& found,
                                                     std::int64_t group) {
  if (group < 0 || std::cmp_greater(group, std::min(matcher.compiled().groups(), found.size() - 1)))
    throw_data(fmt::format("there is no group {}", group),
               "0 is the whole match, and 1 to 9 are the pattern's brackets");
  const std::string_view part = found[static_cast<std::size_t>(group)];
  return part.data() == nullptr ? std::nullopt : std::optional(part);
}

inline value regexp_like(const call_row& in) { return matcher_for(in, 2).compiled().matches_all_of(in.text(0)); }

inline value regexp_count(const call_row& in) {
  std::int64_t count = 0;
  each_match(matcher_for(in, 3), std::string(in.text(0)), in.whole(2, 1), false,
             [&](const regex::match&, std::size_t, std::int64_t) { return ++count != 0; });
  return decimal{count};
}

inline value regexp_substr(const call_row& in) {
  const regex_matcher& matcher = matcher_for(in, 4);
  const std::int64_t group = in.whole(5, matcher.has_flag('e') && matcher.compiled().groups() > 0 ? 1 : 0);
  if (in.whole(3, 1) < 1) throw_data("occurrences are counted from 1");
  std::optional<std::string_view> part;
  const std::string text(in.text(0));
  each_match(matcher, text, in.whole(2, 1), group != 0,
             [&](const regex::match& found, std::size_t, std::int64_t number) {
               if (number == in.whole(3, 1)) part = matched_group(matcher, found, group);
               return number < in.whole(3, 1);
             });
  return part ? to_value(*part) : value();
}

inline value regexp_replace(const call_row& in) {
  const regex_matcher& matcher = matcher_for(in, 5);
  const std::string text(in.text(0));
  const std::int64_t only = in.whole(4);
  if (only < 0) throw_data("occurrences are counted from 1, and 0 is all of them");
  std::string result;
  std::size_t copied = 0;
  each_match(matcher, text, in.whole(3, 1), in.text(2).find('\\') != std::string_view::npos,
             [&](const regex::match& found, std::size_t start, std::int64_t number) {
               if (number < only) return true;
               result.append(text, copied, start - copied);
               copied = start + found[0].size();
               for (std::string_view rest = in.text(2); !rest.empty(); check_text_size(result.size())) {
                 const bool escaped = rest.size() > 1 && rest[0] == '\\';
                 const char next = rest[escaped ? 1 : 0];
                 const bool is_group = escaped && is_digit(next);
                 result +=
                     is_group ? matched_group(matcher, found, next - '0').value_or("") : std::string_view(&next, 1);
                 rest.remove_prefix(escaped ? 2 : 1);
               }
               return only == 0;
             });
  return result.append(text, copied);
}

inline std::span<const builtin> pattern_functions() {
  static constexpr auto table = std::to_array<builtin>({
      {"REGEXP_LIKE", takes(arg::text, arg::text).and_maybe(arg::text), gives<kind::boolean>, regexp_like},
      {"REGEXP_COUNT", takes(arg::text, arg::text).and_maybe(arg::whole, arg::text), gives<kind::number>, regexp_count},
      {"REGEXP_SUBSTR", takes(arg::text, arg::text).and_maybe(arg::whole, arg::whole, arg::text, arg::whole),
       gives<kind::text>, regexp_substr},
      {"REGEXP_REPLACE", takes(arg::text, arg::text).and_maybe(arg::text, arg::whole, arg::whole, arg::text),
       gives<kind::text>, regexp_replace},
  });
  return table;
}

}  // namespace firn::detail
