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
#include <utility>
#include <vector>

#include <firn/infer/column_goal.hpp>
#include <firn/infer/policies.hpp>
#include <firn/lattice/json_text_state.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/read/chunks.hpp>
#include <firn/read/open.hpp>

namespace firn::detail {

/// What the threads of one call share.
class job {
 public:
  job(const policies& own, options given, const context& lender, target_table into = {})
      : opts(std::move(given)), ctx(lender), rules(own.under(opts)), table(std::move(into)) {
    table.match_with(rules.matching, opts.column_list);
    for (const bool json : {false, true}) {
      usual_rules_.emplace_back(opts, nullptr, json, *rules.lattice, ctx.simd);
      text_rules_.emplace_back(opts, nullptr, json, *as_written_, ctx.simd);
    }
    const std::uint64_t affordable = opts.memory_limit / (memory_per_chunk_byte * default_chunk_size);
    spaces_.resize(std::clamp<std::uint64_t>(affordable, 1, thread_count(ctx)) + 1);
  }

  const options opts;
  const context ctx;
  const policies rules;
  target_table table;
  std::uint64_t passes = 1;  ///< How often the bytes will be read, for the progress callback.

  [[nodiscard]] std::size_t threads() const { return spaces_.size() - 1; }
  /// For all threads together, as `chunk_run` takes them.
  [[nodiscard]] std::span<workspace> all_spaces() {
    return std::span(spaces_).first(threads() == 1 ? 1 : spaces_.size());
  }
  [[nodiscard]] std::span<workspace> space_of(std::size_t worker) { return std::span(spaces_).subspan(worker, 1); }

  /// A chunk becomes a batch, whose columns should not be tiny; but one that is only checked should stay in the cache.
  [[nodiscard]] std::size_t chunk_size(std::size_t width, bool converts) const {
    if (ctx.block_size != 0) return ctx.block_size;
    const std::size_t wanted =
        converts ? std::max(default_chunk_size, width * 4096) : std::max(default_chunk_size / 4, width * 512);
    const std::uint64_t affordable = opts.memory_limit / (memory_per_chunk_byte * threads());
    return std::min<std::uint64_t>({wanted, std::max<std::uint64_t>(affordable, 1U << 16U), 1U << 25U});
  }

  /// The options for a field, found by its name in the file or by the one that it is given.
  [[nodiscard]] std::optional<column_options> options_for(const std::string& own_name, const std::string& name) const {
    std::optional<column_options> merged;
    for (const bool exactly : {true, false}) {
      for (const column_options& own : opts.columns) {
        const auto is = [&](const std::string& other) {
          return exactly ? own.name == other : case_folded(own.name) == case_folded(other);
        };
        if (is(own_name) || is(name)) merge_into(merged ? *merged : merged.emplace(), own);
      }
      if (merged) break;
    }
    return merged;
  }

  /// For fields from `first_position` on. They are matched together, so that an exact name wins its column.
  [[nodiscard]] std::vector<column_goal> goals_for(std::span<const std::string> names, std::size_t first_position,
                                                   const record_layout& layout, const field_pins& pins) const {
    std::vector<keyed_name> keyed;
    for (const std::string& name : names) keyed.push_back(name_of(name, first_position + keyed.size()));
    const auto columns = table.index.match(keyed);
    std::vector<column_goal> goals;
    goals.reserve(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
      goals.push_back(goal_for(names[i], std::move(keyed[i]), columns[i], layout, pins));
    }
    return goals;
  }

  void expect_bytes(std::uint64_t total) { progress_ = {0, total * passes}; }

  /// Also the place where a call notices that it was cancelled.
  void advance(std::uint64_t bytes) {
    throw_if_stopped(ctx);
    if (!ctx.on_progress) return;
    const std::scoped_lock lock(mutex_);
    progress_.bytes_done += bytes;
    if (progress_.bytes_total != 0) progress_.bytes_done = std::min(progress_.bytes_done, progress_.bytes_total);
    ctx.on_progress(progress_);
  }

 private:
  static constexpr std::size_t default_chunk_size = std::size_t{1} << 20U;
  /// The text, its separators, and the columns made from it.
  static constexpr std::size_t memory_per_chunk_byte = 12;

  [[nodiscard]] keyed_name name_of(const std::string& own_name, std::size_t position) const {
    const auto own = options_for(own_name, own_name);
    std::string name = own && !own->rename_to.empty() ? own->rename_to : rules.matching.renamed(own_name);
    std::string key = rules.matching.key(name, position);
    return {std::move(name), std::move(key)};
  }

  [[nodiscard]] column_goal goal_for(const std::string& own_name, keyed_name named, std::optional<std::size_t> column,
                                     const record_layout& layout, const field_pins& pins) const {
    const auto pinned = pins.find(own_name);
    const field_pin pin = pinned != pins.end() ? pinned->second : field_pin{};
    const auto own = options_for(own_name, named.name);
    const bool json = layout.self_describing;
    column_goal goal{.name = std::move(named.name),
                     .key = std::move(named.key),
                     .own_name = own_name,
                     .start = rules.lattice,
                     .rules = usual_rules_[json ? 1 : 0],
                     .table = &table,
                     .column = pin.column.value_or(column),
                     .semicolons = layout.semicolons};
    goal.declared = json && !opts.record_column.empty() ? type::variant() : (own ? own->type : std::nullopt);
    goal.fixed = goal.declared;
    if (goal.column) aim_at_column(goal, *goal.column, pin);
    if (json || !goal.fixed) goal.demand.parse_json = nullptr;
    if (goal.fixed) goal.start = start_of_fixed(goal);
    if (goal.start == as_written_) {
      goal.rules = text_rules_[json ? 1 : 0];
    } else if (own || goal.fixed) {
      goal.rules = cell_rules(opts, own ? kept(*own) : nullptr, json, *goal.start,
                              ctx.simd && goal.demand.parse_json == nullptr);
    }
    goal.rules.spelled.trailing_zeros_count = !goal.held || table.policy.widens;
    goal.rules.spelled.in_utc = goal.demand.in_utc;
    goal.rules.pin(pin.spelling);
    goal.spelling_imposed = pin.spelling != spelling::none ||
                            (own && !(own->date_format + own->timestamp_format + own->decimal_separator).empty());
    return goal;
  }

  static void merge_into(column_options& all, const column_options& own) {
    for (const auto part :
         {&column_options::date_format, &column_options::decimal_separator, &column_options::rename_to,
          &column_options::time_format, &column_options::timestamp_format}) {
      if (!(own.*part).empty()) all.*part = own.*part;
    }
    if (own.type) all.type = own.type;
  }

  /// Cell rules borrow their options.
  const column_options* kept(const column_options& own) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find(kept_.begin(), kept_.end(), own);
    return found != kept_.end() ? &*found : &kept_.emplace_back(own);
  }

  [[nodiscard]] state_ptr start_of_fixed(const column_goal& goal) const {
    const type to = goal.fixed.value_or(type::text());
    if (goal.demand.parse_json != nullptr) {
      return std::make_shared<json_text_state>(candidate{.type = to, .convert = goal.demand.parse_json});
    }
    return takes_anything(to) ? as_written_ : std::make_shared<declared_state>(to);
  }

  void aim_at_column(column_goal& goal, std::size_t index, const field_pin& pin) const {
    const field& column = table.columns[index];
    if (loads_by_position(opts)) goal.name = column.name;
    if (!table.demands.empty()) goal.demand = table.demands[index];
    goal.preferred = column.spelling;
    goal.rejects_null = !table.allows_nulls(index);
    if (is_unknown(column.type)) {
      if (!table.policy.widens) goal.fixed = type::text();
    } else if (goal.declared && *goal.declared != column.type) {
      throw_usage(fmt::format("column \"{}\" is {} in the table, not {}", column.name, column.type, *goal.declared),
                  "retype it first");
    } else if (column.declared || goal.declared || takes_anything(column.type)) {
      goal.fixed = column.type;
    } else {
      goal.held = pin.held.value_or(held_type{column.type});
    }
  }

  state_ptr as_written_ = std::make_shared<state_under<lattice::text>>();
  std::vector<cell_rules> usual_rules_;
  std::vector<cell_rules> text_rules_;
  std::vector<workspace> spaces_;
  mutable std::mutex mutex_;
  mutable std::deque<column_options> kept_;
  progress progress_;
};

}  // namespace firn::detail
