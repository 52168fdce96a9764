#pragma once

#include <initializer_list>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/unicode.hpp>
#include <firn/read/reader.hpp>

namespace firn {
namespace detail {

/// For a binary format. A text may begin with its signature too (`ORC,ELF`), but has no control characters.
inline claim claim_binary(const opened_file& file, std::string_view signature,
                          std::initializer_list<std::string_view> endings) {
  const std::string_view start = std::string_view(file.head).substr(0, 256);
  if (start.starts_with(signature)) {
    for (const char c : start) {
      if (static_cast<unsigned char>(c) < '\t') return claim::by_signature;
    }
  }
  for (const std::string_view ending : endings) {
    if (ends_ignoring_case(file.name, ending)) return claim::by_name;
  }
  return file.head.starts_with(signature) && first_invalid_byte(start) + 4 < start.size() ? claim::by_look
                                                                                          : claim::none;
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
