#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/read/selected_batches.hpp>
#include <firn/stream/file_top.hpp>
#include <firn/stream/wanted_fields.hpp>

namespace firn::detail {

/// Gives a typed file batch by batch. A reader pushes its batches, and a part may be a whole stream, so each part that
/// is being read has a thread, which waits while its last batch has not been taken.
class typed_stream final : public file_rows {
 public:
  typed_stream(const job& call, std::unique_ptr<file_top> top, wanted_fields wanted, std::uint64_t size)
      : call_(&call),
        top_(std::move(top)),
        reader_(std::move(top_->reader().batches), call.opts),
        wanted_(std::move(wanted)),
        size_(size) {
    const std::vector<std::string> names = selecting_batches::names_of(reader_.schema());
    std::vector<std::size_t> kept;
    for (const std::size_t field : wanted_.require(names, true)) {
      columns_.push_back(field == wanted_fields::none ? field : kept.size());
      names_.push_back(field == wanted_fields::none ? wanted_[names_.size()].name : names[field]);
      if (field != wanted_fields::none) kept.push_back(field);
    }
    reader_.keep_columns(kept);
  }
  typed_stream(const typed_stream&) = delete;
  typed_stream(typed_stream&&) = delete;
  typed_stream& operator=(const typed_stream&) = delete;
  typed_stream& operator=(typed_stream&&) = delete;
  ~typed_stream() override {
    const std::scoped_lock lock(mutex_);
    leaving_ = true;
    changed_.notify_all();
  }

  std::optional<found_rows> next() override {
    for (; started_ < reader_.parts() && parts_.size() < call_->spaces.threads(); ++started_) {
      part& own = parts_.emplace_back();
      own.worker = std::jthread([this, &own, index = started_] { read(index, own); });
    }
    if (parts_.empty()) return std::exchange(ended_, true) ? std::nullopt : std::optional(skipped_by_reader());
    part& first = parts_.front();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return first.ready || first.done; });
    changed_.notify_all();
    if (first.ready) return std::exchange(first.ready, std::nullopt);
    if (first.thrown) std::rethrow_exception(first.thrown);
    lock.unlock();
    parts_.pop_front();
    return found_rows{.bytes = size_ / reader_.parts()};
  }

  [[nodiscard]] std::vector<diagnostic> notes() const override { return notes_; }

 private:
  struct part {
    std::optional<found_rows> ready;
    bool done = false;
    std::exception_ptr thrown;
    std::jthread worker;
  };

  void read(std::size_t index, part& own) noexcept {
    struct left {};
    try {
      reader_.read(index, [&](const batch& rows) {
        found_rows found = fitted(rows);
        std::unique_lock lock(mutex_);
        own.ready = std::move(found);
        changed_.notify_all();
        changed_.wait(lock, [&] { return !own.ready || leaving_; });
        if (leaving_) throw left{};
      });
    } catch (...) {
      own.thrown = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    own.done = true;
    changed_.notify_all();
  }

  [[nodiscard]] found_rows fitted(const batch& rows) const {
    found_rows found{{rows.rows}};
    wanted_fields::refusals refused;
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      const bool absent = columns_[i] == wanted_fields::none;
      found.good.columns.push_back({absent ? wanted_.without_field(i, rows.rows) : rows.columns[columns_[i]]});
      wanted_.fit(i, found.good.columns.back(), refused, [&](std::size_t row, diagnostic& problem) {
        problem.column = names_[i];
        problem.row = row;
      });
    }
    if (refused.empty()) return found;
    std::vector<std::uint32_t> kept;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
      if (!refused.contains(row)) kept.push_back(row);
    }
    for (placed_column& own : found.good.columns) own.values = take(own.values, kept);
    found.good.rows = kept.size();
    found.bad_rows = refused.size();
    found.before_problem = refused.begin()->first;
    for (auto& [row, problem] : refused) {
      if (found.problems.size() <= call_->opts.max_errors_kept) found.problems.push_back(std::move(problem));
    }
    return found;
  }

  found_rows skipped_by_reader() {
    found_rows found{.problems_are_placed = true};
    found.bad_rows = reader_.report_skipped(found.problems);
    notes_ = reader_.notes();
    return found;
  }

  const job* call_;
  std::unique_ptr<file_top> top_;
  selecting_batches reader_;
  wanted_fields wanted_;
  std::uint64_t size_;
  std::vector<std::size_t> columns_;  // For each wanted one, in the reader's batches.
  std::vector<std::string> names_;
  std::vector<diagnostic> notes_ = reader_.notes();
  std::size_t started_ = 0;
  bool ended_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool leaving_ = false;
  std::deque<part> parts_;  // Last, as their threads use the rest.
};

}  // namespace firn::detail
