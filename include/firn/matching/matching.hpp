#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

namespace firn {

/// Decides which field goes to which column: those whose keys are equal belong together. `position` counts from 0.
/// Among several with one key, equal names pair up first. A policy may also have `std::string renamed(name)`, which
/// gives the name that a field goes by from then on. Both are called from any thread.
template <class M>
concept matching_policy = requires(const M& policy, std::string_view name, std::size_t position) {
  { policy.key(name, position) } -> std::convertible_to<std::string>;
};

}  // namespace firn
