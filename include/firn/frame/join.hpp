#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/choices.hpp>
#include <firn/frame/key_table.hpp>
#include <firn/frame/plan.hpp>

namespace firn::detail {

/// The right side of a join, by its keys. Batches of both sides hold keys first, then the columns that are read.
struct join_table {
  join_table(std::size_t key_count, query_run& run) : numbers(key_count), claim(run, "join") {}

  void build(const row_stream& right, const std::vector<type>& types, query_run& run) {
    std::vector<batch> held;
    row_list key_of_row;
    std::uint64_t bytes = 0;
    drain(right, run, [&](const batch& more) {
      const row_list found = numbers.add(more.columns, more.rows);
      key_of_row.insert(key_of_row.end(), found.begin(), found.end());
      held.push_back(more);
      bytes += (2 * weight_of(more)) + (12 * more.rows);
      claim.set(bytes + numbers.bytes());
      return true;
    });
    rows = stacked(held, types);
    first_row.assign(numbers.size(), no_row);
    next_row.resize(rows.rows);
    for (auto row = static_cast<std::uint32_t>(rows.rows); row-- > 0;) {
      const auto is_null = [&](std::size_t key) { return rows.columns[key].is_null(row); };
      if (std::any_of(strict_keys.begin(), strict_keys.end(), is_null)) continue;
      next_row[row] = std::exchange(first_row[key_of_row[row]], row);
    }
  }

  /// Pairs rows a chunk at a time, so that a row with many matches takes no more memory.
  [[nodiscard]] bool probe(const batch& left, const query_run& run, const batch_taker& take) const {
    const row_list found = numbers.find(left.columns, left.rows);
    std::vector<bool> matched(left.rows);
    row_list lefts;
    row_list rights;
    for (std::uint32_t row = 0; row < left.rows; ++row) {
      // A left join ends each row's candidates with `no_row`, which stays if none of them passes.
      for (std::uint32_t match = found[row] == no_row ? no_row : first_row[found[row]];; match = next_row[match]) {
        if (match != no_row || keeps_unmatched) {
          lefts.push_back(row);
          rights.push_back(match);
        }
        if (lefts.size() == chunk_rows) {
          throw_if_stopped(run.ctx);
          if (!pass_on(left, std::exchange(lefts, {}), std::exchange(rights, {}), matched, take)) return false;
        }
        if (match == no_row) break;
      }
    }
    return pass_on(left, lefts, rights, matched, take);
  }

  std::vector<std::size_t> strict_keys;  ///< See `join_keys`.
  key_table numbers;
  memory_claim claim;
  batch rows;
  row_list first_row;
  row_list next_row;
  std::vector<std::pair<bool, std::size_t>> reads;  ///< Whether each is from the right, and its place in that batch.
  terms conditions;                                 ///< Over the reads.
  bool keeps_unmatched = false;

 private:
  [[nodiscard]] batch paired(const batch& left, const row_list& lefts, const row_list& rights) const {
    batch pairs{.rows = lefts.size()};
    for (const auto& [from_right, place] : reads) {
      pairs.columns.push_back(from_right ? gather_or_null(rows.columns[place], rights)
                                         : gather(left.columns[place], lefts));
    }
    return pairs;
  }

  bool pass_on(const batch& left, const row_list& lefts, const row_list& rights, std::vector<bool>& matched,
               const batch_taker& take) const {
    const batch pairs = paired(left, lefts, rights);
    row_list candidates = row_range(0, pairs.rows);
    std::erase_if(candidates, [&](std::uint32_t pair) { return rights[pair] == no_row; });
    if (!conditions.empty()) {
      if (const auto passing = rows_passing(conditions, gather(pairs, candidates)))
        candidates = row_set{pairs, &candidates}.rows_at(*passing);
    }
    row_list kept;
    auto next = candidates.begin();
    for (std::uint32_t pair = 0; pair < pairs.rows; ++pair) {
      const bool passes = next != candidates.end() && *next == pair;
      if (passes || (rights[pair] == no_row && !matched[lefts[pair]])) kept.push_back(pair);
      if (!passes) continue;
      matched[lefts[pair]] = true;
      ++next;
    }
    return kept.empty() || take(kept.size() == pairs.rows ? pairs : gather(pairs, kept));
  }
};

/// What the rows of a join's two sides are paired by. Each side's are over its own columns.
struct join_keys {
  terms left{};
  terms right{};
  std::vector<std::size_t> strict{};  ///< Those in which a NULL matches nothing.
};

/// The `a = b` within `a IS NOT DISTINCT FROM b`, as that is bound. Null for any other condition.
inline term null_safe_equality(const term& condition) {
  const terms& parts = condition->arguments;
  if (!condition->is_call("COALESCE") || parts.size() != 2 || !parts[0]->is_call("=") || !parts[1]->is_call("AND") ||
      parts[1]->arguments.size() != 2)
    return nullptr;
  for (std::size_t i = 0; i < 2; ++i) {
    const term& side = parts[0]->arguments[i];
    const term& test = parts[1]->arguments[i];
    if (!test->is_call("IS NULL")) return nullptr;
    const std::string tested = fingerprint(test->arguments[0]);
    if (tested != fingerprint(side) && !(side->is_cast() && tested == fingerprint(side->arguments[0]))) return nullptr;
  }
  return parts[0];
}

class join_plan final : public plan {
 public:
  join_plan(const plan_ptr& left, const plan_ptr& right, const term& condition, join_kind kind)
      : plan({left, right}), width_(left->columns().size()), right_columns_(right->columns().star()), kind_(kind) {
    scope both_sides = left->columns();
    both_sides.insert(both_sides.end(), right->columns().begin(), right->columns().end());
    set_columns(std::move(both_sides));
    conditions_ = bind_conditions(condition, columns(), "a join");
    for (const term& each : conditions_) {
      if (!take_as_key(each, keys_) && !(each->folded && each->folded->at(0) == value(true))) others_.push_back(each);
    }
  }

  std::string sql(sql_steps& steps) const override {
    std::vector<std::string> names = quoted_columns(input(0).columns(), "l.");
    for (std::string& name : quoted_columns(input(1).columns(), "r.")) names.push_back(std::move(name));
    const std::string left = from(steps, 0);
    return fmt::format("{} FROM {} AS l {}JOIN {} AS r ON {}", sql_select(names, columns()), left,
                       kind_ == join_kind::left ? "LEFT " : "", from(steps, 1),
                       joined(sql_texts(conditions_, steps.printer(names)), " AND "));
  }

 private:
  [[nodiscard]] bool is_left(const term& t) const { return reads_only(t, 0, width_); }
  [[nodiscard]] bool is_right(const term& t) const { return reads_only(t, width_, columns().size()); }
  [[nodiscard]] term in_right(const term& t) const { return substituted(t, right_columns_, width_); }

  /// True if the keys say all that the condition does. Numbers that no one type holds, and text or a VARIANT against a
  /// number, get keys that only narrow the pairs down.
  bool take_as_key(const term& condition, join_keys& keys) const {
    const term null_safe = null_safe_equality(condition);
    const term& equality = null_safe ? null_safe : condition;
    if (!equality->is_call("=")) return false;
    term a = equality->arguments[0];
    term b = equality->arguments[1];
    if (!is_left(a)) std::swap(a, b);
    if (!is_left(a) || !is_right(b)) return false;
    const type common = *common_type(a->type, b->type);
    const bool too_wide =
        common.kind == kind::number && whole_digits(common) < std::max(whole_digits(a->type), whole_digits(b->type));
    const bool is_exact = !too_wide && is_nested(a->type.kind) == is_nested(b->type.kind);
    if (!null_safe) keys.strict.push_back(keys.left.size());
    keys.left.push_back(cast_term(a, is_exact ? common : type::real()));
    keys.right.push_back(in_right(cast_term(b, is_exact ? common : type::real())));
    return is_exact && !null_safe;
  }

  row_stream start(const row_request& request, query_run& run) const override {
    join_keys keys = keys_;
    row_request left;
    row_request right;
    row_request rest{request.outputs};
    terms shown = conditions_;
    for (const term& each : request.conditions) {
      // A key is computed for every row of its side, as is the first condition on a cross join.
      const bool sees_all = keys.left.empty() && others_.empty() && rest.conditions.empty();
      const bool may_be_key =
          kind_ == join_kind::inner && !is_left(each) && !is_right(each) && (sees_all || !can_fail(each));
      // Pushed down, it also sees rows that match nothing.
      if (!can_fail(each) && is_left(each)) {
        left.conditions.push_back(each);
      } else if (!can_fail(each) && is_right(each) && kind_ == join_kind::inner) {
        right.conditions.push_back(in_right(each));
      } else if (may_be_key && take_as_key(each, keys)) {
        shown.push_back(each);
      } else {
        rest.conditions.push_back(each);
      }
    }
    left.outputs = keys.left;
    right.outputs = keys.right;
    return answered(rest, run, is_read, [&](const terms& reads) -> row_stream {
      run.note(fmt::format("{}{} join on {}", kind_ == join_kind::left ? "left " : "",
                           left.outputs.empty() ? "loop" : "hash", listed(shown, " AND ")));
      const auto table = std::make_shared<join_table>(left.outputs.size(), run);
      term_slots all;
      for (const term& read : reads) all.slot(read);
      table->conditions = split_request({{}, others_}, all, is_read).conditions;
      table->strict_keys = keys.strict;
      table->keeps_unmatched = kind_ == join_kind::left;
      for (const term& read : all.items()) {
        terms& side = is_left(read) ? left.outputs : right.outputs;
        table->reads.emplace_back(!is_left(read), side.size());
        side.push_back(is_left(read) ? read : in_right(read));
      }
      row_stream probes = input(0).open(left, run);
      table->build(input(1).open(right, run), types_of(right.outputs), run);
      return {probes.parts, [read = std::move(probes.read), table, &run](std::size_t part, const batch_taker& take) {
                return read(part, [&](const batch& rows) { return table->probe(rows, run, take); });
              }};
    });
  }

  std::size_t width_;  // Of the left side.
  terms right_columns_;
  join_kind kind_;
  terms conditions_;
  join_keys keys_;
  terms others_;
};

}  // namespace firn::detail
