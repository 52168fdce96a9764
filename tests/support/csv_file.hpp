#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/core/option_table.hpp>
#include <firn/io/source.hpp>
#include <firn/read/csv.hpp>

#include "support/csv_rows.hpp"

namespace firn::testing {

/// A text opened with `firn::csv`.
class csv_file {
 public:
  explicit csv_file(std::string text, options opts = {}) : text_(std::move(text)), opts_(std::move(opts)) {
    const input source = bytes(text_);
    file_ = {"test.csv", text_.substr(0, 1U << 16U), source.open(), source.open};
    parser_ = csv::open(file_, opts_, ctx_);
  }
  csv_file(const csv_file&) = delete;
  csv_file& operator=(const csv_file&) = delete;

  [[nodiscard]] const record_layout& layout() const { return parser_->layout(); }

  /// From blocks that each bring `step` more bytes.
  [[nodiscard]] std::vector<parsed_record> records(std::size_t step = SIZE_MAX) const {
    const std::string_view body = std::string_view(text_).substr(0, layout().end_byte.value_or(text_.size()));
    return parse_in_steps(*parser_, body.substr(layout().first_byte), step);
  }

  /// The options that were given, and on top of them those that were detected.
  [[nodiscard]] options passed_back() const {
    options result = opts_;
    for (const auto& [key, setting] : layout().detected) set_option(result, key, spelled(setting));
    return result;
  }

 private:
  static std::string spelled(const value& setting) {
    if (const auto* flag = std::get_if<bool>(&setting)) return *flag ? "true" : "false";
    if (const auto* count = std::get_if<std::int64_t>(&setting)) return std::to_string(*count);
    const auto* text = std::get_if<std::string>(&setting);
    return text != nullptr ? *text : "NONE";
  }

  std::string text_;
  options opts_;
  context ctx_;
  opened_file file_;
  std::unique_ptr<record_parser> parser_;
};

}  // namespace firn::testing
