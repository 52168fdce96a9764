#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/read/csv/header.hpp>
#include <firn/read/csv/looks.hpp>
#include <firn/read/csv/sample.hpp>

// The row below a header, which may belong to it. Whatever could be data is data.
namespace firn::detail {

enum class second_row : std::uint8_t { data, rule, units, names };

/// The column whose name, in the upper row of a header, stands above `column`. A merged cell is exported as its text
/// and then empty fields, so a name reaches to the right for as long as there are names below.
[[FIRN_SMALL]] inline std::size_t group_of(std::span<const csv_field> upper, std::span<const csv_field> lower,
                                           std::size_t column) {
  std::size_t head = column;
  while (head > 0 && upper[head].is_empty_and_bare() && !lower[head].is_empty_and_bare()) --head;
  return upper[head].is_empty_and_bare() || lower[head].is_empty_and_bare() ? column : head;
}

/// A symbol or a common name of a unit, or any text in brackets.
[[FIRN_SMALL]] inline bool looks_like_unit(std::string_view text) {
  if (text.find_first_of("/%([^$") != std::string_view::npos || text.starts_with("deg")) return true;
  for (std::string_view signs = "° µ μ ² ³ € £ Ω "; !signs.empty();) {
    if (has_part(text, take_word(signs))) return true;
  }
  return is_listed(
      text,
      "m km cm mm um nm in ft mi m2 m3 km2 ha l ml g kg mg t lb s ms us ns sec min h hr d a v mv ma w kw mw "
      "wh kwh mwh j kj n kn pa hpa kpa mpa bar mbar psi k c f hz khz mhz db ppm ppb rpm mph mol usd eur "
      "gbp chf utc pcs count percent metres meters tonnes seconds minutes hours days years celsius ");
}

class second_row_judge {
 public:
  second_row_judge(const csv_sample& sample, const options& opts, std::size_t header)
      : sample_(sample), judge_(sample, opts, header, header + 2), header_(header) {}

  [[nodiscard, FIRN_SMALL]] second_row kind() {
    const auto& rows = sample_.rows;
    if (header_ + 1 >= rows.size() || sample_.width == 1) return second_row::data;
    const sample_row& second = rows[header_ + 1];
    if (!second.usual || second.after_blank || rows[header_].broken || rows[header_].width > second.width + 1 ||
        rows[header_].width < sample_.width) {
      return second_row::data;
    }
    upper_ = sample_.fields(header_);
    lower_ = sample_.fields(second);
    if (has_typed_value(lower_) || is_marked_as_data()) return second_row::data;
    if (lower_.size() > upper_.size()) lower_ = lower_.first(upper_.size());
    upper_ = upper_.first(lower_.size());
    if (is_all_dashes(second) && rows[header_].filled >= second.filled) return second_row::rule;
    if (is_grouped()) return second_row::names;
    return holds_units() || holds_only_dashes(second) ? second_row::units : second_row::data;
  }

 private:
  /// Quotes say so, unless the header has needless ones too.
  [[nodiscard, FIRN_SMALL]] bool is_marked_as_data() const {
    for (const csv_field& name : upper_) {
      if (name.quoted && is_plain_words(name.text) && !has_typed_value(upper_)) return false;
    }
    for (std::size_t i = 0; i < lower_.size(); ++i) {
      if (lower_[i].quoted && (is_plain_words(lower_[i].text) || is_typed(judge_.column_look(i)))) return true;
    }
    return false;
  }

  [[nodiscard, FIRN_SMALL]] bool is_all_dashes(const sample_row& row) const {
    return row.filled >= sample_.width && is_horizontal_rule(row.text, sample_.dialect.delimiter);
  }

  [[nodiscard, FIRN_SMALL]] static bool are_same(const csv_field& a, const csv_field& b) {
    return trimmed(a.text) == trimmed(b.text);
  }

  [[nodiscard, FIRN_SMALL]] static bool has_repeated_name(std::span<const csv_field> names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      for (std::size_t before = 0; before < i; ++before) {
        if (!names[i].is_empty_and_bare() && are_same(names[before], names[i])) return true;
      }
    }
    return false;
  }

  [[nodiscard, FIRN_SMALL]] bool is_text_above_type(std::size_t column) const {
    return judge_.value_look(lower_[column].text) == look::text && is_typed(judge_.column_look(column));
  }

  /// Whether the upper row repeats or spans its names, and both rows together tell the columns apart.
  [[nodiscard, FIRN_SMALL]] bool is_grouped() const {
    if (!has_repeated_name(upper_) && sample_.rows[header_].filled >= upper_.size()) return false;
    bool has_typed_group = false;
    bool has_lone_name = false;
    for (std::size_t i = 0; i < upper_.size(); ++i) {
      const csv_field& group = upper_[group_of(upper_, lower_, i)];
      bool shared = false;
      for (std::size_t other = 0; other < upper_.size(); ++other) {
        if (other == i || group.is_empty_and_bare() || !are_same(upper_[group_of(upper_, lower_, other)], group))
          continue;
        if (are_same(lower_[other], lower_[i])) return false;
        shared = true;
      }
      const bool typed = is_text_above_type(i);
      const bool has_both = !group.is_empty_and_bare() && !lower_[i].is_empty_and_bare() && !are_same(group, lower_[i]);
      if (!shared && has_both && !typed) return false;
      has_typed_group = has_typed_group || (shared && typed);
      has_lone_name = has_lone_name || (!shared && !group.is_empty_and_bare());
    }
    return has_typed_group && !may_be_title(has_lone_name);
  }

  /// A title is padded with empty fields too. Above names that need no help, only short names for groups pass.
  [[nodiscard, FIRN_SMALL]] bool may_be_title(bool has_lone_name) const {
    if (has_repeated_name(lower_) || has_repeated_name(upper_)) return false;
    if (sample_.rows[header_].filled < 2) return true;
    if (sample_.rows[header_ + 1].filled < lower_.size()) return false;
    for (const csv_field& name : upper_) {
      if (count_parts(name.text, " ") > 1 || has_byte(name.text, ':') || look_of(name.text) == look::moment)
        return true;
    }
    return has_lone_name;
  }

  /// A dash is the unit of a plain count. With nothing else in the row, there is no value that could be lost.
  [[nodiscard, FIRN_SMALL]] bool holds_only_dashes(const sample_row& row) const {
    for (std::size_t i = 0; i < lower_.size(); ++i) {
      if (!lower_[i].is_empty_and_bare() && (lower_[i].text != "-" || judge_.column_look(i) != look::number))
        return false;
    }
    return row.filled < lower_.size() && !has_typed_value(upper_);
  }

  /// Texts above typed columns. One that is not known as a unit may be a word for a missing value, so it takes
  /// several different ones, and no text above a column of text.
  [[nodiscard, FIRN_SMALL]] bool holds_units() const {
    if (has_typed_value(upper_) || has_repeated_name(upper_) || sample_.rows[header_].filled + 1 < upper_.size()) {
      return false;
    }
    const csv_field* first = nullptr;
    bool all_known = true;
    bool varied = false;
    bool could_be_data = sample_.rows.size() < header_ + 4;
    std::size_t count = 0;
    std::size_t above_text = 0;
    for (std::size_t i = 0; i < lower_.size(); ++i) {
      const std::string_view text = trimmed(lower_[i].text);
      if (judge_.value_look(text) == look::empty) continue;
      const bool known = looks_like_unit(text);
      const look below = judge_.column_look(i);
      if (!is_typed(below)) {
        above_text += known ? 0 : 1;
        continue;
      }
      if (first == nullptr) first = &lower_[i];
      ++count;
      varied = varied || !are_same(*first, lower_[i]);
      // Dates and times have no unit, but often their format or zone.
      all_known = all_known && (known || below == look::moment || below == look::time);
      could_be_data = could_be_data || (!known && text.find_first_of("0123456789") != std::string_view::npos);
    }
    if (count == 0) return false;
    if (all_known && (count > 1 || looks_like_unit(trimmed(first->text)))) return above_text == 0 || count > 1;
    return varied && above_text == 0 && !could_be_data;
  }

  const csv_sample& sample_;
  header_judge judge_;
  std::size_t header_;
  std::span<const csv_field> upper_;
  std::span<const csv_field> lower_;
};

/// A given `PARSE_HEADER` says that the first row is the whole header, or that there is none.
[[FIRN_SMALL]] inline second_row second_row_below(const csv_sample& sample, const options& opts, std::size_t header) {
  return opts.parse_header ? second_row::data : second_row_judge(sample, opts, header).kind();
}

}  // namespace firn::detail
