#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/lattice/candidate.hpp>
#include <firn/lattice/kernel.hpp>
#include <firn/text/rule_options.hpp>

namespace firn {
namespace detail {

// The steps towards `stateful_rule`, each of which has its own message.
template <class R>
concept has_regular_state = std::regular<typename R::state>;
template <class R>
concept observes =
    has_regular_state<R> && requires(typename R::state& state, std::string_view text, const rule_options& opts) {
      { R::observe(state, text, opts) } -> std::same_as<bool>;
    };

}  // namespace detail

/// A type that each value has or lacks by itself: `R::type`, and `R::accepts(text)`.
template <class R>
concept simple_rule = requires(std::string_view text) {
  { R::type } -> std::convertible_to<type>;
  { R::accepts(text) } -> std::same_as<bool>;
};

/// A type that depends on all values, such as a precision. `observe` adds a value to a state and returns false if it
/// rules the type out; so does a state without candidates.
///
/// Laws: the state is the same in whatever order, and however often, values are observed; and every value that was
/// observed converts under each of the state's candidates.
template <class R>
concept stateful_rule = detail::observes<R> && requires(typename R::state& state) {
  { R::candidates(state) } -> std::same_as<candidate_list>;
};

/// A rule sees values without their outer spaces, and never NULLs or markers. It may also have:
/// - `static T convert(std::string_view)`, if its values are not written as its built-in type's are;
/// - `static std::string print(T)`, which writes a stored value so that the rule reads it again;
/// - `static constexpr cell_kind json_kind`, if in JSON its values are not strings;
/// - a `struct kernel`, and `fast` to make one, which read its usual values faster: see docs/policies.md.
template <class R>
concept type_rule = simple_rule<R> || stateful_rule<R>;

namespace detail {

template <simple_rule R>
struct with_state : R {
  struct state {
    friend constexpr bool operator==(const state&, const state&) = default;
  };
  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& /*opts*/) {
    return R::accepts(text);
  }
  static constexpr candidate_list candidates(const state& /*seen*/) { return {{R::type}}; }
};

/// Stands in for what is no rule, so that one error is all.
struct no_rule {
  static constexpr firn::type type{};
  static constexpr bool accepts(std::string_view /*text*/) { return false; }
};

template <class R>
struct stateful {
  using type = with_state<no_rule>;
};
template <simple_rule R>
struct stateful<R> {
  using type = with_state<R>;
};
template <stateful_rule R>
  requires(!simple_rule<R>)
struct stateful<R> {
  using type = R;
};

template <class R>
concept has_state = requires { typename R::state; };
template <class R>
concept has_type = std::convertible_to<decltype(R::type), type>;
template <class R>
concept converts = requires(std::string_view text) { value(R::convert(text)); } ||
                   std::same_as<decltype(R::convert(std::string_view())), std::string_view>;

template <converts R>
value converted_by(std::string_view text) {
  if constexpr (std::same_as<decltype(R::convert(text)), std::string_view>) {
    return std::string(R::convert(text));
  } else {
    return value(R::convert(text));
  }
}

/// Stops the build at the first thing that a rule lacks.
template <class R>
struct checked_rule {
  static_assert(type_rule<R> || has_state<R> || has_type<R>,
                "firn: a type rule needs `static constexpr firn::type type`, or a `state`");
  static_assert(type_rule<R> || has_state<R> || !has_type<R>,
                "firn: a type rule needs `static bool accepts(std::string_view)`");
  static_assert(type_rule<R> || !has_state<R> || has_regular_state<R>,
                "firn: a type rule needs a `state` with a default constructor, copies and `operator==`");
  static_assert(type_rule<R> || !has_regular_state<R> || observes<R>,
                "firn: a type rule needs `static bool observe(state&, std::string_view, const firn::rule_options&)`");
  static_assert(type_rule<R> || !observes<R>,
                "firn: a type rule needs `static firn::candidate_list candidates(const state&)`");
  static_assert(
      converts<R> || !requires { &R::convert; },
      "firn: a type rule's converter must be `static firn::value convert(std::string_view)`");
  static constexpr bool done = checked_kernel<R>::done;
};

}  // namespace detail
}  // namespace firn
