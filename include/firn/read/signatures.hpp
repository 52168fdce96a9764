#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/read/reader.hpp>

namespace firn {
namespace detail {

/// For a binary format. A text may begin with its signature too (`ORC,ELF`), but has no control characters.
inline claim claim_binary(const opened_file& file, std::string_view signature,
                          std::initializer_list<std::string_view> endings) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < '\t'; };
  if (file.head.starts_with(signature) && std::any_of(file.head.begin(), file.head.end(), is_control)) {
    return claim::by_signature;
  }
  for (const std::string_view ending : endings) {
    if (ends_ignoring_case(file.name, ending)) return claim::by_name;
  }
  return claim::none;
}

}  // namespace detail

/// `firn::parquet` without `open`, for a program that loads Arrow's libraries only when it meets such a file.
struct parquet_signature {
  static constexpr std::string_view name = "PARQUET";
  [[nodiscard]] static claim claims(const opened_file& file) {
    return detail::claim_binary(file, "PAR1", {".parquet", ".parq", ".pq"});
  }
};

/// The same for `firn::orc`.
struct orc_signature {
  static constexpr std::string_view name = "ORC";
  [[nodiscard]] static claim claims(const opened_file& file) { return detail::claim_binary(file, "ORC", {".orc"}); }
};

}  // namespace firn
