#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/store/lookups.hpp>

// What a table keeps of a channel: the property `channel/NAME`, as `VERSION COMMIT` or `VERSION COMMIT TOKEN`.
namespace firn::detail {

inline constexpr std::string_view channel_key_prefix = "channel/";

struct channel_state {
  /// The last commit that opened the channel or went through it. Only the holder that made it may make the next.
  std::uint64_t commit = 0;
  std::optional<std::string> token{};

  [[nodiscard]] property_edit stored_as(std::string_view name) const {
    return {fmt::format("{}{}", channel_key_prefix, name),
            fmt::format("1 {}{}{}", commit, token ? " " : "", token.value_or(""))};
  }

  static channel_state decode(std::string_view name, std::string_view text) {
    const std::size_t space = text.find(' ', 2);
    const auto commit = text.starts_with("1 ") ? parse_unsigned(text.substr(2, space - 2)) : std::nullopt;
    if (!commit) {
      throw error({.cause = fmt::format("channel \"{}\" is stored in a form that this firn does not know", name),
                   .remedy = "use a newer firn"});
    }
    return {*commit,
            space == std::string_view::npos ? std::nullopt : std::optional<std::string>(text.substr(space + 1))};
  }

  static channel_state in(const snapshot& table, std::string_view name) {
    const auto found = properties_of(table).find(fmt::format("{}{}", channel_key_prefix, name));
    return found != properties_of(table).end() ? decode(name, found->second) : channel_state{};
  }
};

}  // namespace firn::detail
