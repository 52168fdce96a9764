#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/io/output.hpp>
#include <firn/os/disk.hpp>
#include <firn/os/process.hpp>

namespace firn::detail::iceberg {

inline std::string random_uuid() {
  const std::uint64_t high = random_number();
  const std::uint64_t low = random_number();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32U, (high >> 16U) & 0xFFFFU, high & 0xFFFU,
                     0x8000U | (low >> 50U), low & 0xFFFF'FFFF'FFFFU);
}

[[noreturn]] inline void refuse_feature(std::string_view file, std::string_view feature) {
  throw error({.cause = fmt::format("the Iceberg table uses {}, which firn lacks", feature),
               .file = std::string(file),
               .remedy = "use another engine for this table, or copy its rows into a new one"});
}

/// A table's place, in a folder or behind a `file_system`. Files go by their full URLs, as in Iceberg's metadata.
class table_folder {
 public:
  table_folder(std::string_view location, context lender) : ctx_(std::move(lender)) {
    if (location.empty() || location == "-") throw_usage("an Iceberg table needs a folder or a URL");
    remote_ = file_system_for(location, ctx_) != nullptr;
    root_ = remote_ ? std::string(location) : resolved_path(local_path(location));
    // Readers neither decode `%23` nor keep a URL whole, but they take a bare path as it is.
    if (!remote_ && is_whole_as_url()) root_.insert(0, "file://");
    root_.erase(root_.find_last_not_of('/') + 1);
  }

  [[nodiscard]] const context& ctx() const { return ctx_; }
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string url(std::string_view name) const { return fmt::format("{}/{}", root_, name); }

  /// Whether other engines, which cut a URL at these signs, would find the table.
  [[nodiscard]] bool is_whole_as_url() const { return root_.find_first_of("#?\t\r\n") == std::string::npos; }
  [[nodiscard]] bool is_remote() const { return remote_; }

  [[nodiscard]] std::optional<input> find(const std::string& url) const {
    if (const file_system* remote = file_system_for(url, ctx_)) return remote->find(url);
    const std::string path = path_of(url);
    const auto status = disk().status(path);
    return status ? std::optional(regular_file(path, path, *status)) : std::nullopt;
  }

  [[nodiscard]] input existing(const std::string& url) const {
    if (auto found = find(url)) return std::move(*found);
    throw error({.cause = "a file of the Iceberg table is missing",
                 .file = url,
                 .remedy = "restore it, or move the table back to where it was written"});
  }

  [[nodiscard]] std::string read(const std::string& url) const {
    return read_range(*existing(url).open(), 0, SIZE_MAX);
  }

  /// For a file that others replace while it is read.
  [[nodiscard]] std::string read_if_steady(const std::string& url) const {
    try {
      return read(url);
    } catch (const error&) {
      return {};
    }
  }

  [[nodiscard]] std::vector<std::string> names_in(std::string_view subfolder) const {
    const std::string prefix = url(subfolder) + '/';
    if (!remote_) return disk().status(path_of(prefix)) ? disk().list(path_of(prefix)) : std::vector<std::string>();
    std::vector<std::string> names;
    for (const input& file : file_system_for(prefix, ctx_)->list_prefix(prefix)) {
      names.push_back(file.name.substr(file.name.rfind('/') + 1));
    }
    return names;
  }

  [[nodiscard]] std::unique_ptr<byte_sink> create(const std::string& url) const {
    if (disk io; !remote_) {
      make_folders(io, path_of(this->url("_firn")));  // By this, loads know a table that has no commit yet.
      make_folders(io, parent_path(path_of(url)));
    }
    return create_uncompressed(url, ctx_);
  }

  void write(const std::string& url, std::string_view bytes) const {
    const auto target = create(url);
    target->write(bytes);
    target->finish();
  }

  /// The one of some files of the folder `metadata` that was written last.
  [[nodiscard]] std::string youngest_of(const std::vector<std::string>& sorted_urls) const {
    std::vector<std::pair<timestamp, std::string>> files;
    if (remote_) {
      for (const input& file : file_system_for(root_, ctx_)->list_prefix(url("metadata/"))) {
        const std::string own = url("metadata/" + last_part(file.name));
        if (std::binary_search(sorted_urls.begin(), sorted_urls.end(), own)) files.emplace_back(file.modified, own);
      }
    } else {
      for (const std::string& own : sorted_urls) {
        if (const auto found = find(own)) files.emplace_back(found->modified, own);
      }
    }
    return files.empty() ? sorted_urls.back() : std::max_element(files.begin(), files.end())->second;
  }

  /// Whether a URL leads to this very folder, however it is spelled.
  [[nodiscard]] bool is_at(std::string_view location) const {
    location = location.substr(0, location.find_last_not_of('/') + 1);
    const std::size_t scheme_end = location.find("://");
    const bool is_local = scheme_end == std::string_view::npos || location.starts_with("file:");
    if (remote_) return !is_local && location.substr(scheme_end) == root_.substr(root_.find("://"));  // Or `s3a`.
    const auto there = is_local ? try_status(path_of(location)) : std::nullopt;
    const auto here = try_status(path_of(root_));
    return there && here && there->is_same_file(*here);
  }

  /// Throws if two writers could both create one file here. The first call finds out.
  void require_exclusive_creation() const {
    if (!remote_ || is_exclusive_) return;
    const std::string probe = url("_firn/probe");
    if (try_create(probe, "probe") && try_create(probe, "probe")) {
      discard({probe});
      throw error({.fault = fault::system,
                   .cause = "the server ignores If-None-Match, so two writers could overwrite each other's commits",
                   .file = root_,
                   .remedy = "keep the table on a server that has conditional writes, or in a folder"});
    }
    is_exclusive_ = true;
  }

  /// Creates a file unless there is one. False is proved, by the other bytes that are there. After an error it may
  /// exist, or appear later. What was written before is durable by the time that it appears.
  [[nodiscard]] bool create_if_absent(const std::string& url, std::string_view bytes) const {
    constexpr std::uint64_t max_attempts = 5;
    require_exclusive_creation();
    if (!remote_) sync_folders();
    std::string trouble = "its name was said to be taken, but there is no such file";
    for (std::uint64_t attempt = 1; attempt <= max_attempts; ++attempt) {
      bool is_ours = false;
      bool has_failed = false;
      try {
        is_ours = try_create(url, bytes);
      } catch (const error& failure) {
        if (failure.details().fault != fault::system) throw;
        trouble = failure.details().cause;
        has_failed = true;
      }
      // A request that was repeated after its answer got lost finds its own file, on S3 as on NFS.
      if (is_ours || find(url)) {
        if (!remote_) disk().sync_folder(parent_path(path_of(url)));
        return is_ours || read(url) == bytes;
      }
      if (has_failed) break;
      sleep_micros(attempt * 20'000);
    }
    throw error({.fault = fault::system,
                 .cause = fmt::format("the commit was not confirmed, and may still take effect: {}", trouble),
                 .file = url,
                 .remedy = "run it again; a load skips the files that did get stored"});
  }

  /// For files that no commit names. One that stays only takes room.
  void discard(const std::vector<std::string>& urls) const noexcept {
    for (const std::string& unused : urls) {
      try {
        if (const auto found = find(unused); found && found->remove) found->remove();
      } catch (const std::exception&) {
        return;
      }
    }
  }

 private:
  /// Hadoop writes `file:/a` for `file:///a`.
  static std::string path_of(std::string_view url) {
    return url.starts_with("file:/") && !url.starts_with("file://") ? std::string(url.substr(5)) : local_path(url);
  }

  [[nodiscard]] bool try_create(const std::string& url, std::string_view bytes) const {
    if (remote_) return file_system_for(url, ctx_)->create_if_absent(url, bytes);
    const std::string draft = fmt::format("{}/.{}.part", parent_path(path_of(url)), random_uuid());
    write(draft, bytes);
    const bool is_new = disk().link(draft, path_of(url));
    discard_file(draft);
    return is_new;
  }

  void sync_folders() const {
    for (const std::string_view name : {"data", "metadata", "_firn"}) {
      if (const std::string path = path_of(url(name)); exists(path)) disk().sync_folder(path);
    }
  }

  context ctx_;
  bool remote_ = false;
  std::string root_;
  mutable std::atomic<bool> is_exclusive_ = false;
};

}  // namespace firn::detail::iceberg
