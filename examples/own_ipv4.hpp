#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/type.hpp>

namespace own_type {

/// An address, as a member of a struct. Its column holds a number.
struct ipv4 {
  std::uint32_t bits = 0;

  [[nodiscard]] std::uint32_t stored() const { return bits; }
  bool operator==(const ipv4&) const = default;

  struct rule {
    static constexpr firn::type type = firn::type::number(10).named("IPV4");

    static std::optional<std::uint32_t> bits_of(std::string_view text) {
      std::uint32_t all = 0;
      for (int left = 4; left > 0; --left) {
        const std::string_view part = text.substr(0, text.find('.'));
        std::uint8_t byte = 0;
        std::from_chars(part.data(), part.data() + part.size(), byte);
        if (part != std::to_string(byte) || (left == 1) != (part == text)) return std::nullopt;
        all = (all << 8U) | byte;
        text.remove_prefix(left == 1 ? 0 : part.size() + 1);
      }
      return all;
    }

    static bool accepts(std::string_view text) { return bits_of(text).has_value(); }
    static std::int64_t convert(std::string_view text) { return bits_of(text).value_or(0); }
    static std::string print(std::uint32_t all) {
      return fmt::format("{}.{}.{}.{}", all >> 24U, (all >> 16U) & 255U, (all >> 8U) & 255U, all & 255U);
    }
  };
};

}  // namespace own_type
