#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include <firn/column/variant/scalar.hpp>
#include <firn/column/variant/view.hpp>
#include <firn/column/variant/walk.hpp>
#include <firn/core/value.hpp>
#include <firn/text/format.hpp>

// Values as JSON text.
namespace firn::detail {

inline void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view named = "\"\\\n\r\t\b\f";
  constexpr std::string_view letters = "\"\\nrtbf";
  out += '"';
  std::size_t copied = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') continue;
    out.append(text.substr(copied, i - copied)).push_back('\\');
    copied = i + 1;
    if (const std::size_t at = named.find(c); at != std::string_view::npos) {
      out += letters[at];
    } else {
      append_hex(out.append("u00"), {&c, 1});
    }
  }
  out.append(text.substr(copied)).push_back('"');
}

inline std::string json_quoted(std::string_view text) {
  std::string result;
  append_json_string(result, text);
  return result;
}

inline void append_json(std::string& out, const nested_view& item);

/// Any value: numbers with their exact digits, dates and times as ISO strings, BINARY as hex, NULL as `null`.
inline void append_json_value(std::string& out, const value& any) {
  std::visit(
      [&out]<class T>(const T& item) {
        if constexpr (std::is_same_v<T, std::monostate>) {
          out += "null";
        } else if constexpr (std::is_same_v<T, std::string>) {
          append_json_string(out, item);
        } else if constexpr (std::is_same_v<T, nested>) {
          append_json(out, item);
        } else {
          bool quoted = !std::is_arithmetic_v<T> && !std::is_same_v<T, decimal>;
          if constexpr (std::is_same_v<T, double>) quoted = !__builtin_isfinite(item);
          if (quoted) out += '"';
          append_text(out, item);
          if (quoted) out += '"';
        }
      },
      any);
}

/// A visitor for `variant_walker`.
class json_printer {
 public:
  explicit json_printer(std::string& out) : out_(out) {}

  void begin_object() { open('{'); }
  void begin_array() { open('['); }
  void end_object() { close('}'); }
  void end_array() { close(']'); }
  void key(std::string_view name) {
    separate();
    append_json_string(out_, name);
    out_ += ':';
  }
  void add(const variant_scalar& scalar) {
    separate();
    if (scalar.tag == variant_tag::string) {
      append_json_string(out_, scalar.content);
    } else if (scalar.tag == variant_tag::digits) {
      out_ += scalar.content;
    } else {
      append_json_value(out_, value_of(scalar));
    }
    after_value_ = true;
  }

 private:
  void separate() {
    if (after_value_) out_ += ',';
    after_value_ = false;
  }
  void open(char bracket) {
    separate();
    out_ += bracket;
  }
  void close(char bracket) {
    out_ += bracket;
    after_value_ = true;
  }

  std::string& out_;
  bool after_value_ = false;
};

/// On one line, with members in the order in which they were written.
inline void append_json(std::string& out, const nested_view& item) {
  json_printer printer(out);
  variant_walker().walk(item, printer);
}

inline void append_text(std::string& out, const nested& item) { append_json(out, item); }

}  // namespace firn::detail
