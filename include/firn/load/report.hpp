#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <firn/column/column.hpp>
#include <firn/core/change.hpp>
#include <firn/store/records.hpp>

namespace firn {

/// What a load did or, with `dry_run` or a `validation_mode`, would do.
struct load_report {
  std::vector<load_record> files{};  ///< In path order.
  std::vector<schema_change> changes{};
  std::vector<diagnostic> errors{};  ///< Rows and files that were skipped, up to `MAX_ERRORS_KEPT`.
  std::vector<diagnostic> notes{};
  firn::schema schema{};            ///< The table's, after the load.
  std::vector<batch> preview{};     ///< For `RETURN_n_ROWS`: the first rows, in that schema.
  std::uint64_t rows_removed = 0;   ///< By `ON_CHANGED_FILE=replace` or an unload.
  std::vector<std::string> key{};   ///< The table's. Without one, the two counts below are 0.
  std::uint64_t rows_inserted = 0;  ///< Under keys that the table did not have.
  std::uint64_t rows_replaced = 0;  ///< Of those that the table had.

  [[nodiscard]] std::uint64_t rows_loaded() const {
    std::uint64_t rows = 0;
    for (const load_record& file : files) rows += file.rows_loaded;
    return rows;
  }
};

namespace detail {

inline void sort_by_file(std::vector<load_record>& records) {
  std::stable_sort(records.begin(), records.end(),
                   [](const load_record& a, const load_record& b) { return a.file < b.file; });
}

}  // namespace detail
}  // namespace firn
