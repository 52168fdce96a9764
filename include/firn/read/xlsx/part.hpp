#pragma once

#include <expat.h>
#include <fmt/format.h>

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/unicode.hpp>
#include <firn/io/bytes.hpp>
#include <firn/read/xml/expat.hpp>

// A workbook is a ZIP archive of XML documents, its parts.
namespace firn::detail {

[[noreturn]] inline void throw_damaged_workbook(std::string_view why) {
  throw error({.cause = fmt::format("the workbook is damaged: {}", why),
               .remedy = "get it again, or open it in a spreadsheet program and save it as .xlsx"});
}

inline std::optional<std::uint32_t> xlsx_count(std::string_view digits, int base = 10) {
  std::uint32_t number = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return failure == std::errc{} && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

/// Writers differ in the prefixes of names, so they are dropped.
inline std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

struct xlsx_element {
  std::string_view tag;
  const char** attributes;

  /// Empty if it has no such attribute.
  std::string_view operator[](std::string_view name) const {
    for (const char** at = attributes; *at != nullptr; at += 2) {
      if (without_prefix(at[0]) == name) return at[1];
    }
    return {};
  }
};

/// Parses one part as it is unpacked.
class xlsx_part : public expat_parser<xlsx_part> {
 public:
  xlsx_part(std::unique_ptr<byte_stream> xml, const options& opts)
      : expat_parser(nullptr), xml_(std::move(xml)), max_size_(opts.max_record_size) {
    XML_SetElementHandler(parser_.get(), call<&xlsx_part::start>, call<&xlsx_part::end>);
    XML_SetCharacterDataHandler(parser_.get(), call<&xlsx_part::add_text>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), call<&xlsx_part::refuse_doctype>);
  }

  std::function<void(const xlsx_element&)> on_start;
  std::function<void(std::string_view tag)> on_end;
  /// The content of the elements `v` and `t`, which hold all values. It grows until a handler clears it.
  std::string text;

  /// Goes on until a handler calls `pause`. Returns false at the end of the part.
  bool parse() {
    for (;;) {
      const XML_Status status = paused_ ? XML_ResumeParser(parser_.get()) : parse_next_piece();
      if (failure_) std::rethrow_exception(failure_);
      if (status == XML_STATUS_ERROR) {
        throw_damaged_workbook(
            fmt::format("its XML is not valid: {}", XML_ErrorString(XML_GetErrorCode(parser_.get()))));
      }
      paused_ = status == XML_STATUS_SUSPENDED;
      if (paused_ || piece_.empty()) return paused_;
    }
  }
  void pause() { XML_StopParser(parser_.get(), XML_TRUE); }

  void check_size(std::uint64_t size) const {
    if (size <= max_size_) return;
    throw error({.fault = fault::limit,
                 .cause = fmt::format("a row or a text of the workbook takes over {} bytes", max_size_),
                 .option = "MAX_RECORD_SIZE",
                 .remedy = "raise MAX_RECORD_SIZE"});
  }

 private:
  static constexpr std::size_t piece_size = std::size_t{1} << 16U;
  static constexpr std::size_t max_depth = 256;

  XML_Status parse_next_piece() {
    // expat holds back an unfinished tag until it has twice the bytes, so this bounds memory and no more.
    check_size(unparsed_ / 4);
    piece_.resize(piece_size);
    piece_.resize(xml_->read(piece_));
    unparsed_ += piece_.size();
    return XML_Parse(parser_.get(), piece_.data(), static_cast<int>(piece_.size()), piece_.empty() ? 1 : 0);
  }

  void start(const char* name, const char** attributes) {
    if (++depth_ > max_depth) throw_damaged_workbook("its XML is nested too deeply");
    const std::string_view tag = without_prefix(name);
    unparsed_ = 0;
    in_value_ = tag == "v" || tag == "t";
    if (tag == "rPh") in_pronunciation_ = true;
    if (on_start) on_start({tag, attributes});
  }

  void end(const char* name) {
    const std::string_view tag = without_prefix(name);
    --depth_;
    in_value_ = false;
    if (tag == "rPh") in_pronunciation_ = false;
    if (on_end) on_end(tag);
  }

  void add_text(const char* piece, int size) {
    if (!in_value_ || in_pronunciation_) return;
    text.append(piece, static_cast<std::size_t>(size));
    check_size(text.size());
  }

  /// No workbook has one, and its entities could expand without end.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): expat_parser calls members.
  [[noreturn]] void refuse_doctype(const char* /*name*/, const char* /*system_id*/, const char* /*public_id*/,
                                   int /*has_subset*/) {
    throw_damaged_workbook("its XML has a DOCTYPE");
  }

  std::unique_ptr<byte_stream> xml_;
  std::uint64_t max_size_;
  std::string piece_;
  std::uint64_t unparsed_ = 0;
  std::size_t depth_ = 0;
  bool paused_ = false;
  bool in_value_ = false;
  bool in_pronunciation_ = false;
};

/// A cell's text without the escapes, such as `_x000D_`, that stand for UTF-16 units which XML cannot hold.
inline std::string xlsx_unescaped(std::string_view text) {
  constexpr std::size_t size = 7;
  const auto unit_at = [&](std::size_t at) {
    const bool framed = text.size() - at >= size && text.substr(at, 2) == "_x" && text[at + size - 1] == '_';
    return framed ? xlsx_count(text.substr(at + 2, 4), 16) : std::nullopt;
  };
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find("_x", at)) != std::string_view::npos;) {
    const auto unit = unit_at(at);
    const std::uint32_t low = unit && *unit >> 10U == 0x36 ? unit_at(at + size).value_or(0) : 0;
    const bool pair = low >> 10U == 0x37;
    if (!unit || (*unit >> 11U == 0x1B && !pair)) {  // Half a character stays as it is written.
      ++at;
      continue;
    }
    result.append(text.substr(copied, at - copied));
    const std::uint32_t point = pair ? 0x10000 + ((*unit & 0x3FFU) << 10U) + (low & 0x3FFU) : *unit;
    append_code_point(result, static_cast<std::int32_t>(point));
    copied = at += pair ? 2 * size : size;
  }
  return result.append(text.substr(copied));
}

}  // namespace firn::detail
