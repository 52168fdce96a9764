#pragma once

#include <firn/core/small.hpp>
#include <firn/read/open.hpp>
#include <firn/scan/goal_maker.hpp>
#include <firn/scan/policies.hpp>
#include <firn/scan/progress_meter.hpp>
#include <firn/scan/workspaces.hpp>

namespace firn::detail {

/// What the threads of one call share. It borrows the options, the context and the table.
struct job {
  /// `own` is already `under` the options. `into` is null for a call that loads no table.
  [[FIRN_SMALL]] job(const policies& own, const options& given, const context& lender, const target* into = nullptr)
      : opts(given),
        ctx(lender),
        rules(own),
        table(into),
        goals(given, own, into, lender.simd),
        spaces(given.memory_limit, lender),
        progress(lender) {}
  job(const policies&& own, const options& given, const context& lender, const target* into = nullptr) = delete;
  job(const policies& own, const options&& given, const context& lender, const target* into = nullptr) = delete;

  const options& opts;
  const context& ctx;
  const policies& rules;
  const target* table;
  const goal_maker goals;
  workspaces spaces;
  progress_meter progress;
};

}  // namespace firn::detail
