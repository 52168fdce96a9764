#pragma once

#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/io/compression.hpp>
#include <firn/io/listing.hpp>
#include <firn/io/output_guard.hpp>
#include <firn/os/disk.hpp>
#include <firn/os/process.hpp>

namespace firn {
namespace detail {

/// Writes straight to a pipe, a terminal or a device.
class direct_sink final : public byte_sink {
 public:
  explicit direct_sink(file target) : file_(std::move(target)) {}
  void write(std::string_view bytes) override { file_.write(bytes); }
  void finish() override {}

 private:
  file file_;
};

/// Adds the bytes that pass to a count, which must outlive it.
class counting_sink final : public byte_sink {
 public:
  counting_sink(std::unique_ptr<byte_sink> target, std::uint64_t& count) : target_(std::move(target)), count_(&count) {}
  void write(std::string_view bytes) override {
    target_->write(bytes);
    *count_ += bytes.size();
  }
  void finish() override { target_->finish(); }

 private:
  std::unique_ptr<byte_sink> target_;
  std::uint64_t* count_;
};

/// Whether a `replacing_sink` gave the name.
inline bool is_own_draft(std::string_view name) { return name.starts_with(".firn-") && name.ends_with(".part"); }

/// Writes under a hidden name and renames at the end, so that no half-written file ever looks whole.
class replacing_sink final : public byte_sink {
 public:
  /// Without `syncs_name`, the caller syncs the folder.
  explicit replacing_sink(std::string path, bool syncs_name = true) : path_(std::move(path)), syncs_name_(syncs_name) {
    const std::string folder = path_.substr(0, path_.rfind('/') + 1);
    if (!may_write(folder + '.')) throw_system("cannot create", path_, errno);
    draft_ = fmt::format("{}.firn-{}-{}.part", folder, process_id(), fmt::ptr(this));
  }
  replacing_sink(const replacing_sink&) = delete;
  replacing_sink(replacing_sink&&) = delete;
  replacing_sink& operator=(const replacing_sink&) = delete;
  replacing_sink& operator=(replacing_sink&&) = delete;
  ~replacing_sink() override { discard_file(draft_); }

  void write(std::string_view bytes) override { draft().write(bytes); }
  /// Makes the draft durable and closes it. Only `finish` may follow.
  void close_draft() {
    if (is_closed_) return;
    disk().sync(draft());
    file_.reset();
    is_closed_ = true;
  }
  void finish() override {
    close_draft();
    disk().rename(draft_, path_);
    if (syncs_name_) sync_folder_if_possible(parent_path(path_));
  }

 private:
  /// Made at the first write, so that a process that is killed while it still reads leaves nothing behind.
  const file& draft() {
    if (file_) return *file_;
    file_.emplace(draft_, O_WRONLY | O_CREAT | O_EXCL, path_);
    if (const auto old = try_status(path_)) file_->take_rights_of(*old);
    return *file_;
  }

  std::string path_;
  bool syncs_name_;
  bool is_closed_ = false;
  std::string draft_;
  std::optional<file> file_;
};

/// It checks nothing, and a table's own files are made with it too.
inline std::unique_ptr<byte_sink> create_uncompressed(std::string_view location, const context& ctx,
                                                      bool syncs_name = false) {
  if (location == "-") return std::make_unique<direct_sink>(standard_output_file());
  if (const file_system* remote = file_system_for(location, ctx)) return remote->create(location);
  const std::string path = local_path(location);
  const auto status = try_status(path);
  if (status && status->is_folder()) throw_system("cannot open", path, EISDIR);
  if (is_only_written_to(path)) return std::make_unique<direct_sink>(file(path, O_WRONLY | O_APPEND | O_NOCTTY));
  return std::make_unique<replacing_sink>(status ? real_path(path) : path, syncs_name);
}

}  // namespace detail

/// A new file at a path or URL, which appears whole on `finish`; or standard output for `-`. It is compressed as
/// `COMPRESSION` or the name's ending says. It replaces no read-only file, and goes into no store or table.
inline std::unique_ptr<byte_sink> create_file(std::string_view location, const options& opts = {},
                                              const context& ctx = {}) {
  const codec* format = detail::codec_for(location, {}, opts, ctx);
  require_safe_output(location, {}, ctx);
  auto target = detail::create_uncompressed(location, ctx, true);
  return format != nullptr ? format->encoder(std::move(target)) : std::move(target);
}

}  // namespace firn
