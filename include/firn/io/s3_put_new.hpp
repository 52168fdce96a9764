#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/filesystem/s3fs.h>
#include <aws/core/utils/memory/stl/AWSStringStream.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/PutObjectRequest.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <firn/io/s3_sdk.hpp>

namespace firn::detail {

/// A PUT with `If-None-Match`, which Arrow cannot send, through the AWS SDK that Arrow has started. Returns false if
/// the object exists, or if the server asks for the request again (409). `path` is `BUCKET/KEY`.
inline bool s3_put_new(const arrow::fs::S3Options& settings, const std::string& path, std::string_view bytes,
                       const arrow_errors& errors) {
  const std::size_t slash = path.find('/');
  Aws::S3::Model::PutObjectRequest request;
  request.WithBucket(path.substr(0, slash)).WithKey(path.substr(slash + 1)).WithIfNoneMatch("*");
  request.SetBody(std::make_shared<Aws::StringStream>(Aws::String(bytes)));
  const auto answer = s3_sdk_client(settings, 4)->PutObject(request);
  if (answer.IsSuccess()) return true;
  const auto code = answer.GetError().GetResponseCode();
  if (code != Aws::Http::HttpResponseCode::PRECONDITION_FAILED && code != Aws::Http::HttpResponseCode::CONFLICT) {
    errors.fail(answer.GetError().GetMessage());
  }
  return false;
}

}  // namespace firn::detail
