#pragma once

#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/options.hpp>
#include <firn/io/source.hpp>

// The public face of io/listing.hpp, which has the bodies.
namespace firn {

/// What a source stands for.
struct file_listing {
  std::vector<input> files{};       ///< Under `FILES`, `PATTERN` and `MAX_FILE_COUNT`: each once, in path order.
  std::vector<input> drafts{};      ///< Passed over for their names, such as `a.csv.tmp`.
  std::vector<diagnostic> notes{};  ///< On the drafts, and on the tables that were passed over.
};

FIRN_ENTRY_POINT file_listing list_source(const source& from, const options& opts = {}, const context& ctx = {});
/// The files of `list_source` alone.
FIRN_ENTRY_POINT std::vector<input> list_files(const source& from, const options& opts = {}, const context& ctx = {});

}  // namespace firn
