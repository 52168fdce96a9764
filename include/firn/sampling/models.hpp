#pragma once

#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/sampling/sampling.hpp>

namespace firn::sampling {

/// The default: every record.
struct all {
  [[nodiscard]] static sample_plan plan(const sample_frame& /*file*/) { return {}; }
};

/// The first records of each file.
struct head {
  std::uint64_t records = 10'000;
  [[nodiscard]] sample_plan plan(const sample_frame& /*file*/) const { return {.windows = {{0, records}}}; }
};

/// Records chosen by a seeded hash of their place, so that threads do not change the choice.
struct reservoir {
  std::uint64_t records = 10'000;
  std::uint64_t seed = 0;
  [[nodiscard]] sample_plan plan(const sample_frame& /*file*/) const {
    return {.rank = [key = seed](std::uint64_t offset) { return XXH3_64bits_withSeed(&offset, sizeof offset, key); },
            .ranked_records = records};
  }
};

/// Evenly spaced blocks, from the start of each file to its end. A file of unknown size is sampled as by `reservoir`.
struct spread {
  std::uint64_t records = 10'000;
  std::uint64_t blocks = 16;
  [[nodiscard]] sample_plan plan(const sample_frame& file) const {
    if (!file.bytes) return reservoir{records}.plan(file);
    const std::uint64_t count = std::clamp<std::uint64_t>(blocks, 1, std::max<std::uint64_t>(records, 1));
    // The last block starts a little late, so that it holds the last record.
    const double reach =
        0.9 * file.bytes_per_record * static_cast<double>(records / count);  // NOLINT(bugprone-integer-division)
    const double last = std::max(0.0, static_cast<double>(*file.bytes) - reach);
    sample_plan result;
    for (std::uint64_t i = 0; i < count; ++i) {
      const double share = i == 0 ? 0 : static_cast<double>(i) / static_cast<double>(count - 1);
      result.windows.push_back(
          {static_cast<std::uint64_t>(last * share), (records / count) + (i < records % count ? 1 : 0)});
    }
    return result;
  }
};

/// Holds any sampling policy, for a choice made at run time.
class dynamic {
 public:
  dynamic() = default;
  explicit dynamic(const all& /*policy*/) {}
  template <sampling_policy Policy>
    requires(!std::same_as<Policy, dynamic>)
  explicit dynamic(const Policy& policy)
      : plan_([policy](const sample_frame& file, std::uint64_t records) {
          if constexpr (counts_records<Policy>) {
            Policy tuned = policy;
            if (records != 0) tuned.records = records;
            return tuned.plan(file);
          } else {
            return policy.plan(file);
          }
        }),
        counts_records_(counts_records<Policy>) {}

  /// By its value of the option `SAMPLING`.
  [[FIRN_SMALL]] static dynamic named(std::string_view name, std::uint64_t records = head{}.records) {
    if (name == "all") return dynamic(all{});
    if (name == "head") return dynamic(head{records});
    if (name == "spread") return dynamic(spread{records});
    if (name == "reservoir") return dynamic(reservoir{records});
    detail::throw_usage(fmt::format("there is no SAMPLING '{}'", name), "use all, head, spread or reservoir");
  }

  [[nodiscard]] sample_plan plan(const sample_frame& file) const {
    return plan_ ? plan_(file, records_) : sample_plan{};
  }
  [[nodiscard]] bool reads_all() const { return !plan_; }

  /// Gives the policy's member `records` another value. Returns false if it has none.
  bool set_records(std::uint64_t records) {
    records_ = records;
    return counts_records_;
  }

 private:
  template <class Policy>
  static constexpr bool counts_records = requires(Policy& policy) { policy.records = std::uint64_t{1}; };

  std::function<sample_plan(const sample_frame&, std::uint64_t)> plan_;
  bool counts_records_ = false;
  std::uint64_t records_ = 0;
};

}  // namespace firn::sampling

namespace firn::detail {

/// The value of `SAMPLING` for a shipped policy, or "".
template <class S>
constexpr std::string_view sampling_name(const S* /*policy*/) {
  if (std::same_as<S, sampling::head>) return "head";
  if (std::same_as<S, sampling::spread>) return "spread";
  if (std::same_as<S, sampling::reservoir>) return "reservoir";
  return std::same_as<S, sampling::all> ? "all" : "";
}

}  // namespace firn::detail
