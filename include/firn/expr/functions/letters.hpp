#pragma once

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include <firn/expr/functions/text.hpp>
#include <firn/text/parse.hpp>

// Functions on the single letters of a text, and on its bytes.
namespace firn::detail {

inline value initial_capitals(const call_row& in) {
  const std::string_view delimiters = in.text(1, " \t\n\v\f\r!?@\"^#$&~_,.:;+-*%/|\\[](){}<>");
  std::string text;
  bool starts = true;
  for (std::string_view rest = in.text(0); !rest.empty(); rest = after_letters(rest, 1)) {
    const std::string_view letter = first_letters(rest, 1);
    const bool delimits = delimiters.find(letter) != std::string_view::npos;
    text += delimits ? std::string(letter) : with_case(letter, starts);
    starts = delimits;
  }
  return text;
}

inline value translate_letters(const call_row& in) {
  std::unordered_map<std::string_view, std::string_view> swaps;
  std::string_view to = in.text(2);
  for (std::string_view from = in.text(1); !from.empty(); from = after_letters(from, 1), to = after_letters(to, 1))
    swaps.try_emplace(first_letters(from, 1), first_letters(to, 1));
  if (!to.empty()) throw_data("TRANSLATE has more new letters than old ones");
  std::string text;
  for (std::string_view rest = in.text(0); !rest.empty(); rest = after_letters(rest, 1)) {
    const auto swap = swaps.find(first_letters(rest, 1));
    text += swap != swaps.end() ? swap->second : first_letters(rest, 1);
  }
  check_text_size(text.size());
  return text;
}

inline value letter_of_code(const call_row& in) {
  const std::int64_t code = in.whole(0);
  if (code != static_cast<std::int32_t>(code) || !utf8proc_codepoint_valid(static_cast<std::int32_t>(code)))
    throw_data(fmt::format("{} is no code point", code));
  std::string text;
  append_code_point(text, static_cast<std::int32_t>(code));
  return text;
}

/// Any of the delimiters parts two tokens, and no token is empty.
inline value nth_token(const call_row& in) {
  const auto delimits = [&](std::string_view rest) {
    return in.text(1, " ").find(first_letters(rest, 1)) != std::string_view::npos;
  };
  std::int64_t count = 0;
  for (std::string_view rest = in.text(0); !rest.empty(); rest = after_letters(rest, 1)) {
    const std::string_view start = rest;
    while (!rest.empty() && !delimits(rest)) rest = after_letters(rest, 1);
    if (rest.size() != start.size() && ++count == in.whole(2, 1))
      return to_value(start.substr(0, start.size() - rest.size()));
  }
  return {};
}

inline binary_format binary_format_named(std::string_view given) {
  const std::string name = upper_case(given);
  if (name == "HEX") return binary_format::hex;
  if (name == "BASE64") return binary_format::base64;
  if (name == "UTF8" || name == "UTF-8") return binary_format::utf8;
  throw_usage("the format of a BINARY is 'HEX', 'BASE64' or 'UTF-8'");
}

inline std::string in_base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = (bits << 8U) | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? digits[(bits >> (18 - (6 * i))) & 63U] : '=';
  }
  return text;
}

inline value write_binary(const call_row& in) {
  const binary_format format = binary_format_named(in.text(1));
  check_text_size(int128{2} * in.text(0).size());
  if (format == binary_format::hex) return to_string(in.at(0));
  if (format == binary_format::base64) return in_base64(in.text(0));
  if (!is_utf8(in.text(0)))
    throw_data(fmt::format("{} is not UTF-8", shortened(to_string(in.at(0)))), "use 'HEX' or 'BASE64'");
  return to_value(in.text(0));
}

inline value read_binary(const call_row& in) {
  const std::string name = upper_case(in.text(1));
  value bytes = parse_binary(in.text(0), binary_format_named(name));
  if (!is_null(bytes) || in.call.name.starts_with("TRY_")) return bytes;
  throw_data(fmt::format("'{}' is not {}", shortened(in.text(0)), name), "TRY_TO_BINARY gives NULL for such values");
}

inline value decoded_text(const call_row& in) {
  const value bytes =
      parse_binary(in.text(0), in.call.name.starts_with("HEX") ? binary_format::hex : binary_format::base64);
  if (!is_null(bytes) && is_utf8(std::get<binary>(bytes).bytes)) return std::get<binary>(bytes).bytes;
  throw_data(fmt::format("{} finds no UTF-8 text in '{}'", in.call.name, shortened(in.text(0))));
}

inline value hex_digits(const call_row& in) {
  check_text_size(int128{2} * in.text(0).size());
  if (in.whole(1, 1) != 0 && in.whole(1, 1) != 1) throw_data("the case of HEX_ENCODE is 1 for upper or 0 for lower");
  return with_case(as_text(binary{std::string(in.text(0))}), in.whole(1, 1) == 1);
}

inline std::span<const builtin> letter_functions() {
  using in = const call_row&;
  constexpr auto text = gives<kind::text>;
  constexpr auto number = gives<kind::number>;
  static constexpr auto table = std::to_array<builtin>({
      {"INITCAP", takes(arg::text).and_maybe(arg::text), text, initial_capitals},
      {"TRANSLATE", takes(arg::text, arg::text, arg::text), text, translate_letters, "="},
      {"STRTOK", takes(arg::text).and_maybe(arg::text, arg::whole), text, nth_token},
      {"CHR", takes(arg::whole), text, letter_of_code, "chr(CAST({0} AS INTEGER))"},
      {"ASCII", takes(arg::text), number,
       [](in a) { return to_value(a.text(0).empty() ? 0 : static_cast<unsigned char>(a.text(0).front())); }},
      {"UNICODE", takes(arg::text), number,
       [](in a) { return to_value(a.text(0).empty() ? 0 : first_code_point(a.text(0)).value); }},
      {"OCTET_LENGTH", takes(arg::text_or_binary), number, [](in a) { return to_value(a.text(0).size()); }},
      {"HEX_ENCODE", takes(arg::text_or_binary).and_maybe(arg::whole), text, hex_digits},
      {"BINARY AS TEXT", takes(arg::text_or_binary, arg::text), text, write_binary},
      {"HEX_DECODE_STRING", takes(arg::text), text, decoded_text},
      {"BASE64_DECODE_STRING", takes(arg::text), text, decoded_text},
      {"TO_BINARY", takes(arg::text, arg::text), gives<kind::binary>, read_binary},
      {"TRY_TO_BINARY", takes(arg::text, arg::text), gives<kind::binary>, read_binary},
  });
  return table;
}

}  // namespace firn::detail
