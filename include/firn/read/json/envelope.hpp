#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/tokens.hpp>

// An envelope is an object that wraps the records, as APIs return them: `{"page":1,"items":[{...},{...}]}`.
namespace firn::detail {

/// The path of an array of objects or arrays that takes over `least` bytes of the object at `at`, or "". The padded
/// text may stop at `end`, before the object does.
[[FIRN_SMALL]] inline std::string path_of_records(const char* at, const char* end, std::size_t least,
                                                  json_scanner& scanner) {
  constexpr int deepest = 8;
  std::string path;
  for (int depth = 0; depth < deepest;) {
    json_scalar name;
    at = scanner.key(skip_json_space(at + 1), name);
    if (at != nullptr) at = scanner.colon(at);
    if (at == nullptr) break;
    const char* after = scanner.check(at, 0);
    if (between(at, after != nullptr ? after : end).size() <= least) {
      at = after != nullptr ? skip_json_space(after) : end;
      if (*at != ',') break;
      continue;
    }
    path.append(depth++ == 0 ? "" : ".").append(scanner.decoded(name));
    if (*at == '{') continue;
    const char first = *at == '[' ? *skip_json_space(at + 1) : '\0';
    return first == '{' || first == '[' ? path : "";
  }
  return {};
}

[[FIRN_SMALL]] inline diagnostic envelope_problem(std::string cause, const std::string& path) {
  return {.cause = std::move(cause),
          .reason = fmt::format("its records seem to be under \"{}\"", shortened(path)),
          .option = "RECORD_PATH",
          .remedy = fmt::format("set RECORD_PATH={} to make a row of each", shortened(path, 200))};
}

}  // namespace firn::detail
