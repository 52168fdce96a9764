#pragma once

#include <cstddef>
#include <string_view>

#include <firn/lattice/rule.hpp>

namespace firn::rule {

/// `IP`: an IPv4 or IPv6 address. It is stored as the text that it was written as.
struct ip {
  static constexpr firn::type type = firn::type::text().named("IP");

  static constexpr bool accepts(std::string_view text) { return is_v4(text) || is_v6(text); }

  struct kernel {
    using stored = std::string_view;
    static constexpr bool read(padded_text text, std::string_view& item) { return accepts(item = text); }
  };

 private:
  /// A part with a leading zero is none: some programs read it as octal.
  static constexpr bool is_v4(std::string_view text) {
    int points = 0;
    int part = -1;
    for (const char c : text) {
      if (c == '.' && part >= 0) {
        ++points;
        part = -1;
        continue;
      }
      if (c < '0' || c > '9' || part == 0) return false;
      part = (part < 0 ? 0 : part * 10) + (c - '0');
      if (part > 255) return false;
    }
    return points == 3 && part >= 0;
  }

  /// The 16-bit groups of `1:a2:b`, or -1. The last may be an IPv4 address, which is two.
  static constexpr int groups_in(std::string_view text, bool is_end) {
    for (int groups = 0; !text.empty();) {
      const std::string_view group = text.substr(0, text.find(':'));
      const bool last = group.size() == text.size();
      if (last && is_end && is_v4(group)) return groups + 2;
      if (group.empty() || group.size() > 4 || group.find_first_not_of("0123456789abcdefABCDEF") != group.npos) break;
      ++groups;
      if (last) return groups;
      text.remove_prefix(group.size() + 1);
      if (text.empty()) return -1;
    }
    return text.empty() ? 0 : -1;
  }

  static constexpr bool is_v6(std::string_view text) {
    const std::size_t gap = text.find("::");
    // Eight groups of two digits are a hardware address.
    if (gap == std::string_view::npos) return text.size() != 23 && groups_in(text, true) == 8;
    const int before = groups_in(text.substr(0, gap), false);
    const int after = groups_in(text.substr(gap + 2), true);
    return before >= 0 && after >= 0 && before + after < 8;
  }
};

}  // namespace firn::rule
