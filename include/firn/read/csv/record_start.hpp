#pragma once

#include <cstddef>
#include <string_view>

namespace firn::detail {

/// Whether bytes from the middle of a CSV file begin inside quotes. A run of quotes with a separator on one side only
/// shows its role: before it they open a field and after it they close one. Without such a run, the guess is no.
inline bool begins_in_quotes(std::string_view bytes, char delimiter, char quote) {
  const auto separates = [&](char c) { return c == delimiter || c == '\n' || c == '\r'; };
  bool flipped = false;
  for (std::size_t run = bytes.find(quote); run != std::string_view::npos;) {
    const std::size_t end = bytes.find_first_not_of(quote, run);
    if (end == std::string_view::npos) break;
    if ((end - run) % 2 == 1) {
      if (run > 0 && separates(bytes[run - 1]) != separates(bytes[end])) return separates(bytes[end]) != flipped;
      flipped = !flipped;
    }
    run = bytes.find(quote, end);
  }
  return false;
}

/// The offset after the first line feed that seems to be outside quotes, or `npos`. `quote` may be 0 for none.
inline std::size_t guess_csv_record_start(std::string_view bytes, char delimiter, char quote) {
  const std::size_t first_feed = bytes.find('\n');
  if (first_feed == std::string_view::npos) return first_feed;
  bool quoted = quote != '\0' && begins_in_quotes(bytes, delimiter, quote);
  for (std::size_t at = 0; quote != '\0' && at < bytes.size(); ++at) {
    if (bytes[at] == quote) quoted = !quoted;
    if (bytes[at] == '\n' && !quoted) return at + 1;
  }
  return quote == '\0' ? first_feed + 1 : std::string_view::npos;
}

}  // namespace firn::detail
