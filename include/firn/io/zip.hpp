#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/io/bytes.hpp>
#include <firn/io/local_files.hpp>
#include <firn/io/spool.hpp>
#include <firn/io/zip/archive.hpp>

// Opt-in: link `firn::zip`.
namespace firn {
namespace detail {

/// What the members of one archive share.
class zip_file : public std::enable_shared_from_this<zip_file> {
 public:
  explicit zip_file(input whole) : whole_(std::move(whole)) {}

  /// The archive for one thread. Its directory is kept for the next, as reading it again for each member would take
  /// time as their number squared.
  std::shared_ptr<zip_archive> borrow() {
    std::shared_ptr<byte_source> bytes = whole_.open();
    if (!bytes->size()) {
      const auto held = std::make_shared<spool>(std::make_unique<source_stream>(bytes));
      held->pull_all();
      bytes = held;
    }
    std::shared_ptr<zip_archive> archive;
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      archive = std::move(idle_.back());
      idle_.pop_back();
      archive->bytes = bytes;
    }
    if (!archive) archive = std::make_shared<zip_archive>(bytes);
    return {archive.get(), [self = shared_from_this(), archive](zip_archive* /*lent*/) {
              archive->bytes.reset();
              const std::scoped_lock lock(self->mutex_);
              self->idle_.push_back(archive);
            }};
  }

  void keep_until_purged(const zip_entry& entry) { unpurged_.insert(entry.index); }

  /// The archive goes with its last member.
  void purge(const zip_entry& entry) {
    const std::scoped_lock lock(mutex_);
    if (unpurged_.erase(entry.index) != 0 && unpurged_.empty()) whole_.remove();
  }

 private:
  input whole_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<zip_archive>> idle_;
  std::set<std::uint64_t> unpurged_;
};

/// A member, which is unpacked as far as it is read.
class zip_member_source final : public byte_source {
 public:
  zip_member_source(std::shared_ptr<zip_archive> archive, const zip_entry& entry)
      : size_(entry.size), unpacked_(std::make_unique<zip_entry_stream>(std::move(archive), entry)) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override { return unpacked_.read_at(offset, out); }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

 private:
  std::uint64_t size_;
  spool unpacked_;
};

class zip_format final : public archive_format {
 public:
  [[nodiscard]] bool is_named(std::string_view name) const override { return ends_ignoring_case(name, ".zip"); }

  /// Office files and OpenDocument are ZIP archives too, and name a part of theirs near the start.
  [[nodiscard]] bool recognises(byte_source& bytes) const override {
    if (read_range(bytes, 0, zip_signature.size()) != zip_signature) return false;
    constexpr std::size_t first_name = 30;
    const std::string name = read_range(bytes, first_name, 32);
    bool is_document = false;
    for (const std::string_view part : {"[Content_Types].xml", "_rels/", "docProps/", "xl/", "mimetype"})
      is_document = is_document || name.starts_with(part);
    return !is_document;
  }

  [[nodiscard]] std::vector<input> members(const input& whole, const options& opts) const override {
    const auto file = std::make_shared<zip_file>(whole);
    const std::shared_ptr<zip_archive> archive = file->borrow();
    expansion_limit limit(archive->bytes->size().value(), opts);
    std::vector<input> found;
    std::set<std::string> names;
    for (const zip_entry& entry : archive->entries(limit)) {
      const std::vector<std::string> parts = split(entry.name, '/');
      const auto is_hidden = [](const std::string& part) {
        return part != "." && part != ".." && is_hidden_or_marker(part);
      };
      const bool hidden = std::any_of(parts.begin(), parts.end(), is_hidden);
      // A hidden file is never loaded, so it keeps the archive from being purged, unless nobody would miss it.
      const bool litter = entry.size == 0 || parts.front() == "__MACOSX" || parts.back() == ".DS_Store";
      if (!hidden || !litter) file->keep_until_purged(entry);
      if (hidden) continue;
      if (!names.insert(entry.name).second) {
        throw error({.cause = fmt::format("the ZIP archive has two files named \"{}\"", shortened(entry.name)),
                     .remedy = "unpack it and keep the one that you want"});
      }
      input& member = found.emplace_back(
          input{.name = whole.name + '/' + entry.name,
                .identity = whole.identity.empty() ? "" : whole.identity + '/' + entry.name,
                .size = entry.size,
                .modified = whole.modified,
                .open = [file, entry] { return std::make_shared<zip_member_source>(file->borrow(), entry); },
                .in_archive = true});
      if (whole.remove) member.remove = [file, entry] { file->purge(entry); };
    }
    return found;
  }
};

}  // namespace detail

/// For `context::archives`: a ZIP archive then stands for the files in it, as a folder does.
inline std::shared_ptr<const archive_format> zip() { return std::make_shared<const detail::zip_format>(); }

}  // namespace firn
