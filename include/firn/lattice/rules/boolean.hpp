#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include <firn/lattice/rule.hpp>

namespace firn::rule {

/// BOOLEAN: `true` and `false` in any letter case, and the words of `TRUE_VALUES` and `FALSE_VALUES`.
struct boolean {
  static constexpr cell_kind json_kind = cell_kind::boolean;

  struct state {
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  static constexpr bool observe(state& /*seen*/, std::string_view text, const rule_options& opts) {
    return detail::read_boolean(text, opts).has_value();
  }
  static constexpr candidate_list candidates(const state& /*seen*/) { return {{type::boolean()}}; }

  struct kernel {
    using stored = bool;

    /// With no branch on which of the two words it is.
    [[gnu::always_inline]] static bool read(padded_text text, bool& truth) {
      std::uint64_t word = 0;
      std::memcpy(&word, text.data(), sizeof word);
      word = (word | 0x2020202020U) & ((std::uint64_t{1} << (8 * (text.size() & 7U))) - 1);
      truth = text.size() == 4;
      return (static_cast<unsigned>(word == 0x65757274U) | static_cast<unsigned>(word == 0x65736C6166U)) != 0 &&
             text.size() < 8;
    }
    FIRN_KERNEL static std::size_t check_run(const cell_run& cells, std::size_t& nulls) {
      return check_each(cells, nulls, [](padded_text text) {
        bool unused = false;
        return read(text, unused);
      });
    }
    FIRN_KERNEL static std::size_t read_run(const cell_run& cells, cell_output<bool> out) {
      return read_each(cells, out, [](padded_text text, bool& truth) { return read(text, truth); });
    }
  };

  static std::optional<kernel> fast(const rule_options& opts) {
    return opts.true_values.empty() && opts.false_values.empty() ? std::optional(kernel{}) : std::nullopt;
  }
};

}  // namespace firn::rule
