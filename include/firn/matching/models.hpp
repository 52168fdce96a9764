#pragma once

#include <utf8proc.h>

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/matching/matching.hpp>

namespace firn::matching {

/// The default: by name, under Unicode simple case folding.
struct ignore_case {
  [[nodiscard]] static std::string key(std::string_view name, std::size_t /*position*/) {
    return detail::case_folded(name);
  }
};

struct exact {
  [[nodiscard]] static std::string key(std::string_view name, std::size_t /*position*/) { return std::string(name); }
};

struct by_position {
  [[nodiscard]] static std::string key(std::string_view /*name*/, std::size_t position) {
    return std::to_string(position);
  }
};

/// Also ignores spaces, `_`, `-`, `.` and how accents are composed: `Order ID`, `order_id` and `orderId` are one name.
/// Other signs count, so that `price $` and `price %` stay apart.
struct normalized {
  [[nodiscard]] static std::string key(std::string_view name, std::size_t /*position*/) {
    std::string plain(name);
    const std::unique_ptr<void, void (*)(void*)> composed(
        utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t*>(plain.c_str())), std::free);
    if (composed && name.find('\0') == std::string_view::npos) plain = static_cast<const char*>(composed.get());
    std::erase_if(plain, [](char c) { return c == ' ' || c == '\t' || c == '_' || c == '-' || c == '.'; });
    return detail::case_folded(plain.empty() ? name : plain);
  }
};

/// Gives some fields another name, and then matches ignoring case: `aliased{{"qty", "quantity"}}`.
struct aliased : ignore_case {
  aliased(std::initializer_list<std::pair<std::string, std::string>> field_and_column)
      : aliased(std::vector(field_and_column)) {}
  explicit aliased(const std::vector<std::pair<std::string, std::string>>& field_and_column) {
    for (const auto& [field, column] : field_and_column) aliases_.emplace_back(detail::case_folded(field), column);
  }

  [[nodiscard]] std::string renamed(std::string_view name) const {
    const std::string folded = detail::case_folded(name);
    for (const auto& [field, column] : aliases_) {
      if (field == folded) return column;
    }
    return std::string(name);
  }

 private:
  std::vector<std::pair<std::string, std::string>> aliases_;
};

/// Holds any matching policy, for a choice made at run time.
class dynamic {
 public:
  template <matching_policy Policy = ignore_case>
    requires(!std::same_as<Policy, dynamic>)
  explicit dynamic(const Policy& policy = {})
      : key_([policy](std::string_view name, std::size_t position) { return policy.key(name, position); }) {
    if constexpr (requires { policy.renamed(std::string_view{}); }) {
      renamed_ = [policy](std::string_view name) { return policy.renamed(name); };
    } else {
      static_assert(
          !requires { &Policy::renamed; },
          "firn: a matching policy renames with `std::string renamed(std::string_view) const`");
    }
  }

  /// By its value of the option `MATCHING`.
  [[FIRN_SMALL]] static dynamic named(std::string_view name) {
    if (name == "ignore_case") return dynamic(ignore_case{});
    if (name == "exact") return dynamic(exact{});
    if (name == "by_position") return dynamic(by_position{});
    if (name == "normalized") return dynamic(normalized{});
    detail::throw_usage(fmt::format("there is no MATCHING '{}'", name),
                        "use ignore_case, exact, by_position or normalized");
  }

  [[nodiscard]] std::string key(std::string_view name, std::size_t position) const { return key_(name, position); }
  [[nodiscard]] std::string renamed(std::string_view name) const {
    return renamed_ ? renamed_(name) : std::string(name);
  }

 private:
  std::function<std::string(std::string_view, std::size_t)> key_;
  std::function<std::string(std::string_view)> renamed_;
};

}  // namespace firn::matching

namespace firn::detail {

/// The value of `MATCHING` for a shipped policy and for those derived from it, or "".
template <class M>
constexpr std::string_view matching_name(const M* /*policy*/) {
  if (std::derived_from<M, matching::exact>) return "exact";
  if (std::derived_from<M, matching::by_position>) return "by_position";
  if (std::derived_from<M, matching::normalized>) return "normalized";
  return std::derived_from<M, matching::ignore_case> ? "ignore_case" : "";
}

}  // namespace firn::detail
