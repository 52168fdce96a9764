#pragma once

#include <firn/io/arrow_with_qt.hpp>

#include <arrow/filesystem/s3fs.h>
#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/client/RetryStrategy.h>
#include <aws/s3/S3Client.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <firn/io/arrow_files.hpp>

namespace firn::detail {

inline arrow_errors s3_errors(std::string_view action, std::string_view url) {
  return arrow_errors({.fault = fault::system,
                       .cause = std::string(action),
                       .file = std::string(url),
                       .remedy = "check the connection, AWS_ENDPOINT_URL and the credentials, and run it again"});
}

/// A client of the AWS SDK that Arrow has started, for the conditions and ETags that Arrow has no call for.
inline std::shared_ptr<const Aws::S3::S3Client> s3_sdk_client(const arrow::fs::S3Options& settings,
                                                              std::int64_t attempts) {
  Aws::S3::S3ClientConfiguration how(Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  how.region = settings.region;
  how.endpointOverride = settings.endpoint_override;
  how.scheme = settings.scheme == "http" ? Aws::Http::Scheme::HTTP : Aws::Http::Scheme::HTTPS;
  how.useVirtualAddressing = settings.endpoint_override.empty();
  how.connectTimeoutMs = static_cast<long>(settings.connect_timeout * 1000);
  how.requestTimeoutMs = static_cast<long>(settings.request_timeout * 1000);
  how.retryStrategy = std::make_shared<Aws::Client::StandardRetryStrategy>(attempts);
  // Not every server that speaks S3 takes the trailing checksum that the SDK would add.
  how.checksumConfig.requestChecksumCalculation = Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  how.checksumConfig.responseChecksumValidation = Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
  return std::make_shared<const Aws::S3::S3Client>(settings.credentials_provider, nullptr, how);
}

}  // namespace firn::detail
