#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/builder.hpp>
#include <firn/column/column.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/context.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/io/bytes.hpp>
#include <firn/io/encoding.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/reader.hpp>
#include <firn/read/xml/document.hpp>
#include <firn/read/xml/record.hpp>

// Opt-in: link `firn::xml`.
namespace firn {
namespace detail {

class xml_reader final : public batch_reader {
 public:
  xml_reader(const opened_file& file, const options& opts, const context& ctx)
      : bytes_(file.bytes),
        encoding_(declared_encoding(file.head)),
        opts_(opts),
        ctx_(ctx),
        schema_{{{.name = opts.record_column.empty() ? "value" : opts.record_column, .type = type::variant()}}} {}

  [[nodiscard]] const firn::schema& schema() const override { return schema_; }

  void read(std::size_t /*part*/, const std::function<void(batch)>& deliver) override {
    column_builder rows(type::variant());
    std::size_t size = 0;
    const auto flush = [&] {
      if (rows.size() != 0) deliver({.rows = rows.size(), .columns = {rows.finish()}});
      rows = column_builder(type::variant());
      size = 0;
    };
    const xml_document::record_handler add_row = [&](std::string_view row) {
      rows.append(row);
      size += row.size();
      if (size >= batch_size) flush();
    };
    xml_record record(opts_);
    for (std::optional<xml_place> start = first_place(); start;) {
      xml_document document(*start, encoding_, opts_, record, add_row);
      start = read_document(document, start->byte);
    }
    flush();
  }

 private:
  static constexpr std::size_t batch_size = std::size_t{4} << 20U;
  static constexpr std::size_t first_read = 1024;  // What lies behind a document is read again for the next.
  static constexpr std::size_t largest_read = std::size_t{1} << 20U;

  /// Nothing may stand before a declaration, but empty lines often do. There is no place in a file with no document.
  std::optional<xml_place> first_place() {
    const std::string head = read_range(*bytes_, 0, first_read);
    const std::size_t mark = head.starts_with(utf8_byte_order_mark) ? utf8_byte_order_mark.size() : 0;
    const std::size_t first = head.find_first_not_of(xml_spaces, mark);
    if (first == std::string::npos) return head.size() < first_read ? std::nullopt : std::optional(xml_place{});
    const std::string_view lead =
        std::string_view(head).substr(0, head[first] == '<' && head[first + 1] == '?' ? first : 0);
    return xml_place{lead.size(), 1 + static_cast<std::uint64_t>(std::count(lead.begin(), lead.end(), '\n'))};
  }

  /// Returns where the next document begins, if there is one.
  std::optional<xml_place> read_document(xml_document& document, std::uint64_t offset) {
    for (std::size_t wanted = first_read;; wanted = std::min(2 * wanted, largest_read)) {
      throw_if_stopped(ctx_);
      const std::string piece = read_range(*bytes_, offset, wanted);
      if (!document.feed(piece, piece.empty())) return document.place();
      if (piece.empty()) return std::nullopt;
      offset += piece.size();
      bytes_->release(document.place().byte);
    }
  }

  std::shared_ptr<byte_source> bytes_;
  std::string encoding_;
  const options& opts_;
  const context& ctx_;
  firn::schema schema_;
};

}  // namespace detail

/// Reads XML into one VARIANT column: a row for each document or, with `STRIP_OUTER_ELEMENT`, for each child of its
/// root. No external entity or DTD is ever fetched.
struct xml {
  static constexpr std::string_view name = "XML";
  static constexpr bool is_text = true;

  [[nodiscard]] static claim claims(const opened_file& file) {
    if (detail::ends_ignoring_case(file.name, ".xml")) return claim::by_name;
    const std::string_view head = detail::without_byte_order_mark(file.head);
    if (head.starts_with("<?xml ")) return claim::by_look;
    // A CSV header such as `<DATE>,<OPEN>` closes no tag.
    const std::size_t first = head.find_first_not_of(detail::xml_spaces);
    const bool closes = head.find("</") != std::string_view::npos || head.find("/>") != std::string_view::npos;
    return first != std::string_view::npos && head[first] == '<' && closes ? claim::by_look : claim::none;
  }

  [[nodiscard]] static std::unique_ptr<batch_reader> open(const opened_file& file, const options& opts,
                                                          const context& ctx) {
    if (!opts.skip_byte_order_mark && file.head.starts_with(detail::utf8_byte_order_mark)) {
      throw error({.cause = "the XML begins with a byte-order mark",
                   .line = 1,
                   .option = "SKIP_BYTE_ORDER_MARK",
                   .remedy = "set SKIP_BYTE_ORDER_MARK=true"});
    }
    return std::make_unique<detail::xml_reader>(file, opts, ctx);
  }
};

}  // namespace firn
