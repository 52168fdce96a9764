#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/write/text_table.hpp>

namespace cli {

/// The words of a list such as `a, b` or `a b`.
inline std::vector<std::string_view> words_of(std::string_view list) {
  std::vector<std::string_view> words;
  while (!list.empty()) {
    const std::size_t size = std::min(list.find_first_of(", "), list.size());
    if (size != 0) words.push_back(list.substr(0, size));
    list.remove_prefix(std::min(size + 1, list.size()));
  }
  return words;
}

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

inline std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

/// `1 row`, `2 rows`.
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Puts a word in quotes unless a shell would take it as it is. Messages show control characters as escapes, so a word
/// that has some gets the quotes in which a shell reads those.
inline std::string shell_word(std::string_view word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@=";
  if (!word.empty() && word.front() != '=' && word.find_first_not_of(plain) == std::string::npos)
    return std::string(word);
  const bool is_shown_as_it_is = firn::printable(word) == word;
  std::string text = is_shown_as_it_is ? "'" : "$'";
  for (const char c : word) {
    if (!is_shown_as_it_is && plain.find(c) == std::string_view::npos) {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    }
  }
  return text + '\'';
}

}  // namespace cli
