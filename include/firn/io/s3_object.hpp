#pragma once

#include <aws/core/utils/memory/AWSMemory.h>
#include <aws/core/utils/stream/PreallocatedStreamBuf.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <firn/io/file.hpp>
#include <firn/io/s3_sdk.hpp>

namespace firn::detail {

/// One version of an object: the first that was read. Arrow neither tells nor asks for an ETag, so it would mix the
/// ranges of an object that is overwritten meanwhile, and delete the new one.
class s3_object {
 public:
  /// `path` is `BUCKET/KEY`, and `size` is what the listing gave.
  s3_object(std::shared_ptr<const Aws::S3::S3Client> client, std::string path, std::uint64_t size)
      : client_(std::move(client)), path_(std::move(path)), size_(size) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Fills `out`, which is not empty and ends within the object.
  void read(std::uint64_t offset, std::span<char> out) {
    auto request = about_it<Aws::S3::Model::GetObjectRequest>();
    request.SetRange(fmt::format("bytes={}-{}", offset, offset + out.size() - 1));
    // An error's text goes to the same stream, and must fit there.
    const bool in_place = out.size() >= room_for_errors;
    if (in_place) request.SetResponseStreamFactory([out] { return Aws::New<stream_into>("firn", out); });
    auto answer = client_->GetObject(request);
    if (!answer.IsSuccess()) fail("the download failed", answer.GetError());
    auto& got = answer.GetResult();
    const bool has_its_size = got.GetContentRange().empty()
                                  ? out.size() == size_
                                  : got.GetContentRange().ends_with(fmt::format("/{}", size_));
    if (!has_its_size || !is_first_version(got)) throw changed();
    const auto size = static_cast<std::streamsize>(out.size());
    if (got.GetContentLength() != size || (!in_place && got.GetBody().read(out.data(), size).gcount() != size)) {
      s3_errors("the download failed", url()).fail("the server sent another range than was asked for");
    }
  }

  /// Throws if another version has taken its place. A server that honours `If-Match` leaves no moment for that.
  void remove() {
    const auto now = client_->HeadObject(about_it<Aws::S3::Model::HeadObjectRequest>());
    if (!now.IsSuccess()) fail("cannot delete the object", now.GetError());
    if (std::cmp_not_equal(now.GetResult().GetContentLength(), size_) || !is_first_version(now.GetResult()))
      throw changed();
    auto request = about_it<Aws::S3::Model::DeleteObjectRequest>();
    auto answer =
        client_->DeleteObject(Aws::S3::Model::DeleteObjectRequest(request).WithIfMatch(now.GetResult().GetETag()));
    if (!answer.IsSuccess() && answer.GetError().GetResponseCode() == Aws::Http::HttpResponseCode::NOT_IMPLEMENTED) {
      answer = client_->DeleteObject(request);
    }
    if (!answer.IsSuccess()) fail("cannot delete the object", answer.GetError());
  }

 private:
  static constexpr std::size_t room_for_errors = std::size_t{16} << 10U;

  struct stream_into final : Aws::Utils::Stream::PreallocatedStreamBuf, Aws::IOStream {
    explicit stream_into(std::span<char> room)
        : PreallocatedStreamBuf(reinterpret_cast<unsigned char*>(room.data()), room.size()), Aws::IOStream(this) {}
  };

  [[nodiscard]] std::string url() const { return "s3://" + path_; }
  [[nodiscard]] error changed() const { return file_source::changed(url()); }

  template <class Request>
  [[nodiscard]] Request about_it() const {
    Request request;
    request.WithBucket(path_.substr(0, path_.find('/'))).WithKey(path_.substr(path_.find('/') + 1));
    return request;
  }

  /// The time counts too, as a second delivery of the same bytes has the same ETag.
  bool is_first_version(const auto& answer) {
    const std::string version = fmt::format("{} {}", answer.GetETag(), answer.GetLastModified().Millis());
    const std::scoped_lock lock(mutex_);
    if (version_.empty()) version_ = version;
    return version_ == version;
  }

  [[noreturn]] void fail(std::string_view action, const Aws::S3::S3Error& problem) const {
    using enum Aws::Http::HttpResponseCode;
    const auto code = problem.GetResponseCode();
    if (code == PRECONDITION_FAILED || code == REQUESTED_RANGE_NOT_SATISFIABLE) throw changed();
    s3_errors(action, url()).fail(code == NOT_FOUND ? "it is no longer there" : problem.GetMessage());
  }

  std::shared_ptr<const Aws::S3::S3Client> client_;
  std::string path_;
  std::uint64_t size_;
  std::mutex mutex_;
  std::string version_;
};

}  // namespace firn::detail
