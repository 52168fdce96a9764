#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/filesystem/s3fs.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/io/arrow_files.hpp>
#include <firn/io/bytes.hpp>
#include <firn/io/s3_object.hpp>
#include <firn/io/s3_put_new.hpp>

// Needs the target firn::arrow.
namespace firn {

/// What is left unset comes from AWS's environment variables. So do credentials, which firn never sees.
struct s3_options {
  bool anonymous = false;         ///< For public buckets. Also `AWS_NO_SIGN_REQUEST=true`.
  std::string endpoint{};         ///< `http://host:9000`. Else `AWS_ENDPOINT_URL_S3` or `AWS_ENDPOINT_URL`.
  std::int64_t max_attempts = 0;  ///< For each request. Else `AWS_MAX_ATTEMPTS`, or 3.
  std::string region{};           ///< Else `AWS_REGION`, `AWS_DEFAULT_REGION`, or the bucket's.
};

namespace detail {

using s3_client = std::shared_ptr<arrow::fs::S3FileSystem>;

inline std::string given_or_environment(std::string given, std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (const char* found = std::getenv(name); given.empty() && found != nullptr) given = found;
  }
  return given;
}

/// Each read is a request, so a small one fetches more and keeps it for the next.
class s3_source final : public byte_source {
 public:
  explicit s3_source(std::shared_ptr<s3_object> object) : object_(std::move(object)), size_(object_->size()) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    if (offset >= size_) return 0;
    out = out.first(std::min<std::uint64_t>(out.size(), size_ - offset));
    std::shared_ptr<const window> held = last_window();
    if (!held || offset < held->offset || offset + out.size() > held->offset + held->bytes.size()) {
      if (out.size() >= read_ahead) return fetch(offset, out);
      auto fresh = std::make_shared<window>(window{offset, std::string(std::min(read_ahead, size_ - offset), '\0')});
      fetch(offset, fresh->bytes);
      const std::scoped_lock lock(mutex_);
      held = last_ = std::move(fresh);
    }
    return held->bytes.copy(out.data(), out.size(), offset - held->offset);
  }

 private:
  static constexpr std::uint64_t read_ahead = std::uint64_t{1} << 20U;

  struct window {
    std::uint64_t offset;
    std::string bytes;
  };

  std::shared_ptr<const window> last_window() {
    const std::scoped_lock lock(mutex_);
    return last_;
  }

  std::size_t fetch(std::uint64_t offset, std::span<char> out) {
    if (!out.empty()) object_->read(offset, out);
    return out.size();
  }

  std::shared_ptr<s3_object> object_;
  std::uint64_t size_;
  std::mutex mutex_;
  std::shared_ptr<const window> last_;
};

class s3_sink final : public byte_sink {
 public:
  s3_sink(const s3_client& client, const std::string& path, std::string_view url)
      : errors_(s3_errors("the upload failed", url)), upload_(errors_.check(client->OpenOutputStream(path))) {}
  /// Arrow's destructor would complete the upload.
  ~s3_sink() override { static_cast<void>(upload_->Abort()); }

  void write(std::string_view bytes) override { errors_.check(upload_->Write(bytes)); }
  void finish() override { errors_.check(upload_->Close()); }

 private:
  arrow_errors errors_;
  std::shared_ptr<arrow::io::OutputStream> upload_;
};

/// Starts the AWS SDK unless the program has. It must be stopped at exit, and before the static objects go that its
/// first client makes. Exit runs in reverse, so the stop is registered only once that client was tried.
class aws_sdk_start : interface {
 public:
  explicit aws_sdk_start(const arrow_errors& errors) : first_(!arrow::fs::IsS3Initialized()) {
    errors.check(arrow::fs::EnsureS3Initialized());
  }
  ~aws_sdk_start() override {
    if (first_) std::atexit([] { static_cast<void>(arrow::fs::EnsureS3Finalized()); });
  }

 private:
  bool first_;
};

class s3_file_system final : public file_system {
 public:
  explicit s3_file_system(s3_options opts) : opts_(std::move(opts)) {}

  [[nodiscard]] std::string_view scheme() const override { return "s3"; }

  [[nodiscard]] std::vector<input> list(std::string_view url) const override {
    const arrow_errors errors = s3_errors("cannot list the objects", url);
    const s3_client client = client_for(url, errors);
    return inputs_for(objects_at(*client, url, errors));
  }

  [[nodiscard]] std::vector<input> list_prefix(std::string_view prefix) const override {
    const arrow_errors errors = s3_errors("cannot list the objects", prefix);
    const s3_client client = client_for(prefix, errors);
    const std::string path = path_of(prefix);
    const bool whole_folder = prefix.ends_with('/') || path.find('/') == std::string::npos;
    const auto found = whole_folder ? entries_in(*client, path, true, errors) : beginning_with(*client, path, errors);
    if (found.empty() && !errors.check(client->GetFileInfo(path.substr(0, path.find('/')))).IsDirectory()) {
      errors.fail("there is no such bucket");
    }
    return inputs_for(found);
  }

  [[nodiscard]] std::shared_ptr<const file_system> at_endpoint(std::string_view endpoint) const override {
    s3_options elsewhere = opts_;
    elsewhere.endpoint = endpoint;
    return std::make_shared<const s3_file_system>(std::move(elsewhere));
  }

  [[nodiscard]] std::unique_ptr<byte_sink> create(std::string_view url) const override {
    return std::make_unique<s3_sink>(client_for(url, s3_errors("the upload failed", url)), path_of(url), url);
  }

  [[nodiscard]] std::optional<input> find(std::string_view url) const override {
    const arrow_errors errors = s3_errors("cannot look for the object", url);
    const s3_client client = client_for(url, errors);
    const arrow::fs::FileInfo object = errors.check(client->GetFileInfo(path_of(url)));
    return object.IsFile() ? std::optional(input_for(object)) : std::nullopt;
  }

  [[nodiscard]] bool create_if_absent(std::string_view url, std::string_view bytes) const override {
    const arrow_errors errors = s3_errors("the upload failed", url);
    return s3_put_new(client_for(url, errors)->options(), path_of(url), bytes, errors);
  }

 private:
  static std::string path_of(std::string_view url) {
    url.remove_prefix(std::min(url.size(), std::string_view("s3://").size()));
    return std::string(url.substr(0, url.find_last_not_of('/') + 1));
  }

  static arrow::fs::FileInfoVector entries_in(arrow::fs::FileSystem& client, const std::string& folder, bool recursive,
                                              const arrow_errors& errors) {
    arrow::fs::FileSelector selector;
    selector.base_dir = folder;
    selector.recursive = recursive;
    selector.allow_not_found = true;
    return errors.check(client.GetFileInfo(selector));
  }

  /// For a prefix below a bucket, which may end within a name.
  static arrow::fs::FileInfoVector beginning_with(arrow::fs::FileSystem& client, const std::string& path,
                                                  const arrow_errors& errors) {
    arrow::fs::FileInfoVector found;
    for (const arrow::fs::FileInfo& entry : entries_in(client, path.substr(0, path.rfind('/')), false, errors)) {
      if (!entry.path().starts_with(path)) continue;
      const auto below =
          entry.IsFile() ? arrow::fs::FileInfoVector{entry} : entries_in(client, entry.path(), true, errors);
      found.insert(found.end(), below.begin(), below.end());
    }
    return found;
  }

  static arrow::fs::FileInfoVector objects_at(arrow::fs::FileSystem& client, std::string_view url,
                                              const arrow_errors& errors) {
    const std::string path = path_of(url);
    const arrow::fs::FileInfo exact = errors.check(client.GetFileInfo(path));
    if (exact.IsFile() && !url.ends_with('/')) return {exact};
    if (exact.type() != arrow::fs::FileType::NotFound) return entries_in(client, path, true, errors);
    arrow::fs::FileInfoVector found;
    if (!url.ends_with('/') && path.find('/') != std::string::npos) found = beginning_with(client, path, errors);
    if (!found.empty()) return found;
    throw error({.fault = fault::system,
                 .cause = "there is no such bucket, object or prefix",
                 .file = std::string(url),
                 .remedy = "check its spelling"});
  }

  [[nodiscard]] std::vector<input> inputs_for(const arrow::fs::FileInfoVector& entries) const {
    std::vector<input> found;
    for (const arrow::fs::FileInfo& object : entries) {
      if (object.IsFile()) found.push_back(input_for(object));
    }
    return found;
  }

  [[nodiscard]] input input_for(const arrow::fs::FileInfo& object) const {
    const std::string url = "s3://" + object.path();
    const auto modified = std::chrono::duration_cast<std::chrono::microseconds>(object.mtime().time_since_epoch());
    const auto version = std::make_shared<s3_object>(sdk_client_for(object.path()), object.path(), object.size());
    return {.name = url,
            .identity = url,
            .size = object.size(),
            .modified = {modified.count()},
            .open = [version] { return std::make_shared<s3_source>(version); },
            .remove = [version] { version->remove(); }};
  }

  [[nodiscard]] std::int64_t max_attempts() const {
    std::int64_t attempts = opts_.max_attempts;
    const std::string text = given_or_environment("", {"AWS_MAX_ATTEMPTS"});
    if (attempts <= 0) std::from_chars(text.data(), text.data() + text.size(), attempts);
    return attempts > 0 ? attempts : 3;
  }

  [[nodiscard]] arrow::fs::S3Options settings_for(const std::string& bucket, const arrow_errors& errors) const {
    const bool anonymous =
        opts_.anonymous || equals_ignoring_case(given_or_environment("", {"AWS_NO_SIGN_REQUEST"}), "true");
    auto settings = anonymous ? arrow::fs::S3Options::Anonymous() : arrow::fs::S3Options::Defaults();
    settings.endpoint_override = given_or_environment(opts_.endpoint, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    if (settings.endpoint_override.starts_with("http://")) settings.scheme = "http";
    settings.region = given_or_environment(opts_.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
    if (settings.region.empty()) {
      settings.region =
          settings.endpoint_override.empty() ? errors.check(arrow::fs::ResolveS3BucketRegion(bucket)) : "us-east-1";
    }
    settings.retry_strategy = arrow::fs::S3RetryStrategy::GetAwsStandardRetryStrategy(max_attempts());
    settings.connect_timeout = 10;
    settings.request_timeout = 30;       // Of silence, not of the whole transfer.
    settings.background_writes = false;  // Arrow would queue parts without a limit.
    settings.allow_delayed_open = true;  // A small object takes one request.
    return settings;
  }

  /// One for each bucket, as their regions differ.
  s3_client client_for(std::string_view url, const arrow_errors& errors) const {
    const std::string path = path_of(url);
    const std::string bucket = path.substr(0, path.find('/'));
    if (bucket.empty()) throw_usage(fmt::format("\"{}\" names no bucket", url), "write s3://BUCKET/PREFIX");
    const std::scoped_lock lock(mutex_);
    s3_client& client = clients_[bucket];
    if (!client) {
      const aws_sdk_start starting(errors);
      client = errors.check(arrow::fs::S3FileSystem::Make(settings_for(bucket, errors)));
    }
    return client;
  }

  /// For a path in a bucket that has its client of Arrow's.
  std::shared_ptr<const Aws::S3::S3Client> sdk_client_for(const std::string& path) const {
    const std::string bucket = path.substr(0, path.find('/'));
    const std::scoped_lock lock(mutex_);
    auto& client = sdk_clients_[bucket];
    if (!client) client = s3_sdk_client(clients_.at(bucket)->options(), max_attempts());
    return client;
  }

  s3_options opts_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, s3_client> clients_;
  mutable std::map<std::string, std::shared_ptr<const Aws::S3::S3Client>> sdk_clients_;
};

}  // namespace detail

/// `s3://BUCKET/PREFIX`, for `context::file_systems`. It connects on first use.
inline std::shared_ptr<const file_system> s3(s3_options opts = {}) {
  return std::make_shared<const detail::s3_file_system>(std::move(opts));
}

}  // namespace firn
