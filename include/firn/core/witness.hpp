#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include <firn/core/entry_point.hpp>
#include <firn/core/small.hpp>
#include <firn/core/type.hpp>
#include <firn/core/unicode.hpp>

namespace firn {

/// A value that forced a type.
struct witness {
  std::string value{};  ///< Cut to some dozen bytes.
  std::string file{};
  std::uint64_t line = 0;  ///< 0 if it is not known, as in the middle of a sampled file.
  firn::type type{};       ///< The type from this value on.

  friend bool operator==(const witness&, const witness&) = default;
};

FIRN_ENTRY_POINT std::string to_string(const witness& w);

#ifdef FIRN_DEFINES_ENGINE

[[FIRN_SMALL]] std::string to_string(const witness& w) {
  return detail::printable(w.line != 0 ? fmt::format("'{}' at {}:{}", w.value, w.file, w.line)
                                       : fmt::format("'{}' in {}", w.value, w.file));
}

#endif

}  // namespace firn

template <>
struct fmt::formatter<firn::witness> : firn::detail::string_formatter<firn::witness> {};
