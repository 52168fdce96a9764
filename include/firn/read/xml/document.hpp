#pragma once

#include <expat.h>
#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/unicode.hpp>
#include <firn/io/encoding.hpp>
#include <firn/read/xml/expat.hpp>
#include <firn/read/xml/record.hpp>

namespace firn::detail {

struct xml_place {
  std::uint64_t byte = 0;
  std::uint64_t line = 1;
};

/// Parses one XML document with expat and passes on its records. It opens nothing that the document names: where an
/// entity from outside would be needed, it throws.
class xml_document : public expat_parser<xml_document> {
 public:
  using record_handler = std::function<void(std::string_view)>;

  /// The bytes have been decoded to UTF-8. `file_encoding` is what the file's first document declares.
  xml_document(xml_place start, std::string_view file_encoding, const options& opts, xml_record& record,
               const record_handler& on_record)
      : expat_parser("UTF-8"),
        start_(start),
        file_encoding_(file_encoding),
        opts_(opts),
        record_(record),
        on_record_(on_record),
        record_edge_(start.byte) {
    set_handlers();
  }

  /// Returns false if another document begins, at `place()`.
  bool feed(std::string_view bytes, bool last) {
    const XML_Status status = XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()), last ? 1 : 0);
    if (failure_) std::rethrow_exception(failure_);
    if (status == XML_STATUS_ERROR) {
      if (XML_GetErrorCode(parser_.get()) == XML_ERROR_JUNK_AFTER_DOC_ELEMENT) return false;
      refuse(syntax_problem(XML_GetErrorCode(parser_.get())));
    }
    fed_ += bytes.size();
    // expat holds back an unfinished tag until it has twice the bytes, so this bounds memory and no more.
    check_size((start_.byte + fed_ - record_edge_) / 4);
    return true;
  }

  [[nodiscard]] xml_place place() const {
    const XML_Index index = XML_GetCurrentByteIndex(parser_.get());
    return {start_.byte + static_cast<std::uint64_t>(index < 0 ? 0 : index),
            start_.line + XML_GetCurrentLineNumber(parser_.get()) - 1};
  }

 private:
  void set_handlers() {
    XML_Parser parser = parser_.get();
    XML_SetXmlDeclHandler(parser, call<&xml_document::on_declaration>);
    XML_SetElementHandler(parser, call<&xml_document::on_start>, call<&xml_document::on_end>);
    XML_SetCharacterDataHandler(parser, call<&xml_document::on_text>);
    XML_SetSkippedEntityHandler(parser, call<&xml_document::on_unknown_entity>);
    XML_SetEntityDeclHandler(parser, call<&xml_document::on_entity>);
    XML_SetExternalEntityRefHandler(
        parser, [](XML_Parser, const char*, const char*, const char*, const char*) -> int { return XML_STATUS_ERROR; });
    XML_SetNotStandaloneHandler(parser, [](void* self) -> int {
      self_of(self).has_outer_dtd_ = true;
      return XML_STATUS_OK;
    });
  }

  void on_declaration(const char* /*version*/, const char* encoding, int /*standalone*/) {
    own_encoding_ = declared_encoding(fmt::format("<?xml encoding='{}'", encoding != nullptr ? encoding : ""));
  }

  /// The whole file has been decoded in one way.
  void check_encoding() const {
    if (!opts_.encoding.empty() || start_.byte == 0 || equals_ignoring_case(own_encoding_, file_encoding_)) return;
    refuse({.cause = "this XML document is in another encoding than the file's first",
            .option = "ENCODING",
            .remedy = "give each document a file of its own, or set ENCODING"});
  }

  [[nodiscard]] bool in_stripped_root() const { return opts_.strip_outer_element && depth_ == 0; }

  void on_start(const char* tag, const char** attributes) {
    if (depth_ == 0) check_encoding();
    if (has_outer_dtd_ && *attributes != nullptr) check_entities_of_tag();
    end_text();
    if (!in_stripped_root()) {
      if (record_.depth() == 0) record_edge_ = byte();
      if (record_.depth() >= opts_.max_nesting)
        refuse_limit(fmt::format("the XML is nested over {} levels deep", opts_.max_nesting), "MAX_NESTING");
      record_.begin_element(tag);
      for (; *attributes != nullptr; attributes += 2) record_.add_attribute(attributes[0], attributes[1]);
      check_size(record_.text_size());
    }
    ++depth_;
  }

  void on_end(const char* /*tag*/) {
    end_text();
    --depth_;
    if (in_stripped_root()) return;
    record_.end_element();
    check_size(byte() - record_edge_);
    pass_on_if_complete();
  }

  void on_text(const char* text, int size) {
    record_.add_text({text, static_cast<std::size_t>(size)});
    check_size(record_.text_size());
  }

  void end_text() {
    record_.end_text();
    pass_on_if_complete();
  }

  void pass_on_if_complete() {
    if (!record_.complete()) return;
    on_record_(record_.finish());
    record_edge_ = byte();
  }

  [[nodiscard]] std::uint64_t byte() const {
    return start_.byte + static_cast<std::uint64_t>(XML_GetCurrentByteIndex(parser_.get()));
  }

  void on_entity(const char* name, int is_parameter, const char* text, int size, const char* /*base*/,
                 const char* /*system_id*/, const char* /*public_id*/, const char* /*notation*/) {
    if (is_parameter == 0 && text != nullptr && unknown_entity_in({text, static_cast<std::size_t>(size)}).empty()) {
      entities_.emplace(name);
    }
  }

  [[noreturn]] void on_unknown_entity(const char* name, int /*is_parameter*/) const {
    refuse({.cause = fmt::format("the entity &{}; is not declared in the file", shortened(name)),
            .reason = "firn never fetches an external DTD",
            .remedy = "declare it in the file's DOCTYPE, or write its text out"});
  }

  /// If there is an external DTD, expat leaves unknown entities out of attributes and tells no one.
  void check_entities_of_tag() {
    written_tag_.clear();
    XML_SetDefaultHandlerExpand(parser_.get(), call<&xml_document::on_written_tag>);
    XML_DefaultCurrent(parser_.get());
    XML_SetDefaultHandlerExpand(parser_.get(), nullptr);
    if (const std::string name(unknown_entity_in(written_tag_)); !name.empty()) on_unknown_entity(name.c_str(), 0);
  }
  void on_written_tag(const char* text, int size) { written_tag_.append(text, static_cast<std::size_t>(size)); }

  [[nodiscard]] std::string_view unknown_entity_in(std::string_view text) const {
    for (std::size_t at = text.find('&'); at != std::string_view::npos; at = text.find('&', at)) {
      const std::string_view name = text.substr(at + 1, text.find(';', at) - at - 1);
      const bool predefined = name == "lt" || name == "gt" || name == "amp" || name == "apos" || name == "quot";
      if (!predefined && !name.starts_with('#') && !entities_.contains(name)) return name;
      at += name.size() + 1;
    }
    return {};
  }

  void check_size(std::uint64_t size) const {
    if (size <= opts_.max_record_size) return;
    refuse_limit(fmt::format("an XML record takes over {} bytes", opts_.max_record_size), "MAX_RECORD_SIZE",
                 opts_.strip_outer_element ? "" : ", or set STRIP_OUTER_ELEMENT=true to make a row of each child");
  }

  [[nodiscard]] diagnostic syntax_problem(XML_Error code) const {
    if (code == XML_ERROR_EXTERNAL_ENTITY_HANDLING) {
      return {.cause = "the XML uses an external entity",
              .reason = "firn never fetches one",
              .remedy = "write its text into the file"};
    }
    if (code == XML_ERROR_NO_ELEMENTS && depth_ != 0) return {.cause = "the XML is cut off before its closing tag"};
    diagnostic problem{.cause = fmt::format("the XML is not valid: {}", XML_ErrorString(code))};
    if (code == XML_ERROR_UNKNOWN_ENCODING || code == XML_ERROR_INCORRECT_ENCODING || code == XML_ERROR_INVALID_TOKEN) {
      problem.option = "ENCODING";
      problem.remedy = code == XML_ERROR_INVALID_TOKEN
                           ? "write & and < in text as &amp; and &lt;, and set ENCODING if the file is not UTF-8"
                           : "set ENCODING to the file's encoding";
    }
    return problem;
  }

  [[noreturn]] void refuse_limit(std::string cause, const std::string& option, std::string_view other_way = {}) const {
    refuse({.fault = fault::limit,
            .cause = std::move(cause),
            .option = option,
            .remedy = fmt::format("raise {}{}", option, other_way)});
  }

  [[noreturn]] void refuse(diagnostic problem) const {
    const xml_place here = place();
    problem.line = here.line;
    problem.byte_offset = here.byte;
    throw error(std::move(problem));
  }

  xml_place start_;
  std::string_view file_encoding_;
  std::string own_encoding_;
  const options& opts_;
  xml_record& record_;
  const record_handler& on_record_;
  std::uint64_t fed_ = 0;
  std::uint64_t record_edge_;  // Where the open record began, or the last one ended.
  std::size_t depth_ = 0;
  bool has_outer_dtd_ = false;
  std::set<std::string, std::less<>> entities_;
  std::string written_tag_;
};

}  // namespace firn::detail
