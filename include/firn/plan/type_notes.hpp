#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/lattice/spellings.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/scan/file_profile.hpp>
#include <firn/text/moment_format.hpp>
#include <firn/text/number.hpp>

// The notes on how a column's values were read, and on the option that would change that.
namespace firn::detail {

/// The first twenty of some names, for a message.
class name_list {
 public:
  [[FIRN_SMALL]] void add(std::string_view name) {
    if (++count_ <= shown) text_.append(count_ == 1 ? "" : ", ").append(shortened(name));
  }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard, FIRN_SMALL]] std::string text() const {
    return count_ > shown ? fmt::format("{} and {} more", text_, count_ - shown) : text_;
  }

 private:
  static constexpr std::size_t shown = 20;
  std::string text_;
  std::size_t count_ = 0;
};

/// For a field whose values read both ways. `because` is empty if nothing settled it.
[[FIRN_SMALL]] inline void add_spelling_note(std::vector<diagnostic>& notes, const file_profile& file,
                                             const field_profile& field, spelling how, std::string_view because) {
  const bool marks = differ_in_mark(field.candidates);
  const bool commas = shows_commas(field.candidates);
  if (how == spelling::decimal_point && !file.semicolons && !commas) return;
  diagnostic& note = notes.emplace_back();
  note.file = file.name;
  note.column = field.name;
  note.reason = because;
  note.option = marks ? "DECIMAL_SEPARATOR" : "DATE_FORMAT";
  note.remedy = marks ? "to choose, set DECIMAL_SEPARATOR to '.' or ','"
                      : "to choose, set DATE_FORMAT to DD/MM/YYYY or MM/DD/YYYY";
  if (!marks) {
    note.cause = !is_settled(how) ? "its dates could be day first or month first, so they were not read as dates"
                 : how == spelling::day_first ? "its dates read both ways, and were read day first"
                                              : "its dates read both ways, and were read month first";
    return;
  }
  note.cause = commas ? "numbers such as 1,234 read both ways, " : "numbers such as 1.234 read both ways, ";
  if (!is_settled(how)) return void(note.cause += "so they were not read as numbers");
  note.cause += commas ? "and the comma was taken " : "and the point was taken ";
  note.cause += commas == (how == spelling::decimal_comma) ? "as the decimal mark" : "to group thousands";
}

/// For a column that stays TEXT as its values may be no numbers. `+47` and `12E4` are plainly codes, and need no word.
[[FIRN_SMALL]] inline void add_doubt_note(std::vector<diagnostic>& notes, const file_profile& file,
                                          const joined_column& column) {
  if (!column.forced_by || column.forced_by->value.find_first_of("+eE") != std::string::npos) return;
  diagnostic& note = notes.emplace_back();
  note.cause = fmt::format("values such as '{}' may be codes or lists, so they were not read as numbers",
                           column.forced_by->value);
  note.file = file.name;
  note.column = column.field.name;
  note.option = "DECIMAL_SEPARATOR";
  note.remedy = "if they are numbers, set DECIMAL_SEPARATOR or declare the column's type";
}

/// For a column that is TEXT or VARIANT because a typed file has it in a type that does not join another file's.
[[FIRN_SMALL]] inline void add_clash_note(std::vector<diagnostic>& notes, std::span<const file_profile* const> files,
                                          const joined_column& column) {
  const file_profile* first_file = nullptr;
  const field_profile* first = nullptr;
  const auto type_of = [](const field_profile& own) {
    return own.candidates.empty() ? last_resort(own.kinds, false) : own.candidates.front().type;
  };
  for (const member_field member : column.members) {
    const field_profile& own = files[member.file]->fields[member.field];
    if (own.kinds == 0) continue;
    if (first == nullptr) {
      first_file = files[member.file];
      first = &own;
    }
    if (own.origin != field_origin::typed && first->origin != field_origin::typed) continue;
    if (type_of(own) == type_of(*first) || !joined_candidates(first->candidates, own.candidates).empty()) continue;
    diagnostic& note = notes.emplace_back();
    note.cause = "it is " + to_string(column.field.type) + " because it is " + to_string(type_of(own)) + " here and " +
                 to_string(type_of(*first)) + " in " + first_file->name;
    note.file = files[member.file]->name;
    note.column = column.field.name;
    note.remedy = "have the files written with one type, or declare the column's type";
    return;
  }
}

[[FIRN_SMALL]] inline bool has_two_digit_year(std::string_view text) {
  constexpr std::array<std::string_view, 6> formats{"DD/MM/YY", "MM/DD/YY",  "DD-MM-YY",
                                                    "MM-DD-YY", "DD-MON-YY", "DD.MM.YY"};
  const std::string_view day = trimmed(text).substr(0, trimmed(text).find(' '));
  if (day.size() < 8 && day.find('.') != std::string_view::npos) return false;  // `1.2.10` is a version.
  for (const std::string_view format : formats) {
    if (format_reader(day, format).moment()) return true;
  }
  return false;
}

/// Whether a value would have had the column's earlier type, had it been spelled as the values before it.
[[FIRN_SMALL]] inline bool is_spelled_otherwise(std::string_view text, kind earlier) {
  text = trimmed(text);
  if (is_numeric(earlier)) {
    return text.find_first_of(".,") != std::string_view::npos && (split_number(text, '.') || split_number(text, ','));
  }
  const auto moment = earlier == kind::date || is_timestamp(earlier) ? split_moment(text) : std::nullopt;
  return moment && moment->layout != date_layout::iso;
}

/// Digits with a leading zero, such as the zip code `02134`.
[[FIRN_SMALL]] inline bool is_padded_number(std::string_view text) {
  text = trimmed(text);
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

/// Why a column that nearly had a type is TEXT or VARIANT.
[[FIRN_SMALL]] inline void add_lost_type_note(std::vector<diagnostic>& notes, const joined_column& column) {
  if (!takes_anything(column.field.type) || !column.forced_by || column.doubted) return;
  const witness& cause = *column.forced_by;
  const bool had_type = column.earlier && !takes_anything(column.earlier->type);
  const bool short_year = has_two_digit_year(cause.value);
  if (!had_type && !short_year) return;
  diagnostic note{.cause = fmt::format("it is {} because of '{}'", column.field.type, cause.value),
                  .file = cause.file,
                  .line = cause.line,
                  .column = column.field.name,
                  .value = cause.value,
                  .reason = had_type ? fmt::format("{} had made it {}", *column.earlier, column.earlier->type)
                                     : "a year of two digits is not guessed",
                  .option = "NULL_IF",
                  .remedy = "if that value means missing, add it to NULL_IF; or declare the column's type"};
  const bool respelled = had_type && is_spelled_otherwise(cause.value, column.earlier->type.kind);
  if (respelled && is_numeric(column.earlier->type.kind)) {
    note.option = "DECIMAL_SEPARATOR";
    note.remedy =
        "if the file mixes decimal marks, correct it, or set DECIMAL_SEPARATOR and declare the column's type to find "
        "the odd rows";
  } else if (respelled || short_year) {
    note.option = "DATE_FORMAT";
    note.remedy = "to read such dates, set DATE_FORMAT or TIMESTAMP_FORMAT to their form, such as DD/MM/YY";
  } else if (is_padded_number(cause.value)) {
    note.option = "TYPE";
    note.remedy = "a number would lose the leading zero, so for codes this is right: declare the column as TEXT";
  } else if (std::any_of(cause.value.begin(), cause.value.end(), is_digit)) {
    note.option = "TYPE";
    note.remedy = "declare the column as TEXT if it holds such values, or as the type you expect to find the odd rows";
  }
  notes.push_back(std::move(note));
}

/// Values that may not be stored as they were meant get one note for all columns, as a file may have hundreds.
[[FIRN_SMALL]] inline void add_type_notes(table_plan& plan) {
  name_list rounded;
  name_list far_ahead;
  for (const joined_column& column : plan.columns) {
    add_lost_type_note(plan.notes, column);
    bool approximate = column.rounds_stored;
    for (const member_field member : column.members) {
      approximate = approximate || plan.files[member.file].fields[member.field].reading.approximate;
    }
    if (approximate) (is_numeric(column.field.type.kind) ? rounded : far_ahead).add(column.field.name);
  }
  if (!rounded.empty()) {
    diagnostic& note = plan.notes.emplace_back();
    note.cause = "REAL stores the nearest double, and values have over 15 significant digits in " + rounded.text();
    note.remedy = "to keep every digit, declare a column's type as TEXT";
  }
  if (!far_ahead.empty()) {
    diagnostic& note = plan.notes.emplace_back();
    note.cause = "years of two digits were read as 2050 to 2069 in " + far_ahead.text();
    note.option = "TWO_DIGIT_CENTURY_START";
    note.remedy = "if they are of the last century, set TWO_DIGIT_CENTURY_START to the earliest year, such as 1930";
  }
}

}  // namespace firn::detail
