#pragma once

#include <concepts>

#include <firn/core/change.hpp>

namespace firn {

/// Decides what a load may change. `allows` is asked from any thread, also about changes that end up not being made.
/// A value whose widening is refused is a row error; a field whose column is refused is left out, as with evolution
/// off. A policy may also have, as members:
/// - `max_new_columns`, the most that one load may add (no limit otherwise);
/// - `adds` or `widens`, false if it never allows that, which lets firn accept more (`1.50` fits one decimal);
/// - `rescues`, true to keep what is refused in a `_rescued` column instead.
template <class E>
concept evolution_policy = requires(const E& policy, const schema_change& change) {
  { policy.allows(change) } -> std::same_as<bool>;
};

}  // namespace firn
