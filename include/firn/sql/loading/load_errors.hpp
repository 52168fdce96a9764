#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/expr/convert.hpp>
#include <firn/sql/loading/transfer.hpp>
#include <firn/text/snowflake_text.hpp>

// A load's errors in Snowflake's words and columns.
namespace firn::detail::sql {

class error_wording {
 public:
  /// The table's columns must outlive it.
  error_wording(const diagnostic& problem, const catalog_object& table, const schema& columns)
      : problem_(problem), message_(problem.cause) {
    if (!problem.column.empty()) column_ = problem.column;
    const auto index = columns.find(problem.column);
    if (index && !problem.column.empty()) {
      column_ =
          fmt::format("{}[{}:{}]", double_quoted(table.name.name), double_quoted(columns[*index].name), *index + 1);
    }
    if (problem.option == "ERROR_ON_COLUMN_COUNT_MISMATCH") {
      message_ = "Number of columns in file does not match that of the corresponding table: " + problem.cause;
      class_ = {"parsing", 100080, "22000"};
    } else if (problem.option == "TRUNCATECOLUMNS") {
      message_ = fmt::format("String '{}' is too long and would be truncated", shortened(problem.value));
      class_ = {"conversion", 100074, "54000"};
    } else if (problem.cause.ends_with("is NOT NULL")) {
      message_ = "NULL result in a non-nullable column";
      class_ = {"check_constraint", 100072, "22000"};
    } else if (index && !problem.column.empty() && problem.cause.find("' does not fit ") != std::string::npos) {
      word_misfit(columns[*index].type);
    }
  }

  [[nodiscard]] const std::string& message() const { return message_; }

  /// The message, the line, the character and the column.
  [[nodiscard]] result_row first_error() const { return {path_value(message_), line(), character(), column_}; }

  static constexpr std::string_view row_columns =
      "ERROR, FILE, LINE:N, CHARACTER:N, BYTE_OFFSET:N, CATEGORY, CODE:N, SQL_STATE, COLUMN_NAME, ROW_NUMBER:N, "
      "ROW_START_LINE:N, REJECTED_RECORD";

  [[nodiscard]] result_row row() const {
    const auto breaks = static_cast<std::uint64_t>(std::count(before().begin(), before().end(), '\n'));
    return {path_value(message_),
            path_value(problem_.file),
            line(),
            character(),
            problem_.byte_offset ? number_value(*problem_.byte_offset) : value(),
            std::string(class_.category),
            unless_zero(class_.code),
            std::string(class_.state),
            column_,
            unless_zero(problem_.row),
            unless_zero(problem_.line - std::min(problem_.line, breaks)),
            problem_.record.empty() ? value() : path_value(problem_.record)};
  }

 private:
  struct error_class {
    std::string_view category = "parsing";
    std::uint64_t code = 0;
    std::string_view state = "22000";
  };

  static value unless_zero(std::uint64_t number) { return number != 0 ? number_value(number) : value(); }

  [[nodiscard]] std::string_view before() const {
    return std::string_view(problem_.record).substr(0, problem_.record_offset);
  }
  [[nodiscard]] value line() const { return unless_zero(problem_.line); }
  [[nodiscard]] value character() const {
    if (problem_.line == 0) return {};
    const std::string_view in_line = before().substr(before().rfind('\n') + 1);
    return number_value(static_cast<std::size_t>(std::count_if(in_line.begin(), in_line.end(), starts_code_point)) + 1);
  }

  /// A value of the right family keeps firn's message, which says what the column lacks.
  void word_misfit(const type& wanted) {
    const auto unrecognized = [&](std::string_view noun, std::uint64_t code, std::string_view state) {
      message_ = fmt::format("{} '{}' is not recognized", noun, shortened(problem_.value));
      class_ = {"conversion", code, state};
    };
    const std::string_view text = trimmed(problem_.value);
    class_.category = "conversion";
    if (problem_.option == "DATE_FORMAT") {
      message_ += fmt::format(" ({}); {}", problem_.reason, problem_.remedy);
    } else if (is_numeric(wanted.kind) && !split_plain_number(text)) {
      unrecognized("Numeric value", 100038, "22018");
    } else if (wanted.kind == kind::boolean) {
      unrecognized("Boolean value", 100037, "22018");
    } else if (wanted.kind == kind::time) {
      unrecognized("Time", 100108, "22007");
    } else if (is_moment(wanted.kind) && !moment_from_text(text)) {
      wanted.kind == kind::date ? unrecognized("Date", 100040, "22007") : unrecognized("Timestamp", 100035, "22007");
    } else if (wanted.kind == kind::variant) {
      message_ = fmt::format("Error parsing JSON: {}", shortened(problem_.value));
      class_ = {"parsing", 100069, "22P02"};
    }
  }

  const diagnostic& problem_;
  std::string message_;
  value column_;
  error_class class_;
};

/// Four NULLs if the file had no error.
inline result_row first_error_of(const load_record& file, const catalog_object& table, const schema& columns) {
  return file.errors.empty() ? result_row(4) : error_wording(file.errors.front(), table, columns).first_error();
}

/// The rows of VALIDATE and of RETURN_ERRORS.
inline frame error_rows(session_state& session, const std::vector<load_record>& files, const catalog_object& table,
                        const schema& columns) {
  std::vector<result_row> rows;
  for (const load_record& file : files) {
    for (const diagnostic& problem : file.errors) rows.push_back(error_wording(problem, table, columns).row());
    if (file.errors.size() >= file.errors_seen) continue;
    session.notes.push_back(
        {.cause = fmt::format("only {} of its {} errors are listed", file.errors.size(), file.errors_seen),
         .file = file.file,
         .remedy = "COPY with VALIDATION_MODE = RETURN_ALL_ERRORS and a higher MAX_ERRORS_KEPT lists them all"});
  }
  return result_of(error_wording::row_columns, rows);
}

}  // namespace firn::detail::sql
