#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/join.hpp>
#include <firn/frame/merge_clause.hpp>
#include <firn/frame/position_scan.hpp>
#include <firn/frame/save.hpp>
#include <firn/frame/steps.hpp>
#include <firn/store/numbering.hpp>

// Runs a merge. An update or a delete is a merge of one clause, perhaps with no source.
namespace firn::detail {

/// Its terms are over the table's columns and then the source's or, if it inserts, over the source's alone.
struct bound_clause {
  merge_action action;
  term condition;
  /// One for each column of the table. Null keeps the value or, in a new row, takes the column's next number.
  terms values{};
  script_place place{};
};

struct bound_merge {
  plan_ptr source{};  ///< Or null.
  term condition{};
  std::vector<bound_clause> clauses{};
  bool is_merge = true;  ///< If not, a row may be updated twice with the same values.
  bool in_utc = false;   ///< See `column_constraints`.
};

inline void require_reachable(const std::vector<bound_clause>& clauses) {
  if (clauses.empty()) throw_usage("a merge needs a clause");
  for (auto clause = clauses.begin(); clause != clauses.end(); ++clause) {
    const auto hides_it = [&](const bound_clause& earlier) {
      return (earlier.action == merge_action::insert) == (clause->action == merge_action::insert) &&
             earlier.condition->form == expr_form::literal && earlier.condition->constant == value(true);
    };
    if (std::any_of(clauses.begin(), clause, hides_it))
      throw_at(clause->place, "no row can reach this clause of the merge", "put the clause with no condition last");
  }
}

/// The table's rows are joined with the source a chunk at a time and in order, so the matches of a row come together.
class merge_run {
 public:
  merge_run(transaction& turn, bound_merge change, query_run& run)
      : turn_(turn),
        table_(*turn.base()),
        columns_(with_open_types_as_text(table_.schema())),
        rules_(column_rules(table_)),
        change_(std::move(change)),
        run_(run),
        claim_(run, "merge") {
    require_reachable(change_.clauses);
    for (bound_clause& clause : change_.clauses)
      (clause.action == merge_action::insert ? unmatched_ : matched_).push_back(std::move(clause));
  }

  changed_rows commit() {
    commit_request request = saved_rows(turn_, {}, save_mode::overwrite, columns_, [&](const batch_writer& write) {
      change_matched_rows(write);
      insert_other_rows(write);
    });
    request.overwrites = false;
    request.removed = std::move(removed_);
    keep_open_types(request, table_.schema());
    if (counts_.inserted != 0) keep_counters(request, columns_, rules_);
    throw_if_stopped(run_.ctx);
    turn_.commit(std::move(request));
    return counts_;
  }

 private:
  using batch_writer = std::function<void(const batch&)>;

  /// The latest row of the table that a clause applied to.
  struct taken_row {
    std::uint64_t position;
    merge_action action;
    batch values;  ///< Its new ones are in the row `at`.
    std::uint32_t at;
    bool is_repeated = false;
  };

  /// The source with a last column that numbers its rows. It runs once, as its values might differ a second time.
  plan_ptr hold_source() {
    schema numbered = change_.source->columns().shown();
    numbered.fields.push_back({"number", type::bigint()});
    run_to_end(*change_.source, run_, [&](const batch& rows) {
      claim_.add(weight_of(rows) + (9 * rows.rows));
      source_rows_.emplace_back(rows).columns.push_back(numbers_from(has_match_.size(), rows.rows));
      has_match_.resize(has_match_.size() + rows.rows);
    });
    return std::make_shared<values_plan>(numbered, source_rows_);
  }

  /// Leaves room for the position between the table's columns and the source's.
  [[nodiscard]] term over_pairs(const term& item) const {
    return rewritten(item, [&](const term& part) {
      const bool moves = is_column(part) && *part->index >= columns_.size();
      return moves ? column_term(*part->index + 1, part->name, part->type) : nullptr;
    });
  }

  /// Conditions on one side that cannot fail go to that side, where they skip segments or join the source's tables.
  plan_ptr matching_pairs() {
    plan_ptr rows = std::make_shared<position_scan_plan>(table_);
    if (!change_.source) return std::make_shared<filter_plan>(rows, change_.condition);
    terms joining{constant_term(true, type::boolean())};
    terms filtering = joining;
    for (const term& each : bind_conditions(over_pairs(change_.condition), {}, "a condition")) {
      const bool has_one_side = reads_only(each, 0, columns_.size()) || reads_only(each, columns_.size(), SIZE_MAX);
      (has_one_side && !can_fail(each) ? filtering : joining).push_back(each);
    }
    const auto all_hold = [](const terms& tests) { return tests.size() == 1 ? tests[0] : call_term("AND", tests); };
    rows = std::make_shared<join_plan>(rows, unmatched_.empty() ? change_.source : hold_source(), all_hold(joining),
                                       join_kind::inner);
    return std::make_shared<filter_plan>(rows, all_hold(filtering));
  }

  void change_matched_rows(const batch_writer& write) {
    const plan_ptr pairs = matching_pairs();
    term_slots reads;
    reads.slot(pairs->columns().at(columns_.size()));
    if (!unmatched_.empty()) reads.slot(pairs->columns().at(pairs->columns().size() - 1));
    const auto over_reads = [&](term& item) {
      if (item) item = split_request({{over_pairs(item)}}, reads, is_column).outputs.front();
    };
    for (bound_clause& clause : matched_) {
      over_reads(clause.condition);
      for (term& item : clause.values) over_reads(item);
    }
    drain(pairs->open({reads.items()}, run_), run_, [&](const batch& rows) {
      for (std::size_t row = 0; !unmatched_.empty() && row < rows.rows; ++row)
        has_match_[item_at<std::uint64_t>(rows.columns[1].buffers().values.data(), row)] = true;
      change_chunk(rows, write);
      return true;
    });
  }

  /// For each clause, those of the rows `open` to which it is the first that applies.
  static std::vector<row_list> rows_by_clause(const std::vector<bound_clause>& clauses, const batch& rows,
                                              row_list open) {
    std::vector<row_list> all(clauses.size());
    for (std::size_t i = 0; i < clauses.size() && !open.empty(); ++i) {
      const row_set in{rows, &open};
      const column truth = evaluate_lazily(*clauses[i].condition, in);
      all[i] = in.rows_at(rows_set_in(bits_where(truth, true, in.size()), in.size()));
      std::erase_if(open, [&](std::uint32_t row) { return std::binary_search(all[i].begin(), all[i].end(), row); });
    }
    return all;
  }

  /// One column for each value that the clause has, in the table's type.
  [[nodiscard]] batch new_values(const bound_clause& clause, const batch& rows, const row_list& taken) const {
    batch values{.rows = taken.size()};
    for (std::size_t i = 0; i < clause.values.size() && !taken.empty(); ++i) {
      if (!clause.values[i]) continue;
      const column_constraints limits{.length = rules_[i].length, .in_utc = change_.in_utc};
      values.columns.push_back(at_place(
          clause.place, [&] { return limits.admitted(evaluate(clause.values[i], {rows, &taken}), columns_[i]); }));
    }
    return values;
  }

  /// The first column of `pairs` has the positions.
  void change_chunk(const batch& pairs, const batch_writer& write) {
    const std::vector<row_list> taken = rows_by_clause(matched_, pairs, row_range(0, pairs.rows));
    std::vector<batch> values;
    std::vector<std::pair<std::size_t, std::uint32_t>> choices(pairs.rows, {0, no_row});  // Clause, row in its values.
    for (std::size_t i = 0; i < taken.size(); ++i) {
      values.push_back(new_values(matched_[i], pairs, taken[i]));
      for (std::uint32_t at = 0; at < taken[i].size(); ++at) choices[taken[i][at]] = {i, at};
    }
    std::vector<row_list> old_rows(taken.size());
    std::vector<row_list> value_rows(taken.size());
    for (std::size_t pair = 0; pair < pairs.rows; ++pair) {
      const auto [clause, at] = choices[pair];
      const auto position = item_at<std::uint64_t>(pairs.columns[0].buffers().values.data(), pair);
      if (at == no_row || !take_row(position, matched_[clause].action, values[clause], at)) continue;
      old_rows[clause].push_back(removed_.back().rows.back());
      value_rows[clause].push_back(at);
    }
    for (std::size_t i = 0; i < taken.size(); ++i) {
      if (matched_[i].action == merge_action::remove || old_rows[i].empty()) continue;
      batch rows = gather(current_segment(), old_rows[i]);
      auto next = values[i].columns.begin();
      for (std::size_t c = 0; c < columns_.size(); ++c) {
        if (is_unknown(rows.columns[c].type())) rows.columns[c] = typed_nulls(columns_[c].type, rows.rows);
        if (matched_[i].values[c]) rows.columns[c] = gather(*next++, value_rows[i]);
      }
      write(rows);
    }
  }

  /// Removes the row. False if an earlier match has done that, and the same with it.
  bool take_row(std::uint64_t position, merge_action action, const batch& values, std::uint32_t at) {
    if (last_ && last_->position == position) {
      const auto is_same = [&](const column& a, const column& b) {
        return a.is_null(at) == b.is_null(last_->at) && to_string(a.at(at)) == to_string(b.at(last_->at));
      };
      if (action != last_->action || (action == merge_action::update && change_.is_merge) ||
          !std::equal(values.columns.begin(), values.columns.end(), last_->values.columns.begin(), is_same))
        throw_duplicate();
      if (action == merge_action::update && !std::exchange(last_->is_repeated, true)) ++counts_.multi_joined;
      return false;
    }
    // Only an update from a source compares values.
    last_ = {position, action, change_.source && !change_.is_merge ? values : batch{}, at};
    const auto segment = static_cast<std::size_t>(position >> position_row_bits);
    if (removed_.empty() || removed_.back().segment != segment) {
      removed_.push_back({segment, {}});
      segment_rows_.reset();
    }
    removed_.back().rows.push_back(static_cast<std::uint32_t>(position));
    ++(action == merge_action::update ? counts_.updated : counts_.deleted);
    return true;
  }

  /// All columns of the segment of the latest row that was taken.
  const batch& current_segment() {
    if (!segment_rows_) segment_rows_ = open_segment(table_, removed_.back().segment).read();
    return *segment_rows_;
  }

  [[noreturn]] void throw_duplicate() {
    std::vector<std::string> texts;
    for (const column& c : current_segment().columns) {
      const value item = c.at(removed_.back().rows.back());
      texts.push_back(is_null(item) ? "NULL" : shortened(to_string(item)));
    }
    throw_data(fmt::format("Duplicate row detected during DML action: several rows of the source match the row [{}]",
                           shortened(joined(texts, ", "), 200)),
               "keep one of them, such as the one whose ROW_NUMBER among those of its key is 1");
  }

  void insert_other_rows(const batch_writer& write) {
    auto has_match = has_match_.begin();
    for (const batch& rows : source_rows_) {
      throw_if_stopped(run_.ctx);
      row_list open;
      for (std::uint32_t row = 0; row < rows.rows; ++row) {
        if (!*has_match++) open.push_back(row);
      }
      const std::vector<row_list> taken = rows_by_clause(unmatched_, rows, std::move(open));
      for (std::size_t i = 0; i < taken.size(); ++i) {
        if (taken[i].empty()) continue;
        batch added = new_values(unmatched_[i], rows, taken[i]);
        for (std::size_t c = 0; c < columns_.size(); ++c) {
          if (unmatched_[i].values[c]) continue;
          added.columns.insert(added.columns.begin() + static_cast<std::ptrdiff_t>(c),
                               next_numbers(*rules_[c].counter, columns_[c], added.rows));
        }
        counts_.inserted += added.rows;
        write(added);
      }
    }
  }

  transaction& turn_;
  snapshot table_;
  schema columns_;
  std::vector<column_rule> rules_;
  bound_merge change_;
  query_run& run_;
  memory_claim claim_;
  std::vector<bound_clause> matched_;
  std::vector<bound_clause> unmatched_;
  std::vector<batch> source_rows_;  // These two only if a clause inserts.
  std::vector<bool> has_match_;
  std::optional<taken_row> last_;
  std::optional<batch> segment_rows_;
  std::vector<removed_rows> removed_;
  changed_rows counts_;
};

}  // namespace firn::detail
