#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/convert/block_convert.hpp>
#include <firn/stream/field_settings.hpp>

namespace firn::detail {

/// Checks and converts the wanted columns of a text file's blocks, each block in its final form.
class block_converter {
 public:
  /// What the blocks before have shown. It changes a few times in a file, and is a new one each time.
  using states_ptr = std::shared_ptr<const std::vector<field_progress>>;

  block_converter(const job& call, wanted_fields wanted, file_top& top)
      : call_(&call), wanted_(std::move(wanted)), line_end_(top.chunks().layout().line_end) {
    const record_layout& layout = top.chunks().layout();
    const bool has_header =
        std::any_of(layout.names.begin(), layout.names.end(), [](const auto& name) { return !name.empty(); });
    const std::vector<std::string>& names =
        layout.self_describing ? top.records(file_top::usual_size).names() : top.chunks().names();
    fields_ = layout.self_describing ? wanted_.find(names) : wanted_.require(names, has_header);
    options shared = call.opts;
    shared.columns.clear();
    std::vector<field_progress> first;
    for (std::size_t i = 0; i < size(); ++i) {
      const auto own_name = fields_[i] != wanted_fields::none ? std::optional(names[fields_[i]]) : std::nullopt;
      const auto goal =
          settings_.emplace_back(call, shared, wanted_[i], own_name.value_or(wanted_[i].name), layout).open_goal();
      first.push_back({goal, goal->start, own_name});
    }
    settle_from(top, first);
    start_ = std::make_shared<const std::vector<field_progress>>(std::move(first));
  }

  [[nodiscard]] std::size_t size() const { return wanted_.size(); }
  [[nodiscard]] std::span<const std::size_t> fields() const { return fields_; }
  [[nodiscard]] const states_ptr& start() const { return start_; }
  [[nodiscard]] bool has(const std::vector<field_progress>& known, std::size_t index) const {
    return known[index].own_name || wanted_.in_path(index);
  }

  /// On any thread. `known` is replaced if the block tells something new. Lines and rows count from the block's start.
  found_rows convert(block_state& block, std::uint64_t offset, states_ptr& known) const {
    if (block.width() > call_->opts.max_columns) throw too_many_columns(call_->opts, true);
    block.keep_columns(block.typed ? keys_in(block, known) : fields_);
    found_rows found;
    while (!try_rows(block, known, found.good)) continue;
    if (block.bad_records().empty()) return found;
    found.bad_rows = block.bad_records().size();
    found.before_problem = block.bad_records().front().rows_before;
    found.problems = placed_problems(block, offset, line_end_, std::max<std::size_t>(call_->opts.max_errors_kept, 1));
    return found;
  }

 private:
  struct conversion_job {
    static constexpr bool converts = true;
    using converter = std::unique_ptr<column_converter>;

    const block_converter* rows;
    const checked_column* first;
    arena* memory;

    [[nodiscard]] converter start(const cells& column, const checked_column& own) const {
      const cell_reading how = rows->reading_of(static_cast<std::size_t>(&own - first), *own.goal, *own.before);
      converter made = std::make_unique<column_converter>(column, how, *memory, true);
      return made->has_kernel() ? std::move(made) : nullptr;
    }
  };

  static field_progress& changed(states_ptr& known, std::size_t index) {
    auto copy = std::make_shared<std::vector<field_progress>>(*known);
    known = copy;
    return (*copy)[index];
  }

  /// A spelling that the first 64 KB leave open is settled by the first megabyte, or else by the other columns.
  void settle_from(file_top& top, std::vector<field_progress>& fields) {
    constexpr std::size_t long_top = std::size_t{1} << 20U;
    for (const std::size_t bytes : {file_top::usual_size, long_top}) {
      const block_state& block = top.records(bytes);
      std::vector<std::pair<std::size_t, state_ptr>> open;
      for (std::size_t i = 0; i < size(); ++i) {
        const kind of = settings_[i].declared().kind;
        const bool has_spellings = is_numeric(of) || of == kind::date || is_timestamp(of);
        if (fields_[i] == wanted_fields::none || !has_spellings || fields[i].settled != spelling::none) continue;
        const state_ptr seen = state_after(*fields[i].goal, block.column(fields_[i]), false);
        shown_spelling(seen->candidates()) == spelling::undecided ? void(open.emplace_back(i, seen))
                                                                  : void(fields[i].settle(*seen));
      }
      if (!open.empty() && bytes != long_top) continue;
      const spelling_vote others = open.empty() ? spelling_vote{} : vote_in(*call_, top, block);
      for (const auto& [i, seen] : open) fields[i].settle(*seen, others);
      for (std::size_t i = 0; i < size(); ++i) {
        if (!settings_[i].has_spare_scale) continue;
        settings_[i].least_scale =
            fields_[i] == wanted_fields::none ? 0 : written_scale(block.column(fields_[i]), fields[i].settled);
      }
      return;
    }
  }

  /// Where records name their fields, the first key that matches a wanted column stays its key.
  std::vector<std::size_t> keys_in(const block_state& block, states_ptr& known) const {
    const auto is_open = [](const field_progress& own) { return !own.own_name; };
    std::vector<std::size_t> found(size(), wanted_fields::none);
    if (std::any_of(known->begin(), known->end(), is_open)) found = wanted_.find(block.names());
    for (std::size_t i = 0; i < size(); ++i) {
      if (const auto& key = (*known)[i].own_name) {
        found[i] = block.find_column(*key).value_or(wanted_fields::none);
      } else if (found[i] != wanted_fields::none) {
        changed(known, i).own_name = block.names()[found[i]];
      }
    }
    return found;
  }

  [[nodiscard]] cell_reading reading_of(std::size_t index, const column_goal& goal, const column_state& state) const {
    return {goal.reading(state, false).value_or(candidate{}), &goal.rules, &state, settings_[index].make_reader()};
  }

  /// Returns false if it has settled a spelling or refused rows, and must be called again.
  bool try_rows(block_state& block, states_ptr& known, streamed_rows& out) const {
    std::vector<checked_column> columns;
    for (const field_progress& own : *known) columns.push_back({own.goal.get(), own.state});
    arena memory(arena::from::heap);
    block_check pass(block, std::span(columns), conversion_job{this, columns.data(), &memory});
    pass.run();
    if (settles(pass.changing, known)) return false;
    if (!pass.bad_rows.empty()) {
      for (bad_row& bad : pass.bad_rows) explain(bad.problem, *known);
      reject_rows(block, std::move(pass.bad_rows));
      return false;
    }
    std::vector<conversion> tasks;
    for (std::size_t i = 0; i < size(); ++i) {
      tasks.push_back(
          {block.column(i), reading_of(i, *columns[i].goal, *columns[i].after), std::move(pass.converter_of(i))});
    }
    if (!fit_members(block, *known, convert_block(tasks, block.rows(), memory), out)) return false;
    for (std::size_t i = 0; i < size(); ++i) {
      if (columns[i].after != columns[i].before) changed(known, i).state = columns[i].after;
    }
    return true;
  }

  /// The first value for which the spelling matters settles it, if the top has not.
  static bool settles(const std::vector<changing_value>& values, states_ptr& known) {
    if (values.empty()) return false;
    std::vector<field_progress> fields = *known;
    for (const changing_value& told : values) {
      field_progress& own = fields[told.column];
      if (state_ptr next = own.state->after(told.text, told.kind, own.goal->rules.spelled)) own.state = std::move(next);
      if (!own.settle(*own.state)) continue;
      own.state = (*known)[told.column].state;
      changed(known, told.column) = own;
      return true;
    }
    return false;
  }

  /// Words a misfit for a member, and for a value that only the settled spelling refuses.
  void explain(diagnostic& problem, const std::vector<field_progress>& known) const {
    std::size_t index = 0;
    while (wanted_[index].name != problem.column) ++index;
    const column_goal& open = *settings_[index].open_goal();
    const state_ptr alone = open.start->after(problem.value, cell_kind::bare, open.rules.spelled);
    const bool contradicts = is_settled(known[index].settled) && !open.rules.spelled.json && alone &&
                             open.reading(*alone, false) && is_settled(shown_spelling(alone->candidates())) &&
                             shown_spelling(alone->candidates()) != known[index].settled;
    if (contradicts) {
      const bool mark = is_decimal_mark(known[index].settled);
      problem.reason = mark ? "earlier values were read with the other decimal mark"
                            : "its day and month are in another order than before";
      problem.option = mark ? "DECIMAL_SEPARATOR" : "DATE_FORMAT";
      problem.remedy = "if it is right, set " + problem.option;
    } else if (wanted_[index].is_member() && problem.option == "ON_ERROR") {
      if (!alone || !open.reading(*alone, false)) problem.reason.clear();
      problem.remedy = "correct the value, or change the member's type";
    }
    problem.column = known[index].own_name.value_or(problem.column);
    wanted_.name_member(index, problem);
  }

  bool fit_members(block_state& block, const std::vector<field_progress>& known, std::vector<column> made,
                   streamed_rows& out) const {
    out = {block.rows()};
    wanted_fields::refusals refused;
    for (std::size_t i = 0; i < size(); ++i) {
      column values = known[i].own_name ? std::move(made[i]) : wanted_.without_field(i, block.rows());
      out.columns.push_back({.values = std::move(values), .least_scale = settings_[i].least_scale});
      wanted_.fit(i, out.columns.back(), refused, [&](std::size_t row, diagnostic& problem) {
        const cells column = block.column(i);
        const std::size_t at = cell_of_row(column, row);
        problem.column = known[i].own_name.value_or(wanted_[i].name);
        problem.record_offset = at != column.size ? offset_in_record(block, column, at) : 0;
      });
    }
    std::vector<bad_row> rows;
    for (auto& [row, problem] : refused) rows.push_back({row, std::move(problem)});
    reject_rows(block, std::move(rows));
    return refused.empty();
  }

  const job* call_;
  wanted_fields wanted_;
  char line_end_;
  std::vector<std::size_t> fields_;  // In the file's top.
  std::deque<field_settings> settings_;
  states_ptr start_;
};

}  // namespace firn::detail
