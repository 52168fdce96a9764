#pragma once

#include <string>

#include <firn/io/compression.hpp>
#include <firn/io/file.hpp>
#include <firn/os/writers.hpp>

namespace firn::detail {

/// For delimited text that has been read, in which nothing but a line break shows that the last row is whole. Throws if
/// there is none and the file's writer may only have paused.
inline void require_whole_last_row(const input& file, const options& opts, const context& ctx) {
  if (file.path.empty() || file.identity.empty() || file.in_archive || file.size.value_or(0) == 0) return;
  const auto bytes = file.open();
  const std::string ends = opts.record_delimiter.value_or("\r\n");
  const std::string last = read_range(*bytes, bytes->size().value_or(1) - 1, 1);
  if (last.find_first_of(ends) == 0 || codec_for(file.name, read_range(*bytes, 0, 16), opts, ctx) != nullptr) return;
  if (is_open_for_writing(file.path) == true) {
    throw error({.fault = fault::system,
                 .cause = "the file ends within a row, and a program still has it open for writing",
                 .file = file.name,
                 .remedy = "run again when it is complete"});
  }
  file.open();  // The writer may just have finished.
}

}  // namespace firn::detail
