#pragma once

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/core/unicode.hpp>

namespace firn {

/// Several lines, with no final line end and safe for a terminal: the place and cause, the record with the fault
/// marked, why something else was expected, and the way out.
FIRN_ENTRY_POINT std::string describe(const diagnostic& d);
/// Describes the first of each kind, and says how often and where it repeats. No final line end.
FIRN_ENTRY_POINT std::string describe(std::span<const diagnostic> all);

#ifdef FIRN_DEFINES_ENGINE

namespace detail {

/// The columns that printable text takes on a terminal.
inline std::size_t terminal_columns(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const code_point next = first_code_point(text);
    columns += static_cast<std::size_t>(std::max(0, utf8proc_charwidth(next.value)));
    text.remove_prefix(next.size);
  }
  return columns;
}

/// Two lines: the record around the fault, and a mark under it.
inline std::string marked_record(const diagnostic& d) {
  constexpr std::size_t reach = 44;
  const std::string_view record = d.record;
  const std::size_t at = std::min(d.record_offset, record.size());
  std::size_t from = at - std::min(at, reach);
  while (from < at && !starts_code_point(record[from])) ++from;
  const std::string before = (from != 0 ? "..." : "") + printable(record.substr(from, at - from));
  const std::string_view rest = record.substr(at);

  const std::size_t quote = rest.starts_with(d.value) || rest.empty() ? 0 : 1;
  const bool found = !d.value.empty() && rest.substr(quote).starts_with(d.value);
  const std::string marked = found ? shortened(rest.substr(0, d.value.size() + (2 * quote)), reach) : "";
  return fmt::format("\n  | {}{}\n  | {}{}", before, printable(shortened(rest, reach)),
                     std::string(terminal_columns(before), ' '),
                     std::string(std::max<std::size_t>(1, terminal_columns(printable(marked))), '^'));
}

/// The same for two messages that differ only in their place, value and numbers.
inline std::string kind_of(const diagnostic& d) {
  std::string cause = d.cause;
  const std::size_t open = cause.find_first_of("\"'");
  if (open != std::string::npos) cause.erase(open, cause.rfind(cause[open]) - open);
  std::erase_if(cause, is_digit);
  return fmt::format("{}\n{}\n{}", cause, d.option, d.column);
}

inline std::string list_repeats(std::span<const diagnostic* const> group) {
  constexpr std::size_t most = 5;
  std::vector<std::string> places;
  for (const diagnostic* d : group.subspan(1, std::min(most, group.size() - 1))) {
    std::string place = place_text(*d, d->file == group.front()->file ? "" : d->file);
    if (!d->value.empty()) place += fmt::format("{}(\"{}\")", place.empty() ? "" : " ", shortened(d->value, 20));
    if (!place.empty()) places.push_back(printable(place));
  }
  if (group.size() - 1 > most && !places.empty()) places.emplace_back("...");
  return fmt::format("\n  {} more like it{}{}", group.size() - 1, places.empty() ? "" : ": ", joined(places, ", "));
}

}  // namespace detail

std::string describe(const diagnostic& d) {
  std::string text =
      to_string(diagnostic{.cause = d.cause, .file = d.file, .line = d.line, .row = d.row, .column = d.column});
  if (!d.record.empty()) text += detail::marked_record(d);
  if (!d.reason.empty()) text += "\n  why: " + detail::printable(d.reason);
  if (!d.remedy.empty()) text += "\n  fix: " + detail::printable(d.remedy);
  return text;
}

std::string describe(std::span<const diagnostic> all) {
  std::vector<std::vector<const diagnostic*>> groups;
  std::unordered_map<std::string, std::size_t> indexes;
  for (const diagnostic& d : all) {
    const auto [entry, is_new] = indexes.emplace(detail::kind_of(d), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&d);
  }
  std::vector<std::string> texts;
  for (const auto& group : groups) {
    texts.push_back(describe(*group.front()) + (group.size() > 1 ? detail::list_repeats(group) : ""));
  }
  return detail::joined(texts, "\n");
}

#endif

}  // namespace firn
