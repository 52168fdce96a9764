#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/infer/added_fields.hpp>
#include <firn/infer/block_convert.hpp>
#include <firn/infer/field_tally.hpp>
#include <firn/infer/scanned_file.hpp>

namespace firn::detail {

/// Thrown to start a file again, when a bad record made its reader think better of how it is written.
struct revision_needed {};

/// The one pass over a text file. Threads check blocks from the states known so far, and convert them if there is a
/// keeper. Then, in file order, the few values that told something new are replayed on the true states, which gives
/// exactly what one thread would have found.
class text_scan {
 public:
  /// What a thread found in one block.
  struct findings {
    piece part{};
    std::vector<checked_column> columns{};
    std::vector<telling_value> telling{};
    std::vector<std::optional<nested_shape>> shapes{};
    std::size_t bad_rows = 0;
    std::vector<diagnostic> problems{};
    std::optional<std::size_t> first_unparsed{};  ///< Among `problems`.
  };

  text_scan(job& call, scanned_file& file, const record_parser& parser, const chunk_reader& reader,
            const batch_keeper& keep)
      : call_(&call), file_(&file), parser_(&parser), layout_(&reader.layout()), keep_(&keep) {
    check_width(reader.names().size());
    add_goals(reader.names());
    for (const column_goal& goal : goals_) tallies_.emplace_back(goal);
    shapes_ = layout_->self_describing &&
              (call.opts.infer_nested_types || std::any_of(call.table.columns.begin(), call.table.columns.end(),
                                                           [](const field& f) { return !f.children.empty(); }));
  }

  [[nodiscard]] bool wants_values() const { return *keep_ || shapes_; }

  /// On any thread.
  findings check(workspace& space, const chunk& place) {
    block_state& block = space.block;
    findings found{.part = {.place = place}, .columns = columns_of(block)};
    const auto unparsed =
        block.bad_records().empty() ? std::nullopt : std::optional(block.bad_records().front().record.begin);
    refuse(block, found, rows_with_refused_nulls(block, found.columns, absent_required(found.columns)));
    refuse(block, found, rows_with_long_values(block, found.columns));
    for (;;) {
      block_check pass(block, found.columns, call_->table.policy.rescues, *keep_ ? &space.memory : nullptr);
      pass.run();
      if (!pass.bad_rows.empty()) {
        refuse(block, found, std::move(pass.bad_rows));
        continue;
      }
      found.telling = std::move(pass.telling);
      place_findings(block, found, unparsed);
      if (shapes_) observe_shapes(block, found);
      if (*keep_ && block.rows() != 0) keep(space, pass, found);
      return found;
    }
  }

  /// In file order. Returns false, and changes nothing, if the block must be checked again from the true states.
  bool accept(findings& found, const file_position& at) {
    const std::scoped_lock lock(mutex_);
    if (!is_still_valid(found)) return false;
    add_problems(found.bad_rows, std::move(found.problems), at, records_, found.first_unparsed);
    const std::vector<std::size_t> fields = fields_of(found.columns);
    for (const telling_value& told : found.telling) {
      field_tally& tally = tallies_[fields[told.column]];
      if (state_ptr next = tally.state->after(told.text, told.kind, tally.goal->rules.spelled)) {
        tally.advance(std::move(next), told.text, at.line == 0 ? 0 : at.line + told.line);
      }
    }
    add_counts(found, fields);
    return true;
  }

  /// In file order: gives a block's problems their place in the file. `unparsed` is the first that the parser found.
  void add_problems(std::size_t bad_rows, std::vector<diagnostic> problems, const file_position& at,
                    std::uint64_t records_before, std::optional<std::size_t> unparsed = 0) {
    for (diagnostic& problem : problems) {
      problem.line = at.line == 0 ? 0 : problem.line + at.line;
      problem.row = at.line == 0 ? 0 : problem.row + records_before + 1;
    }
    if (unparsed && !problems.empty()) offer_revision(problems[*unparsed]);
    add_bad_rows(*call_, file_->profile, bad_rows, std::move(problems));
  }

  /// For a sample: one cell outside any block.
  void observe(const std::string& name, std::size_t position, std::string_view text, cell_kind kind,
               std::uint64_t line) {
    if (layout_->self_describing) add_goals({&name, 1});
    field_tally& tally = tallies_[layout_->self_describing ? field_of(goal_named(name)) : position];
    if (!tally.observe(text, kind, line)) {
      diagnostic problem = tally.goal->misfit(text, kind);
      problem.line = line;
      add_bad_rows(*call_, file_->profile, 1, {std::move(problem)});
    } else if (shapes_ && kind >= cell_kind::object) {
      (tally.shape ? *tally.shape : tally.shape.emplace()).observe(nested_view(text));
    }
  }

  void finish() {
    for (const field_tally& tally : tallies_) {
      file_->profile.fields.push_back(tally.profile(field_origin::text));
      file_->goals.push_back(*tally.goal);
    }
  }

 private:
  static constexpr std::size_t no_field = SIZE_MAX;

  struct named_goal {
    const column_goal* goal = nullptr;
    std::size_t field = no_field;  ///< Set once a verified row has it.
  };

  void check_width(std::size_t width) const {
    if (width > call_->opts.max_columns) throw too_many_columns(call_->opts, layout_->self_describing);
  }

  /// Makes goals for the names that have none.
  void add_goals(std::span<const std::string> names) {
    if (std::all_of(names.begin(), names.end(), [&](const std::string& name) { return named_.contains(name); })) return;
    for (column_goal& goal : call_->goals_for(names, 0, *layout_, file_->pins)) {
      if (named_.contains(goal.own_name)) continue;
      const column_goal& kept = goals_.emplace_back(std::move(goal));
      named_.emplace(kept.own_name, named_goal{&kept});
    }
  }

  named_goal& goal_named(const std::string& name) { return named_.find(name)->second; }

  std::size_t field_of(named_goal& entry) {
    if (entry.field != no_field) return entry.field;
    check_width(tallies_.size() + 1);
    tallies_.emplace_back(*entry.goal);
    return entry.field = tallies_.size() - 1;
  }

  /// The true state of a block's column.
  const state_ptr& state_of(const column_goal& goal, std::size_t position) {
    const std::size_t field = layout_->self_describing ? goal_named(goal.own_name).field : position;
    return field == no_field ? goal.start : tallies_[field].state;
  }

  std::vector<checked_column> columns_of(const block_state& block) {
    check_width(block.width());
    std::vector<checked_column> columns(block.width());
    const std::scoped_lock lock(mutex_);
    add_goals(block.names());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].goal = layout_->self_describing ? goal_named(block.names()[i]).goal : &goals_[i];
      columns[i].before = state_of(*columns[i].goal, i);
    }
    return columns;
  }

  /// A NOT NULL column that no record of the block has, and that the file's path does not give either.
  [[nodiscard]] std::string absent_required(std::span<const checked_column> columns) const {
    const target_table& table = call_->table;
    const bool added = call_->opts.partitions != partitions::none || !call_->opts.include_metadata.empty();
    for (std::size_t i = 0; i < table.columns.size() && layout_->self_describing; ++i) {
      if (table.allows_nulls(i) || (added && is_added_column(*call_, *file_, i))) continue;
      if (std::none_of(columns.begin(), columns.end(), [&](const checked_column& c) { return c.goal->column == i; })) {
        return table.columns[i].name;
      }
    }
    return {};
  }

  static void refuse(block_state& block, findings& found, std::vector<bad_row> rows) {
    if (rows.empty()) return;
    std::vector<std::uint32_t>& round = found.part.refused.emplace_back();
    for (const bad_row& bad : rows) round.push_back(bad.row);
    reject_rows(block, std::move(rows));
  }

  void place_findings(block_state& block, findings& found, std::optional<std::uint32_t> unparsed) const {
    line_finder lines(block.text(), layout_->line_end);
    for (telling_value& told : found.telling) told.line = lines.lines_before(block.record(told.row).begin);
    const auto& bad = block.bad_records();
    const auto first =
        std::find_if(bad.begin(), bad.end(), [&](const bad_record& b) { return b.record.begin == unparsed; });
    if (first != bad.end()) found.first_unparsed = static_cast<std::size_t>(first - bad.begin());
    found.bad_rows = bad.size();
    const std::size_t wanted = std::max<std::size_t>(call_->opts.max_errors_kept, found.first_unparsed.value_or(0) + 1);
    found.problems = placed_problems(block, found.part.place.begin, layout_->line_end, wanted);
    found.part.rows = block.rows();
    for (std::size_t i = 0; i < found.columns.size(); ++i) {
      if (!found.columns[i].rescued.empty()) found.part.rescued.emplace_back(i, found.columns[i].rescued);
    }
  }

  static void observe_shapes(const block_state& block, findings& found) {
    found.shapes.resize(block.width());
    for (std::size_t i = 0; i < block.width(); ++i) {
      const cells column = block.column(i);
      std::optional<nested_shape>& shape = found.shapes[i];
      for (std::size_t cell = 0; cell < column.size; ++cell) {
        if (column.kind(cell) >= cell_kind::object)
          (shape ? *shape : shape.emplace()).observe(nested_view(column.raw(cell)));
      }
    }
  }

  /// A block that is nearly all NULL waits for the second pass: its keys may be data, and the file be refused.
  void keep(workspace& space, block_check& pass, findings& found) const {
    const block_state& block = space.block;
    std::vector<conversion> wanted;
    std::size_t present = 0;
    for (std::size_t i = 0; i < found.columns.size(); ++i) {
      const checked_column& own = found.columns[i];
      present += own.cells;
      if (own.cells == 0) continue;
      wanted.push_back(
          {block.column(i), own.goal->reading(*own.after, own.markers != 0).value_or(candidate{}), &own.goal->rules});
      found.part.columns.push_back({i, wanted.back().as});
    }
    if (!found.part.rescued.empty() || wanted.size() * block.rows() > (64 * present) + (1U << 20U))
      return found.part.columns.clear();
    for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i].done = pass.converted(found.part.columns[i].field);
    const batch rows{block.rows(), convert_block(wanted, block.rows(), space.memory)};
    found.part.receipt = as_keeper([&] { return (*keep_)(rows); });
  }

  /// What is refused depends on the values before it, so a block that began from older states may be wrong.
  bool is_still_valid(const findings& found) {
    const bool refused = !found.part.refused.empty() || !found.part.rescued.empty();
    std::vector<state_ptr> states(found.columns.size());
    for (std::size_t i = 0; i < states.size(); ++i) {
      const checked_column& own = found.columns[i];
      if (!own.goal->can_refuse() || own.before == state_of(*own.goal, i)) continue;
      if (refused) return false;
      states[i] = state_of(*own.goal, i);
    }
    return std::all_of(found.telling.begin(), found.telling.end(), [&](const telling_value& told) {
      const column_goal& goal = *found.columns[told.column].goal;
      state_ptr& state = states[told.column];
      if (state_ptr next = state ? state->after(told.text, told.kind, goal.rules.spelled) : nullptr)
        state = std::move(next);
      return !state || goal.reading(*state, false);
    });
  }

  void offer_revision(const diagnostic& first_bad_record) {
    constexpr std::size_t most_revisions = 4;
    if (std::exchange(offered_, true) || file_->revisions.size() == most_revisions ||
        !parser_->revised(first_bad_record))
      return;
    file_->revisions.push_back(first_bad_record);
    throw revision_needed{};
  }

  /// For each column of a block, its field. New ones come in the order in which good rows brought them.
  std::vector<std::size_t> fields_of(std::span<const checked_column> columns) {
    std::vector<std::size_t> fields(columns.size());
    std::iota(fields.begin(), fields.end(), 0);
    if (!layout_->self_describing) return fields;
    std::vector<std::pair<std::size_t, std::size_t>> order;
    for (const std::size_t i : fields) order.emplace_back(columns[i].first_row, i);
    std::sort(order.begin(), order.end());
    for (const auto& [row, i] : order)
      fields[i] = columns[i].cells == 0 ? no_field : field_of(goal_named(columns[i].goal->own_name));
    return fields;
  }

  void add_counts(findings& found, std::span<const std::size_t> fields) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i] == no_field) continue;
      const checked_column& own = found.columns[i];
      field_tally& tally = tallies_[fields[i]];
      tally.values += own.cells - own.nulls - own.markers - own.rescued.size();
      tally.markers += own.markers;
      if (shapes_ && found.shapes[i]) (tally.shape ? *tally.shape : tally.shape.emplace()).merge(*found.shapes[i]);
    }
    for (kept_column& kept : found.part.columns) kept.field = fields[kept.field];
    found.part.records_before = records_;
    records_ += found.part.rows + found.bad_rows;
    file_->profile.rows += found.part.rows;
    if (found.part.rows != 0) file_->pieces.push_back(std::move(found.part));
  }

  job* call_;
  scanned_file* file_;
  const record_parser* parser_;
  const record_layout* layout_;
  const batch_keeper* keep_;
  bool shapes_ = false;

  std::mutex mutex_;  // Guards the members below.
  std::deque<column_goal> goals_;
  string_map<named_goal> named_;
  std::vector<field_tally> tallies_;
  std::uint64_t records_ = 0;
  bool offered_ = false;
};

}  // namespace firn::detail
