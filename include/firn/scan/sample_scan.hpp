#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/scan/scan.hpp>

// Inference from the records that a sampling policy picks.
namespace firn::detail {

inline sample_frame frame_of(const chunk_reader& reader, block_state& block) {
  const std::uint64_t first = reader.layout().first_byte;
  block.want_values(false);
  const parsed_extent extent = reader.parse(block, reader.cut(first, file_head_size / 2));
  const double records = static_cast<double>(std::max<std::size_t>(block.rows() + block.bad_records().size(), 1));
  sample_frame frame{.bytes_per_record = std::max(1.0, static_cast<double>(extent.bytes) / records)};
  if (reader.end()) frame.bytes = *reader.end() - std::min(first, *reader.end());
  return frame;
}

/// Leaves a block's first `count` rows, and returns where the next one begins.
inline std::size_t keep_first_rows(block_state& block, std::size_t count) {
  const std::uint32_t end = block.record(count).begin;
  std::erase_if(block.bad_records(), [&](const bad_record& bad) { return bad.rows_before >= count; });
  if (block.grid.rows != 0) {
    block.grid.rows = count;
    return end;
  }
  std::vector<bool> dropped(block.rows(), true);
  std::fill_n(dropped.begin(), count, false);
  block.drop_rows(dropped);
  return end;
}

/// A window that starts at a guess cannot be verified, so its lines are unknown and its bad records are passed over.
[[FIRN_SMALL]] inline void scan_windows(job& call, file_profile& file, const chunk_reader& reader, text_scan& scan,
                                        workspace& space, std::span<const sample_window> windows,
                                        double bytes_per_record) {
  const record_layout& layout = reader.layout();
  file_position at{layout.first_byte, layout.first_line};
  bool ended = false;
  for (const sample_window& window : windows) {
    if (!ended && layout.first_byte + window.offset > at.byte) {
      const chunk skipped = reader.cut(at.byte, layout.first_byte + window.offset - at.byte);
      at = {skipped.end, 0};
      ended = skipped.at_end;
      file.sampled = true;
    }
    std::size_t at_least = 1024;
    for (std::uint64_t left = window.records; left != 0 && !ended;) {
      const auto likely = static_cast<std::size_t>(std::min(1.1 * bytes_per_record * static_cast<double>(left), 1e6));
      const chunk place = reader.cut(at.byte, std::max(at_least, likely));
      space.block.want_values(scan.wants_values());
      parsed_extent extent = reader.parse(space.block, place);
      ended = place.at_end && space.block.rows() <= left;
      if (space.block.rows() > left) {
        extent.bytes = keep_first_rows(space.block, left);
        extent.lines = count_byte(space.block.text().substr(0, extent.bytes), layout.line_end);
      }
      if (extent.bytes == 0) at_least = 2 * (place.end - place.begin);
      if (at.line == 0) space.block.bad_records().clear();
      left -= space.block.rows();
      text_scan::findings found = scan.check(space, place);
      scan.accept(found, at);
      at = {at.byte + extent.bytes, at.line == 0 ? 0 : at.line + extent.lines};
      file.bytes_read += extent.bytes;
      reader.release(at.byte);
      call.progress.advance(extent.bytes);
    }
  }
  file.sampled = file.sampled || !ended;
}

/// Keeps copies of the records of lowest rank while threads split the whole file.
class ranked_sample {
 public:
  ranked_sample(const sample_plan& plan, const chunk_reader& reader) : plan_(&plan), reader_(&reader) {}

  [[FIRN_SMALL]] void scan(job& call, file_profile& file, text_scan& scan, std::span<workspace> spaces) {
    std::uint64_t records = 0;
    const auto work = [&](workspace& space, const chunk& place) -> chunk_run::step {
      const std::size_t bad = space.block.bad_records().size();
      return [&, bad, rows = space.block.rows(), picked = pick(space.block, place),
              problems =
                  placed_problems(space.block, place.begin, reader_->layout().line_end, call.opts.max_errors_kept + 1)](
                 const file_position& at, const parsed_extent& extent) mutable {
        scan.add_problems(bad, std::move(problems), at, records);
        records += rows + bad;
        for (record& own : picked) add(std::move(own), at);
        call.progress.advance(extent.bytes);
        return true;
      };
    };
    file.bytes_read =
        chunk_run(*reader_, spaces, call.spaces.chunk_size(reader_->names().size(), false), scan.wants_values(), work)
            .run()
            .byte;
    std::map<std::uint64_t, const record*> in_order;
    for (const auto& entry : lowest_) in_order.emplace(entry.second.offset, &entry.second);
    for (const auto& [offset, own] : in_order) {
      for (const cell& item : own->cells) scan.observe(item.name, item.position, item.text, item.kind, own->line);
    }
    file.rows = in_order.size();
    file.sampled = file.rows + file.bad_rows < records;
  }

 private:
  struct cell {
    std::string name;
    std::size_t position;
    std::string text;
    cell_kind kind;
  };
  struct record {
    std::uint64_t rank;
    std::uint64_t offset;
    std::uint64_t line;
    std::vector<cell> cells{};
  };

  [[nodiscard]] std::vector<record> pick(const block_state& block, const chunk& place) const {
    std::vector<record> picked;
    line_finder lines(block.text(), reader_->layout().line_end);
    std::string scratch;
    for (std::size_t row = 0; row < block.rows(); ++row) {
      const std::uint32_t begin = block.record(row).begin;
      const std::uint64_t rank = plan_->rank(place.begin + begin);
      if (rank > worst_rank_.load(std::memory_order_relaxed)) continue;
      picked.push_back({rank, place.begin + begin, lines.lines_before(begin)});
      for (std::size_t i = 0; i < block.width(); ++i) {
        const cells column = block.column(i);
        const std::size_t at = cell_of_row(column, row);
        if (at == column.size) continue;
        picked.back().cells.push_back(
            {block.typed ? block.names()[i] : "", i, std::string(column.value(at, scratch)), column.kind(at)});
      }
    }
    return picked;
  }

  void add(record own, const file_position& at) {
    own.line += at.line;
    const std::pair key(own.rank, own.offset);
    lowest_.emplace(key, std::move(own));
    if (lowest_.size() <= plan_->ranked_records) return;
    worst_rank_.store(lowest_.rbegin()->first.first, std::memory_order_relaxed);
    lowest_.erase(std::prev(lowest_.end()));
  }

  const sample_plan* plan_;
  const chunk_reader* reader_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, record> lowest_;
  std::atomic<std::uint64_t> worst_rank_ = UINT64_MAX;
};

[[FIRN_SMALL]] inline void scan_sample(job& call, file_profile& file, const chunk_reader& reader, text_scan& scan,
                                       std::span<workspace> spaces) {
  const sample_frame frame = frame_of(reader, spaces[0].block);
  const sample_plan plan = call.rules.sampling.plan(frame);
  if (plan.rank) return ranked_sample(plan, reader).scan(call, file, scan, spaces);
  if (plan.windows.empty()) return scan_whole(call, file, reader, scan, spaces);
  file.bytes_read = reader.layout().first_byte;
  scan_windows(call, file, reader, scan, spaces[0], plan.windows, frame.bytes_per_record);
}

}  // namespace firn::detail
