#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include <firn/core/entry_point.hpp>

namespace firn {

/// The built-in types. Stored data holds these numbers, so they never change.
enum class kind : std::uint8_t {
  unknown = 0,  ///< Nothing but NULLs so far. Shown as TEXT; yields to any type.
  boolean = 1,
  number = 2,
  bigint = 3,
  real = 4,
  date = 5,
  time = 6,
  timestamp_ntz = 7,
  timestamp_tz = 8,
  text = 9,
  binary = 10,
  object = 11,
  array = 12,
  variant = 13,
};

/// A built-in kind, with precision and scale for NUMBER, and optionally a user's name for it.
struct type {
  static constexpr int max_precision = 38;

  firn::kind kind = firn::kind::unknown;
  std::uint8_t precision = 0;
  std::uint8_t scale = 0;
  std::array<char, 29> extension_name{};  ///< Ends in NUL. Use `named` and `extension`.

  static constexpr type unknown() { return {}; }
  /// Unknown too, but with markers such as `NA`. They are kept as TEXT until another type makes them NULL.
  static constexpr type markers() { return {firn::kind::text, 1}; }
  static constexpr type boolean() { return {firn::kind::boolean}; }
  static constexpr type number(int precision, int scale = 0) {
    return {firn::kind::number, static_cast<std::uint8_t>(precision), static_cast<std::uint8_t>(scale)};
  }
  static constexpr type bigint() { return {firn::kind::bigint}; }
  static constexpr type real() { return {firn::kind::real}; }
  static constexpr type date() { return {firn::kind::date}; }
  static constexpr type time() { return {firn::kind::time}; }
  static constexpr type timestamp_ntz() { return {firn::kind::timestamp_ntz}; }
  static constexpr type timestamp_tz() { return {firn::kind::timestamp_tz}; }
  static constexpr type text() { return {firn::kind::text}; }
  static constexpr type binary() { return {firn::kind::binary}; }
  static constexpr type object() { return {firn::kind::object}; }
  static constexpr type array() { return {firn::kind::array}; }
  static constexpr type variant() { return {firn::kind::variant}; }

  /// A user's type that is stored as this one: `type::text().named("UUID")`. At most 28 bytes.
  [[nodiscard]] constexpr type named(std::string_view name) const {
    if (name.size() >= extension_name.size()) throw std::length_error("firn: a type's name has at most 28 bytes");
    type result = physical();
    for (std::size_t i = 0; i < name.size(); ++i) result.extension_name[i] = name[i];
    return result;
  }
  /// The user's name, or "" for a built-in type.
  [[nodiscard]] constexpr std::string_view extension() const { return extension_name.data(); }
  /// This type without the user's name.
  [[nodiscard]] constexpr type physical() const { return {kind, precision, scale}; }

  friend constexpr bool operator==(const type&, const type&) = default;
};

namespace detail {

inline constexpr std::array<std::string_view, 14> kind_names{
    "TEXT",          "BOOLEAN",      "NUMBER", "BIGINT", "REAL",   "DATE",  "TIME",
    "TIMESTAMP_NTZ", "TIMESTAMP_TZ", "TEXT",   "BINARY", "OBJECT", "ARRAY", "VARIANT"};

constexpr bool is_unknown(const type& t) { return t == type::unknown() || t == type::markers(); }
/// The name of the type that `firn::value` holds for a kind.
constexpr std::string_view cpp_type_of(kind k) {
  constexpr std::array<std::string_view, 14> types{"std::string",
                                                   "bool",
                                                   "firn::decimal",
                                                   "std::int64_t",
                                                   "double",
                                                   "firn::date",
                                                   "firn::time_of_day",
                                                   "firn::timestamp",
                                                   "firn::zoned_timestamp",
                                                   "std::string",
                                                   "firn::binary",
                                                   "firn::nested",
                                                   "firn::nested",
                                                   "firn::nested"};
  return types.at(static_cast<std::size_t>(k));
}

constexpr bool is_nested(kind k) { return k == kind::object || k == kind::array || k == kind::variant; }
constexpr bool is_timestamp(kind k) { return k == kind::timestamp_ntz || k == kind::timestamp_tz; }
constexpr bool has_clock(kind k) { return k == kind::time || is_timestamp(k); }

/// Whether values are runs of bytes, found through offsets.
constexpr bool has_offsets(kind k) { return k == kind::text || k == kind::binary || is_nested(k); }

}  // namespace detail

/// `NUMBER(4,2)`, `TEXT`, or the name of a user's type.
inline std::string to_string(const type& t) {
  if (!t.extension().empty()) return std::string(t.extension());
  if (t.kind == kind::number) return fmt::format("NUMBER({},{})", t.precision, t.scale);
  return std::string(detail::kind_names.at(static_cast<std::size_t>(t.kind)));
}

namespace detail {

/// fmt's formatter for text, whose bulky code is compiled once.
class text_formatter {
 public:
  template <class ParseContext>
  constexpr auto parse(ParseContext& in) -> decltype(in.begin()) {
    return std::is_constant_evaluated() ? text_.parse(in) : parse_at_run_time(in);
  }

 protected:
  FIRN_ENTRY_POINT fmt::format_context::iterator write(std::string_view text, fmt::format_context& out) const;

 private:
  FIRN_ENTRY_POINT fmt::format_parse_context::iterator parse_at_run_time(fmt::format_parse_context& in);

  fmt::formatter<fmt::string_view> text_;
};

#ifdef FIRN_DEFINES_ENGINE
fmt::format_context::iterator text_formatter::write(std::string_view text, fmt::format_context& out) const {
  return text_.format({text.data(), text.size()}, out);
}
fmt::format_parse_context::iterator text_formatter::parse_at_run_time(fmt::format_parse_context& in) {
  return text_.parse(in);
}
#endif

/// The base of fmt's formatter for each type that has a `to_string`.
template <class T>
struct string_formatter : text_formatter {
  auto format(const T& item, fmt::format_context& out) const { return write(to_string(item), out); }
};

}  // namespace detail
}  // namespace firn

template <>
struct fmt::formatter<firn::type> : firn::detail::string_formatter<firn::type> {};
