#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/column.hpp>
#include <firn/column/variant/json_text.hpp>
#include <firn/io/bytes.hpp>
#include <firn/text/format.hpp>

// What the sinks that write text share.
namespace firn::detail {

/// Gathers lines, and passes them on in large pieces.
class text_output {
 public:
  explicit text_output(std::unique_ptr<byte_sink> target) : target_(std::move(target)) {}

  [[nodiscard]] std::string& text() { return text_; }

  /// False as long as `end_line` surely keeps the text.
  [[nodiscard]] bool is_nearly_full() const { return text_.size() >= piece_size / 2; }

  void end_line(std::string_view line_end = "\n") {
    text_ += line_end;
    if (text_.size() >= piece_size) flush();
  }
  void flush() {
    if (!text_.empty()) target_->write(text_);
    text_.clear();
  }
  void finish() {
    flush();
    target_->finish();
  }
  void abandon() noexcept { target_.reset(); }

 private:
  static constexpr std::size_t piece_size = std::size_t{256} << 10U;

  std::unique_ptr<byte_sink> target_;
  std::string text_;
};

/// A REAL's `-0` would read back as the NUMBER 0, which has no sign. The exponent keeps it a REAL.
inline constexpr std::string_view negative_zero = "-0.0e0";

/// For a row that is not NULL.
inline bool is_negative_zero(const column& from, std::size_t row) {
  return from.type().kind == kind::real && from.get<double>(row) == 0 && __builtin_signbit(from.get<double>(row)) != 0;
}

/// A row that is not NULL, as `to_string(value)` writes it, but with no copy on the way.
inline void append_cell(std::string& out, const column& from, std::size_t row) {
  switch (from.type().kind) {
    case kind::boolean: return append_text(out, from.get<bool>(row));
    case kind::number: return append_text(out, from.get<decimal>(row));
    case kind::bigint: return append_text(out, from.get<std::int64_t>(row));
    case kind::real: return append_text(out, from.get<double>(row));
    case kind::date: return append_text(out, from.get<date>(row));
    case kind::time: return append_text(out, from.get<time_of_day>(row));
    case kind::timestamp_ntz: return append_text(out, from.get<timestamp>(row));
    case kind::timestamp_tz: return append_text(out, from.get<zoned_timestamp>(row));
    case kind::binary: return append_hex(out, from.get<std::string_view>(row));
    case kind::text: out += from.get<std::string_view>(row); return;
    default: return append_json(out, nested_view(from.get<std::string_view>(row)));
  }
}

}  // namespace firn::detail
