#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/store/disk/log_writer.hpp>
#include <firn/store/disk/segment_file.hpp>
#include <firn/store/disk/shared_log.hpp>
#include <firn/store/logged_turn.hpp>

namespace firn::detail {

/// Encoders that no thread is using. They outlive a small turn, as what they have learnt of a table's texts would
/// otherwise cost a stream of commits more than its rows do.
struct idle_encoders {
  std::string table{};
  std::vector<std::unique_ptr<segment_encoder>> items{};
};

/// Holds the lock on the store's folder that makes writers take turns.
class disk_turn final : public logged_turn {
 public:
  /// With `sweeps`, it also removes what writers that died have left.
  disk_turn(const store_folder& folder, shared_log& log, idle_encoders& idle, std::string table, bool sweeps)
      : folder_(folder),
        log_(log),
        name_(std::move(table)),
        lock_file_(folder.io->open(folder.path, O_RDONLY | O_DIRECTORY)),
        lock_(*folder.io, lock_file_, LOCK_EX),
        writer_(folder, position()),
        encoders_(idle.items) {
    if (std::exchange(idle.table, name_) != name_) encoders_.clear();
    if (sweeps) sweep();
    for (const auto& [number, use] : files()) lengths_[number] = use.size;
  }
  disk_turn(const disk_turn&) = delete;
  disk_turn& operator=(const disk_turn&) = delete;

  ~disk_turn() override {
    if (weight_put_ > small_turn) encoders_.clear();  // Their scratch memory may be as large.
    try {
      if (!writer_.in_doubt() && left_garbage()) sweep();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a later writer sweeps.
    }
  }

  stored_rows put(const batch& rows) override {
    std::unique_ptr<segment_encoder> encoder = spare_encoder();
    stored_rows stored{rows.rows, weight_of(rows)};
    const std::string_view bytes = encoder->encode(rows, stored.place);
    appender(false).append(bytes, stored.place);
    const std::scoped_lock lock(mutex_);
    encoders_.push_back(std::move(encoder));
    weight_put_ += stored.weight;
    return stored;
  }

  std::shared_ptr<const segment_source> open(const stored_rows& rows) override {
    return open_encoded(folder_.io, appender(false).target(), rows);
  }

  void commit(commit_record record) override {
    // After a failed sync the system may have dropped the pages, and a second sync would not say so.
    if (std::exchange(failed_, true)) throw_usage("the transaction has failed", "begin a new one");
    log_.newest([&](const log_reader& log) { leave_out_kept_columns(record, log.state()); });
    const std::string bytes = encode_record(record);
    // A record that cannot be read back would make the whole store unreadable.
    log_.newest([&](const log_reader& log) { return decode_record(bytes, folder_.log(), log.state()); });
    if (appender_) appender_->make_durable();
    writer_.append(bytes);
    for (const table_edit& other : record.others) dropped_others_ = dropped_others_ || other.drops;
    if (appender_) lengths_[appender_->number()] = appender_->end();
    appender_.reset();
    failed_ = false;
  }

  void reclaim(bool everything) override {
    for (const auto& [number, use] : files()) {
      const auto is_due = [&, size = use.size](std::uint64_t needed) {
        return size - needed > (everything ? 0 : std::max(needed, tolerated_waste));
      };
      if (!is_due(use.live)) continue;
      const std::map<std::uint64_t, segment_place> places = places_in(number);
      std::uint64_t needed = 0;
      for (const auto& entry : places) needed += entry.second.size;
      if (is_due(needed)) evacuate(number, places);
    }
    const log_position log = position();
    const bool has_doubled = log.end > (2 * log.header.checkpoint_end) + tolerated_waste;
    if (everything || (has_doubled && log.commits_since_checkpoint >= commits_between_checkpoints)) checkpoint();
    if (everything) sweep();
  }

 private:
  static constexpr std::uint64_t full_file = std::uint64_t{1} << 30U;
  static constexpr std::uint64_t small_turn = std::uint64_t{16} << 20U;
  static constexpr std::uint64_t tolerated_waste = std::uint64_t{64} << 10U;
  static constexpr std::uint64_t commits_between_checkpoints = 128;

  log_position position() {
    return log_.newest([](const log_reader& log) { return log.position(); });
  }
  std::uint64_t next_commit() {
    return log_.newest([](const log_reader& log) { return log.state().last_commit + 1; });
  }
  std::shared_ptr<const table_state> table() {
    return log_.newest([&](const log_reader& log) { return log.state().find(name_); });
  }
  std::map<std::uint64_t, file_use> files() {
    const auto now = table();
    return now ? now->files : std::map<std::uint64_t, file_use>();
  }

  std::unique_ptr<segment_encoder> spare_encoder() {
    const std::scoped_lock lock(mutex_);
    if (encoders_.empty()) return std::make_unique<segment_encoder>();
    std::unique_ptr<segment_encoder> spare = std::move(encoders_.back());
    encoders_.pop_back();
    return spare;
  }

  /// Commits share the table's last file, so that a reader can keep all of a table's files open. A new file has the
  /// number of the commit that brings it, which no other committed file can have.
  segment_appender& appender(bool wants_new_file) {
    const std::scoped_lock lock(mutex_);
    if (appender_) return *appender_;
    const auto used = files();
    if (wants_new_file || used.empty() || used.rbegin()->second.size >= full_file) {
      return appender_.emplace(folder_, next_commit(), 0);
    }
    return appender_.emplace(folder_, used.rbegin()->first, used.rbegin()->second.size);
  }

  /// The segments of a file that the table has or that undo needs, by their offsets.
  std::map<std::uint64_t, segment_place> places_in(std::uint64_t number) {
    std::map<std::uint64_t, segment_place> places;
    for_each_kept_segment(*table(), [&](const segment& each) {
      if (each.data.place.file == number) places.try_emplace(each.data.place.offset, each.data.place);
    });
    return places;
  }

  /// Copies these segments of a file to a new one.
  void evacuate(std::uint64_t number, const std::map<std::uint64_t, segment_place>& places) {
    const file old = folder_.io->open(folder_.segments(number), O_RDONLY);
    table_edit edit{.name = name_};
    for (auto [offset, place] : places) {
      appender(true).append(folder_.io->read_exactly(old, offset, place.size), place);
      edit.moves.push_back({number, offset, place.file, place.offset});
    }
    commit({next_commit(), std::move(edit)});
    sweep();
  }

  /// Nothing may be committed in this turn afterwards, as `writer_` has the old log.
  void checkpoint() {
    failed_ = true;
    replace_log(folder_, encode_checkpoint(log_.newest([](const log_reader& log) { return log.state(); })));
  }

  bool left_garbage() {
    const auto used = files();
    return failed_ || appender_ || dropped_others_ ||
           std::any_of(lengths_.begin(), lengths_.end(), [&](const auto& length) {
             return !used.contains(length.first) || used.at(length.first).size != length.second;
           });
  }

  /// Removes the files, and the ends of files, that no commit refers to. Readers keep theirs open.
  void sweep() {
    std::map<std::uint64_t, file_use> used;
    log_.newest([&](const log_reader& log) {
      for (const auto& entry : log.state().tables) used.insert(entry.second->files.begin(), entry.second->files.end());
    });
    disk& io = *folder_.io;
    for (const std::string& name : io.list(folder_.path)) {
      const auto number = store_folder::number_in(name);
      if (!number && name != store_folder::draft_name) continue;
      const std::string path = folder_.inside(name);
      if (!number || !used.contains(*number)) {
        io.remove(path);
      } else if (const auto found = io.status(path); found && found->size > used[*number].size) {
        io.truncate(io.open(path, O_WRONLY), used[*number].size);
      }
    }
  }

  const store_folder& folder_;
  shared_log& log_;
  std::string name_;
  file lock_file_;
  file_lock lock_;
  log_writer writer_;
  std::map<std::uint64_t, std::uint64_t> lengths_;  // Of the table's files, as this turn found or left them.
  bool failed_ = false;
  bool dropped_others_ = false;

  std::mutex mutex_;  // Guards the three members below.
  std::optional<segment_appender> appender_;
  std::vector<std::unique_ptr<segment_encoder>>& encoders_;
  std::uint64_t weight_put_ = 0;
};

}  // namespace firn::detail
