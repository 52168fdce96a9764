#pragma once

#include <string_view>

#include <firn/core/type.hpp>

// For a writer that has to match another system's columns: types that are exported as exactly these of Arrow's, where
// firn would choose a wider one. The writer sees to it that the values fit.
namespace firn::detail {

inline constexpr type arrow_int32 = type::number(10).named("Arrow's int32");
inline constexpr type arrow_float32 = type::real().named("Arrow's float32");
/// The name of a NUMBER that is a decimal even if it is whole and short.
inline constexpr std::string_view arrow_decimal_name = "Arrow's decimal";

}  // namespace firn::detail
