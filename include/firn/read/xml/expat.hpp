#pragma once

#include <expat.h>

#include <exception>
#include <memory>
#include <new>

namespace firn::detail {

/// An expat parser whose handlers are members of `Self`, which derives from it.
template <class Self>
class expat_parser {
 public:
  expat_parser(const expat_parser&) = delete;
  expat_parser& operator=(const expat_parser&) = delete;

 private:
  friend Self;

  /// With no `encoding`, the document's own counts.
  explicit expat_parser(const char* encoding) : parser_(XML_ParserCreate(encoding), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
  }

  static Self& self_of(void* user_data) { return static_cast<Self&>(*static_cast<expat_parser*>(user_data)); }

  /// Exceptions must not pass through expat, so they wait in `failure_`.
  template <auto Handler, class... Arguments>
  static void call(void* user_data, Arguments... arguments) {
    Self& self = self_of(user_data);
    if (self.failure_) return;
    try {
      (self.*Handler)(arguments...);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr failure_;
};

}  // namespace firn::detail
