#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <firn/core/ascii.hpp>
#include <firn/lattice/candidate.hpp>
#include <firn/text/cell_run.hpp>
#include <firn/text/rule_options.hpp>

// The fast path of any rule. Its loop over a run of cells is instantiated here, with the rule's code inside.
namespace firn {

/// Whether a kernel stores values as `Stored`, with `read` for one cell or `read_run` for many.
template <class K, class Stored>
concept kernel_for = requires(const K& kernel, padded_text text, Stored& item) {
  { kernel.read(text, item) } -> std::same_as<bool>;
} || requires(const K& kernel, const cell_run& cells, cell_output<Stored> out) {
  { kernel.read_run(cells, out) } -> std::same_as<std::size_t>;
};

namespace detail {

template <class T>
struct as_tuple {
  using type = std::tuple<T>;
};
template <class... T>
struct as_tuple<std::tuple<T...>> {
  using type = std::tuple<T...>;
};

/// A kernel's `stored` is one type, or a tuple of those that it can store.
template <class K>
using stored_types = typename as_tuple<typename K::stored>::type;

template <class R>
concept has_kernel = requires { typename R::kernel; };

template <class K>
concept checks_runs = requires(const K& kernel, const cell_run& cells, std::size_t& nulls) {
  { kernel.check_run(cells, nulls) } -> std::same_as<std::size_t>;
};

template <class K, class Stored>
concept reads_runs =
    requires(const K& kernel, const cell_run& cells, cell_output<Stored> out) { kernel.read_run(cells, out); };

template <class R>
concept fast_for_candidate =
    requires(const typename R::state& seen, const rule_options& opts, const candidate& as) { R::fast(seen, opts, as); };

/// The rule's own kernel for one of a state's candidates. `is_first` tells whether that is the best one.
template <has_kernel R>
std::optional<typename R::kernel> kernel_of(const typename R::state& seen, const rule_options& opts,
                                            const candidate& as, bool is_first) {
  if constexpr (fast_for_candidate<R>) {
    return R::fast(seen, opts, as);
  } else if constexpr (requires { R::fast(seen, opts); }) {
    return is_first ? R::fast(seen, opts) : std::nullopt;
  } else if constexpr (requires { R::fast(opts); }) {
    return is_first ? R::fast(opts) : std::nullopt;
  } else {
    return is_first ? std::optional(typename R::kernel{}) : std::nullopt;
  }
}

/// Whether a cell's text is its value.
inline bool is_plain(padded_text text, char doubled_quote) {
  return doubled_quote == '\0' || text.find(doubled_quote) == std::string_view::npos;
}

/// How many cells, from the first, a kernel passes over.
template <class K>
FIRN_KERNEL std::size_t check_with(const K& kernel, const cell_run& cells, std::size_t& nulls) {
  if constexpr (checks_runs<K>) {
    return kernel.check_run(cells, nulls);
  } else {
    return check_each(cells, nulls, [&kernel, quote = cells.doubled_quote](padded_text text) FIRN_KERNEL_STEP {
      typename K::stored unused{};
      return kernel.read(text, unused) && is_plain(text, quote);
    });
  }
}

/// How many cells, from the first, a kernel stores.
template <class K, class Stored>
FIRN_KERNEL std::size_t read_with(const K& kernel, const cell_run& cells, cell_output<Stored> out) {
  if constexpr (reads_runs<K, Stored>) {
    return kernel.read_run(cells, out);
  } else {
    return read_each(cells, out,
                     [kernel, quote = cells.doubled_quote](padded_text text, Stored& item)
                         FIRN_KERNEL_STEP { return kernel.read(text, item) && is_plain(text, quote); });
  }
}

/// The kernel of a rule that has none for a state: the rule itself, inlined.
template <class R>
struct generated_check {
  typename R::state seen;
  const rule_options* opts;
  bool trims;

  [[nodiscard, gnu::always_inline]] std::string_view value_of(padded_text cell) const {
    const std::string_view text = cell;
    const auto is_printed = [](char c) { return c > ' '; };
    return !trims || text.empty() || (is_printed(text.front()) && is_printed(text.back())) ? text : trimmed(text);
  }

  /// Whether the value leaves the state as it is.
  [[nodiscard]] bool knows(std::string_view text) const {
    typename R::state next = seen;
    return R::observe(next, text, *opts) && next == seen;
  }

  FIRN_KERNEL std::size_t check_run(const cell_run& cells, std::size_t& nulls) const {
    return check_each(cells, nulls, [this, quote = cells.doubled_quote](padded_text text) FIRN_KERNEL_STEP {
      return is_plain(text, quote) && knows(value_of(text));
    });
  }
};

/// Stops the build at the first thing that a rule's kernel lacks.
template <class R>
struct checked_kernel {
  static_assert(!requires { &R::fast; }, "firn: a type rule with `fast` needs the `struct kernel` that it returns");
  static constexpr bool done = true;
};

template <has_kernel R>
struct checked_kernel<R> {
  using kernel = typename R::kernel;
  static constexpr bool stores = requires { typename kernel::stored; };

  static constexpr bool reads() {
    if constexpr (stores) {
      return []<class... T>(std::tuple<T...>*) {
        const bool one_by_one = sizeof...(T) == 1 && !(reads_runs<kernel, T> || ...);
        return (kernel_for<kernel, T> && ...) && (one_by_one || checks_runs<kernel>);
      }(static_cast<stored_types<kernel>*>(nullptr));
    }
    return true;
  }

  static_assert(stores, "firn: a kernel needs `using stored = ...`, the type of the values that it makes");
  static_assert(reads(),
                "firn: a kernel needs `bool read(firn::padded_text, stored&) const`, or `read_run` and `check_run`");
  static constexpr bool done = true;
};

}  // namespace detail
}  // namespace firn
