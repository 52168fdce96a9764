#pragma once

#include <memory>
#include <string_view>

#include <firn/core/context.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/read/reader.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/read/csv/binary_files.hpp>
#include <firn/read/csv/detected.hpp>
#endif

namespace firn {

/// Delimited text. It takes every file that no other reader claims, and detects what the options leave open.
struct csv {
  static constexpr std::string_view name = "CSV";
  static constexpr bool is_flat = true;

  [[nodiscard]] static claim claims(const opened_file& /*file*/) { return claim::fallback; }

  [[nodiscard]] static FIRN_ENTRY_POINT std::unique_ptr<record_parser> open(const opened_file& file,
                                                                            const options& opts, const context& ctx);
};

#ifdef FIRN_DEFINES_ENGINE

[[FIRN_SMALL]] std::unique_ptr<record_parser> csv::open(const opened_file& file, const options& opts,
                                                        const context& ctx) {
  detail::require_text(file.head, opts);
  return detail::open_csv(file, opts, ctx.simd);
}

#endif

}  // namespace firn
