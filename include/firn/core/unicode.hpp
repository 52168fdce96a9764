#pragma once

#include <fmt/format.h>
#include <utf8proc.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/utf8_kernel.hpp>

namespace firn::detail {

struct code_point {
  std::int32_t value;  ///< Negative for a byte that starts no valid sequence.
  std::size_t size;
};

/// The first code point of a text that is not empty.
inline code_point first_code_point(std::string_view text) {
  std::int32_t value = -1;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     static_cast<utf8proc_ssize_t>(text.size()), &value);
  return size > 0 ? code_point{value, static_cast<std::size_t>(size)} : code_point{-1, 1};
}

inline void append_code_point(std::string& out, std::int32_t value) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  out.append(reinterpret_cast<const char*>(bytes.data()),
             static_cast<std::size_t>(utf8proc_encode_char(value, bytes.data())));
}

/// The offset of the first byte that is not UTF-8, or the size.
inline std::size_t first_invalid_byte(std::string_view text) {
  std::size_t at = utf8_kernel::well_formed_prefix(text);
  while (at < text.size()) {
    const code_point next = first_code_point(text.substr(at));
    if (next.value < 0) break;
    at += next.size;
  }
  return at;
}

inline bool is_utf8(std::string_view text) { return first_invalid_byte(text) == text.size(); }

/// Unicode simple case folding: one code point for one, so `ß` stays apart from `ss`.
inline std::string case_folded(std::string_view text) {
  constexpr std::int32_t dotted_capital_i = 0x130;  // The two Turkish letters have no simple folding.
  constexpr std::int32_t dotless_i = 0x131;
  std::string result;
  while (!text.empty()) {
    if (const char c = text.front(); static_cast<unsigned char>(c) < 0x80) {
      result += to_lower(c);
      text.remove_prefix(1);
      continue;
    }
    const code_point next = first_code_point(text);
    if (next.value < 0 || next.value == dotted_capital_i || next.value == dotless_i) {
      result.append(text.substr(0, next.size));
    } else {
      append_code_point(result, utf8proc_tolower(utf8proc_toupper(next.value)));
    }
    text.remove_prefix(next.size);
  }
  return result;
}

/// Whether `case_folded(text)` is `folded`. Most names differ within their ASCII start, and need no copy.
inline bool folds_to(std::string_view text, std::string_view folded) {
  for (std::size_t at = 0; at < text.size() && static_cast<unsigned char>(text[at]) < 0x80; ++at) {
    if (at == folded.size() || folded[at] != to_lower(text[at])) return false;
  }
  return case_folded(text) == folded;
}

inline std::string in_capitals(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const code_point next = first_code_point(text.substr(at));
    next.value < 0 ? result.push_back(text[at]) : append_code_point(result, utf8proc_toupper(next.value));
    at += next.size;
  }
  return result;
}

/// Safe for a terminal: control characters, direction overrides and bytes that are not UTF-8 become escapes.
inline std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [value, size] = first_code_point(text);
    const bool reorders = (value >= 0x2028 && value <= 0x202E) || (value >= 0x2066 && value <= 0x2069);
    if (value == '\n' || value == '\r' || value == '\t') {
      result += value == '\n' ? "\\n" : (value == '\r' ? "\\r" : "\\t");
    } else if (value < ' ' || value == 0x7F) {
      result += fmt::format("\\x{:02X}", static_cast<unsigned char>(text.front()));
    } else if ((value >= 0x80 && value < 0xA0) || reorders) {
      result += fmt::format("\\u{:04X}", value);
    } else {
      result.append(text.substr(0, size));
    }
    text.remove_prefix(size);
  }
  return result;
}

/// At most about `limit` bytes of a text, cut between code points, with `...` where it was cut.
inline std::string shortened(std::string_view text, std::size_t limit = 60) {
  if (text.size() <= limit) return std::string(text);
  return std::string(text.substr(0, code_point_start(text, limit))) + "...";
}

}  // namespace firn::detail
