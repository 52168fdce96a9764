#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/simd/bytes.hpp>

namespace firn::detail {

FIRN_KERNEL inline std::uint64_t count_in_whole_words(std::string_view text, char wanted) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; at + 64 <= text.size(); at += 64) {
    count += static_cast<std::uint64_t>(std::popcount(bytes64(text.data() + at).equal(wanted)));
  }
  return count;
}

inline std::uint64_t count_byte(std::string_view text, char wanted) {
  const std::size_t fast = has_simd() ? text.size() / 64 * 64 : 0;
  const auto rest = static_cast<std::uint64_t>(std::count(text.begin() + fast, text.end(), wanted));
  return fast == 0 ? rest : rest + count_in_whole_words(text, wanted);
}

}  // namespace firn::detail
