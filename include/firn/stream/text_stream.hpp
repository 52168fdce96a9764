#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include <firn/stream/block_converter.hpp>
#include <firn/stream/file_top.hpp>

namespace firn::detail {

/// Gives a text file chunk by chunk. The caller's thread alone waits for input, so leaving early never has to wake
/// another. Each chunk ahead has a thread, and is done again if it began at a wrong guess or from outdated states.
class text_stream final : public file_rows {
 public:
  text_stream(const job& call, std::unique_ptr<file_top> top, std::unique_ptr<block_converter> rows)
      : top_(std::move(top)),
        rows_(std::move(rows)),
        known_(rows_->start()),
        pipe_(top_->plain_pipe()),
        most_ahead_(call.spaces.threads() == 1 ? 0 : call.spaces.threads()),
        verified_{top_->chunks().layout().first_byte, top_->chunks().layout().first_line},
        last_{.end = verified_.byte} {
    // Alone, a chunk and all that is made of it should stay in the cache. With threads, it must pay for one.
    const std::size_t usual = std::max<std::size_t>(most_ahead_ == 0 ? 1U << 17U : 1U << 20U, rows_->size() * 512);
    chunk_size_ = std::min(usual, call.spaces.chunk_size(top_->chunks().names().size(), true));
  }

  std::optional<found_rows> next() override {
    if (tasks_.empty()) {
      if (cut_failure_) std::rethrow_exception(cut_failure_);
      if (last_.at_end) return std::nullopt;
      add_task(*cut(verified_.byte, true));
    }
    work_ahead();
    spare_ = std::move(tasks_.front());
    tasks_.pop_front();
    task& own = *spare_;
    if (own.worker.joinable()) own.worker.join();
    if (own.part.begin != verified_.byte || own.from != known_) {
      own.part.begin = verified_.byte;
      own.from = known_;
      attempt(own);
    }
    return accept(own);
  }

  [[nodiscard]] std::vector<diagnostic> notes() const override {
    std::vector<diagnostic> all = top_->chunks().layout().notes;
    for (const field_progress& own : *known_) all.insert(all.end(), own.notes.begin(), own.notes.end());
    left_out_.note(all);
    return all;
  }
  [[nodiscard]] bool has(std::size_t wanted) const override { return rows_->has(*known_, wanted); }

 private:
  struct task {
    block_state block;
    chunk part;
    block_converter::states_ptr from;  ///< Null until it is begun.
    block_converter::states_ptr after;
    parsed_extent extent;
    found_rows found;
    std::exception_ptr thrown;
    std::jthread worker;  // Last, so that it is joined first.
  };

  static constexpr std::size_t guess_window = 4096;

  /// Nothing if a pipe has too little yet, unless it `waits`. What is left of a long record doubles the size.
  std::optional<chunk> cut(std::uint64_t begin, bool waits) {
    const std::uint64_t left = last_.end - begin;
    const std::uint64_t end = begin + std::max<std::uint64_t>(chunk_size_, 2 * left);
    const chunk_reader& reader = top_->chunks();
    if (pipe_ == nullptr) {
      const bool is_cut_anywhere = most_ahead_ == 0 && reader.end() && end < *reader.end();
      return is_cut_anywhere ? chunk{begin, end, false} : reader.cut(begin, end - begin);
    }
    if (waits) pipe_->wait_past(last_.end);
    // Parsing a long record again is worth about as long a wait.
    pipe_->gather(end + guess_window, static_cast<int>(std::min<std::uint64_t>(left >> 16U, 1000)));
    if (pipe_->arrived() < end + guess_window) {
      return waits || pipe_->ended() ? std::optional(chunk{begin, pipe_->arrived(), pipe_->ended()}) : std::nullopt;
    }
    const std::size_t guess = top_->parser().guess_record_start(read_range(*pipe_, end, guess_window));
    return chunk{begin, end + std::min(guess, guess_window), false};
  }

  task& add_task(const chunk& part) {
    task& own = *tasks_.emplace_back(spare_ ? std::move(spare_) : std::make_unique<task>());
    own.part = last_ = part;
    own.from = nullptr;
    return own;
  }

  void work_ahead() {
    while (tasks_.size() <= most_ahead_ && !last_.at_end && ends_fit_ && !cut_failure_) {
      std::optional<chunk> part;
      try {
        part = cut(last_.end, false);
      } catch (...) {
        cut_failure_ = std::current_exception();  // The rows before it come first.
      }
      if (!part) return;
      task& own = add_task(*part);
      own.from = known_;
      try {
        own.worker = std::jthread([this, &own] { attempt(own); });
      } catch (const std::system_error&) {
        own.from = nullptr;  // The caller's thread does the same work.
      }
    }
  }

  void attempt(task& own) const noexcept {
    try {
      own.thrown = nullptr;
      own.block.wanted_columns = rows_->fields();
      own.extent = top_->chunks().parse(own.block, own.part);
      own.after = own.from;
      own.found = rows_->convert(own.block, own.part.begin, own.after);
    } catch (...) {
      own.thrown = std::current_exception();
    }
  }

  found_rows accept(task& own) {
    if (own.thrown) rethrow_in_file(own.thrown, verified_);
    for (diagnostic& problem : own.found.problems) problem.line += verified_.line;
    own.found.bytes = own.extent.bytes;
    verified_.byte += own.extent.bytes;
    verified_.line += own.extent.lines;
    ends_fit_ = verified_.byte == own.part.end;
    known_ = own.after;
    left_out_.add(own.block.left_out);
    top_->chunks().release(verified_.byte);
    return std::move(own.found);
  }

  std::unique_ptr<file_top> top_;
  std::unique_ptr<block_converter> rows_;
  block_converter::states_ptr known_;
  arriving_bytes* pipe_;
  std::size_t most_ahead_;
  std::size_t chunk_size_ = 0;
  file_position verified_;
  chunk last_;
  left_out_lines left_out_;
  bool ends_fit_ = true;
  std::exception_ptr cut_failure_;
  std::unique_ptr<task> spare_;
  std::deque<std::unique_ptr<task>> tasks_;  // Last, as their threads use the rest.
};

}  // namespace firn::detail
