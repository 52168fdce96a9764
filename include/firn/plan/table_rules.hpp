#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/core/options.hpp>
#include <firn/evolution/models.hpp>
#include <firn/lattice/number_extent.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/scan/target.hpp>

namespace firn::detail {

/// A table that files go into, and what a load may change in it.
class table_rules : public target {
 public:
  const options* opts = nullptr;
  bool is_new = true;  ///< Then it takes any column that `first_columns` allows.
  bool has_rows = false;
  evolution::dynamic policy{};
  /// Making a table is no evolution, so only a policy that picks among new columns has a say in it.
  evolution::dynamic first_columns{};
  /// Reads the stored values of a NUMBER or BIGINT column.
  std::function<number_extent(std::size_t column)> read_numbers{};
  /// What gave a column its type, or "".
  std::function<std::string(std::size_t column)> origin{};
  /// For a store that cannot make every change in place: whether it can make this one, and why not.
  std::function<bool(const schema_change&)> can_make{};
  std::function<std::string(const field&)> limits{};
  /// What earlier files showed of the columns that are TEXT because they are in doubt.
  std::map<std::size_t, std::vector<doubted_field>> doubts{};
  /// How the stored values of such a column become the candidate's type, if they all do.
  std::function<std::optional<candidate>(std::size_t column, const candidate&)> reading_of_stored{};
  std::set<std::size_t> borrowed_spellings{};  ///< See `joined_column::borrows_spelling`.
  /// For a reload: the files that the table has taken before, and a last step for each plan.
  std::set<std::size_t> accepted_files{};
  std::function<void(table_plan&)> finish_plan{};

  [[nodiscard]] bool rescues() const final { return policy.rescues; }

  [[nodiscard]] bool allows(change_kind what, const field& before, const field& after) const {
    const schema_change change{.kind = what, .before = before, .after = after};
    return policy.allows(change) && (!can_make || can_make(change));
  }

  [[nodiscard]] bool adds(const field& column) const {
    if (is_new) return !first_columns.adds || first_columns.allows({.kind = change_kind::add_column, .after = column});
    return policy.adds && allows(change_kind::add_column, {}, column);
  }

  [[nodiscard]] bool allows_nulls(std::size_t column) const {
    if (!constraints.empty() && constraints[column].keeps_not_null) return columns[column].nullable;
    field relaxed = columns[column];
    relaxed.nullable = true;
    return columns[column].nullable || allows(change_kind::drop_not_null, columns[column], relaxed);
  }

  [[nodiscard]] as_real stored_as_real(std::size_t column) const {
    const type& stored = columns[column].type;
    return has_rows && is_exact_number(stored.kind) && !real_holds_all(stored) ? read_numbers(column).in_real
                                                                               : as_real::exact;
  }
};

}  // namespace firn::detail
