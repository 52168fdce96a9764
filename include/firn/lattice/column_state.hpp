#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/bytes.hpp>
#include <firn/lattice/lattice.hpp>
#include <firn/text/cell_kernels.hpp>

namespace firn::detail {

class column_state;
using state_ptr = std::shared_ptr<const column_state>;

/// What a column's values have shown under some lattice, which is hidden here so that the code around is no template.
/// It never changes: a column goes through a few states in all, and threads share them freely.
class column_state : public interface {
 public:
  /// The state after one more value, or null if that tells nothing new.
  [[nodiscard]] virtual state_ptr after(std::string_view text, cell_kind kind, const rule_options& opts) const = 0;

  /// What kernels can take for granted. Cells must be of the kinds that the state has seen, here and below.
  [[nodiscard]] virtual known_values known(const rule_options& opts) const = 0;

  /// For states that have candidates but no kernel: passes over empty cells and over values that tell nothing new,
  /// and returns where it stopped, which may be early.
  virtual std::size_t skip_known(const cells& /*column*/, cell_range range, const rule_options& /*chosen*/,
                                 null_counter& /*nulls*/) const {
    return range.from;
  }

  [[nodiscard]] const std::vector<candidate>& candidates() const { return candidates_; }
  /// Not 0 once there has been a value.
  [[nodiscard]] cell_kinds kinds() const { return kinds_; }
  [[nodiscard]] lattice_habits habits() const { return habits_; }

 protected:
  column_state(std::vector<candidate> candidates, cell_kinds kinds, lattice_habits habits)
      : candidates_(std::move(candidates)), kinds_(kinds), habits_(habits) {}

 private:
  std::vector<candidate> candidates_;
  cell_kinds kinds_;
  lattice_habits habits_;
};

template <lattice_policy Lattice>
class state_under final : public column_state {
 public:
  using state = typename Lattice::state;

  explicit state_under(const state& seen = {}) : column_state(listed(seen), seen.kinds, Lattice::habits), seen_(seen) {
    Lattice::for_each_rule([&](auto /*rule*/, const auto& own) { rules_in_ += own ? 1 : 0; }, seen_);
  }

  [[nodiscard]] state_ptr after(std::string_view text, cell_kind kind, const rule_options& opts) const override {
    state next = seen_;
    Lattice::observe(next, text, opts, kind);
    return next == seen_ ? nullptr : std::make_shared<const state_under>(next);
  }

  [[nodiscard]] known_values known(const rule_options& opts) const override {
    known_values result;
    Lattice::for_each_rule(
        [&]<class R>(R, const auto& own) {
          if constexpr (requires { R::known(*own, opts); }) {
            if (own && rules_in_ == 1) result = R::known(*own, opts);
          }
        },
        seen_);
    return result;
  }

  std::size_t skip_known(const cells& column, cell_range range, const rule_options& opts,
                         null_counter& nulls) const override {
    // Each rule vouches for no more than those before it did, so the last one's count of NULLs is the right one.
    null_counter counted;
    Lattice::for_each_rule(
        [&]<class R>(R, const auto& own) {
          if (!own) return;
          counted = {};
          range.to = skip_under<R>(*own, column, range, opts, counted);
        },
        seen_);
    if (rules_in_ == 0) return range.from;
    nulls.count += counted.count;
    return range.to;
  }

 private:
  static std::vector<candidate> listed(const state& seen) {
    std::vector<candidate> result;
    Lattice::for_each_candidate(seen, [&](const candidate& item) { result.push_back(item); });
    return result;
  }

  template <class R>
  static std::size_t skip_under(const typename R::state& own, const cells& column, cell_range range,
                                const rule_options& opts, null_counter& nulls) {
    for (; range.from < range.to; ++range.from) {
      const std::string_view raw = column.raw(range.from);
      if (raw.empty()) {
        ++nulls.count;
        continue;
      }
      if (column.doubled_quote != '\0' && raw.find(column.doubled_quote) != std::string_view::npos) break;
      typename R::state next = own;
      if (!R::observe(next, Lattice::habits.forgiving && !opts.json ? trimmed(raw) : raw, opts) || next != own) break;
    }
    return range.from;
  }

  state seen_;
  int rules_in_ = 0;
};

}  // namespace firn::detail
