#pragma once

#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/io/bytes.hpp>

// ZIP archives through libzip, for their members and for workbooks.
namespace firn::detail {

inline constexpr std::string_view zip_signature = "PK\x03\x04";

/// `MAX_EXPANSION`: counts the bytes that a file unpacks to.
class expansion_limit {
 public:
  expansion_limit(std::uint64_t packed_size, const options& opts) : factor_(opts.max_expansion) {
    constexpr std::uint64_t least_size = std::uint64_t{1} << 19U;  // Small files pack well and do little harm.
    if (__builtin_mul_overflow(std::max(packed_size, least_size), factor_, &left_)) left_ = UINT64_MAX;
  }

  void spend(std::uint64_t bytes) {
    if (!__builtin_sub_overflow(left_, bytes, &left_)) return;
    throw error({.fault = fault::limit,
                 .cause = fmt::format("the file unpacks to over {} times its size", factor_),
                 .option = "MAX_EXPANSION",
                 .remedy = "if you trust the file, raise MAX_EXPANSION"});
  }

 private:
  std::uint64_t factor_;
  std::uint64_t left_ = 0;
};

struct zip_entry {
  std::string name;
  std::uint64_t index = 0;
  std::uint64_t size = 0;
};

/// An archive's directory, for one thread at a time.
class zip_archive {
 public:
  /// The source must have a size.
  explicit zip_archive(std::shared_ptr<byte_source> packed) : bytes(std::move(packed)), size_(bytes->size().value()) {
    zip_error_init(&source_error_);
    zip_source_t* source = zip_source_function_create(serve, this, &source_error_);
    if (source == nullptr) throw std::bad_alloc();
    zip_error_t failure;
    zip_error_init(&failure);
    const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> cleanup(&failure, zip_error_fini);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, &failure));
    if (archive_) return;
    zip_source_free(source);
    refuse(&failure);
  }
  zip_archive(const zip_archive&) = delete;
  zip_archive& operator=(const zip_archive&) = delete;

  /// Its files, with `/` between folders. Throws if they pass the limit together.
  [[nodiscard]] std::vector<zip_entry> entries(expansion_limit& limit) {
    std::vector<zip_entry> found;
    const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive_.get(), 0));
    for (std::uint64_t index = 0; index < count; ++index) {
      zip_stat_t about;
      if (zip_stat_index(archive_.get(), index, 0, &about) != 0) refuse(zip_get_error(archive_.get()));
      std::string name = about.name;
      std::replace(name.begin(), name.end(), '\\', '/');
      if (name.ends_with('/') && about.size == 0) continue;
      limit.spend(about.size);
      found.push_back({std::move(name), index, about.size});
    }
    return found;
  }

  [[nodiscard]] zip_t* handle() const { return archive_.get(); }

  [[noreturn]] void refuse(zip_error_t* failure) {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    const int code = zip_error_code_zip(failure);
    if (code == ZIP_ER_NOPASSWD || code == ZIP_ER_ENCRNOTSUPP) {
      throw error({.cause = "the ZIP archive is encrypted", .remedy = "unpack it with its password"});
    }
    throw error({.cause = fmt::format("cannot read the ZIP archive: {}", zip_error_strerror(failure)),
                 .remedy = code == ZIP_ER_COMPNOTSUPP ? "unpack it with the program that made it"
                                                      : "if it is damaged or cut off, get it again"});
  }

  /// It may be swapped for another source of the same bytes, so that an idle archive keeps no file open.
  std::shared_ptr<byte_source> bytes;

 private:
  /// Exceptions must not pass through libzip.
  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& archive = *static_cast<zip_archive*>(self);
    try {
      return archive.answer(data, size, command);
    } catch (...) {
      archive.thrown_ = std::current_exception();
      zip_error_set(&archive.source_error_, ZIP_ER_INTERNAL, 0);
      return -1;
    }
  }

  zip_int64_t answer(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&source_error_, data, size);
      case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(offset_);
      case ZIP_SOURCE_READ: return static_cast<zip_int64_t>(read({static_cast<char*>(data), size}));
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t to = zip_source_seek_compute_offset(offset_, size_, data, size, &source_error_);
        if (to >= 0) offset_ = static_cast<std::uint64_t>(to);
        return to < 0 ? -1 : 0;
      }
      case ZIP_SOURCE_STAT: {
        auto* about = static_cast<zip_stat_t*>(data);
        zip_stat_init(about);
        about->size = size_;
        about->valid = ZIP_STAT_SIZE;
        return sizeof *about;
      }
      default: return 0;
    }
  }

  /// libzip asks for a few kilobytes at a time, and each would be a request to a remote file.
  std::size_t read(std::span<char> out) {
    std::size_t done = 0;
    while (done < out.size()) {
      if (offset_ < ahead_offset_ || offset_ - ahead_offset_ >= ahead_.size()) {
        const bool goes_on = offset_ == ahead_offset_ + ahead_.size();
        ahead_ =
            read_range(*bytes, offset_, std::clamp<std::size_t>(goes_on ? 2 * ahead_.size() : 0, 1U << 13U, 1U << 20U));
        ahead_offset_ = offset_;
        if (ahead_.empty()) break;
      }
      const std::size_t count = ahead_.copy(out.data() + done, out.size() - done, offset_ - ahead_offset_);
      done += count;
      offset_ += count;
    }
    return done;
  }

  friend class zip_entry_stream;

  std::uint64_t size_;
  std::uint64_t offset_ = 0;
  std::string ahead_;
  std::uint64_t ahead_offset_ = 0;
  std::exception_ptr thrown_;
  zip_error_t source_error_{};
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
};

/// Unpacks one entry. It gives exactly the size that the directory states, with the right checksum, or it throws.
class zip_entry_stream final : public byte_stream {
 public:
  zip_entry_stream(std::shared_ptr<zip_archive> archive, const zip_entry& entry)
      : archive_(std::move(archive)),
        left_(entry.size),
        file_(zip_fopen_index(archive_->handle(), entry.index, 0), zip_fclose) {
    if (!file_) archive_->refuse(zip_get_error(archive_->handle()));
    if (left_ == 0) check_end();
  }
  ~zip_entry_stream() override { std::string().swap(archive_->ahead_); }

  std::size_t read(std::span<char> out) override {
    if (failed_) refuse_size();
    if (left_ == 0) return 0;
    failed_ = true;  // Whoever asks again after an exception must not see a short file.
    const std::size_t count = unpack(out.first(std::min<std::uint64_t>(out.size(), left_)));
    if (count == 0) refuse_size();
    left_ -= count;
    if (left_ == 0) check_end();
    failed_ = false;
    return count;
  }

 private:
  std::size_t unpack(std::span<char> out) {
    const zip_int64_t count = zip_fread(file_.get(), out.data(), out.size());
    if (count < 0) archive_->refuse(zip_file_get_error(file_.get()));
    return static_cast<std::size_t>(count);
  }

  /// libzip compares the checksum only when it is asked for more than there is.
  void check_end() {
    if (char more = 0; unpack({&more, 1}) != 0) refuse_size();
  }

  [[noreturn]] static void refuse_size() {
    throw error({.cause = "cannot read the ZIP archive: a file in it is not what its directory states",
                 .remedy = "if it is damaged or cut off, get it again"});
  }

  std::shared_ptr<zip_archive> archive_;
  std::uint64_t left_;
  bool failed_ = false;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
};

}  // namespace firn::detail
