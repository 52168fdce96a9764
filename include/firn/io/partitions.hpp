#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/text/typed_text.hpp>

namespace firn::detail {

[[FIRN_SMALL]] inline std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char byte = text[i];
    const bool escape = byte == '%' && i + 2 < text.size() && !is_blank(text[i + 1]) &&
                        read_binary(text.substr(i + 1, 2), binary_format::hex, [&](char decoded) { byte = decoded; });
    result += byte;
    i += escape ? 2 : 0;
  }
  return is_utf8(result) ? result : printable(text);
}

/// `month=01` is padded so that folders sort, and is the number 1. `zip=02134` is a code.
[[FIRN_SMALL]] inline std::string_view without_padding(std::string_view key, std::string_view text) {
  constexpr std::array<std::string_view, 14> parts{"month", "day", "hour", "minute", "second", "week", "quarter",
                                                   "mm",    "dd",  "hh",   "hr",     "min",    "mon",  "doy"};
  if (text.size() > 3 || count_digits(text) != text.size()) return text;
  for (std::string_view rest = key; !rest.empty();) {  // Any word of `event_month` or `day_of_year`.
    const std::string_view word = rest.substr(0, rest.find_first_of("_- ."));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    const bool names_part = rest.empty() || rest.starts_with("of");  // But not `day_code`.
    for (const std::string_view part : parts) {
      while (names_part && equals_ignoring_case(word, part) && text.size() > 1 && text.front() == '0') {
        text.remove_prefix(1);
      }
    }
  }
  return text;
}

/// The names and values of the folders such as `day=2024-03-31` in a path.
[[FIRN_SMALL]] inline std::vector<std::pair<std::string, std::string>> partitions_of(std::string_view path,
                                                                                     const options& opts) {
  std::vector<std::pair<std::string, std::string>> found;
  std::vector<std::string> folders = split(path, '/');
  folders.pop_back();
  for (const std::string_view folder : folders) {
    const std::size_t equals = folder.find('=');
    if (opts.partitions == partitions::none || equals == 0 || equals == std::string_view::npos) continue;
    const std::string_view text = folder.substr(equals + 1);
    found.emplace_back(percent_decoded(folder.substr(0, equals)),
                       text == "__HIVE_DEFAULT_PARTITION__" ? "" : percent_decoded(text));
  }
  return found;
}

}  // namespace firn::detail
