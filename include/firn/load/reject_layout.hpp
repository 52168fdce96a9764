#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/variant.hpp>
#include <firn/io/source.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/open.hpp>

namespace firn::detail {

/// What must stand around a source's records, so that they are read as they were there.
struct reject_layout {
  std::string header{};  ///< All that came before the first record.
  std::string footer{};  ///< Lines for `SKIP_FOOTER` to drop.
  std::string line_end = "\n";
  /// Tells apart layouts that have no header.
  std::string signature{};
  bool is_json = false;
};

/// JSON Lines, whatever held the records before.
inline reject_layout json_layout() { return {.signature = "JSON", .is_json = true}; }

inline reject_layout layout_as_decoded(input source, std::span<const any_reader> readers, const options& opts,
                                       const context& ctx) {
  source.open_batches = nullptr;
  const file_reader reader = open_reader(source, source.open(), readers, opts, ctx);
  if (!reader.parser) return {.signature = reader.format};
  const record_layout& found = reader.parser->layout();
  if (reader.format == "JSON" || reader.format == "XLSX") return json_layout();
  if (found.self_describing || found.text) return {.signature = reader.format};

  reject_layout layout{.header = read_range(*reader.file->bytes, 0, found.first_byte),
                       .line_end = std::string(1, found.line_end)};
  const std::string& head = reader.file->head;
  const std::size_t first_end = head.find_first_of("\r\n");
  if (first_end != std::string::npos && head.compare(first_end, 2, "\r\n") == 0) layout.line_end = "\r\n";
  if (opts.record_delimiter.value_or("\n") != "\n" && !opts.record_delimiter->empty())
    layout.line_end = *opts.record_delimiter;
  for (std::uint64_t i = 0; i < opts.skip_footer.value_or(0); ++i) layout.footer += "(footer)" + layout.line_end;
  if (layout.header.empty() || layout.header == utf8_byte_order_mark) {
    layout.signature = fmt::format("{} {}", reader.format, found.names.size());
    for (const auto& [option, setting] : found.detected) {
      if (option == "FIELD_DELIMITER") layout.signature += to_string(setting);
    }
  }
  return layout;
}

/// Rejects are in UTF-8, and a byte-order mark says so where `ENCODING` would say otherwise.
inline reject_layout layout_of(const input& source, std::span<const any_reader> readers, const options& opts,
                               const context& ctx) {
  reject_layout layout = layout_as_decoded(source, readers, opts, ctx);
  if (!opts.encoding.empty() && !layout.header.starts_with(utf8_byte_order_mark))
    layout.header.insert(0, utf8_byte_order_mark);
  return layout;
}

/// Whether records of this layout can be added to a file of earlier rejects.
inline bool is_in_layout(std::string_view text, const reject_layout& layout, std::span<const any_reader> readers,
                         options opts, const context& ctx) {
  if (text.size() < layout.header.size() + layout.footer.size() || !text.ends_with(layout.footer)) return false;
  if (!text.starts_with(layout.header)) return false;
  if (layout.signature.empty()) return true;
  opts.compression = "NONE";
  try {
    return layout_as_decoded(bytes(text), readers, opts, ctx).signature == layout.signature;
  } catch (const error&) {
    return false;
  }
}

}  // namespace firn::detail
