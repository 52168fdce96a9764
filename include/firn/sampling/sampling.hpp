#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace firn {

/// What is known of a text file's records before they are read.
struct sample_frame {
  std::optional<std::uint64_t> bytes{};  ///< Nothing for a stream or a compressed file.
  double bytes_per_record = 1;           ///< An estimate from the first ones.
};

/// A run of records, from the first that starts at or after `offset` bytes into the records.
struct sample_window {
  std::uint64_t offset = 0;
  std::uint64_t records = 0;
};

/// Which records of a file inference looks at. An empty plan is all of them.
struct sample_plan {
  std::vector<sample_window> windows{};  ///< By ascending offset.
  /// In place of windows: the whole file is split, and the `ranked_records` of lowest rank count. The rank is a
  /// function of a record's byte offset, called from any thread.
  std::function<std::uint64_t(std::uint64_t offset)> rank{};
  std::uint64_t ranked_records = 0;
};

/// Decides which records inference reads. A load checks every value whatever this says.
template <class S>
concept sampling_policy = requires(const S& policy, const sample_frame& file) {
  { policy.plan(file) } -> std::same_as<sample_plan>;
};

}  // namespace firn
