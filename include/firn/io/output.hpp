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
inline bool is_draft(std::string_view name) { return name.starts_with(".firn-") && name.ends_with(".part"); }

/// Writes under a hidden name and renames at the end, so that no half-written file ever looks whole.
class replacing_sink final : public byte_sink {
 public:
  explicit replacing_sink(std::string path) : path_(std::move(path)) {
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
  void finish() override {
    disk io;
    io.sync(draft());
    io.rename(draft_, path_);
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
  std::string draft_;
  std::optional<file> file_;
};

inline std::unique_ptr<byte_sink> create_uncompressed(std::string_view location, const context& ctx) {
  if (location == "-") return std::make_unique<direct_sink>(standard_output_file());
  if (const file_system* remote = file_system_for(location, ctx)) return remote->create(location);
  const std::string path = local_path(location);
  const auto status = try_status(path);
  if (!status) return std::make_unique<replacing_sink>(path);
  if (status->is_file()) return std::make_unique<replacing_sink>(real_path(path));
  return std::make_unique<direct_sink>(file(path, O_WRONLY));
}

}  // namespace detail

/// A new file at a path or URL, which appears whole on `finish`; or standard output for `-`. It is compressed as
/// `COMPRESSION` or the name's ending says.
inline std::unique_ptr<byte_sink> create_file(std::string_view location, const options& opts = {},
                                              const context& ctx = {}) {
  const codec* format = detail::codec_for(location, {}, opts, ctx);
  auto target = detail::create_uncompressed(location, ctx);
  return format != nullptr ? format->encoder(std::move(target)) : std::move(target);
}

}  // namespace firn
