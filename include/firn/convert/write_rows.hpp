#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/convert/second_pass.hpp>
#include <firn/core/clock.hpp>
#include <firn/plan/ingest.hpp>

// For targets that need the final schema before the first row: all files are checked, and then converted in order.
namespace firn::detail {

/// Writes the rows of one file that has been scanned, in the plan's columns. Returns whether `write` wants more.
inline bool write_file_rows(job& call, ingest& run, std::size_t index, timestamp started, const batch_writer& write) {
  scanned_file& file = run.files[index];
  if (file.profile.failed) return true;
  bool wanted = true;
  const file_view view{&file.call_or(call), &file, &run.plan, &run.plan.files[index], started};
  const rows_taker take = [&](checked_chunk&, const placed_rows& rows) -> ordered_step {
    return [&, whole = view.in_schema(rows)] { return wanted = as_output([&] { return write(whole); }); };
  };
  std::vector<checked_chunk*> chunks;
  for (checked_chunk& part : file.chunks) chunks.push_back(&part);
  guard_file(*view.call, file.profile, [&] {
    file.typed ? read_typed_file(view, call.spaces.all(), take)
               : read_text_chunks(view, chunks, call.spaces.all(), {}, take);
  });
  return wanted;
}

/// The same for all files. A typed file that proves damaged under `ON_ERROR` is marked as failed, but the rows before
/// the damage have been written by then.
inline void write_rows(job& call, ingest& run, const batch_writer& write) {
  const timestamp started = now();
  for (std::size_t f = 0; f < run.files.size(); ++f) {
    if (!write_file_rows(call, run, f, started, write)) return;
  }
}

}  // namespace firn::detail
