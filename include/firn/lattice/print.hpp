#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/lattice/column_state.hpp>

// A rule's `print`: from a stored value back to a text that the rule reads.
namespace firn::detail {

/// For a value that is not NULL.
using value_printer = std::string (*)(const value&, const type&);

template <class R>
concept prints = requires { &R::print; };

template <class Result, class Stored, class... More>
std::remove_cvref_t<Stored> first_parameter(Result (*)(Stored, More...));

template <prints R>
std::string printed_by(const value& item, const type& of) {
  using stored = decltype(first_parameter(&R::print));
  const auto print = [&](const stored& own) {
    if constexpr (requires { R::print(own, of); }) {
      return std::string(R::print(own, of));
    } else {
      return std::string(R::print(own));
    }
  };
  if constexpr (std::is_same_v<stored, value>) {
    return print(item);
  } else if constexpr (std::is_same_v<stored, std::string_view>) {
    return print(std::get<std::string>(item));
  } else if constexpr ((std::is_integral_v<stored> && !std::is_same_v<stored, bool>) ||
                       std::is_same_v<stored, decimal>) {
    const decimal number = decimal_in(item);
    if constexpr (std::is_same_v<stored, decimal>) {
      return print(number);
    } else {
      return print(static_cast<stored>(number.unscaled));
    }
  } else {
    return print(std::get<stored>(item));
  }
}

/// That of the rule which gives a user's type, or null.
template <lattice_policy Lattice>
value_printer printer_for(const type& named) {
  value_printer found = nullptr;
  const typename Lattice::state start;
  Lattice::for_each_rule(
      [&]<class R>(R, [[maybe_unused]] const auto& own) {
        if constexpr (prints<R>) {
          for (const candidate& item : R::candidates(*own)) {
            const bool gives = !named.extension().empty() && base_name(item.type) == base_name(named);
            if (found == nullptr && gives) found = printed_by<R>;
          }
        }
      },
      start);
  return found;
}

}  // namespace firn::detail
