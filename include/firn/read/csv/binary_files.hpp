#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/read/left_out.hpp>

// CSV takes every file that no other reader claims, so it is the one to say what an unreadable file seems to be.
namespace firn::detail {

struct file_signature {
  std::string_view start;
  std::string_view what;
  std::string_view option;
  std::string_view remedy;
};

inline constexpr auto file_signatures = [] {
  using namespace std::string_view_literals;
  constexpr auto save = "save the table as CSV; no TYPE or ENCODING reads this file"sv;
  constexpr auto add_reader = "leave TYPE unset or name that format; a C++ pipeline also needs its reader"sv;
  constexpr auto add_codec = "unpack it, or leave COMPRESSION unset (in C++, lend its codec); no ENCODING reads it"sv;
  return std::to_array<file_signature>({
      {"\xFF\xFE\0\0"sv, "UTF-32 text", "ENCODING", "set ENCODING=UTF32"},
      {"\0\0\xFE\xFF"sv, "UTF-32 text", "ENCODING", "set ENCODING=UTF32"},
      {"\xFF\xFE", "UTF-16 text", "ENCODING", "set ENCODING=UTF16"},
      {"\xFE\xFF", "UTF-16 text", "ENCODING", "set ENCODING=UTF16"},
      {"PK\x03\x04", "a workbook (.xlsx, .ods) or another ZIP archive", "TYPE",
       "leave TYPE unset (in C++, add firn::xlsx to the pipeline or firn::zip() to the context); no ENCODING reads it"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls) or another Office file", "TYPE", save},
      {"%PDF-1.", "a PDF document", "TYPE", save},
      {"%PDF-2.", "a PDF document", "TYPE", save},
      {"SQLite format 3\0"sv, "an SQLite database", "TYPE", save},
      {"\x89PNG", "a PNG image", "TYPE", save},
      {"\xFF\xD8\xFF", "a JPEG image", "TYPE", save},
      {"ARROW1\0\0"sv, "an Arrow file", "TYPE", add_reader},
      {"PAR1\x15", "a Parquet file", "TYPE", add_reader},
      {"Obj\x01", "an Avro file", "TYPE", add_reader},
      {"\x1F\x8B", "compressed with gzip", "COMPRESSION", add_codec},
      {"\x28\xB5\x2F\xFD", "compressed with Zstandard", "COMPRESSION", add_codec},
      {"\xFD\x37zXZ", "compressed with xz", "COMPRESSION", add_codec},
      {"BZh91AY&SY", "compressed with bzip2", "COMPRESSION", add_codec},
  });
}();

[[noreturn, gnu::cold]] inline void refuse_file(const file_signature& kind) {
  throw error(advice(fmt::format("the file seems to be {}, not CSV in UTF-8", kind.what), kind.option, kind.remedy));
}

/// Throws if a file that begins with `head` is not text. A stray NUL or a few bytes of another encoding pass: they
/// are a matter for the rows that hold them.
[[FIRN_SMALL]] inline void require_text(std::string_view head, const options& opts) {
  for (const file_signature& signature : file_signatures) {
    if (head.starts_with(signature.start)) refuse_file(signature);
  }
  const std::string given = opts.field_delimiter.value_or("") + opts.record_delimiter.value_or("");
  head = head.substr(0, 1024);
  std::array<std::size_t, 2> zeros{};
  std::size_t controls = 0;
  for (std::size_t i = 0; i < head.size(); ++i) {
    const auto byte = static_cast<unsigned char>(head[i]);
    if (byte >= 0x1A || (byte >= '\t' && byte <= '\r') || given.find(head[i]) != std::string::npos) continue;
    zeros[i % 2] += byte == 0 ? 1 : 0;
    controls += byte != 1 ? 1 : 0;  // Hive separates fields with 0x01.
  }
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (more >= 2 && more * 4 > head.size() && fewer * 8 < more) {
    refuse_file({{}, "UTF-16 text", "ENCODING", zeros[1] == more ? "set ENCODING=UTF16LE" : "set ENCODING=UTF16BE"});
  }
  if (controls >= 4 && controls * 20 > head.size()) {
    refuse_file({{}, "binary", "ENCODING", "set ENCODING if it is text, or else TYPE or COMPRESSION"});
  }
}

}  // namespace firn::detail
