#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/lattice/rule.hpp>
#include <firn/lattice/rules/quantity.hpp>
#include <firn/text/format.hpp>

namespace firn::rule {

/// `MONEY($)`: amounts that all bear one currency sign, before or after them: `$1,200.00`, `-$5`, `($5)`, `12,50 €`.
/// The sign is part of the type's name, so euros never join dollars. It is stored as a NUMBER.
struct money {
  static constexpr std::array<std::string_view, 11> names{"MONEY()",  "MONEY($)", "MONEY(€)", "MONEY(£)",
                                                          "MONEY(¥)", "MONEY(₹)", "MONEY(₩)", "MONEY(₽)",
                                                          "MONEY(₺)", "MONEY(₪)", "MONEY(R$)"};

  struct state {
    quantity digits{};
    std::uint8_t currency = 0;  ///< In `names`.
    friend constexpr bool operator==(const state&, const state&) = default;
  };

  struct amount {
    std::string_view number{};  ///< Empty if the text has no such sign.
    bool negative = false;
  };

  static constexpr std::string_view sign_of(std::size_t currency) {
    return names[currency].substr(6, names[currency].size() - 7);
  }

  static constexpr amount split(std::string_view text, std::string_view sign) {
    const bool parentheses = text.size() > 2 && text.front() == '(' && text.back() == ')';
    if (parentheses) text = text.substr(1, text.size() - 2);
    bool negative = parentheses || take_first(text, "-");
    if (take_first(text, sign)) {
      take_first(text, " ");
      negative = negative || take_first(text, "-");
    } else if (!take_last(text, sign)) {
      return {};
    } else if (!take_last(text, " ")) {
      take_last(text, "\xC2\xA0");
    }
    return text.empty() || text.front() < '.' || text.front() > '9' ? amount{} : amount{text, negative};
  }

  static constexpr std::uint8_t currency_of(std::string_view text) {
    for (std::size_t i = names.size() - 1; i != 0; --i) {
      if (!split(text, sign_of(i)).number.empty()) return static_cast<std::uint8_t>(i);
    }
    return 0;
  }

  static constexpr bool observe(state& seen, std::string_view text, const rule_options& opts) {
    if (seen.currency == 0) seen.currency = currency_of(text);
    return seen.currency != 0 && seen.digits.observe(split(text, sign_of(seen.currency)).number, opts);
  }
  static constexpr candidate_list candidates(const state& seen) { return seen.digits.candidates(names[seen.currency]); }

  static constexpr decimal convert(std::string_view text) {
    const amount written = split(text, sign_of(currency_of(text)));
    const decimal number = quantity::value_of(written.number).value_or(decimal{});
    return {written.negative ? -number.unscaled : number.unscaled, number.scale};
  }
  static std::string print(const decimal& number, const type& of) {
    const std::string_view sign = of.extension().substr(6, of.extension().size() - 7);
    return to_string(number).insert(number.unscaled < 0 ? 1 : 0, sign);
  }

  struct kernel {
    using stored = std::int64_t;
    quantity digits;
    std::string_view sign;

    constexpr bool read(padded_text text, std::int64_t& item) const {
      const amount written = split(text, sign);
      if (!digits.read(written.number, item)) return false;
      item = written.negative ? -item : item;
      return true;
    }
  };
  static std::optional<kernel> fast(const state& seen, const rule_options& /*opts*/) {
    if (seen.digits.whole + seen.digits.scale > 18) return std::nullopt;
    return kernel{seen.digits, sign_of(seen.currency)};
  }

 private:
  static constexpr bool take_first(std::string_view& text, std::string_view part) {
    const bool found = text.starts_with(part);
    text.remove_prefix(found ? part.size() : 0);
    return found;
  }
  static constexpr bool take_last(std::string_view& text, std::string_view part) {
    const bool found = text.ends_with(part);
    text.remove_suffix(found ? part.size() : 0);
    return found;
  }
};

}  // namespace firn::rule
