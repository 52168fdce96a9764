#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/core/unicode.hpp>
#include <firn/text/parse.hpp>

namespace firn::detail {

inline std::string percent_decoded(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const value byte =
        text[i] == '%' && i + 2 < text.size() ? parse_binary(text.substr(i + 1, 2), binary_format::hex) : value();
    const auto* decoded = std::get_if<binary>(&byte);
    const bool escape = decoded != nullptr && decoded->bytes.size() == 1;
    result += escape ? decoded->bytes.front() : text[i];
    i += escape ? 2 : 0;
  }
  return is_utf8(result) ? result : printable(text);
}

/// The names and values of the folders such as `day=2024-03-31` in a path.
inline std::vector<std::pair<std::string, std::string>> partitions_of(std::string_view path, const options& opts) {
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
