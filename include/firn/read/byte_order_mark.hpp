#pragma once

#include <string_view>

namespace firn::detail {

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  if (text.starts_with(utf8_byte_order_mark)) text.remove_prefix(utf8_byte_order_mark.size());
  return text;
}

}  // namespace firn::detail
