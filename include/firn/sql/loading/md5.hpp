#pragma once

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>

namespace firn::detail::sql {

/// The digest that LIST shows. It tells files apart and secures nothing.
class md5 {
 public:
  md5() { require(state_ != nullptr && EVP_DigestInit_ex(state_.get(), EVP_md5(), nullptr) == 1); }

  void add(std::string_view bytes) { require(EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()) == 1); }

  [[nodiscard]] std::string hex() && {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    require(EVP_DigestFinal_ex(state_.get(), digest.data(), &size) == 1);
    std::string text;
    for (unsigned i = 0; i < size; ++i) text += fmt::format("{:02x}", digest.at(i));
    return text;
  }

 private:
  static void require(bool succeeded) {
    if (!succeeded) throw error({.fault = fault::system, .cause = "OpenSSL cannot compute an MD5 digest"});
  }

  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace firn::detail::sql
