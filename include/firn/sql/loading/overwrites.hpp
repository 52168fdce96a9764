#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/io/spool.hpp>
#include <firn/sql/loading/stage_folder.hpp>

namespace firn::detail::sql {

/// Holds back the files of an unload that replace earlier ones, so that a query that fails has replaced none. They wait
/// as drafts beside their places, or under `TMPDIR` if they are for a bucket.
class held_overwrites {
 public:
  /// The folder must outlive it.
  explicit held_overwrites(const stage_folder& folder) : folder_(&folder) {}

  /// This must outlive the result, whose `finish` replaces nothing.
  [[nodiscard]] std::unique_ptr<byte_sink> create(const std::string& path) {
    held_file& held = files_.emplace_back(held_file{path, nullptr, bytes_.size().value_or(0)});
    if (!folder_->remote) held.draft = std::make_unique<replacing_sink>(folder_->root + path);
    return std::make_unique<holding_sink>(held, bytes_);
  }

  void replace_all() {
    constexpr std::uint64_t piece_size = std::uint64_t{1} << 20U;
    for (held_file& held : files_) {
      const std::unique_ptr<byte_sink> target = held.draft ? std::move(held.draft) : folder_->create(held.path, {});
      for (std::uint64_t done = 0; done < held.size; done += piece_size) {
        target->write(read_range(bytes_, held.offset + done, std::min(piece_size, held.size - done)));
      }
      target->finish();
    }
  }

 private:
  struct held_file {
    std::string path;
    std::unique_ptr<replacing_sink> draft;
    std::uint64_t offset = 0;  ///< In the spool, if there is no draft.
    std::uint64_t size = 0;
  };

  class holding_sink final : public byte_sink {
   public:
    holding_sink(held_file& held, spool& bytes) : held_(&held), bytes_(&bytes) {}

    void write(std::string_view bytes) override {
      if (held_->draft) return held_->draft->write(bytes);
      bytes_->append(bytes);
      held_->size += bytes.size();
    }
    void finish() override {
      if (held_->draft) held_->draft->close_draft();
    }

   private:
    held_file* held_;
    spool* bytes_;
  };

  const stage_folder* folder_;
  std::deque<held_file> files_;
  spool bytes_;
};

}  // namespace firn::detail::sql
