#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <firn/convert/text_rows.hpp>
#include <firn/convert/typed_rows.hpp>

// Reads a file's rows under a plan. Text is read here only where the first pass did not keep it in its final form,
// and typed files always are, as the first pass saw only their metadata.
namespace firn::detail {

/// Takes rows on any thread, and may fill in the chunk's receipt. The step that it returns runs in row order.
using rows_taker = std::function<ordered_step(checked_chunk&, placed_rows)>;

inline std::size_t threads_of(std::span<workspace> spaces) { return std::max<std::size_t>(spaces.size() - 1, 1); }

/// `kept` gives the columns of a chunk that need not be made again.
inline void read_text_chunks(const file_view& view, const std::vector<checked_chunk*>& chunks,
                             std::span<workspace> spaces, const std::function<placed_rows(const checked_chunk&)>& kept,
                             const rows_taker& take) {
  if (chunks.empty()) return;
  file_session session(*view.call, *view.file);
  if (!session.reader.parser) throw file_source::changed({});
  const chunk_reader reader(*session.reader.parser, *session.reader.file->bytes, view.call->opts);
  const text_rows rows(view, reader);
  reader.release(chunks.front()->place.begin);
  for_each_ordered(chunks.size(), threads_of(spaces), [&](std::size_t i, std::size_t worker) -> ordered_step {
    checked_chunk& part = *chunks[i];
    return [&, i, step = take(part, rows.convert(part, kept ? kept(part) : placed_rows{}, spaces[worker]))] {
      if (i + 1 < chunks.size()) reader.release(chunks[i + 1]->place.begin);
      view.call->progress.advance(part.first_row == 0 ? part.place.end - part.place.begin : 0);
      return !step || step();
    };
  });
}

inline void read_typed_file(const file_view& view, std::span<workspace> spaces, const rows_taker& take) {
  struct enough {};
  scanned_file& file = *view.file;
  file_session session(*view.call, file);
  if (!session.reader.batches) throw file_source::changed({});
  const bool with_metadata = !view.call->opts.include_metadata.empty();
  if (with_metadata) session.finish_hash();
  file.chunks.clear();
  file.profile.errors.clear();
  file.profile.rows = file.profile.bad_rows = 0;
  const std::size_t parts = session.reader.batches->parts();
  // Alone, a thread passes each batch on at once: a part may be a whole stream, and row numbers are known.
  const bool alone = parts < 2 || threads_of(spaces) == 1 || with_metadata;
  const auto step_for = [&](const batch& from) -> ordered_step {
    auto made =
        std::make_shared<typed_rows>(typed_cast(view, from).run(alone ? file.profile.rows + file.profile.bad_rows : 0));
    auto part = std::make_shared<checked_chunk>(checked_chunk{.rows = made->good.rows.rows});
    return [&, made, part, step = part->rows != 0 ? take(*part, std::move(made->good)) : nullptr] {
      for (diagnostic& problem : made->problems) problem.row += file.profile.rows + file.profile.bad_rows + 1;
      add_bad_rows(*view.call, file.profile, made->bad_rows, std::move(made->problems));
      file.profile.rows += part->rows;
      if (part->receipt.has_value()) file.chunks.push_back(std::move(*part));
      view.call->progress.advance(0);
      return !step || step();
    };
  };
  try {
    for_each_ordered(parts, alone ? 1 : threads_of(spaces), [&](std::size_t part, std::size_t) -> ordered_step {
      std::vector<ordered_step> steps;
      session.reader.batches->read(part, [&](const batch& from) {
        steps.push_back(step_for(from));
        if (alone && !std::exchange(steps, {}).back()()) throw enough{};
      });
      return [&, steps = std::move(steps)] {
        view.call->progress.advance(file.source.size.value_or(0) / parts);
        return std::all_of(steps.begin(), steps.end(), [](const ordered_step& step) { return step(); });
      };
    });
  } catch (const enough&) {
    return;
  }
  file.profile.bad_rows += session.reader.batches->report_skipped(file.profile.errors);
  session.finish_hash();
}

}  // namespace firn::detail
