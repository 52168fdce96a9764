#pragma once

#include <string>
#include <vector>

#include <firn/core/type.hpp>
#include <firn/core/unicode.hpp>

namespace firn {

struct broken_law {
  std::string law{};
  std::vector<std::string> values{};  ///< Those on which it broke.
  std::string found{};                ///< What happened instead.
};

/// One line that is safe for a terminal.
inline std::string to_string(const broken_law& broken) {
  std::string values;
  for (const std::string& text : broken.values) values += (values.empty() ? " on '" : ", '") + text + "'";
  return detail::printable("\"" + broken.law + "\" breaks" + values + ": " + broken.found);
}

}  // namespace firn

template <>
struct fmt::formatter<firn::broken_law> : firn::detail::string_formatter<firn::broken_law> {};
