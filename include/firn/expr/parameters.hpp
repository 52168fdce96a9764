#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

// What a built-in function takes: `takes(arg::text, arg::whole).and_maybe(arg::whole)`.
namespace firn::detail {

/// What an argument is cast to, or must be.
enum class arg : std::uint8_t {
  any,
  boolean,
  whole,  ///< BIGINT.
  real,
  number,  ///< Of any type.
  text,
  text_or_binary,
  moment,  ///< Any date or time.
  variant,
};

struct parameter_list {
  std::array<arg, 6> kinds{};
  std::size_t size = 0;
  std::size_t required = 0;
  bool repeats_last = false;

  /// These may be left out, from the last one on.
  template <class... Args>
  [[nodiscard]] constexpr parameter_list and_maybe(Args... more) const {
    parameter_list longer = *this;
    ((longer.kinds.at(longer.size++) = more), ...);
    return longer;
  }
  /// Any number of arguments like the last may follow.
  [[nodiscard]] constexpr parameter_list and_more() const { return {kinds, size, required, true}; }

  [[nodiscard]] constexpr arg operator[](std::size_t argument) const { return kinds.at(std::min(argument, size - 1)); }

  friend bool operator==(const parameter_list&, const parameter_list&) = default;
};

template <class... Args>
constexpr parameter_list takes(Args... required) {
  return {{required...}, sizeof...(Args), sizeof...(Args)};
}

}  // namespace firn::detail
