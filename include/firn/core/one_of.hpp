#pragma once

#include <type_traits>

namespace firn::detail {

template <class T, class... Among>
inline constexpr bool is_one_of = (std::is_same_v<T, Among> || ...);

}  // namespace firn::detail
