#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <firn/io/content_hash.hpp>
#include <firn/load/file_hash.hpp>
#include <firn/read/chunks.hpp>
#include <firn/read/file_tail.hpp>
#include <firn/read/open.hpp>
#include <firn/scan/job.hpp>
#include <firn/store/records.hpp>

// Files that have grown since they were loaded, as a log does.
namespace firn::detail {

class first_bytes final : public byte_source {
 public:
  first_bytes(std::shared_ptr<byte_source> whole, std::uint64_t count) : whole_(std::move(whole)), count_(count) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    if (offset >= count_) return 0;
    return whole_->read_at(offset, out.first(std::min<std::uint64_t>(out.size(), count_ - offset)));
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return count_; }

 private:
  std::shared_ptr<byte_source> whole_;
  std::uint64_t count_;
};

/// A file as it was when it had this size.
inline input cut_at(input file, std::uint64_t size) {
  if (file.size == size) return file;
  file.size = size;
  file.open = [whole = std::move(file.open), size]() -> std::shared_ptr<byte_source> {
    return std::make_shared<first_bytes>(whole(), size);
  };
  return file;
}

/// Whether a file has, or begins with, the bytes that were loaded.
inline bool begins_as(const input& file, const load_record& loaded) {
  return file.size.value_or(loaded.size) >= loaded.size &&
         to_content_hash(hashing_source(cut_at(file, loaded.size).open()).finish()) == loaded.hash;
}

inline std::uint64_t length_of(byte_source& text) {
  if (const auto size = text.size()) return *size;
  std::string piece(file_head_size, '\0');
  std::uint64_t length = 0;
  while (const std::size_t count = text.read_at(length, piece)) text.release(length += count);
  return length;
}

/// Moves `at` past the whole records that lie before `end`.
inline void pass_records(job& call, const chunk_reader& reader, file_tail& at, std::uint64_t end) {
  block_state block;
  for (std::uint64_t step = std::uint64_t{1} << 20U, stop = at.byte; stop < end;) {
    stop = std::min(end, at.byte + step);
    block.want_values(false);
    const parsed_extent passed = reader.parse(block, {at.byte, stop, false});
    at = {at.byte + passed.bytes, at.line + passed.lines,
          at.records_before + block.rows() + block.bad_records().size()};
    if (passed.bytes == 0) step *= 2;
    reader.release(at.byte);
    call.progress.advance(0);
  }
}

/// Where the records begin that follow a text file's first `size` bytes, which held `records`. Nothing unless those
/// bytes still are that many whole records under the same header.
inline std::optional<file_tail> tail_after(job& call, const input& file, std::uint64_t size, std::uint64_t records) {
  const input old = cut_at(file, size);
  const file_reader before = open_reader(old, old.open(), call.rules.readers, call.opts, call.ctx);
  const file_reader after = open_reader(file, file.open(), call.rules.readers, call.opts, call.ctx);
  if (!before.parser || !after.parser || before.format != after.format) return std::nullopt;
  const record_layout& layout = after.parser->layout();
  const std::uint64_t end = length_of(*before.file->bytes);
  if (layout.text || layout.names != before.parser->layout().names ||
      layout.first_byte != before.parser->layout().first_byte || layout.end_byte.value_or(end) < end)
    return std::nullopt;

  byte_source& text = *after.file->bytes;
  const chunk_reader reader(*after.parser, text, call.opts);
  file_tail at{layout.first_byte, layout.first_line};
  pass_records(call, reader, at, end);
  if (at.records_before + 1 == records) {  // The last record had no line end, and may have got one.
    const std::string next = read_range(text, end, 2);
    if (next.starts_with('\r') || next.starts_with('\n'))
      pass_records(call, reader, at, end + (next == "\r\n" ? 2 : 1));
    if (at.byte < end) return std::nullopt;
  }
  if (at.records_before != records) return std::nullopt;
  const bool only_blanks_left =
      at.byte >= end || read_range(text, at.byte, end - at.byte).find_first_not_of(" \t\r\n") == std::string::npos;
  return only_blanks_left ? std::optional(at) : std::nullopt;
}

/// The new part of a file that has only grown by whole records since `loaded`. It has no records before it if that
/// load found none.
inline std::optional<file_tail> growth_since(job& call, const input& file, const load_record& loaded) {
  if (file.open_batches || file.size.value_or(0) <= loaded.size) return std::nullopt;
  try {
    if (!begins_as(file, loaded)) return std::nullopt;
    const std::uint64_t records = loaded.rows_before + loaded.rows_parsed;
    return records == 0 ? file_tail{} : tail_after(call, file, loaded.size, records);
  } catch (const error& failure) {
    if (failure.details().fault != fault::data) throw;
    return std::nullopt;
  }
}

}  // namespace firn::detail
