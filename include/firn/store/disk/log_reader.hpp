#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/store/disk/folder.hpp>
#include <firn/store/disk/log_format.hpp>

namespace firn::detail {

/// How far a log has been read.
struct log_position {
  log_header header{};
  std::uint64_t end = log_header::size;  ///< Of the last whole record.
  std::uint64_t file_size = 0;
  std::uint64_t commits_since_checkpoint = 0;
};

/// Follows a log that other processes may append to or replace. A writer locks the log from before it appends a record
/// until it has sealed it, so an unsealed record counts only if nobody holds the lock: its writer has died.
class log_reader {
 public:
  explicit log_reader(store_folder folder) : folder_(std::move(folder)), path_(folder_.log()) {}

  [[nodiscard]] const catalog& state() const { return state_; }
  [[nodiscard]] const log_position& position() const { return position_; }

  /// Reads what is new since the last call.
  void catch_up() {
    reopen_if_replaced();
    read_sealed(false);
    if (position_.file_size <= position_.end) return;
    const file_lock quiet(io(), *file_, LOCK_SH | LOCK_NB);
    read_sealed(quiet.held());
    if (quiet.held()) read_records(position_.file_size);
  }

 private:
  [[nodiscard]] disk& io() const { return *folder_.io; }

  /// The old log is still open, so a new one cannot have its inode.
  void reopen_if_replaced() {
    if (const auto named = io().status(path_); file_ && named && named->inode == inode_) return;
    file opened = io().open(path_, O_RDONLY);
    inode_ = opened.status().inode;
    file_ = std::move(opened);
    state_ = {};
    position_ = {};
  }

  void read_sealed(bool locked) {
    const auto read_header = [&] { return log_header::decode(io().read_exactly(*file_, 0, log_header::size), path_); };
    auto header = read_header();
    if (!header && !locked) {
      const file_lock quiet(io(), *file_, LOCK_SH);  // The read may have crossed the writing of a seal.
      header = read_header();
    }
    if (!header) throw_damaged(path_, "its header's checksum is wrong");
    position_.header = *header;
    position_.file_size = disk::size_of(*file_);
    read_records(header->trusted_end());
    if (position_.end < header->trusted_end()) throw_damaged(path_, "a commit's checksum is wrong");
    if (position_.end > position_.file_size) throw_damaged(path_, "it ends too soon");
  }

  /// Stops at the first record that is not whole.
  void read_records(std::uint64_t limit) {
    if (limit <= position_.end) return;
    const std::string bytes = io().read_exactly(*file_, position_.end, limit - position_.end);
    std::string_view rest = bytes;
    while (const auto frame = first_frame(rest, position_.end)) {
      commit_record record = decode_record(*frame, path_, state_);
      const bool is_commit = position_.end >= position_.header.checkpoint_end;
      if (is_commit && record.id != state_.last_commit + 1) throw_damaged(path_, "a commit is out of order");
      state_.apply(std::move(record));
      position_.commits_since_checkpoint += is_commit ? 1 : 0;
      position_.end += frame_head_size + frame->size();
      rest.remove_prefix(frame_head_size + frame->size());
    }
  }

  store_folder folder_;
  std::string path_;
  std::optional<file> file_;
  std::uint64_t inode_ = 0;
  catalog state_;
  log_position position_;
};

}  // namespace firn::detail
