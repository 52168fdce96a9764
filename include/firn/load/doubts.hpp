#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/convert/convert_cell.hpp>
#include <firn/core/binary_io.hpp>
#include <firn/lattice/cell_rules.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/plan/table_rules.hpp>
#include <firn/scan/job.hpp>
#include <firn/store/lookups.hpp>
#include <firn/store/transaction.hpp>

// The stored side of plan/doubts.hpp: what a table remembers of values that read in two ways, and the conversion of
// a column's earlier rows once a file has settled it.
namespace firn::detail {

inline constexpr std::string_view doubt_key_prefix = "doubt/";
/// Set for a column in which some values were read with the spelling of other files.
inline constexpr std::string_view borrowed_key_prefix = "borrowed/";

inline std::string doubt_key(const field& column) { return std::string(doubt_key_prefix) + column.name; }
inline std::string borrowed_key(const field& column) { return std::string(borrowed_key_prefix) + column.name; }

void transfer(auto& io, form_of<doubted_field> auto& f) {
  std::size_t count = f.candidates.size();
  io(f.kinds, f.semicolons, count);
  io.require(count <= 64, "a number is out of range");
  if constexpr (requires { f.candidates.resize(count); }) f.candidates.resize(count);
  for (auto& item : f.candidates) {
    io(item.type, item.approximate, item.marked, item.doubtful);
    io.choice(item.spelling, spelling::month_first);
  }
}

/// Stored text is what stood in a file, and a NULL is one already. So each value is read as a quoted field.
inline cell_rules rules_for_stored(const job& call, const field& column) {
  return {call.opts, call.goals.options_for(column.name, column.name), false, *call.rules.lattice.start, false};
}

/// Checks every stored value, as rows may have come by other ways than the files that the table remembers.
inline std::optional<candidate> reading_of_stored(const job& call, const snapshot& table, std::size_t index,
                                                  const candidate& wanted) {
  const field& of = table.schema()[index];
  const cell_rules rules = rules_for_stored(call, of);
  const state_ptr& start = call.rules.lattice.start;
  candidate found = wanted;
  const auto fits = [&](const state_ptr& seen) {
    for (const candidate& own : seen->candidates()) {
      if (!reads_with(own, wanted.spelling) || !same_kind(own.type, wanted.type) ||
          !lattice::widens_to(own.type, wanted.type))
        continue;
      found.approximate = found.approximate || own.approximate;
      found.convert = own.convert;
      return true;
    }
    return false;
  };
  state_ptr state = start;
  for (const batch& rows : table.batches({of.name})) {
    throw_if_stopped(call.ctx);
    const column& texts = rows.columns[0];
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (texts.is_null(row)) continue;
      const auto text = texts.get<std::string_view>(row);
      const auto after = [&](const state_ptr& seen) { return seen->after(text, cell_kind::quoted, rules.spelled); };
      if (rules.content_of(text, cell_kind::quoted) != cell_content::value) {
        // What this load's options call missing may have been a value to an earlier one.
        if (const state_ptr alone = after(start); alone && fits(alone)) return std::nullopt;
      } else if (const state_ptr next = after(state)) {
        // Files may differ in what one file must keep to, such as the sign between day and month.
        state = fits(next) ? next : after(start);
        if (!state || !fits(state)) return std::nullopt;
      }
    }
  }
  return found;
}

/// Tells a load's table of its columns that are in doubt. `call` and `table` must outlive it.
inline void recall_doubts(table_rules& target, const job& call, const snapshot& table) {
  const property_map& known = properties_of(table);
  if (!has_properties_under(table, doubt_key_prefix) && !has_properties_under(table, borrowed_key_prefix)) return;
  for (std::size_t i = 0; i < table.schema().size(); ++i) {
    const field& column = table.schema()[i];
    if (known.contains(borrowed_key(column))) target.borrowed_spellings.insert(i);
    const auto stored = known.find(doubt_key(column));
    const bool may_settle = column.type == type::text() && !column.declared && column.nullable &&
                            target.policy.widens && !pinned(table).state->limits.is_planned;
    if (stored == known.end() || !may_settle) continue;
    target.doubts[i] = binary_reader(stored->second, "the table's properties").read<std::vector<doubted_field>>();
  }
  target.reading_of_stored = [&call, &table](std::size_t index, const candidate& wanted) {
    return reading_of_stored(call, table, index, wanted);
  };
}

inline void remember_doubts(const table_plan& plan, const table_rules& target, std::vector<property_edit>& edits) {
  for (std::size_t i = 0; i < plan.columns.size(); ++i) {
    const joined_column& column = plan.columns[i];
    if (column.borrows_spelling && !takes_anything(column.field.type) && !target.borrowed_spellings.contains(i))
      edits.push_back({borrowed_key(column.field), ""});
    const auto before = target.doubts.find(i);
    if (before == target.doubts.end() ? column.doubts.empty() : column.doubts == before->second) continue;
    binary_writer out;
    out(column.doubts);
    edits.push_back({doubt_key(column.field), column.doubts.empty() ? std::nullopt : std::optional(out.bytes())});
  }
}

inline column converted_text(const column& texts, const candidate& as, const cell_rules& rules) {
  column_builder values(as.type);
  for (std::size_t row = 0; row < texts.size(); ++row) {
    values.append(texts.is_null(row) ? value()
                                     : convert_cell(texts.get<std::string_view>(row), cell_kind::quoted, as, rules));
  }
  return values.finish();
}

/// Commits a load. If it has settled a column, the earlier rows are written again in the same commit.
inline commit_result commit_settled(transaction& turn, commit_request request, const table_plan& plan,
                                    const job& call) {
  std::vector<std::pair<const joined_column*, cell_rules>> settled;
  for (const joined_column& column : plan.columns) {
    if (column.stored_text_as) settled.emplace_back(&column, rules_for_stored(call, column.field));
  }
  if (settled.empty() || turn.base()->size() == 0) return turn.commit(std::move(request));
  return turn.commit_rewritten(std::move(request), [&](batch rows) {
    throw_if_stopped(call.ctx);
    for (const auto& [joined, rules] : settled) {
      column& own = rows.columns[static_cast<std::size_t>(joined - plan.columns.data())];
      own = converted_text(own, *joined->stored_text_as, rules);
    }
    rows.columns.resize(plan.columns.size(), column::nulls(rows.rows));
    return rows;
  });
}

}  // namespace firn::detail
