#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/parse_unsigned.hpp>

namespace firn::detail {

/// The number between a prefix and a suffix, which are matched in any case.
inline std::optional<std::uint64_t> number_between(std::string_view text, std::string_view prefix,
                                                   std::string_view suffix) {
  if (!equals_ignoring_case(text.substr(0, prefix.size()), prefix)) return std::nullopt;
  text.remove_prefix(prefix.size());
  if (!ends_ignoring_case(text, suffix)) return std::nullopt;
  return parse_unsigned(trimmed(text.substr(0, text.size() - suffix.size())));
}

/// The bytes of `0x09` or `0xC2A7`.
inline std::optional<std::string> bytes_of_hex(std::string_view text) {
  if (text.size() < 4 || text.size() % 2 != 0 || !equals_ignoring_case(text.substr(0, 2), "0x")) return std::nullopt;
  std::string bytes;
  for (std::size_t at = 2; at < text.size(); at += 2) {
    const auto byte = parse_unsigned(text.substr(at, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

/// The byte that a text's first character or escape stands for, and its length. A backslash that begins no escape
/// stands for itself.
inline std::pair<char, std::size_t> first_unescaped(std::string_view text) {
  if (text.size() < 2 || text[0] != '\\') return {text[0], 1};
  if (const std::size_t letter = std::string_view("tnr\\").find(text[1]); letter != std::string_view::npos) {
    return {"\t\n\r\\"[letter], 2};
  }
  const auto byte = text[1] == 'x' ? parse_unsigned(text.substr(2, 2), 16) : parse_unsigned(text.substr(1, 3), 8);
  if (text.size() < 4 || !byte || *byte > 0xFF) return {'\\', 1};
  return {static_cast<char>(*byte), 4};
}

/// What was given for an option, read as each kind of value. A wrong value throws a usage error.
struct option_value {
  std::string_view name{};
  std::string_view takes{};  ///< For messages; for a choice, its words separated by `, `.
  std::string_view text{};
  const std::vector<std::string>* ready_list = nullptr;

  [[noreturn]] void refuse() const {
    throw error({.fault = fault::usage,
                 .cause = fmt::format("{} cannot be \"{}\"", name, shortened(text)),
                 .value = std::string(text),
                 .option = std::string(name),
                 .remedy = fmt::format("it takes: {}", takes)});
  }

  [[nodiscard]] bool is(std::string_view word) const { return equals_ignoring_case(trimmed(text), word); }
  [[nodiscard]] bool is_unset() const { return is("AUTO") || is("NONE"); }

  [[nodiscard]] bool flag() const {
    if (is("TRUE") || is("YES") || is("ON") || is("1")) return true;
    if (is("FALSE") || is("NO") || is("OFF") || is("0")) return false;
    refuse();
  }
  [[nodiscard]] std::optional<bool> detected_flag() const { return is("AUTO") ? std::nullopt : std::optional(flag()); }

  [[nodiscard]] std::uint64_t count() const { return checked(parse_unsigned(trimmed(text))); }
  [[nodiscard]] std::uint64_t positive_count() const { return positive(count()); }
  [[nodiscard]] std::optional<std::uint64_t> optional_count() const {
    return is_unset() ? std::nullopt : std::optional(count());
  }
  [[nodiscard]] std::optional<std::uint64_t> optional_positive_count() const {
    return is_unset() ? std::nullopt : std::optional(positive_count());
  }

  [[nodiscard]] double seconds() const {
    const std::string_view digits = trimmed(text);
    double number = 0;
    const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (problem != std::errc{} || end != digits.data() + digits.size() || !std::isfinite(number) || number < 0)
      refuse();
    return number;
  }

  /// Bytes, with an optional unit. A kilobyte is 1,024 bytes.
  [[nodiscard]] std::uint64_t size() const {
    const std::string upper = upper_case(trimmed(text));
    const std::size_t unit_at = std::min(upper.find_first_not_of("0123456789"), upper.size());
    const std::uint64_t number = checked(parse_unsigned(std::string_view(upper).substr(0, unit_at)));
    const std::string_view unit = trimmed(std::string_view(upper).substr(unit_at));
    if (unit.empty() || unit == "B") return number;
    const std::size_t power = std::string_view("KMGT").find(unit.front());
    if (power == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "B" && unit.substr(1) != "IB"))
      refuse();
    const std::size_t shift = 10 * (power + 1);
    if ((number << shift) >> shift != number) refuse();
    return number << shift;
  }
  [[nodiscard]] std::uint64_t positive_size() const { return positive(size()); }
  [[nodiscard]] std::optional<std::uint64_t> optional_size() const {
    return is_unset() ? std::nullopt : std::optional(size());
  }

  [[nodiscard]] std::string as_written() const { return std::string(text); }
  [[nodiscard]] std::string unless_auto() const { return is("AUTO") ? "" : as_written(); }
  [[nodiscard]] std::string keyword() const { return upper_case(trimmed(unless_auto())); }
  [[nodiscard]] std::string encoding() const { return is("UTF8") || is("UTF-8") ? "" : as_written(); }
  [[nodiscard]] std::string decimal_separator() const {
    if (text != "." && text != "," && !is("AUTO")) refuse();
    return unless_auto();
  }

  [[nodiscard]] std::string characters() const {
    if (is("NONE")) return {};
    if (auto bytes = bytes_of_hex(text)) return std::move(*bytes);
    std::string result;
    for (std::string_view rest = text; !rest.empty();) {
      const auto [byte, length] = first_unescaped(rest);
      result += byte;
      rest.remove_prefix(length);
    }
    return result;
  }
  [[nodiscard]] std::optional<std::string> detected_characters() const {
    return is("AUTO") ? std::nullopt : std::optional(characters());
  }

  /// No text is no item. `\,` is a comma within an item.
  [[nodiscard]] std::vector<std::string> list() const {
    if (ready_list != nullptr) return *ready_list;
    if (text.empty()) return {};
    std::vector<std::string> items(1);
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == ',') {
        items.emplace_back();
      } else {
        items.back() += text[text.substr(at, 2) == "\\," ? ++at : at];
      }
    }
    return items;
  }

  /// The place of the given word among those that the option takes.
  [[nodiscard]] std::size_t choice() const {
    const std::vector<std::string> words = split(takes, ',');
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (is(trimmed(words[i]))) return i;
    }
    refuse();
  }
  template <class Enum>
  [[nodiscard]] Enum enumerator() const {
    return static_cast<Enum>(choice());
  }
  /// A policy's name, or "" to keep the pipeline's own.
  [[nodiscard]] std::string policy() const {
    return is("AUTO") ? "" : std::string(trimmed(split(takes, ',')[choice()]));
  }
  [[nodiscard]] std::optional<match_by_column_name> name_matching() const {
    return is("AUTO") ? std::nullopt : std::optional(enumerator<match_by_column_name>());
  }

  [[nodiscard]] on_error error_action() const {
    if (is("ABORT_STATEMENT")) return on_error::abort;
    if (is("CONTINUE")) return on_error::skip_row;
    if (is("SKIP_FILE")) return on_error::skip_file;
    if (const auto percent = number_between(trimmed(text), "SKIP_FILE_", "%"); percent && *percent <= 100) {
      return on_error::skip_file_above(*percent);
    }
    return on_error::skip_file_at(positive(checked(number_between(trimmed(text), "SKIP_FILE_", ""))));
  }

  [[nodiscard]] validation_mode validation() const {
    if (is("NONE")) return {};
    if (is("RETURN_ERRORS")) return {validation_mode::result::errors};
    if (is("RETURN_ALL_ERRORS")) return {validation_mode::result::all_errors};
    return {validation_mode::result::rows, positive(checked(number_between(trimmed(text), "RETURN_", "_ROWS")))};
  }

  [[nodiscard]] std::vector<std::pair<std::string, metadata>> metadata_columns() const {
    constexpr std::string_view names =
        "METADATA$FILENAME, METADATA$FILE_ROW_NUMBER, METADATA$FILE_CONTENT_KEY, METADATA$FILE_LAST_MODIFIED, "
        "METADATA$START_SCAN_TIME";
    std::vector<std::pair<std::string, metadata>> result;
    for (const std::string_view item : list()) {
      const std::size_t sign = item.rfind('=');
      if (sign == std::string_view::npos) refuse();
      result.emplace_back(trimmed(item.substr(0, sign)),
                          option_value{name, names, item.substr(sign + 1)}.enumerator<metadata>());
    }
    return result;
  }

 private:
  [[nodiscard]] std::uint64_t checked(std::optional<std::uint64_t> number) const {
    if (!number) refuse();
    return *number;
  }
  [[nodiscard]] std::uint64_t positive(std::uint64_t number) const {
    if (number == 0) refuse();
    return number;
  }
};

}  // namespace firn::detail
