#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/scan/block_check.hpp>
#include <firn/scan/nested_support.hpp>
#include <firn/scan/outline_numbers.hpp>
#include <firn/scan/scanned_file.hpp>

// What a thread does with a parsed block: inference only checks it, and a load also converts and stages it.
namespace firn::detail {

/// What a thread found in one block.
struct block_findings {
  checked_chunk part{};
  std::vector<checked_column> columns{};
  std::vector<changing_value> changing{};
  std::vector<shape_ptr> shapes{};
  outline_numbers outlines{};
  std::vector<std::uint32_t> cuts{};  ///< Where a sparse block is cut into batches.
  std::size_t bad_rows = 0;
  std::vector<diagnostic> problems{};
  std::optional<std::size_t> first_unparsed{};  ///< Among `problems`.
};

class block_job : public interface {
 public:
  [[nodiscard]] virtual bool converts() const = 0;
  /// `found` has the block's place, and each column's goal and state. Any thread may call it.
  virtual void check(const scanned_file& file, workspace& space, block_findings& found) const = 0;
};

/// Takes rows out of a block, and remembers them for whoever reads it again.
[[FIRN_SMALL]] inline void refuse_rows(block_state& block, block_findings& found, std::vector<bad_row> rows) {
  std::vector<std::uint32_t>& round = found.part.refused.emplace_back();
  for (const bad_row& bad : rows) round.push_back(bad.row);
  reject_rows(block, std::move(rows));
}

/// Checks a block until no row is refused, and returns that last check.
template <class Job>
block_check<Job> check_block(block_state& block, block_findings& found, const Job& job) {
  for (;;) {
    block_check<Job> pass(block, found.columns, job);
    pass.run();
    if (pass.bad_rows.empty()) {
      found.changing = std::move(pass.changing);
      return pass;
    }
    refuse_rows(block, found, std::move(pass.bad_rows));
  }
}

class checking_job final : public block_job {
 public:
  [[nodiscard]] bool converts() const override { return false; }
  void check(const scanned_file& /*file*/, workspace& space, block_findings& found) const override {
    check_block(space.block, found, no_conversion{});
  }
};

}  // namespace firn::detail
