#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/read/chunks.hpp>
#include <firn/read/open.hpp>
#include <firn/scan/job.hpp>
#include <firn/stream/arriving_bytes.hpp>

namespace firn::detail {

/// A file that is opened for one pass. Rows that are given out cannot be taken back, so whatever is detected is
/// detected here, from its first records.
class file_top {
 public:
  static constexpr std::size_t usual_size = std::size_t{1} << 16U;

  /// `examine` is called for a text file. If it throws because a slow pipe has sent too little, it is called again.
  file_top(const job& call, const input& from, const std::function<void(file_top&)>& examine) : call_(&call) {
    input own = from;
    const std::shared_ptr<byte_source> raw = from.open();
    pipe_ = arriving_bytes::over(raw, call.ctx);
    if (pipe_) own.open = [bytes = pipe_] { return bytes; };
    for (bool done = false; !done;) {
      close();
      try {
        done = open(own, pipe_ ? pipe_ : raw, examine);
      } catch (const error& failure) {
        if (!paused() || failure.details().fault == fault::cancelled) throw;
        if (chunks_ && parsed_rows_ >= enough_rows) throw;
        pipe_->resume(chunks_.has_value());
      }
    }
    if (pipe_) pipe_->resume(false);
  }

  [[nodiscard]] file_reader& reader() { return *reader_; }
  [[nodiscard]] const record_parser& parser() const { return revised_.empty() ? *reader_->parser : *revised_.back(); }
  [[nodiscard]] const chunk_reader& chunks() const { return *chunks_; }
  /// Null unless the parser reads a pipe's own bytes, to their end.
  [[nodiscard]] arriving_bytes* plain_pipe() const {
    return reader_->parser && reader_->file->bytes == pipe_ && !parser().layout().end_byte ? pipe_.get() : nullptr;
  }
  /// A promise to go through the text once, in order. What a reader unwraps may still look anywhere.
  void read_once() const {
    if (pipe_ && !parser().layout().text) pipe_->forget_released();
  }

  /// The records in the first `size` bytes.
  block_state& records(std::size_t size) {
    if (size == parsed_size_) return block_;
    const std::uint64_t begin = parser().layout().first_byte;
    std::uint64_t end = begin + read_range(*reader_->file->bytes, begin, size).size();
    bool at_end = end - begin < size && !paused();
    if (const auto last = chunks_->end(); last && *last <= end) {
      end = std::max(begin, *last);
      at_end = true;
    }
    try {
      chunks_->parse(block_, {begin, end, at_end});
    } catch (const error&) {
      block_.reset(std::size_t{0}, chunks_->names().size());  // The pass will meet it too, and know its line.
    }
    parsed_size_ = size;
    parsed_rows_ = block_.rows() + block_.bad_records().size();
    return block_;
  }

 private:
  static constexpr std::size_t enough_rows = 8;
  static constexpr std::size_t most_revisions = 4;

  [[nodiscard]] bool paused() const { return pipe_ && pipe_->paused(); }

  void close() {
    chunks_.reset();
    revised_.clear();
    reader_.reset();
    parsed_rows_ = 0;
  }

  bool open(const input& from, std::shared_ptr<byte_source> raw, const std::function<void(file_top&)>& examine) {
    reader_.emplace(open_reader(from, std::move(raw), call_->rules.readers, call_->opts, call_->ctx));
    if (paused() && plain_pipe() == nullptr) {
      pipe_->resume(false);
      return false;
    }
    if (!reader_->parser) return true;
    while (parse_and_revise()) continue;
    if (paused() && parsed_rows_ == 0) {
      pipe_->resume(true);
      return false;
    }
    examine(*this);
    return true;
  }

  /// Returns whether a bad record made the parser revise what it had detected.
  bool parse_and_revise() {
    const record_layout& layout = parser().layout();
    for (const std::string& name : layout.names) {
      if (!is_utf8(name)) throw error(not_utf8(name));
    }
    chunks_.emplace(parser(), *reader_->file->bytes, call_->opts);
    if (layout.names.size() > call_->opts.max_columns) throw too_many_columns(call_->opts, false);
    parsed_size_ = 0;
    const auto bad = placed_problems(records(usual_size), layout.first_byte, layout.line_end, 1);
    auto better = bad.empty() || revised_.size() == most_revisions ? nullptr : parser().revised(bad[0]);
    if (!better) return false;
    revised_.push_back(std::move(better));
    return true;
  }

  const job* call_;
  std::shared_ptr<arriving_bytes> pipe_;
  std::optional<file_reader> reader_;
  std::vector<std::unique_ptr<record_parser>> revised_;
  std::optional<chunk_reader> chunks_;
  block_state block_;
  std::size_t parsed_size_ = 0;
  std::size_t parsed_rows_ = 0;
};

}  // namespace firn::detail
