#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <firn/store/disk/log_reader.hpp>

namespace firn::detail {

/// Appends to the log. Its owner holds the writers' lock on the folder.
class log_writer {
 public:
  /// Finishes what a writer that died has left: seals its whole records and cuts off the rest.
  log_writer(const store_folder& folder, const log_position& position)
      : io_(*folder.io), file_(io_.open(folder.log(), O_RDWR)), header_(position.header), end_(position.end) {
    if (file_.status().links > 1) {
      throw error({.cause = "the store shares its files with a copy, through hard links, so a write would damage that",
                   .file = folder.log(),
                   .remedy = "remove one of the two, or make a real copy, as with cp -r"});
    }
    if (header_.sealed == end_ && position.file_size == end_) return;
    if (header_.sealed == 0) io_.sync_folder(folder.path);
    io_.sync(file_);
    const file_lock busy(io_, file_, LOCK_EX);
    seal();
    if (position.file_size != end_) io_.truncate(file_, end_);
  }

  /// The record is durable once this returns. If it throws, the record is not in the log, unless `in_doubt`.
  void append(std::string_view record) {
    std::string frame;
    append_frame(frame, end_, record);
    const file_lock busy(io_, file_, LOCK_EX);
    in_doubt_ = true;
    try {
      io_.write(file_, end_, frame);
      io_.sync(file_);
    } catch (const error&) {
      io_.truncate(file_, end_);
      io_.sync(file_);
      in_doubt_ = false;
      throw;
    }
    in_doubt_ = false;
    end_ += frame.size();
    try {
      seal();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): the record counts without it, and the next writer seals.
    }
  }

  /// Whether a failed append could not be taken back, so that a later reader may find it whole.
  [[nodiscard]] bool in_doubt() const { return in_doubt_; }

 private:
  /// It needs no sync: if it is lost, readers still find the records after the seal before.
  void seal() {
    header_.sealed = end_;
    io_.write(file_, 0, header_.encoded());
  }

  disk& io_;
  file file_;
  log_header header_;
  std::uint64_t end_;
  bool in_doubt_ = false;
};

/// Puts a log that holds only `checkpoint` in the place of the old one, if any.
inline void replace_log(const store_folder& folder, std::string_view checkpoint) {
  const file draft = folder.io->open(folder.draft(), O_WRONLY | O_CREAT | O_TRUNC);
  folder.io->write(draft, 0, checkpoint);
  folder.io->sync(draft);
  folder.io->rename(folder.draft(), folder.log());
  const log_writer seals(folder, {{.checkpoint_end = checkpoint.size()}, checkpoint.size(), checkpoint.size()});
}

}  // namespace firn::detail
