#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/lattice/candidate.hpp>
#include <firn/lattice/lattice.hpp>
#include <firn/text/cell_run.hpp>

namespace firn::detail {

class column_state;
using state_ptr = std::shared_ptr<const column_state>;

/// What a column's values have shown under some lattice, which is hidden here so that the code around is no template.
/// It never changes: a column goes through a few states in all, and threads share them freely.
class column_state {
 public:
  column_state(const column_state&) = delete;
  column_state& operator=(const column_state&) = delete;
  virtual ~column_state() = default;

  /// The state after one more value, or null if that tells nothing new.
  [[nodiscard]] virtual state_ptr after(std::string_view text, cell_kind kind, const rule_options& opts) const = 0;

  /// Passes over empty cells, which it counts, and over values that tell nothing new. Returns how many cells that
  /// were; it may stop early. The state must have a candidate, and the cells be of kinds that it has seen.
  virtual std::size_t check(const cell_run& cells, const rule_options& opts, std::size_t& nulls) const = 0;

  /// Of a state before any value: the same with only the rule that gives a user's type, or null if none does.
  [[nodiscard]] virtual state_ptr only_for(const type& /*named*/) const { return nullptr; }

  [[nodiscard]] const std::vector<candidate>& candidates() const { return candidates_; }
  /// Not 0 once there has been a value.
  [[nodiscard]] cell_kinds kinds() const { return kinds_; }
  [[nodiscard]] lattice_traits traits() const { return traits_; }
  /// How many rules hold all values. 0 for the state of a declared type, which has none.
  [[nodiscard]] int rules_left() const { return rules_left_; }

 protected:
  column_state(cell_kinds kinds, lattice_traits traits) : kinds_(kinds), traits_(traits) {}

  [[gnu::noinline]] void add_candidate(const candidate& item) { candidates_.push_back(item); }
  void add_rule() { ++rules_left_; }

 private:
  std::vector<candidate> candidates_;
  cell_kinds kinds_;
  lattice_traits traits_;
  int rules_left_ = 0;
};

/// `MONEY` for `MONEY($)`: the part of a user's type's name that tells its rule.
constexpr std::string_view base_name(const type& named) {
  return named.extension().substr(0, named.extension().find('('));
}

template <class R>
struct kept_kernel {};
template <has_kernel R>
struct kept_kernel<R> {
  std::optional<typename R::kernel> kernel;
};

template <lattice_policy Lattice>
class state_under final : public column_state {
 public:
  using state = typename Lattice::state;

  explicit state_under(const state& seen = {}, const rule_options& opts = {})
      : column_state(seen.kinds, Lattice::traits), seen_(seen) {
    if (seen.kinds == 0) return;
    Lattice::for_each_candidate(seen, [&](const candidate& item) { add_candidate(item); });
    Lattice::for_each_rule(
        [&]<class R>(R, const auto& own, [[maybe_unused]] kept_kernel<R>& kept) {
          if (!own) return;
          add_rule();
          if constexpr (has_kernel<R>) {
            const candidate_list all = R::candidates(*own);
            if (!all.empty()) kept.kernel = kernel_of<R>(*own, opts, *all.begin(), true);
          }
        },
        seen_, kernels_);
  }

  [[nodiscard]] const state& seen() const { return seen_; }

  [[nodiscard]] state_ptr after(std::string_view text, cell_kind kind, const rule_options& opts) const override {
    state next = seen_;
    Lattice::observe(next, text, opts, kind);
    return next == seen_ ? nullptr : made(next, opts);
  }

  std::size_t check(const cell_run& cells, const rule_options& opts, std::size_t& nulls) const override {
    // Each rule vouches for no more than those before it did, so the last one's count of NULLs is the right one.
    cell_run known = cells;
    std::size_t counted = 0;
    Lattice::for_each_rule(
        [&]<class R>(R, const auto& own, [[maybe_unused]] const kept_kernel<R>& kept) {
          if (!own) return;
          counted = 0;
          if constexpr (has_kernel<R>) {
            if (kept.kernel) return void(known.size = check_with(*kept.kernel, known, counted));
          }
          known.size =
              generated_check<R>{*own, &opts, Lattice::traits.forgiving && !opts.json}.check_run(known, counted);
        },
        seen_, kernels_);
    nulls += counted;
    return rules_left() != 0 ? known.size : 0;
  }

  [[nodiscard, FIRN_SMALL]] state_ptr only_for(const type& named) const override {
    state only = seen_;
    bool found = false;
    Lattice::for_each_rule(
        [&]<class R>(R, auto& own) {
          bool gives = false;
          for (const candidate& item : R::candidates(*own)) gives = gives || base_name(item.type) == base_name(named);
          if (!gives) own.reset();
          found = found || gives;
        },
        only);
    return found ? made(only, {}) : nullptr;
  }

 private:
  struct kernels {
    typename Lattice::template for_rules<kept_kernel> rules;
  };

  [[FIRN_SMALL, gnu::noinline]] static state_ptr made(const state& seen, const rule_options& opts) {
    return std::make_shared<const state_under>(seen, opts);
  }

  state seen_;
  kernels kernels_;
};

}  // namespace firn::detail
