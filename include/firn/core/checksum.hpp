#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace firn::detail {

/// Guards what firn saves. Stored data holds these values.
inline std::uint64_t checksum_of(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace firn::detail
