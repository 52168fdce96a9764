#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/value.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/tokens.hpp>
#include <firn/read/json/unescape.hpp>
#include <firn/text/cells.hpp>
#include <firn/text/format.hpp>
#include <firn/text/real.hpp>

namespace firn::detail {

/// A string, number or literal.
struct json_scalar {
  std::string_view text{};  ///< For a string, what stands between the quotes.
  cell_kind kind = cell_kind::null;
  bool as_written = true;  ///< False if it has escapes or is octal, so that `json_lexer::decoded` must give its value.
};

/// Checks the scalars of zero-padded JSON text. A step returns the place after what it took, or null after a fault.
class json_lexer {
 public:
  explicit json_lexer(json_rules rules) : rules_(rules) {}

  [[nodiscard]] const json_rules& rules() const { return rules_; }
  void set_max_nesting(std::uint64_t levels) { rules_.max_nesting = levels; }
  [[nodiscard]] const json_fault& fault() const { return fault_; }

  [[gnu::cold, gnu::noinline]] const char* fail(json_flaw flaw, const char* at, std::string_view key = {}) {
    fault_ = {flaw, at, std::string(key)};
    return nullptr;
  }

  [[gnu::always_inline]] const char* scalar(const char* at, json_scalar& found) {
    if (*at == '"') return string(at, found);
    if (is_digit(*at) || *at == '-') return number(at, found);
    const bool no = std::memcmp(at, "false", 5) == 0;
    const bool yes = std::memcmp(at, "true", 4) == 0;
    const std::size_t size = no ? 5 : 4;
    // One test for both, as a processor cannot predict which comes.
    found = {{at, size}, no != yes ? cell_kind::boolean : cell_kind::null};
    return no != yes || std::memcmp(at, "null", 4) == 0 ? at + size : non_finite(at, found);
  }

  [[gnu::always_inline]] const char* key(const char* at, json_scalar& found) {
    return *at == '"' ? string(at, found) : fail(json_flaw::no_key, at);
  }

  /// Takes the colon after a key, and the space around it.
  [[gnu::always_inline]] const char* colon(const char* at) {
    if (*at != ':') [[unlikely]] {
      at = skip_json_space(at);
      if (*at != ':') return fail(json_flaw::no_colon, at);
    }
    return skip_json_space(at + 1);
  }

  /// A string without its escapes, or a number in decimal. It lasts until the next call.
  [[gnu::always_inline]] std::string_view decoded(const json_scalar& scalar) {
    if (scalar.as_written) [[likely]]
      return scalar.text;
    return scalar.kind == cell_kind::string ? unescape_(scalar.text, rules_.replace_invalid_characters)
                                            : from_octal(scalar.text);
  }

  /// Adds a scalar to a `variant_scalar_writer`.
  template <class Writer>
  [[gnu::always_inline]] void write(const json_scalar& found, Writer& out) {
    if (found.kind == cell_kind::string) return out.add_padded(decoded(found));
    if (found.kind == cell_kind::boolean) return out.add(found.text.front() == 't');
    if (found.kind == cell_kind::null) return out.add_null();
    const auto number = found.as_written ? short_decimal_of(found.text) : std::nullopt;
    if (number) return out.add_narrow(number->unscaled, number->scale);
    is_digit(found.text.back()) ? out.add_json_number(decoded(found)) : out.add(nearest_double(found.text));
  }

 private:
  static constexpr std::size_t max_octal_digits = 42;  // 126 bits.

  /// JSON has no such numbers, but Python and others write them so.
  [[gnu::cold, gnu::noinline]] const char* non_finite_end(const char* at) {
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (std::memcmp(at, word.data(), word.size()) == 0) return at + word.size();
    }
    return fail(json_flaw::no_value, at);
  }

  [[gnu::always_inline]] const char* non_finite(const char* at, json_scalar& found) {
    const char* end = non_finite_end(at);
    if (end != nullptr) found = {between(at, end), cell_kind::number};
    return end;
  }

  [[gnu::always_inline]] const char* string(const char* quote, json_scalar& found) {
    const char* end = skip_plain_characters(quote + 1);
    const bool plain = *end == '"';
    if (!plain) [[unlikely]] {
      end = closing_quote(end);
      if (end == nullptr) return end;
    }
    found = {between(quote + 1, end), cell_kind::string, plain};
    return end + 1;
  }

  [[gnu::noinline]] const char* closing_quote(const char* at) {
    while (*at == '\\') {
      const json_escape escape = escape_at(at);
      if (escape.size == 0) return fail(json_flaw::bad_escape, at);
      if (escape.lone_surrogate && !rules_.replace_invalid_characters) return fail(json_flaw::lone_surrogate, at);
      at = skip_plain_characters(at + escape.size);
    }
    return *at == '"' ? at : fail(json_flaw::control_character, at);
  }

  /// Takes a short number with no exponent in one look at its bytes.
  [[gnu::always_inline]] const char* number(const char* begin, json_scalar& found) {
    const unsigned sign = *begin == '-' ? 1 : 0;
    const unsigned stops = non_digits_at(begin) ^ sign;
    const auto whole_end = static_cast<unsigned>(std::countr_zero(stops));
    const unsigned end =
        begin[whole_end] == '.' ? static_cast<unsigned>(std::countr_zero(stops & (stops - 1))) : whole_end;
    if (end >= 16 || whole_end == sign || end == whole_end + 1 || (begin[sign] == '0' && whole_end > sign + 1) ||
        (begin[end] | ' ') == 'e') [[unlikely]] {
      const char* other_end = any_number(begin);
      if (other_end != nullptr) found = {between(begin, other_end), cell_kind::number, !is_octal(begin + sign)};
      return other_end;
    }
    found = {{begin, end}, cell_kind::number};
    return begin + end;
  }

  static bool is_octal(const char* digits) { return digits[0] == '0' && is_digit(digits[1]); }

  [[gnu::noinline]] const char* any_number(const char* begin) {
    const char* digits = begin + (*begin == '-' ? 1 : 0);
    const char* at = skip_digits(digits);
    if (at == digits) return non_finite_end(begin);
    if (is_octal(digits)) return octal_end(begin, between(digits, at));
    if (*at == '.') {
      if (!is_digit(at[1])) return fail(json_flaw::bad_number, begin);
      at = skip_digits(at + 1);
    }
    if (to_lower(*at) != 'e') return at;
    at += at[1] == '-' || at[1] == '+' ? 2 : 1;
    return is_digit(*at) ? skip_digits(at) : fail(json_flaw::bad_number, begin);
  }

  const char* octal_end(const char* begin, std::string_view digits) {
    const char* end = digits.data() + digits.size();
    if (digits.find_first_of("89") != std::string_view::npos || digits.size() > max_octal_digits + 1 || *end == '.' ||
        to_lower(*end) == 'e') {
      return fail(json_flaw::bad_number, begin);
    }
    return rules_.enable_octal ? end : fail(json_flaw::leading_zero, begin);
  }

  [[gnu::noinline]] std::string_view from_octal(std::string_view text) {
    int128 number = 0;
    for (const char c : text.substr(1)) number = (number * 8) + (c - '0');
    decimal_ = as_text(decimal{text.front() == '-' ? -number : number});
    return decimal_;
  }

  json_rules rules_;
  json_fault fault_;
  json_unescaper unescape_;
  std::string decimal_;
};

}  // namespace firn::detail
