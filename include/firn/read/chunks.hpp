#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/parallel.hpp>
#include <firn/matching/column_index.hpp>
#include <firn/read/bad_rows.hpp>
#include <firn/read/left_out.hpp>
#include <firn/read/reader.hpp>
#include <firn/read/record_size.hpp>

// Splits one text file among threads. Each guesses where its chunk's first record starts, and the guess is verified
// against the chunk before; if it was wrong, the chunk is parsed again from the right place.
namespace firn::detail {

/// One thread's memory.
struct workspace {
  block_state block;
  arena memory;
};

struct chunk {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool at_end = false;
};

/// What the whole records of a chunk take up.
struct parsed_extent {
  std::size_t bytes = 0;
  std::uint64_t lines = 0;
};

/// Where a chunk begins, once that is known.
struct file_position {
  std::uint64_t byte = 0;
  std::uint64_t line = 1;
};

/// Reads and parses any chunk of one file.
class chunk_reader {
 public:
  chunk_reader(const record_parser& parser, byte_source& bytes, const options& opts)
      : parser_(&parser),
        bytes_(&bytes),
        names_(column_names(parser.layout().names)),
        end_(parser.layout().end_byte ? parser.layout().end_byte : bytes.size()),
        max_record_size_(std::min(opts.max_record_size, std::uint64_t{1} << 30U)),
        max_errors_kept_(opts.max_errors_kept) {}

  [[nodiscard]] const record_layout& layout() const { return parser_->layout(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::optional<std::uint64_t> end() const { return end_; }
  [[nodiscard]] std::uint64_t max_record_size() const { return max_record_size_; }
  void release(std::uint64_t offset) const { bytes_->release(offset); }

  /// The chunk from `begin` to the first record that seems to start after `size` more bytes.
  [[nodiscard]] chunk cut(std::uint64_t begin, std::size_t size) const {
    const std::uint64_t near = begin + size;
    if (end_ && near >= *end_) return {begin, std::max(begin, *end_), true};
    for (std::size_t window = 4096;; window *= 8) {
      const std::string ahead = read_range(*bytes_, near, window);
      const std::size_t found = parser_->guess_record_start(ahead);
      const std::uint64_t end = near + (found <= ahead.size() ? found : ahead.size());
      if (end_ && end >= *end_) return {begin, *end_, true};
      if (ahead.size() < window && found >= ahead.size()) return {begin, end, true};
      if (found <= ahead.size() || window >= size) return {begin, end, false};
    }
  }

  parsed_extent parse(block_state& block, const chunk& part) const {
    const std::span<char> room = block.reset(part.end - part.begin, names_.size());
    block.set_size(bytes_->read_at(part.begin, room));
    block.typed = layout().self_describing;
    block.describe_rejects(max_errors_kept_);
    const std::string_view used = block.text().substr(0, parser_->parse(block, part.at_end));
    if (part.at_end && used.size() != block.text().size()) {
      throw error({.cause = "the file ends within a record", .byte_offset = part.begin + used.size()});
    }
    const parsed_extent extent{used.size(), block.line_count ? *block.line_count : count_byte(used, layout().line_end)};
    const bool valid = block.known_utf8 || is_utf8(used);
    block.seal();
    if (block.text().size() > max_record_size_) check_record_sizes(block, extent, part);
    if (!valid) reject_invalid_utf8(block, block.typed ? block.names() : names_);
    return extent;
  }

 private:
  void check_record_sizes(block_state& block, const parsed_extent& extent, const chunk& part) const {
    const auto check = [&](text_span record) {
      if (record.end - record.begin <= max_record_size_) return;
      throw record_too_long(max_record_size_, 1 + count_byte(block.text().substr(0, record.begin), layout().line_end),
                            part.begin + record.begin, record_text(block, record));
    };
    for (std::size_t row = 0; row < block.rows(); ++row) check(block.record(row));
    for (const bad_record& bad : block.bad_records()) check(bad.record);
    check({static_cast<std::uint32_t>(extent.bytes), static_cast<std::uint32_t>(block.text().size())});
  }

  const record_parser* parser_;
  byte_source* bytes_;
  std::vector<std::string> names_;
  std::optional<std::uint64_t> end_;
  std::uint64_t max_record_size_;
  std::size_t max_errors_kept_;
};

/// Rethrows what parsing a chunk threw. An error's line counted from 1 in the chunk, and now does in the file.
[[noreturn]] inline void rethrow_in_file(const std::exception_ptr& thrown, const file_position& at) {
  try {
    std::rethrow_exception(thrown);
  } catch (const error& failure) {
    if (failure.details().line == 0) throw;
    diagnostic placed = failure.details();
    placed.line += at.line - 1;
    throw error(std::move(placed));
  }
}

class chunk_run {
 public:
  /// Runs in file order for a chunk whose start is verified. Returns false to have the chunk worked on once more,
  /// this time after all before it.
  using step = std::function<bool(const file_position&, const parsed_extent&)>;
  /// Runs on any thread, on a parsed block that may have begun at a wrong guess.
  using work = std::function<step(workspace&, const chunk&)>;

  /// There is a thread for each workspace but the last, which is for second tries; or one thread for one workspace.
  chunk_run(const chunk_reader& reader, std::span<workspace> spaces, std::size_t chunk_size, bool wants_values,
            work task)
      : reader_(&reader),
        spaces_(spaces),
        chunk_size_(chunk_size),
        wants_values_(wants_values),
        work_(std::move(task)),
        verified_{reader.layout().first_byte, reader.layout().first_line} {}

  /// Returns where the records end.
  file_position run() {
    chunk last{.end = verified_.byte};
    ordered_run(std::max<std::size_t>(spaces_.size() - 1, 1), [&]() -> parallel_task {
      if (last.at_end) return {};
      last = reader_->cut(last.end, chunk_size_);
      return [this, part = last](std::size_t worker) -> ordered_step {
        return [this, part, tried = attempt(spaces_[worker], part)] {
          verify(part, tried);
          return true;
        };
      };
    }).run();
    return verified_;
  }

  /// What the parser left out of the chunks that were run.
  [[nodiscard]] const left_out_lines& left_out() const { return left_out_; }

 private:
  struct outcome {
    parsed_extent extent{};
    step accept{};
    left_out_lines left_out{};
    std::exception_ptr thrown{};
  };

  outcome attempt(workspace& space, const chunk& part) const {
    try {
      space.block.want_values(wants_values_);
      const parsed_extent extent = reader_->parse(space.block, part);
      return {extent, work_(space, part), space.block.left_out};
    } catch (...) {
      return {.thrown = std::current_exception()};
    }
  }

  bool accept(const outcome& tried, const chunk& part) {
    if (tried.thrown) rethrow_in_file(tried.thrown, verified_);
    if (!tried.accept(verified_, tried.extent)) return false;
    left_out_.add(tried.left_out);
    verified_.byte += tried.extent.bytes;
    verified_.line += tried.extent.lines;
    unfinished_ = part.end - std::min(part.end, verified_.byte);
    reader_->release(verified_.byte);
    return true;
  }

  void verify(const chunk& part, const outcome& tried) {
    if (part.begin == verified_.byte && accept(tried, part)) return;
    const chunk again{verified_.byte, part.end, part.at_end};
    const std::uint64_t size = again.end - again.begin;
    // A record of many chunks is tried again only when twice as much of it is there, which keeps the time linear.
    if (!again.at_end && size < 2 * unfinished_ && size <= reader_->max_record_size()) return;
    if (!accept(attempt(spaces_.back(), again), again)) throw std::logic_error("firn: a chunk was refused twice");
  }

  const chunk_reader* reader_;
  std::span<workspace> spaces_;
  std::size_t chunk_size_;
  bool wants_values_;
  work work_;
  file_position verified_;
  std::uint64_t unfinished_ = 0;
  left_out_lines left_out_;
};

}  // namespace firn::detail
