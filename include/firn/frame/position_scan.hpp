#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/scan.hpp>

// Reads a table with the position of each row, for a commit that will remove some.
namespace firn::detail {

/// The segment's index is above these bits of a position, and the row's in them.
inline constexpr unsigned position_row_bits = 32;

inline column numbers_from(std::uint64_t first, std::size_t rows) {
  buffer values = allocate(rows * sizeof(std::uint64_t));
  auto* out = writable<std::uint64_t>(values);
  for (std::size_t row = 0; row < rows; ++row) out[row] = first + row;
  return column_from(type::bigint(), rows, {.values = std::move(values)});
}

/// Its columns are the table's, then the position. No chunk has rows of two segments.
class position_scan_plan final : public plan {
 public:
  explicit position_scan_plan(snapshot rows) : plan({}), rows_(std::move(rows)) {
    scope named = scope::of(rows_.schema());
    named.push_back({"position", type::bigint()});
    set_columns(std::move(named));
  }

  std::string sql(sql_steps& /*steps*/) const override { throw_usage("the position of a row has no form in SQL"); }

 private:
  row_stream start(const row_request& request, query_run& run) const override {
    return {segment_count(rows_), [this, request, &run](std::size_t part, const batch_taker& take) {
              const segment_view segment = open_segment(rows_, part);
              const segment_scan known(segment);
              const auto rules_out = [&](const term& condition) { return known.rules_out(condition); };
              if (std::any_of(request.conditions.begin(), request.conditions.end(), rules_out)) return true;
              term_slots reads;
              reads.slot(columns().at(columns().size() - 1));
              const row_request rest = split_request(request, reads, is_column);
              std::vector<std::size_t> indexes;
              for (std::size_t i = 1; i < reads.items().size(); ++i) indexes.push_back(*reads.items()[i]->index);
              batch rows = segment.read(indexes);
              rows.columns.insert(rows.columns.begin(),
                                  numbers_from(std::uint64_t{part} << position_row_bits, rows.rows));
              return in_chunks(rows, run, [&](const batch& chunk) { return answer(rest, chunk, take); });
            }};
  }

  snapshot rows_;
};

}  // namespace firn::detail
