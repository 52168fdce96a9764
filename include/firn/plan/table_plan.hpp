#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/change.hpp>
#include <firn/core/small.hpp>
#include <firn/core/witness.hpp>
#include <firn/scan/column_goal.hpp>

// What becomes of some files: the columns, where each field goes, and what that changes in the table.
namespace firn::detail {

inline constexpr std::string_view rescue_column = "_rescued";

/// Where a file's field goes, and how its values are read.
struct placed_field {
  std::optional<std::size_t> column{};  ///< Nothing if it is left out.
  candidate reading{};
  bool foreign = false;         ///< A typed field of another family than its column: only its NULLs fit.
  bool spelling_shown = false;  ///< Whether its own file showed how it is spelled.
};

struct placed_file {
  std::vector<placed_field> fields{};
  /// Not empty if some of its values do not fit after all. Reading it again under these finds the rows.
  std::vector<field_override> overrides{};
  std::optional<diagnostic> refusal{};
};

struct member_field {
  std::size_t file;
  std::size_t field;
};

/// What one file showed of a column that is in doubt.
struct doubted_field {
  cell_kinds kinds = 0;
  std::vector<candidate> candidates{};
  bool semicolons = false;

  friend bool operator==(const doubted_field&, const doubted_field&) = default;
};

struct joined_column {
  firn::field field{};
  std::vector<member_field> members{};
  std::optional<witness> forced_by{};
  std::optional<witness> earlier{};
  std::string retyped_by{};       ///< The last file that changed its type.
  bool doubted = false;           ///< Whether it is TEXT because its values could mean two things.
  bool rounds_stored = false;     ///< Whether it becomes REAL, and values in the table have over 15 significant digits.
  bool borrows_spelling = false;  ///< Whether values that read both ways are read as other files have them.
  std::vector<doubted_field> doubts{};        ///< What the table is to remember, for as long as the column is in doubt.
  std::optional<candidate> stored_text_as{};  ///< How the table's rows are converted, if the load settles the doubt.
};

struct table_plan {
  std::vector<joined_column> columns{};  ///< The table's come first, in their order.
  std::vector<placed_file> files{};
  std::vector<diagnostic> notes{};
  std::vector<schema_change> changes{};
  std::optional<std::size_t> rescued{};  ///< The index of `_rescued`.

  [[nodiscard, FIRN_SMALL]] firn::schema schema() const {
    firn::schema result;
    result.fields.reserve(columns.size());
    for (const joined_column& column : columns) result.fields.push_back(column.field);
    return result;
  }
};

}  // namespace firn::detail
