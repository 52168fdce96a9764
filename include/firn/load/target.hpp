#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <firn/infer/policies.hpp>
#include <firn/infer/target.hpp>
#include <firn/store/snapshot.hpp>

// A stored table as the checks see it.
namespace firn::detail {

/// The table property that tells what gave a column its type. It names the type, as a retype outdates it.
inline std::string origin_key(const field& column) { return fmt::format("origin/{}/{}", column.type, column.name); }

/// Options come before the table's settings and those before the pipeline's policy, but nothing overrides a table
/// whose evolution is off.
inline evolution::dynamic policy_for(evolution::dynamic policy, const table_settings& settings, const options& opts) {
  if (!settings.evolves) return evolution::dynamic(evolution::frozen{});
  if (const std::string& name = opts.evolution.empty() ? settings.evolution : opts.evolution; !name.empty()) {
    policy = evolution::dynamic::named(name);
  }
  policy.max_new_columns = opts.max_new_columns.value_or(settings.max_new_columns.value_or(policy.max_new_columns));
  if (loads_by_position(opts)) policy.adds = false;
  return policy;
}

inline bool real_holds_column(const snapshot& table, std::size_t index) {
  for (const batch& rows : table.batches({table.schema()[index].name})) {
    if (!cast(rows.columns[0], type::real()).failed_rows.empty()) return false;
  }
  return true;
}

inline target_table target_of(const std::optional<snapshot>& base, const evolution::dynamic& policy,
                              const options& opts) {
  target_table target{.policy = policy_for(policy, base ? base->settings() : table_settings{}, opts)};
  if (!base || base->schema().size() == 0) return target;
  struct answers {
    std::mutex mutex;
    std::map<std::size_t, bool> real_holds;
  };
  target.columns = base->schema();
  target.is_new = false;
  target.can_make = pinned(*base).can_make;
  target.limits = pinned(*base).limits;
  target.has_rows = base->size() != 0;
  target.real_holds = [table = *base, known = std::make_shared<answers>()](std::size_t column) {
    const std::scoped_lock lock(known->mutex);
    if (!known->real_holds.contains(column)) known->real_holds.emplace(column, real_holds_column(table, column));
    return known->real_holds.at(column);
  };
  target.why = [table = *base](std::size_t column) {
    const auto found = properties_of(table).find(origin_key(table.schema()[column]));
    return found != properties_of(table).end() ? found->second : std::string();
  };
  return target;
}

/// The options as a load into these columns follows them.
inline options options_for_load(options opts, const schema& columns) {
  using result = validation_mode::result;
  const result returns = opts.validation_mode.returns;
  const bool lists_errors =
      returns == result::errors || returns == result::all_errors || (opts.dry_run && returns == result::none);
  if (lists_errors && opts.on_error == on_error::abort) opts.on_error = on_error::skip_row;
  if (returns == result::rows) opts.on_error = on_error::abort;
  opts.dry_run = opts.dry_run || returns != result::none;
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
