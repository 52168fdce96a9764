#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <firn/read/json/boundaries.hpp>
#include <firn/read/json/records.hpp>
#include <firn/read/json/style.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

class json_parser final : public record_parser {
 public:
  json_parser(std::string_view head, json_style style, const options& opts)
      : record_parser(layout_for(head, style)), style_(std::move(style)), opts_(opts) {}

  std::size_t parse(field_block& block, bool at_end) const override {
    return json_records(block, style_, opts_, at_end).parse();
  }

  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    return guess_json_record_start(bytes, style_);
  }

 private:
  static record_layout layout_for(std::string_view head, const json_style& style) {
    const std::string_view lead = head.substr(0, style.first_byte);
    return {.self_describing = true,
            .first_byte = style.first_byte,
            .first_line = 1 + static_cast<std::uint64_t>(std::count(lead.begin(), lead.end(), '\n')),
            .detected = {{"STRIP_OUTER_ARRAY", style.outer_array}}};
  }

  json_style style_;
  const options& opts_;
};

}  // namespace firn::detail
