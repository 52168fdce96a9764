#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <string_view>

#include <firn/core/schema.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/text/cells.hpp>
#include <firn/text/rule_options.hpp>

namespace firn {

/// One way to read every value of a column.
struct candidate {
  firn::type type{};
  firn::spelling spelling = firn::spelling::none;
  /// Whether a value has more digits than the type promises to keep.
  bool approximate = false;
  /// Whether a value has a decimal mark when it is read so. It matters only while two spellings are left.
  bool marked = false;
  /// The rule's own converter, if it has one. The lattice sets it.
  value (*convert)(std::string_view) = nullptr;

  friend constexpr bool operator==(const candidate& a, const candidate& b) {
    return a.type == b.type && a.spelling == b.spelling && a.approximate == b.approximate && a.marked == b.marked;
  }
};

/// Up to four candidates, the best first.
class candidate_list {
 public:
  constexpr candidate_list() = default;
  constexpr candidate_list(std::initializer_list<candidate> items) {
    for (const candidate& item : items) push_back(item);
  }

  constexpr void push_back(const candidate& item) { items_.at(size_++) = item; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr const candidate* begin() const { return items_.data(); }
  [[nodiscard]] constexpr const candidate* end() const { return items_.data() + size_; }

 private:
  std::array<candidate, 4> items_{};
  std::size_t size_ = 0;
};

namespace detail {

// The steps towards `stateful_rule`, each of which has its own message.
template <class R>
concept has_regular_state = std::regular<typename R::state>;
template <class R>
concept observes =
    has_regular_state<R> && requires(typename R::state& state, std::string_view text, const rule_options& opts) {
      { R::observe(state, text, opts) } -> std::same_as<bool>;
    };
template <class R>
concept merges = observes<R> && requires(typename R::state& state) {
  { R::merge(state, state) } -> std::same_as<typename R::state>;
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
/// Laws: `merge` is associative, commutative and idempotent; observing a value is merging with the state of that
/// value alone; and every value that was observed converts under each of the state's candidates.
template <class R>
concept stateful_rule = detail::merges<R> && requires(typename R::state& state) {
  { R::candidates(state) } -> std::same_as<candidate_list>;
};

/// A rule sees values without their outer spaces, and never NULLs or markers. It may also have:
/// - `static firn::value convert(std::string_view)`, if its values are not written as its built-in type's are;
/// - `static constexpr cell_kind json_kind`, if in JSON its values are not strings.
template <class R>
concept type_rule = simple_rule<R> || stateful_rule<R>;

namespace detail {

/// The base of rules whose state says nothing but that they are still in.
struct stateless_rule {
  struct state {
    friend constexpr bool operator==(const state&, const state&) = default;
  };
  static constexpr state merge(const state& /*a*/, const state& /*b*/) { return {}; }
};

template <simple_rule R>
struct with_state : R, stateless_rule {
  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& /*chosen*/) {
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
concept converts = requires(std::string_view text) { value(R::convert(text)); };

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
  static_assert(type_rule<R> || !observes<R> || merges<R>,
                "firn: a type rule needs `static state merge(const state&, const state&)`");
  static_assert(type_rule<R> || !merges<R>,
                "firn: a type rule needs `static firn::candidate_list candidates(const state&)`");
  static_assert(
      converts<R> || !requires { &R::convert; },
      "firn: a type rule's converter must be `static firn::value convert(std::string_view)`");
  static constexpr bool done = true;
};

}  // namespace detail
}  // namespace firn
