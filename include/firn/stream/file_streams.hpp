#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/io/listing.hpp>
#include <firn/scan/scanned_file.hpp>
#include <firn/stream/text_stream.hpp>
#include <firn/stream/typed_stream.hpp>

namespace firn::detail {

/// One pass over the files of a call, one after another, under `ON_ERROR`.
class file_streams final : public one_pass {
 public:
  /// The policies are already `under` the options.
  file_streams(policies rules, file_listing listed, options opts, context ctx, std::vector<wanted_column> wanted)
      : rules_(std::move(rules)),
        opts_(without_selection(std::move(opts))),
        ctx_(std::move(ctx)),
        call_(rules_, opts_, ctx_),
        inputs_(std::move(listed.files)),
        listing_notes_(std::move(listed.notes)),
        wanted_(std::move(wanted)),
        shown_(wanted_.size()),
        room_(call_.opts.max_errors_kept) {
    const bool sizes_known = std::all_of(inputs_.begin(), inputs_.end(), [](const input& own) { return own.size; });
    std::uint64_t total = 0;
    for (const input& own : inputs_) total += own.size.value_or(0);
    call_.progress.expect(sizes_known ? total : 0);
  }

  const streamed_rows* next() override {
    current_ = {};
    try {
      while (current_.rows == 0 && !ended_ && (open_ || files_.size() < inputs_.size())) step();
    } catch (...) {
      ended_ = true;
      open_.reset();
      throw;
    }
    return current_.rows != 0 ? &current_ : nullptr;
  }

  [[nodiscard]] std::vector<diagnostic> errors() const override {
    std::vector<diagnostic> all;
    for (const file_profile& file : files_) all.insert(all.end(), file.errors.begin(), file.errors.end());
    return all;
  }
  [[nodiscard]] std::uint64_t errors_seen() const override {
    std::uint64_t count = 0;
    for (const file_profile& file : files_) count += file.bad_rows;
    return count;
  }
  [[nodiscard]] std::vector<diagnostic> notes() const override {
    std::vector<diagnostic> all = listing_notes_;
    for (const file_profile& file : files_) all.insert(all.end(), file.notes.begin(), file.notes.end());
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      if (is_missing(i)) all.push_back({.cause = "no record has a key for the member " + wanted_[i].name});
    }
    return all;
  }

  /// Those that were begun. They have no fields.
  [[nodiscard]] const std::vector<file_profile>& files() const { return files_; }
  /// Whether all rows were read, and none had the column.
  [[nodiscard]] bool is_missing(std::size_t wanted) const {
    const auto has_rows = [](const file_profile& file) { return file.rows != 0; };
    return !open_ && !ended_ && files_.size() == inputs_.size() && !shown_[wanted] &&
           std::any_of(files_.begin(), files_.end(), has_rows);
  }

 private:
  /// What is wanted is the selection here.
  static options without_selection(options opts) {
    opts.selected_columns.clear();
    return opts;
  }

  [[nodiscard]] bool skips_files() const {
    return call_.opts.on_error.what == on_error::action::skip_file ||
           call_.opts.on_error.what == on_error::action::skip_file_percent;
  }

  void step() {
    if (refusal_) throw error(*refusal_);
    std::uint64_t bytes = 0;
    try {
      if (!open_) return begin_file();
      std::optional<found_rows> found = open_->next();
      if (!found) return end_file();
      bytes = found->bytes;
      count(*found, files_.back());
      current_ = std::move(found->good);
    } catch (const error& failure) {
      fail_file(call_, files_.back(), failure.details());
      end_file();
    }
    call_.progress.advance(bytes);
  }

  void begin_file() {
    const input& from = inputs_[files_.size()];
    file_profile& file = files_.emplace_back(file_profile{.name = from.name});
    throw_if_stopped(call_.ctx);
    if (skips_files()) {
      // No row of a file that is skipped may come out, so it is gone through twice.
      file_profile trial = file;
      const std::unique_ptr<file_rows> rows = open(from, trial, false);
      for (std::optional<found_rows> found; (found = rows->next()); throw_if_stopped(call_.ctx)) count(*found, trial);
      trial.failed = has_too_many_errors(trial, call_.opts.on_error);
      if (trial.failed) {
        file = std::move(trial);
        return end_file();
      }
    }
    open_ = open(from, file, true);
    take_notes();
  }

  std::unique_ptr<file_rows> open(const input& from, file_profile& file, bool once) const {
    const wanted_fields wanted(call_, wanted_, from.name);
    std::unique_ptr<block_converter> rows;
    auto top = std::make_unique<file_top>(
        call_, from, [&](file_top& seen) { rows = std::make_unique<block_converter>(call_, wanted, seen); });
    file.format = top->reader().format;
    if (!rows) return std::make_unique<typed_stream>(call_, std::move(top), wanted, from.size.value_or(0));
    file.bytes_read = top->chunks().layout().first_byte;
    file.fixed_width = !top->chunks().layout().self_describing;
    if (once) top->read_once();
    return std::make_unique<text_stream>(call_, std::move(top), std::move(rows));
  }

  void count(found_rows& found, file_profile& file) {
    for (diagnostic& problem : found.problems) {
      problem.file = file.name;
      if (!found.problems_are_placed) problem.row += file.rows + file.bad_rows + 1;
    }
    if (aborts(call_) && !found.problems.empty()) {
      refusal_ = std::move(found.problems.front());
      found.good.rows = found.before_problem;
    } else {
      add_bad_rows(call_, file, found.bad_rows, std::move(found.problems));
    }
    file.rows += found.good.rows;
    file.bytes = file.bytes_read += found.bytes;
  }

  void take_notes() {
    file_profile& file = files_.back();
    file.notes = open_->notes();
    for (diagnostic& note : file.notes) note.file = file.name;
  }

  void end_file() {
    file_profile& file = files_.back();
    file.failed = file.failed || has_too_many_errors(file, call_.opts.on_error);
    limit_errors(file, room_);
    if (!open_) return;
    take_notes();
    for (std::size_t i = 0; i < wanted_.size(); ++i) shown_[i] = shown_[i] || open_->has(i);
    open_.reset();
  }

  policies rules_;
  options opts_;
  context ctx_;
  job call_;
  std::vector<input> inputs_;
  std::vector<diagnostic> listing_notes_;
  std::vector<wanted_column> wanted_;
  std::vector<bool> shown_;
  std::uint64_t room_;
  std::vector<file_profile> files_;
  streamed_rows current_;
  std::optional<diagnostic> refusal_;  // Thrown once the rows before it have been taken.
  bool ended_ = false;
  std::unique_ptr<file_rows> open_;
};

}  // namespace firn::detail
