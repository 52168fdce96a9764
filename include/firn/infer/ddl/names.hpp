#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <firn/core/unicode.hpp>

namespace firn::detail {

/// Which names another system takes.
struct name_rules {
  bool ignores_case = false;
  std::size_t max_bytes = std::string::npos;
  std::span<const std::string_view> taken{};  ///< By the system itself.
};

/// Each name as it is if the rules allow that. Otherwise it is cut, and numbered until it is like no other.
inline std::vector<std::string> distinct_names(std::vector<std::string> names, const name_rules& rules) {
  const auto key = [&](const std::string& name) { return rules.ignores_case ? case_folded(name) : name; };
  const auto cut = [&](const std::string& name, const std::string& ending) {
    if (name.size() + ending.size() <= rules.max_bytes) return name + ending;
    return shortened(name, rules.max_bytes - ending.size() - 3) + ending;
  };
  std::unordered_map<std::string, int> last_numbers;
  for (const std::string_view name : rules.taken) last_numbers.emplace(key(std::string(name)), 1);
  std::vector<std::size_t> unfit;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool fits =
        !names[i].empty() && names[i].size() <= rules.max_bytes && names[i].find('\0') == std::string::npos;
    if (!fits || !last_numbers.emplace(key(names[i]), 1).second) unfit.push_back(i);
  }
  for (const std::size_t i : unfit) {
    std::string wanted = names[i].empty() ? fmt::format("c{}", i + 1) : names[i];
    for (char& c : wanted) c = c == '\0' ? '_' : c;
    names[i] = cut(wanted, "");
    const std::string stem = key(names[i]);
    while (!last_numbers.emplace(key(names[i]), 1).second)
      names[i] = cut(wanted, fmt::format("_{}", ++last_numbers[stem]));
  }
  return names;
}

}  // namespace firn::detail
