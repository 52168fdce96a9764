#pragma once

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>

namespace firn::detail::sql {

inline std::string in_lower_hex(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(c));
  return text;
}

/// A message digest, by OpenSSL.
class digest {
 public:
  explicit digest(const EVP_MD* method) {
    require(state_ != nullptr && EVP_DigestInit_ex(state_.get(), method, nullptr) == 1);
  }

  void add(std::string_view bytes) { require(EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()) == 1); }

  [[nodiscard]] std::string bytes() && {
    std::array<unsigned char, EVP_MAX_MD_SIZE> result{};
    unsigned size = 0;
    require(EVP_DigestFinal_ex(state_.get(), result.data(), &size) == 1);
    return {result.begin(), result.begin() + size};
  }

 private:
  static void require(bool succeeded) {
    if (!succeeded) throw error({.fault = fault::system, .cause = "OpenSSL cannot compute a digest"});
  }

  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace firn::detail::sql
