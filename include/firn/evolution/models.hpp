#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <type_traits>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/evolution/evolution.hpp>

namespace firn::detail {

/// Such limits would be passed over.
template <class E>
concept has_limits_as_functions = requires(E e) { e.max_new_columns(); } || requires(E e) { e.adds(); } ||
                                  requires(E e) { e.widens(); } || requires(E e) { e.rescues(); };

}  // namespace firn::detail

namespace firn::evolution {

/// The default: adds columns, drops NOT NULL, and widens inferred columns short of TEXT and VARIANT.
struct widening {
  std::uint64_t max_new_columns = 10;
  [[nodiscard]] static bool allows(const schema_change& /*change*/) { return true; }
};

/// Snowflake's: adds columns and drops NOT NULL, but widens nothing.
struct additive {
  static constexpr bool widens = false;
  std::uint64_t max_new_columns = widening{}.max_new_columns;
  [[nodiscard]] static bool allows(const schema_change& change) { return change.kind != change_kind::widen; }
};

/// Changes nothing.
struct frozen {
  static constexpr bool adds = false;
  static constexpr bool widens = false;
  [[nodiscard]] static bool allows(const schema_change& /*change*/) { return false; }
};

/// Changes no column. Unknown fields and values that do not fit go to one VARIANT column, `_rescued`.
struct rescue : frozen {
  static constexpr bool rescues = true;
};

}  // namespace firn::evolution

namespace firn::detail {

/// The value of `EVOLUTION` for a shipped policy and for those derived from it, or "".
template <class E>
constexpr std::string_view evolution_name(const E* /*policy*/) {
  if (std::derived_from<E, evolution::rescue>) return "rescue";
  if (std::derived_from<E, evolution::frozen>) return "frozen";
  if (std::derived_from<E, evolution::additive>) return "additive";
  return std::derived_from<E, evolution::widening> ? "widening" : "";
}

template <auto>
struct constant {};

/// Whether a policy that is derived from `Base` still has its `allows`, though it seems meant to have its own: it has
/// a member of nearly that name, or it changes nothing at all.
template <class E, class Base>
concept misspells_allows_of =
    std::derived_from<E, Base> && !std::same_as<E, Base> && !std::same_as<E, evolution::rescue> &&
    std::same_as<constant<&E::allows>, constant<&Base::allows>> &&
    (requires { &E::allow; } || requires { &E::alows; } || requires { &E::allowed; } || requires { &E::Allows; } ||
     (std::is_aggregate_v<E> && sizeof(E) == sizeof(Base) &&
      !requires { requires !std::same_as<constant<&E::adds>, constant<&evolution::frozen::adds>>; } &&
      !requires { requires !std::same_as<constant<&E::widens>, constant<&evolution::frozen::widens>> &&
                           !std::same_as<constant<&E::widens>, constant<&evolution::additive::widens>>; } &&
      !requires { requires !std::same_as<constant<&E::rescues>, constant<&evolution::rescue::rescues>>; } &&
      !requires { requires !std::is_member_object_pointer_v<decltype(&E::max_new_columns)>; }));

}  // namespace firn::detail

namespace firn::evolution {

/// Holds any evolution policy, for a choice made at run time.
class dynamic {
 public:
  template <evolution_policy Policy = widening>
    requires(!std::same_as<Policy, dynamic>)
  explicit dynamic(const Policy& policy = {})
      : allows_([policy](const schema_change& change) { return policy.allows(change); }) {
    static_assert(!detail::has_limits_as_functions<Policy>,
                  "firn: an evolution policy has `max_new_columns`, `adds`, `widens` and `rescues` as data members");
    static_assert(!detail::misspells_allows_of<Policy, widening> && !detail::misspells_allows_of<Policy, additive> &&
                      !detail::misspells_allows_of<Policy, frozen>,
                  "firn: this evolution policy has no `allows` but its base's; check the spelling of "
                  "`bool allows(const firn::schema_change&) const`");
    if constexpr (requires { policy.max_new_columns; }) max_new_columns = policy.max_new_columns;
    if constexpr (requires { policy.adds; }) adds = policy.adds;
    if constexpr (requires { policy.widens; }) widens = policy.widens;
    if constexpr (requires { policy.rescues; }) rescues = policy.rescues;
  }

  /// By its value of the option `EVOLUTION`.
  [[FIRN_SMALL]] static dynamic named(std::string_view name) {
    if (name == "widening") return dynamic(widening{});
    if (name == "additive") return dynamic(additive{});
    if (name == "rescue") return dynamic(rescue{});
    if (name == "frozen") return dynamic(frozen{});
    detail::throw_usage(fmt::format("there is no EVOLUTION '{}'", name), "use widening, additive, rescue or frozen");
  }

  [[nodiscard]] bool allows(const schema_change& change) const { return allows_(change); }

  std::uint64_t max_new_columns = std::numeric_limits<std::uint64_t>::max();
  bool adds = true;
  bool widens = true;
  bool rescues = false;

 private:
  std::function<bool(const schema_change&)> allows_;
};

}  // namespace firn::evolution
