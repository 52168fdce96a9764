#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/load/commit_settings.hpp>
#include <firn/load/renames.hpp>
#include <firn/plan/target_table.hpp>
#include <firn/scan/policies.hpp>
#include <firn/scan/target.hpp>
#include <firn/store/lookups.hpp>
#include <firn/store/table_constraints.hpp>

// A stored table as the checks see it.
namespace firn::detail {

/// The table property that tells what gave a column its type. It names the type, as a retype outdates it.
inline constexpr std::string_view origin_key_prefix = "origin/";
inline std::string origin_key(const field& column) {
  return fmt::format("{}{}/{}", origin_key_prefix, column.type, column.name);
}

/// What both policies allow.
inline evolution::dynamic narrowed(const evolution::dynamic& policy, const evolution::dynamic& by) {
  struct both {
    evolution::dynamic first;
    evolution::dynamic second;
    [[nodiscard]] bool allows(const schema_change& change) const {
      return first.allows(change) && second.allows(change);
    }
  };
  evolution::dynamic result(both{policy, by});
  result.max_new_columns = policy.max_new_columns;
  result.adds = policy.adds && by.adds;
  result.widens = policy.widens && by.widens;
  // `_rescued` is a column too, so one that adds none and rescues nothing forbids it.
  result.rescues = (policy.rescues || by.rescues) && (policy.rescues || policy.adds) && (by.rescues || by.adds);
  return result;
}

/// Nothing overrides a table whose evolution is off. Otherwise a policy that the pipeline names holds, and the table's
/// settings can only narrow it; where it names none, options come before the table's settings.
inline evolution::dynamic policy_for(const policies& rules, const table_settings& settings, const options& opts) {
  if (!settings.evolves) return evolution::dynamic(evolution::frozen{});
  evolution::dynamic policy = rules.evolution;
  if (const auto choose = rules.evolution_choice.choose) {
    if (const std::string& name = opts.evolution.empty() ? settings.evolution : opts.evolution; !name.empty()) {
      policy = choose(name);
    }
    policy.max_new_columns = opts.max_new_columns.value_or(settings.max_new_columns.value_or(policy.max_new_columns));
  } else {
    if (!settings.evolution.empty()) policy = narrowed(policy, evolution::dynamic::named(settings.evolution));
    policy.max_new_columns =
        std::min(opts.max_new_columns.value_or(policy.max_new_columns), settings.max_new_columns.value_or(UINT64_MAX));
  }
  if (loads_by_position(opts)) policy.adds = false;
  return policy;
}

inline number_extent read_numbers(const snapshot& table, std::size_t index) {
  number_extent found;
  for (const batch& rows : table.batches({table.schema()[index].name})) found.add(rows.columns[0]);
  return found;
}

/// The key of a load: the table's, or else the one in the options. Columns that the table has get their own names.
inline std::vector<std::string> key_for_load(const std::optional<snapshot>& table, const options& opts) {
  std::vector<std::string> stored = table ? table->key() : std::vector<std::string>();
  std::vector<std::string> given = opts.key;
  for (std::string& name : given) {
    if (const auto index = table ? table->schema().find(name) : std::nullopt) name = table->schema()[*index].name;
  }
  if (given.empty() || std::is_permutation(given.begin(), given.end(), stored.begin(), stored.end())) return stored;
  if (!stored.empty() && table->size() != 0) {
    refuse_option("KEY", fmt::format("the table's key is {}, not {}", fmt::join(stored, ","), fmt::join(given, ",")),
                  fmt::format("leave it out{}", or_reload));
  }
  return given;
}

/// `rules` are already `under` the options, which must outlive the result.
inline std::unique_ptr<target_table> target_of(const std::optional<snapshot>& base, const policies& rules,
                                               const options& opts) {
  auto target = std::make_unique<target_table>();
  target->opts = &opts;
  target->policy = policy_for(rules, base ? base->settings() : table_settings{}, opts);
  if (opts.rescue) {
    if (base && !base->settings().evolves && !base->schema().find(rescue_column)) {
      refuse_option("RESCUE", "RESCUE needs the column _rescued, and the table's evolution is off",
                    "add a VARIANT column \"_rescued\", or turn evolution on");
    }
    target->policy.rescues = true;
  }
  const auto choose = rules.evolution_choice.choose;
  target->first_columns = choose != nullptr && !opts.evolution.empty() ? choose(opts.evolution) : rules.evolution;
  if (base && base->schema().size() != 0) {
    struct answers {
      std::mutex mutex;
      std::map<std::size_t, number_extent> known;
    };
    target->columns = base->schema();
    target->constraints = constraints_of(*base);
    target->is_new = false;
    target->can_make = pinned(*base).state->limits.allow;
    target->limits = pinned(*base).state->limits.explain;
    target->has_rows = base->size() != 0;
    target->read_numbers = [table = *base, all = std::make_shared<answers>()](std::size_t column) {
      const std::scoped_lock lock(all->mutex);
      if (!all->known.contains(column)) all->known.emplace(column, read_numbers(table, column));
      return all->known.at(column);
    };
    target->origin = [table = *base](std::size_t column) {
      const auto found = properties_of(table).find(origin_key(table.schema()[column]));
      return found != properties_of(table).end() ? found->second : std::string();
    };
  }
  for (const std::string& name : key_for_load(base, opts)) {
    target->key.push_back({name, case_folded(name), rules.matching.key(name, SIZE_MAX)});
  }
  if (base) recall_renames(*target, *base);
  target->match_with(rules.matching);
  return target;
}

/// The options with which a load reads files into these columns. One that only checks lists all bad rows.
inline options options_for_load(options opts, const schema& columns, const commit_settings& how) {
  if (!how.stores && opts.on_error == on_error::abort) opts.on_error = on_error::skip_row;
  if (how.preview_rows) opts.on_error = on_error::abort;
  if (!how.rejects.empty()) opts.max_errors_kept = UINT64_MAX;
  // `BINARY_AS_TEXT` is for bytes that have no better place to go.
  for (const field& column : columns) {
    const auto is_its = [&](const column_options& own) { return case_folded(own.name) == case_folded(column.name); };
    if (opts.binary_as_text && column.type == type::binary() &&
        std::none_of(opts.columns.begin(), opts.columns.end(), is_its))
      opts.columns.push_back({.name = column.name, .type = type::binary()});
  }
  // With no matching, Snowflake puts each whole record into a table of one nested column.
  const bool one_column = opts.column_list.size() == 1 || (opts.column_list.empty() && columns.size() == 1);
  if (one_column && opts.record_column.empty() &&
      (opts.match_by_column_name == match_by_column_name::none || !opts.column_list.empty())) {
    const field& only = columns[opts.column_list.empty() ? 0 : columns.index_of(opts.column_list[0])];
    if (only.type == type::variant()) opts.record_column = only.name;
  }
  return opts;
}

}  // namespace firn::detail
