#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/scan/block_job.hpp>
#include <firn/scan/field_tally.hpp>
#include <firn/scan/outline_numbers.hpp>
#include <firn/scan/scanned_file.hpp>
#include <firn/scan/sparse_blocks.hpp>

namespace firn::detail {

/// Thrown to start a file again, when a bad record made its reader think better of how it is written.
struct revision_needed {};

/// The one pass over a text file. Threads check blocks from the states known so far, and in a load convert them.
/// Then, in file order, the few values that changed a state are replayed on the true states, which gives exactly what
/// one thread would have found.
class text_scan {
 public:
  using findings = block_findings;

  [[FIRN_SMALL]] text_scan(job& call, scanned_file& file, const record_parser& parser, const chunk_reader& reader,
                           const block_job& work)
      : call_(&call), file_(&file), parser_(&parser), layout_(&reader.layout()), work_(&work) {
    if (file.tail) records_ = file.tail->records_before;
    check_width(reader.names().size());
    add_goals(reader.names());
    tallies_.reserve(goals_.size());
    for (const column_goal& goal : goals_) tallies_.emplace_back(goal);
    shapes_ = call.opts.infer_nested_types;
    for (std::size_t i = 0; call.table != nullptr && i < call.table->columns.size(); ++i) {
      shapes_ = shapes_ || !call.table->columns[i].children.empty();
    }
    shapes_ = shapes_ && layout_->self_describing && call.rules.nested != nullptr;
  }

  [[nodiscard]] bool converts() const { return work_->converts(); }
  [[nodiscard]] bool wants_values() const { return converts() || shapes_; }

  /// On any thread.
  findings check(workspace& space, const chunk& place) {
    block_state& block = space.block;
    findings found{.part = {.place = place}, .columns = columns_of(block)};
    const auto unparsed =
        block.bad_records().empty() ? std::nullopt : std::optional(block.bad_records().front().record.begin);
    work_->check(*file_, space, found);
    place_findings(block, found, unparsed);
    if (shapes_) observe_shapes(block, found);
    if (const std::uint64_t memory = call_->spaces.memory_per_thread(); is_too_sparse(block, memory)) {
      found.cuts = sparse_cuts(block, memory);
    }
    if (!layout_->self_describing) found.outlines.collect(block, place.begin - layout_->first_byte);
    return found;
  }

  /// In file order. Returns false, and changes nothing, if the block must be checked again from the true states.
  bool accept(findings& found, const file_position& at) {
    const std::scoped_lock lock(mutex_);
    if (!is_still_valid(found)) return false;
    if (found.bad_rows != 0)
      add_problems(found.bad_rows, std::move(found.problems), at, records_, found.first_unparsed);
    const std::vector<std::size_t> fields = fields_of(found.columns);
    for (const changing_value& told : found.changing) {
      field_tally& tally = tallies_[fields[told.column]];
      if (state_ptr next = tally.state->after(told.text, told.kind, tally.goal->rules.spelled)) {
        tally.advance(std::move(next), told.text, at.line == 0 ? 0 : at.line + told.line);
      }
    }
    outlines_.append(found.outlines);
    add_counts(found, fields);
    return true;
  }

  /// In file order: gives a block's problems their place in the file. `unparsed` is the first that the parser found.
  [[FIRN_SMALL]] void add_problems(std::size_t bad_rows, std::vector<diagnostic> problems, const file_position& at,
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
      call_->rules.nested->observe(tally.shape, text, call_->rules.lattice.start);
    }
  }

  [[FIRN_SMALL]] void finish() {
    file_->profile.fields.reserve(tallies_.size());
    file_->goals.reserve(tallies_.size());
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      const field_tally& tally = tallies_[i];
      outlines_.add_note(i, *tally.goal, *tally.state, file_->profile.notes);
      file_->states.push_back(tally.state);
      file_->profile.fields.push_back(tally.profile(field_origin::text));
      if (tally.shape) {
        file_->profile.fields.back().children =
            call_->rules.nested->children(*tally.shape, file_->profile.mixed_as_text);
      }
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
    const auto is_new = [&](const std::string& name) { return !named_.contains(name); };
    for (const std::string& name : names) {
      if (!is_new(name)) continue;
      return call_->goals.make(names, 0, *layout_, file_->overrides, is_new, [&](column_goal&& goal) {
        const column_goal& kept = goals_.emplace_back(std::move(goal));
        named_.emplace(kept.own_name, named_goal{&kept});
      });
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

  void place_findings(block_state& block, findings& found, std::optional<std::uint32_t> unparsed) const {
    line_finder lines(block.text(), layout_->line_end);
    for (changing_value& told : found.changing) told.line = lines.lines_before(block.record(told.row).begin);
    found.part.rows = block.rows();
    const std::vector<bad_record>& bad = block.bad_records();
    found.bad_rows = bad.size();
    if (bad.empty()) return;
    for (std::size_t i = 0; i < bad.size() && !found.first_unparsed; ++i) {
      if (bad[i].record.begin == unparsed) found.first_unparsed = i;
    }
    const std::size_t wanted = std::max<std::size_t>(call_->opts.max_errors_kept, found.first_unparsed.value_or(0) + 1);
    found.problems = placed_problems(block, found.part.place.begin, layout_->line_end, wanted);
  }

  void observe_shapes(const block_state& block, findings& found) const {
    found.shapes = std::vector<shape_ptr>(block.width());
    for (std::size_t i = 0; i < block.width(); ++i) {
      const cells column = block.column(i);
      for (std::size_t cell = 0; cell < column.size; ++cell) {
        if (column.kind(cell) >= cell_kind::object)
          call_->rules.nested->observe(found.shapes[i], column.raw(cell), call_->rules.lattice.start);
      }
    }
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
    for (const changing_value& told : found.changing) {
      const column_goal& goal = *found.columns[told.column].goal;
      state_ptr& state = states[told.column];
      if (!state) continue;
      if (state_ptr next = state->after(told.text, told.kind, goal.rules.spelled)) state = std::move(next);
      if (!goal.reading(*state, false)) return false;
    }
    return true;
  }

  [[FIRN_SMALL]] void offer_revision(const diagnostic& first_bad_record) {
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
    std::vector<std::uint64_t> fresh;  // A row and a column in each.
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!layout_->self_describing) {
        fields[i] = i;
        continue;
      }
      fields[i] = columns[i].cells == 0 ? no_field : goal_named(columns[i].goal->own_name).field;
      if (columns[i].cells != 0 && fields[i] == no_field) fresh.push_back((columns[i].first_row << 32U) | i);
    }
    std::sort(fresh.begin(), fresh.end());
    for (const std::uint64_t both : fresh) {
      const auto i = static_cast<std::uint32_t>(both);
      fields[i] = field_of(goal_named(columns[i].goal->own_name));
    }
    return fields;
  }

  void add_counts(findings& found, std::span<const std::size_t> fields) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i] == no_field) continue;
      const checked_column& own = found.columns[i];
      field_tally& tally = tallies_[fields[i]];
      tally.values += own.cells - own.nulls - own.markers - own.rescued.size();
      tally.markers += own.markers;
      if (shapes_ && found.shapes[i]) call_->rules.nested->merge(tally.shape, *found.shapes[i]);
    }
    for (staged_column& kept : found.part.columns) {
      if (!is_early_added(kept.field)) kept.field = fields[kept.field];
    }
    found.part.records_before = records_;
    records_ += found.part.rows + found.bad_rows;
    file_->profile.rows += found.part.rows;
    for (const std::uint32_t cut : found.cuts) {
      found.part.end_row = cut;
      file_->chunks.push_back(found.part);
      found.part.first_row = cut;
    }
    found.part.end_row = found.part.rows;
    if (found.part.rows != 0) file_->chunks.push_back(std::move(found.part));
  }

  job* call_;
  scanned_file* file_;
  const record_parser* parser_;
  const record_layout* layout_;
  const block_job* work_;
  bool shapes_ = false;

  std::mutex mutex_;  // Guards the members below.
  std::deque<column_goal> goals_;
  string_map<named_goal> named_;
  std::vector<field_tally> tallies_;
  outline_numbers outlines_;
  std::uint64_t records_ = 0;
  bool offered_ = false;
};

}  // namespace firn::detail
