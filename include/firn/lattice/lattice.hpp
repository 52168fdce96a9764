#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/lattice/rule.hpp>

namespace firn {

/// What a lattice does around its rules.
struct lattice_traits {
  bool forgiving = true;       ///< Outer spaces are ignored and markers are NULL.
  bool mixed_as_text = false;  ///< JSON values of several kinds give TEXT rather than VARIANT.
};

namespace detail {

template <class R>
constexpr cell_kind json_kind_of() {
  if constexpr (requires { R::json_kind; }) {
    return R::json_kind;
  } else {
    return cell_kind::string;
  }
}

template <lattice_traits Traits, class... Rules>
struct basic_lattice {
  static_assert((checked_rule<Rules>::done && ...));

  static constexpr lattice_traits traits = Traits;
  template <class... First>
  using with_first = basic_lattice<Traits, First..., Rules...>;

  /// What a column's values have shown. A rule that is out has no state.
  struct state {
    std::tuple<std::optional<typename stateful<Rules>::type::state>...> rules{
        typename stateful<Rules>::type::state{}...};
    cell_kinds kinds = 0;
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  /// Something for each rule, in their order.
  template <template <class> class Part>
  using for_rules = std::tuple<Part<typename stateful<Rules>::type>...>;

  /// Calls `visit(rule, states...)` for each rule, with its part of each state.
  template <class Visit, class... States>
  static constexpr void for_each_rule(const Visit& visit, States&... states) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      [[maybe_unused]] const auto one = [&]<std::size_t I, class R>() { visit(R{}, std::get<I>(states.rules)...); };
      (one.template operator()<Index, typename stateful<Rules>::type>(), ...);
    }(std::index_sequence_for<Rules...>{});
  }

  /// Adds a value that is neither NULL nor a marker.
  static constexpr void observe(state& seen, std::string_view text, const rule_options& opts = {},
                                cell_kind kind = cell_kind::bare) {
    seen.kinds |= bit_of(kind);
    const bool plain = bit_of(kind) == bit_of(cell_kind::bare);
    if (plain && Traits.forgiving) text = trimmed(text);
    for_each_rule(
        [&]<class R>(R, auto& own) {
          if (!own) return;
          const auto before = *own;
          const bool in = (plain || kind == json_kind_of<R>()) && R::observe(*own, text, opts);
          if (!in || (*own != before && R::candidates(*own).empty())) own.reset();
        },
        seen);
  }

  /// Passes each way to read all values to `take`, the best first. There is none for TEXT, nor before any value.
  template <class Take>
  static constexpr void for_each_candidate(const state& seen, const Take& take) {
    if (seen.kinds == 0) return;
    if (seen.kinds == bit_of(cell_kind::object)) take(candidate{type::object()});
    if (seen.kinds == bit_of(cell_kind::array)) take(candidate{type::array()});
    for_each_rule(
        [&]<class R>(R, const auto& own) {
          for (candidate item : own ? R::candidates(*own) : candidate_list{}) {
            if constexpr (converts<R>) item.convert = converted_by<R>;
            take(item);
          }
        },
        seen);
  }
};

}  // namespace detail

/// Decides which types exist and how they join. Make one with `lattice::of` or `lattice::extend`.
template <class L>
concept lattice_policy = requires(typename L::state& state, std::string_view text) {
  { L::traits } -> std::convertible_to<lattice_traits>;
  L::observe(state, text);
};

namespace lattice {

/// A column gets the type of the first rule that holds all its values, and TEXT if none does.
template <class... Rules>
using of = detail::basic_lattice<lattice_traits{}, Rules...>;

/// The same, with other traits.
template <lattice_traits Traits, class... Rules>
using with_traits = detail::basic_lattice<Traits, Rules...>;

/// A lattice with more rules, which come before its own.
template <lattice_policy Lattice, class... Rules>
using extend = typename Lattice::template with_first<Rules...>;

}  // namespace lattice

/// The type of a CSV column of these values under the default options. It works in a `static_assert`.
template <lattice_policy Lattice>
constexpr type type_of(std::initializer_list<std::string_view> values) {
  typename Lattice::state seen;
  type unknown = type::unknown();
  for (const std::string_view text : values) {
    if (text.empty() || text == detail::default_null) continue;
    if (Lattice::traits.forgiving && detail::is_marker(text, detail::default_markers)) {
      unknown = type::markers();
    } else {
      Lattice::observe(seen, text);
    }
  }
  std::optional<candidate> best;
  bool order_open = false;
  Lattice::for_each_candidate(seen, [&](const candidate& item) {
    if (!best) best = item;
    order_open = order_open || (best->spelling == spelling::day_first && item.spelling == spelling::month_first);
  });
  if (seen.kinds == 0) return unknown;
  return best && !best->doubtful && !order_open ? best->type : type::text();
}

}  // namespace firn
