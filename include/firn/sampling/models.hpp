#pragma once

#include <xxhash.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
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
  template <sampling_policy Policy = all>
    requires(!std::same_as<Policy, dynamic>)
  explicit dynamic(const Policy& policy = {})
      : plan_([policy](const sample_frame& file) { return policy.plan(file); }),
        reads_all_(std::same_as<Policy, all>) {}

  /// By its value of the option `SAMPLING`.
  static dynamic named(std::string_view name, std::uint64_t records = head{}.records) {
    if (name == "all") return dynamic(all{});
    if (name == "head") return dynamic(head{records});
    if (name == "spread") return dynamic(spread{records});
    if (name == "reservoir") return dynamic(reservoir{records});
    detail::throw_usage(fmt::format("there is no SAMPLING '{}'", name), "use all, head, spread or reservoir");
  }

  [[nodiscard]] sample_plan plan(const sample_frame& file) const { return plan_(file); }
  [[nodiscard]] bool reads_all() const { return reads_all_; }

 private:
  std::function<sample_plan(const sample_frame&)> plan_;
  bool reads_all_;
};

}  // namespace firn::sampling
