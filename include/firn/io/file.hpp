#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/io/bytes.hpp>
#include <firn/os/file.hpp>
#include <firn/os/poll.hpp>

namespace firn::detail {

/// A regular file as it was when it was listed: each read checks that it still is. It is read rather than mapped, so
/// that a file that shrinks is an error and not a signal, and so that its pages do not count as the program's memory.
class file_source final : public byte_source {
 public:
  file_source(const std::string& path, const file_status& listed)
      : file_(path, O_RDONLY), listed_(listed), size_(listed.size) {
    require_unchanged();
  }

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    if (offset >= size_) return 0;
    if (out.size() > size_ - offset) out = out.first(size_ - offset);
    if (file_.read_at(offset, out) != out.size()) throw changed(file_.path());
    require_unchanged();
    return out.size();
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

  /// It is no fault of the data, so pipes and watchers try the file again.
  [[FIRN_SMALL]] static error changed(std::string path) {
    return error({.fault = fault::system,
                  .cause = "the file changed while it was being read",
                  .file = std::move(path),
                  .remedy = "run again when it is complete"});
  }

 private:
  void require_unchanged() const {
    if (file_.status().differs_from(listed_)) throw changed(file_.path());
  }

  file file_;
  file_status listed_;
  std::uint64_t size_;
};

/// A pipe or a terminal.
class file_stream final : public byte_stream {
 public:
  explicit file_stream(file opened) : file_(std::move(opened)) {}
  std::size_t read(std::span<char> out) override { return file_.read_some(out); }
  std::optional<bool> ready_within(int millis) override { return has_input_within(file_.descriptor(), millis); }

 private:
  file file_;
};

}  // namespace firn::detail
