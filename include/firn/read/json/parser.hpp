#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/small.hpp>
#include <firn/io/stream_window.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/json/boundaries.hpp>
#include <firn/read/json/envelope.hpp>
#include <firn/read/json/record_path.hpp>
#include <firn/read/json/records.hpp>
#include <firn/read/json/style.hpp>
#include <firn/read/reader.hpp>

namespace firn::detail {

class json_parser final : public record_parser {
 public:
  json_parser(record_layout layout, json_style style, const options& opts)
      : record_parser(std::move(layout)), style_(std::move(style)), opts_(opts) {}

  std::size_t parse(field_block& block, bool at_end) const override {
    const std::size_t used = json_records(block, style_, opts_, at_end).parse();
    if (!style_.envelope.empty() && block.text().size() > opts_.max_record_size &&
        block.text().starts_with(style_.opening) && (used == 0 || block_state::of(block).rows() == 1)) {
      diagnostic problem =
          envelope_problem("the file is one record that is longer than MAX_RECORD_SIZE", style_.envelope);
      problem.fault = fault::limit;
      throw error(std::move(problem));
    }
    return used;
  }

  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    return guess_json_record_start(bytes, style_);
  }

 private:
  json_style style_;
  const options& opts_;
};

[[FIRN_SMALL]] inline std::unique_ptr<record_parser> open_json(const opened_file& file, const options& opts) {
  if (opts.flatten_objects && !opts.record_column.empty()) {
    refuse_option("FLATTEN_OBJECTS", "FLATTEN_OBJECTS takes records apart, and RECORD_COLUMN keeps them whole",
                  "set one of the two");
  }
  record_layout layout{.self_describing = true};
  std::string head = file.head;
  if (!opts.record_path.empty()) {
    layout.text = std::make_shared<stream_window>(
        std::make_unique<record_path_stream>(std::make_unique<source_stream>(file.bytes), opts));
    head = read_range(*layout.text, 0, std::max<std::size_t>(head.size() + 16, 1U << 16U));
  }
  json_style style = json_head(head, opts.skip_byte_order_mark).style(opts);
  for (byte_source* bytes = layout.text ? layout.text.get() : file.bytes.get();
       bytes != nullptr && style.needs_more && head.size() <= opts.max_record_size;) {
    const std::size_t seen = head.size();
    head = read_range(*bytes, 0, 4 * seen);
    if (head.size() == seen) break;
    style = json_head(head, opts.skip_byte_order_mark).style(opts);
  }
  const std::string_view lead = std::string_view(head).substr(0, style.first_byte);
  layout.first_byte = style.first_byte;
  layout.first_line = 1 + static_cast<std::uint64_t>(std::count(lead.begin(), lead.end(), '\n'));
  if (!layout.text) layout.detected.emplace_back("STRIP_OUTER_ARRAY", style.outer_array);
  if (style.opener == '[') layout.detected.emplace_back("PARSE_HEADER", style.has_header);
  if (style.opener == '[' && opts.flatten_objects) {
    layout.notes.push_back(
        {.cause = "the records are arrays, so the objects in them stay whole", .option = "FLATTEN_OBJECTS"});
  }
  if (!style.envelope.empty()) layout.notes.push_back(envelope_problem("the file is read as one row", style.envelope));
  if (style.header_is_guess) {
    layout.notes.push_back(
        {.cause = fmt::format("the first array is taken for a header: {}", shortened(joined(style.names, ", "))),
         .option = "PARSE_HEADER",
         .remedy = "if it is a row, set PARSE_HEADER=false"});
  }
  return std::make_unique<json_parser>(std::move(layout), std::move(style), opts);
}

}  // namespace firn::detail
