#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include <firn/read/reader.hpp>

namespace firn::detail {

/// Where the new records of a file that has grown begin.
struct file_tail {
  std::uint64_t byte = 0;  ///< After decompression and decoding.
  std::uint64_t line = 1;
  std::uint64_t records_before = 0;
};

/// A file's parser, with the records taken to begin at the tail.
class tail_parser final : public record_parser {
 public:
  tail_parser(std::unique_ptr<record_parser> whole, const file_tail& tail)
      : record_parser(from_tail(whole->layout(), tail)), whole_(std::move(whole)) {}

  std::size_t parse(field_block& block, bool at_end) const override { return whole_->parse(block, at_end); }
  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    return whole_->guess_record_start(bytes);
  }
  [[nodiscard]] std::unique_ptr<record_parser> revised(const diagnostic& first_bad_record) const override {
    return whole_->revised(first_bad_record);
  }

 private:
  static record_layout from_tail(record_layout whole, const file_tail& tail) {
    whole.first_byte = tail.byte;
    whole.first_line = tail.line;
    return whole;
  }

  std::unique_ptr<record_parser> whole_;
};

}  // namespace firn::detail
