#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/plan/type_notes.hpp>
#include <firn/scan/field_tally.hpp>
#include <firn/scan/job.hpp>
#include <firn/stream/file_top.hpp>
#include <firn/stream/wanted_fields.hpp>

// How the field of a wanted column is read, and how its spelling is settled without a look at the whole file.
namespace firn::detail {

/// The goal of a wanted column's field, and what it borrows.
class field_settings {
 public:
  /// `shared` has the call's options without those for columns.
  field_settings(const job& call, options shared, const wanted_column& wanted, const std::string& own_name,
                 const record_layout& layout)
      : opts_(std::move(shared)), rules_(call.rules) {
    const column_overrides given = call.goals.options_for(own_name, wanted.name);
    const bool user_declared = given.type != nullptr && (!wanted.is_member() || wanted.suits(*given.type));
    type declared = user_declared ? *given.type : wanted.type;
    if (declared == type::unknown()) declared = layout.self_describing ? type::variant() : type::text();
    has_spare_scale = !user_declared && declared == any_decimal;
    opts_.columns = {{.name = own_name,
                      .date_format = std::string(given.date_format),
                      .decimal_separator = std::string(given.decimal_separator),
                      .time_format = std::string(given.time_format),
                      .timestamp_format = std::string(given.timestamp_format),
                      .type = declared}};
    if (wanted.use_own_rule != nullptr) wanted.use_own_rule(rules_);
    goal_maker(opts_, rules_, nullptr, call.ctx.simd)
        .make(
            {&own_name, 1}, 0, layout, {}, [](const std::string&) { return true; },
            [&](column_goal&& made) { goal_ = std::make_shared<column_goal>(std::move(made)); });
    goal_->name = wanted.name;
  }
  field_settings(const field_settings&) = delete;
  field_settings(field_settings&&) = delete;
  field_settings& operator=(const field_settings&) = delete;
  field_settings& operator=(field_settings&&) = delete;
  ~field_settings() = default;

  /// While its spelling is open.
  [[nodiscard]] std::shared_ptr<const column_goal> open_goal() const { return goal_; }
  [[nodiscard]] const type& declared() const { return goal_->wanted.held.type; }
  [[nodiscard]] reader_maker make_reader() const { return rules_.lattice.make_reader; }

  bool has_spare_scale = false;
  int least_scale = type::max_precision;

 private:
  options opts_;
  policies rules_;
  std::shared_ptr<column_goal> goal_;
};

/// What the values so far have shown of one wanted column.
struct field_progress {
  std::shared_ptr<const column_goal> goal{};
  state_ptr state{};
  std::optional<std::string> own_name{};  ///< Nothing until the file has had its field.
  spelling settled = spelling::none;
  std::vector<diagnostic> notes{};

  /// Settles it for the rest of the file, if `seen` is a state in which the spelling matters. `undecided` refuses the
  /// values that read in two ways.
  bool settle(const column_state& seen, const spelling_vote& others = {}) {
    const std::vector<candidate>& ways = seen.candidates();
    if (settled != spelling::none || shown_spelling(ways) == spelling::none) return false;
    settled = shown_spelling(ways);
    if (settled == spelling::undecided) {
      const bool semicolons = goal->rules.spelled.delimiter == ';';
      const spelling agreed = others.on(differ_in_mark(ways));
      settled = is_settled(agreed) ? agreed : usual_spelling(ways, semicolons);
      if (is_settled(settled)) {
        add_spelling_note(notes, {.semicolons = semicolons}, {.name = own_name.value_or(""), .candidates = ways},
                          settled, is_settled(agreed) ? "as in the file's other columns" : "");
      }
    }
    auto narrower = std::make_shared<column_goal>(*goal);
    narrower->rules.settle(settled);
    goal = std::move(narrower);
    return true;
  }
};

/// The state of one column of a block after the values that its goal takes. It stops once they show a spelling, unless
/// it is to see them `all`.
inline state_ptr state_after(const column_goal& goal, const cells& column, bool all) {
  field_tally tally(goal);
  std::string scratch;
  for (std::size_t i = 0; i < column.size && (all || !is_settled(shown_spelling(tally.state->candidates()))); ++i) {
    tally.observe(column.value(i, scratch), column.kind(i), 0);
  }
  return tally.state;
}

/// Calls `take(goal, index)` for the columns of a block, as inference would read them.
inline void for_each_inferred(const job& call, const file_top& top, const block_state& block,
                              function_ref<void(const column_goal&, std::size_t)> take) {
  std::size_t index = 0;
  call.goals.make(
      block.typed ? block.names() : top.chunks().names(), 0, top.chunks().layout(), {},
      [](const std::string&) { return true; }, [&](column_goal&& goal) { take(goal, index++); });
}

/// What the settled columns of a block agree on.
inline spelling_vote vote_in(const job& call, const file_top& top, const block_state& block) {
  spelling_vote vote;
  for_each_inferred(call, top, block, [&](const column_goal& goal, std::size_t index) {
    if (goal.spelling_imposed || goal.rules.spelled.json) return;
    const state_ptr seen = state_after(goal, block.column(index), true);
    const spelling shown = shown_spelling(seen->candidates());
    if (is_settled(shown) && !has_doubtful_spelling(seen->candidates())) vote.add(shown);
  });
  return vote;
}

/// The most decimals that a column's numbers are written with.
inline int written_scale(const cells& column, spelling how) {
  std::size_t most = 0;
  for (std::size_t i = 0; i < column.size; ++i) {
    const auto number = split_number(trimmed(column.raw(i)), mark_of(how));
    if (number) most = std::max(most, number->fraction.size());
  }
  return static_cast<int>(std::min<std::size_t>(most, type::max_precision));
}

}  // namespace firn::detail
