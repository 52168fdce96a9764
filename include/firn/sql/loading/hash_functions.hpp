#pragma once

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/expr/bind.hpp>
#include <firn/expr/function.hpp>
#include <firn/sql/catalog/state.hpp>
#include <firn/sql/loading/digest.hpp>

// MD5, SHA2 and UUID_STRING. They are the session's functions, so that only a program with SQL needs OpenSSL.
namespace firn::detail::sql {

inline std::string digest_of(const EVP_MD* method, std::string_view message) {
  digest hash(method);
  hash.add(message);
  return std::move(hash).bytes();
}

/// A BINARY's bytes are hashed, and any other value's text.
inline expr as_message(const expr& argument) {
  return node_of(argument)->type.kind == kind::binary ? argument : argument.cast(type::text());
}

inline value hex_digest(const EVP_MD* method, const value& message) {
  if (is_null(message)) return {};
  const auto* held = std::get_if<binary>(&message);
  return in_lower_hex(digest_of(method, held != nullptr ? held->bytes : std::get<std::string>(message)));
}

inline const EVP_MD* sha2_method(std::int64_t bits) {
  switch (bits) {
    case 224: return EVP_sha224();
    case 256: return EVP_sha256();
    case 384: return EVP_sha384();
    case 512: return EVP_sha512();
    default: throw_usage(fmt::format("there is no SHA-2 of {} bits", bits), "use 224, 256, 384 or 512");
  }
}

inline expr md5_call(session_state& /*session*/, const std::vector<expr>& arguments) {
  check_argument_count("MD5", arguments.size(), 1, 1);
  static const scalar_function function("MD5", {type()}, type::text(),
                                        [](std::span<const value> given) { return hex_digest(EVP_md5(), given[0]); });
  return function.call({as_message(arguments[0])});
}

inline expr sha2_call(session_state& /*session*/, const std::vector<expr>& arguments) {
  check_argument_count("SHA2", arguments.size(), 1, 2);
  static const scalar_function function(
      "SHA2", {type(), type::bigint()}, type::text(), [](std::span<const value> given) {
        return is_null(given[1]) ? value() : hex_digest(sha2_method(std::get<std::int64_t>(given[1])), given[0]);
      });
  return function.call({as_message(arguments[0]), arguments.size() == 2 ? arguments[1] : lit(256)});
}

/// Of the first 16 bytes, with the marks of RFC 4122.
inline std::string uuid_text(std::string bytes, unsigned version) {
  bytes.resize(16);
  bytes[6] = static_cast<char>((static_cast<unsigned char>(bytes[6]) & 0x0FU) | (version << 4U));
  bytes[8] = static_cast<char>((static_cast<unsigned char>(bytes[8]) & 0x3FU) | 0x80U);
  return in_lower_hex(bytes).insert(20, "-").insert(16, "-").insert(12, "-").insert(8, "-");
}

inline value random_uuid(std::span<const value> /*none*/) {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), 16) != 1) throw error({.fault = fault::system, .cause = "OpenSSL has no random bytes"});
  return uuid_text(std::string(bytes.begin(), bytes.end()), 4);
}

inline value named_uuid(std::span<const value> given) {
  if (is_null(given[0]) || is_null(given[1])) return {};
  std::string digits = std::get<std::string>(given[0]);
  std::erase(digits, '-');
  const value space = parse_binary(digits, binary_format::hex);
  if (is_null(space) || std::get<binary>(space).bytes.size() != 16)
    throw_data(fmt::format("'{}' is no UUID", shortened(to_string(given[0]))),
               "the first argument is a UUID, and the second a name");
  return uuid_text(digest_of(EVP_sha1(), std::get<binary>(space).bytes + std::get<std::string>(given[1])), 5);
}

inline expr uuid_call(session_state& /*session*/, const std::vector<expr>& arguments) {
  // Each call is a function of its own, so that no two count as the same expression.
  if (arguments.empty()) return scalar_function("UUID_STRING", {}, type::text(), random_uuid).call({});
  check_argument_count("UUID_STRING", arguments.size(), 2, 2);
  static const scalar_function function("UUID_STRING", {type::text(), type::text()}, type::text(), named_uuid);
  return function.call(arguments);
}

}  // namespace firn::detail::sql
