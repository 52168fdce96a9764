#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/read/csv/dialect.hpp>
#include <firn/read/csv/sample.hpp>
#include <firn/read/csv/score.hpp>

namespace firn::detail {

inline constexpr std::string_view common_delimiters = ",;\t|\x01\x1F";
inline constexpr std::string_view rare_delimiters = " :#^~";

inline bool has_lone_return(std::string_view text) {
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (!text.substr(at).starts_with("\r\n") && !text.substr(at).starts_with("\r\r\n")) return true;
  }
  return false;
}

/// Chooses what the options leave open of a dialect, by reading the top of a file in each likely way.
class csv_sniffer {
 public:
  csv_sniffer(const options& opts, std::string_view text, bool at_end) : opts_(opts), text_(text), at_end_(at_end) {}

  /// The best reading. The delimiter is detected unless `delimiter_known`.
  [[nodiscard]] csv_sample best(csv_dialect dialect, bool delimiter_known) const {
    if (delimiter_known) return best_quoting(dialect);
    std::optional<csv_sample> leader;
    const std::string_view first_line = text_.substr(0, text_.find('\n'));
    for (const bool in_first_line : {true, false}) {
      // A delimiter that would make a title of the first line does not beat one that splits every line alike.
      if (leader && leader->top() == 0 && regularity(*leader) == 1) break;
      for (const char delimiter : common_delimiters) {
        if ((first_line.find(delimiter) != std::string_view::npos) == in_first_line)
          challenge(leader, dialect, delimiter, splits_into_columns);
      }
    }
    if (!leader || regularity(*leader) < 0.9 || cuts_through_quotes(*leader)) {
      for (const char delimiter : rare_delimiters) challenge(leader, dialect, delimiter, splits_into_values);
    }
    return leader ? std::move(*leader) : one_column(std::move(dialect));
  }

 private:
  [[nodiscard]] bool has(std::string_view part) const { return text_.find(part) != std::string_view::npos; }
  [[nodiscard]] csv_sample read(csv_dialect dialect) const { return {std::move(dialect), text_, at_end_}; }

  void challenge(std::optional<csv_sample>& leader, csv_dialect dialect, char delimiter,
                 bool (*is_plausible)(const csv_sample&)) const {
    dialect.delimiter = delimiter;
    if (!has(dialect.delimiter) || !delimiter_stands_apart(dialect)) return;
    csv_sample sample = best_quoting(dialect);
    if (is_plausible(sample) && (!leader || score(sample) > score(*leader))) leader = std::move(sample);
  }

  /// A file of one column keeps the comma as its delimiter, unless its values hold commas.
  [[nodiscard]] csv_sample one_column(csv_dialect dialect) const {
    dialect.delimiter = ",";
    if (delimiter_stands_apart(dialect)) {
      if (csv_sample sample = best_quoting(dialect); sample.width == 1) return sample;
    }
    dialect.delimiter.clear();
    return best_quoting(dialect);
  }

  /// Starts from RFC 4180 and departs from it only where that reads the text better.
  [[nodiscard]] csv_sample best_quoting(const csv_dialect& plain) const {
    csv_sample leader = read(plain);
    if (!opts_.field_optionally_enclosed_by) try_padded_quotes(leader);
    mend_quotes(leader);
    if (!opts_.field_optionally_enclosed_by) {
      try_no_quotes(leader, plain);
      try_single_quotes(leader, plain);
    }
    const bool told = opts_.field_delimiter && opts_.field_optionally_enclosed_by && opts_.escape;
    if (!told && plain.ends == line_ends::any && regularity(leader) < 1 && has("\n") && has_lone_return(text_)) {
      try_change(leader, [](csv_dialect& d) { d.ends = line_ends::line_feed; });
      if (!has("\r\n")) {
        try_change(leader, [](csv_dialect& d) {
          d.ends = line_ends::literal;
          d.record_delimiter = "\r";
        });
      }
    }
    return leader;
  }

  template <class Change>
  void try_change(csv_sample& leader, Change change) const {
    csv_dialect dialect = leader.dialect;
    change(dialect);
    if (!delimiter_stands_apart(dialect)) return;
    if (csv_sample rival = read(std::move(dialect)); is_sounder(rival, leader)) leader = std::move(rival);
  }

  void mend_quotes(csv_sample& leader) const {
    const std::array escaped_quote{'\\', leader.dialect.quote};
    if (!opts_.escape && leader.dialect.quote != '\0' && has({escaped_quote.data(), escaped_quote.size()})) {
      try_change(leader, [](csv_dialect& d) { d.escape = '\\'; });
    }
    if (!opts_.allow_stray_quotes && leader.stray_rows != 0) {
      try_change(leader, [](csv_dialect& d) { d.stray_quotes = true; });
    }
  }

  /// `a, "b, c"`: the quotes count only once the spaces before them are dropped.
  void try_padded_quotes(csv_sample& leader) const {
    if (leader.dialect.trim_space || leader.dialect.delimiter == " " || !has(leader.dialect.delimiter + " \"")) return;
    csv_dialect dialect = leader.dialect;
    dialect.trim_space = true;
    csv_sample rival = read(std::move(dialect));
    if (rival.quoted_fields <= leader.quoted_fields || is_sounder(leader, rival)) return;
    if (is_sounder(rival, leader) || count_quoted_columns(rival) > count_quoted_columns(leader)) {
      leader = std::move(rival);
    }
  }

  /// Quotes are data where they go wrong more often than right. An unclosed one stays an error, as the sign of a
  /// damaged file, except between tabs, where few writers quote.
  void try_no_quotes(csv_sample& leader, csv_dialect dialect) const {
    const std::size_t wrong = dialect.delimiter == "\t" ? std::max(leader.stray_rows, leader.broken_rows) : 0;
    if (wrong == 0 || leader.quoted_fields > wrong) return;
    dialect.quote = '\0';
    csv_sample rival = read(std::move(dialect));
    if (regularity(rival) >= regularity(leader)) leader = std::move(rival);
  }

  /// An apostrophe is a quote only if that mends rows or it encloses a whole column.
  void try_single_quotes(csv_sample& leader, csv_dialect dialect) const {
    dialect.quote = '\'';
    const bool opens_field = text_.starts_with('\'') || has("\n'") || has(dialect.delimiter + "'");
    if (!opens_field || !delimiter_stands_apart(dialect)) return;
    csv_sample rival = read(std::move(dialect));
    mend_quotes(rival);
    if (rival.quoted_fields <= leader.quoted_fields || is_sounder(leader, rival)) return;
    if ((is_sounder(rival, leader) && regularity(rival) > 0.8) || count_quoted_columns(rival) != 0)
      leader = std::move(rival);
  }

  const options& opts_;
  std::string_view text_;
  bool at_end_;
};

}  // namespace firn::detail
