#pragma once

#include <string_view>

namespace firn::detail {

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";

}  // namespace firn::detail
