#pragma once

#include <cstddef>
#include <string_view>

#include <firn/lattice/lossless.hpp>

namespace own_type {

/// A rule is a type and a test. The values are stored as TEXT, under a name of their own.
struct uuid {
  static constexpr firn::type type = firn::type::text().named("UUID");

  static constexpr bool accepts(std::string_view text) {
    constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (text.size() != shape.size()) return false;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      const std::string_view allowed = shape[i] == '-' ? "-" : "0123456789abcdefABCDEF";
      if (allowed.find(text[i]) == std::string_view::npos) return false;
    }
    return true;
  }
};

/// A rule whose values are not written as its built-in type's are also converts them.
struct ja_nein {
  static constexpr firn::type type = firn::type::boolean().named("JA_NEIN");

  static constexpr bool accepts(std::string_view text) { return text == "ja" || text == "nein"; }
  static firn::value convert(std::string_view text) { return text == "ja"; }
};

using lattice = firn::lattice::extend<firn::lattice::lossless, uuid, ja_nein>;

}  // namespace own_type
