#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <firn/column/buffer.hpp>
#include <firn/column/column.hpp>
#include <firn/core/error.hpp>
#include <firn/io/spool.hpp>

namespace firn::detail {

inline std::uint64_t size_in_memory(const batch& rows) {
  std::uint64_t size = 0;
  for (const column& c : rows.columns) size += sizeof(c) + c.buffers().values.size() + c.buffers().offsets.size();
  return size;
}

/// Batches that a sink cannot write yet: the first in memory, the rest in a nameless file under `TMPDIR`.
class waiting_rows {
 public:
  explicit waiting_rows(std::uint64_t memory) : room_(memory) {}

  [[nodiscard]] bool memory_is_full() const { return size_ > room_; }

  void add(const batch& rows) {
    if (memory_is_full()) return spill(rows);
    size_ += size_in_memory(rows);
    in_memory_.push_back(rows);
  }

  /// Passes all on in their order, once.
  template <class Use>
  void drain(const Use& use) {
    for (batch& rows : std::exchange(in_memory_, {})) use(std::exchange(rows, {}));
    while (file_ && read_ < file_->size().value_or(0)) use(read_back());
    file_.reset();
  }

 private:
  static constexpr std::array parts{&column_buffers::validity, &column_buffers::values, &column_buffers::offsets,
                                    &column_buffers::nanos, &column_buffers::zones};

  template <class T>
  void put(const T& item) {
    file_->append({reinterpret_cast<const char*>(&item), sizeof item});
  }

  struct column_head {
    type held{};
    std::size_t nulls = 0;
    std::array<std::size_t, parts.size()> sizes{};
  };

  void spill(const batch& rows) {
    if (!file_) file_ = std::make_unique<spool>(nullptr, 0);
    put(std::array{rows.rows, rows.columns.size()});
    for (const column& each : rows.columns) {
      column_head head{each.type(), each.null_count()};
      for (std::size_t i = 0; i < parts.size(); ++i) head.sizes[i] = (each.buffers().*parts[i]).size();
      put(head);
      for (const auto part : parts) file_->append({(each.buffers().*part).data(), (each.buffers().*part).size()});
    }
  }

  void read(void* to, std::size_t size) {
    if (file_->read_at(read_, {static_cast<char*>(to), size}) != size) {
      throw error({.fault = fault::system, .cause = "the temporary file of the rows is cut off"});
    }
    read_ += size;
  }

  batch read_back() {
    std::array<std::size_t, 2> counts{};
    read(counts.data(), sizeof counts);
    batch rows{.rows = counts[0]};
    while (rows.columns.size() < counts[1]) {
      column_head head;
      read(&head, sizeof head);
      column_buffers buffers;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if (head.sizes[i] != 0) read(writable<char>(buffers.*parts[i] = allocate(head.sizes[i])), head.sizes[i]);
      }
      rows.columns.emplace_back(head.held, rows.rows, head.nulls, std::move(buffers));
    }
    return rows;
  }

  std::uint64_t room_;
  std::uint64_t size_ = 0;
  std::vector<batch> in_memory_;
  std::unique_ptr<spool> file_;
  std::uint64_t read_ = 0;
};

}  // namespace firn::detail
