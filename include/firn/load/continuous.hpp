#pragma once

#include <initializer_list>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>

// What watchers and channels share.
namespace firn::detail {

struct option_use {
  std::string_view name;
  bool is_set;
};

inline void refuse_any(std::initializer_list<option_use> uses, std::string_view user) {
  for (const auto [name, is_set] : uses) {
    if (is_set)
      refuse_option(name, fmt::format("{} does not apply to {}", name, user), fmt::format("leave {} unset", name));
  }
}

/// Refuses the options that make sense only for a load that runs once.
inline void require_continuous(const options& opts, std::string_view user) {
  refuse_any({{"FILES", !opts.files.empty()},
              {"FORCE", opts.force},
              {"SIZE_LIMIT", opts.size_limit.has_value()},
              {"VALIDATION_MODE", opts.validation_mode != validation_mode{}},
              {"DRY_RUN", opts.dry_run},
              {"RETURN_FAILED_ONLY", opts.return_failed_only}},
             user);
}

}  // namespace firn::detail
