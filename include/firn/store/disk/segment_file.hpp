#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include <firn/store/disk/folder.hpp>
#include <firn/store/disk/segment_format.hpp>

// A file of segments, end to end. It only ever grows, and what a commit has named in it never changes.
namespace firn::detail {

inline std::shared_ptr<const segment_source> open_encoded(std::shared_ptr<disk> io,
                                                          const std::shared_ptr<const file>& from,
                                                          const stored_rows& rows) {
  return std::make_shared<const encoded_segment>(
      rows, from->path(),
      [io = std::move(io), from, start = rows.place.offset](std::uint64_t offset, std::uint64_t size) {
        return io->read_exactly(*from, start + offset, size);
      });
}

/// Any thread may call `append`.
class segment_appender {
 public:
  /// Goes on from `committed` bytes. With 0, it makes the file.
  segment_appender(const store_folder& folder, std::uint64_t number, std::uint64_t committed)
      : folder_(folder),
        file_(std::make_shared<const file>(
            folder.io->open(folder.segments(number), committed == 0 ? O_RDWR | O_CREAT | O_TRUNC : O_RDWR))),
        number_(number),
        is_new_(committed == 0),
        end_(committed),
        sync_started_(committed) {
    if (disk::size_of(*file_) > committed) folder.io->truncate(*file_, committed);
  }

  [[nodiscard]] const std::shared_ptr<const file>& target() const { return file_; }
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] std::uint64_t end() const { return end_; }

  /// Sets the file and the offset of `place`.
  void append(std::string_view bytes, segment_place& place) {
    std::unique_lock lock(mutex_);
    place.file = number_;
    place.offset = std::exchange(end_, end_ + bytes.size());
    const std::uint64_t until = place.offset / sync_step * sync_step;
    const std::uint64_t from = until > sync_started_ ? std::exchange(sync_started_, until) : until;
    lock.unlock();
    folder_.io->write(*file_, place.offset, bytes);
    if (from < until) folder_.io->start_sync(*file_, from, until - from);
  }

  void make_durable() {
    folder_.io->sync(*file_);
    if (is_new_) folder_.io->sync_folder(folder_.path);
  }

 private:
  static constexpr std::uint64_t sync_step = std::uint64_t{2} << 20U;

  const store_folder& folder_;
  std::shared_ptr<const file> file_;
  std::uint64_t number_;
  bool is_new_;
  std::mutex mutex_;
  std::uint64_t end_;
  std::uint64_t sync_started_;
};

}  // namespace firn::detail
