#pragma once

#include <cstddef>
#include <string_view>

#include <firn/lattice/rule.hpp>

namespace firn::rule {

/// `UUID`: 32 hex digits in groups of 8, 4, 4, 4 and 12. It is stored as the text that it was written as.
struct uuid {
  static constexpr firn::type type = firn::type::text().named("UUID");

  /// With no branch on any byte, so that compilers make vector code of the loop.
  static constexpr bool accepts(std::string_view text) {
    constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (text.size() != shape.size()) return false;
    unsigned char faults = 0;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      const auto c = static_cast<unsigned char>(text[i]);
      const bool digit = static_cast<unsigned char>(c - '0') < 10;
      const bool letter = static_cast<unsigned char>((c | 0x20U) - 'a') < 6;
      faults |= static_cast<unsigned char>(shape[i] == '-' ? c != '-' : digit == letter);
    }
    return faults == 0;
  }

  struct kernel {
    using stored = std::string_view;
    static constexpr bool read(padded_text text, std::string_view& item) { return accepts(item = text); }
  };
};

}  // namespace firn::rule
