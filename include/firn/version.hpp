#pragma once

#include <string_view>

namespace firn {

/// The library's version, by Semantic Versioning. The CMake package takes its version from this line.
inline constexpr std::string_view version = "2.0.0";

}  // namespace firn
