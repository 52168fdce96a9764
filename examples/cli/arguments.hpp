#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "command.hpp"

namespace cli {

/// Throws the error that ends with exit status 2.
[[noreturn]] void refuse_usage(std::string cause, std::string remedy = {});

/// Throws if there is none of this name.
const command& command_named(std::string_view name);

/// A command line that was checked against its command's flags and operands.
struct arguments {
  const command* named = nullptr;  ///< Null if there is none, as in `firn --help`.
  std::vector<std::string> operands{};
  std::vector<std::pair<const flag*, std::string>> flags{};  ///< In the order given.

  [[nodiscard]] bool has(std::string_view name) const { return value(name).has_value(); }
  /// The last one given.
  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name) const;
};

arguments parse_arguments(int count, char** words);

}  // namespace cli
