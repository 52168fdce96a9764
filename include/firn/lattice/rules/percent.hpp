#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/lattice/rules/quantity.hpp>
#include <firn/text/format.hpp>

namespace firn::rule {

/// `PERCENT`: `12.5%` or `12,5 %`. It is stored as the NUMBER that is written, 12.5, and not as 0.125.
struct percent {
  using state = quantity;

  /// The text before the sign, or nothing if there is no sign.
  static constexpr std::string_view number_in(std::string_view text) {
    if (!text.ends_with('%')) return {};
    text.remove_suffix(1);
    text.remove_suffix(text.ends_with(' ') ? 1 : (text.ends_with("\xC2\xA0") ? 2 : 0));
    return text;
  }

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    return seen.observe(number_in(text), opts);
  }
  static constexpr candidate_list candidates(const state& seen) { return seen.candidates("PERCENT"); }
  static constexpr decimal convert(std::string_view text) {
    return quantity::value_of(number_in(text)).value_or(decimal{});
  }
  static std::string print(const decimal& number) { return to_string(number) + '%'; }

  struct kernel {
    using stored = std::int64_t;
    state seen;

    constexpr bool read(padded_text text, std::int64_t& digits) const {
      const bool negative = text.starts_with('-');
      if (!seen.read(number_in(text.substr(negative ? 1 : 0)), digits)) return false;
      digits = negative ? -digits : digits;
      return true;
    }
  };
  static std::optional<kernel> fast(const state& seen, const rule_options& /*opts*/) {
    return seen.whole + seen.scale <= 18 ? std::optional(kernel{seen}) : std::nullopt;
  }
};

}  // namespace firn::rule
