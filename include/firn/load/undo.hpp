#pragma once

#include <cstdint>
#include <vector>

#include <firn/core/change.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/core/error.hpp>
#include <firn/store/records.hpp>
#include <firn/store/table.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include <firn/load/channel/state.hpp>
#include <firn/os/status.hpp>
#include <firn/store/table_state.hpp>
#include <firn/store/transaction.hpp>
#endif

namespace firn {

struct undo_options {
  bool dry_run = false;  ///< Only reports.
  bool force = false;    ///< Also undoes the load of a purged file, whose rows are then lost.
};

/// What an undo took back or, with `dry_run`, would take back.
struct undo_report {
  std::uint64_t commit = 0;
  timestamp time{};                           ///< Of that commit.
  std::vector<load_record> files{};           ///< Those that leave the load history, and so can load again.
  std::vector<load_record> restored_files{};  ///< Those that return to it.
  std::vector<schema_change> changes{};
  std::uint64_t rows_before = 0;
  std::uint64_t rows_after = 0;
  bool drops_table = false;  ///< Whether the commit was the load that made the table.
  std::vector<diagnostic> notes{};
};

/// Returns a table's rows, schema and load history to before the last commit that changed them. Another call goes back
/// one more, as far as `table_settings::undo_commits`. An undo cannot be undone.
FIRN_ENTRY_POINT undo_report undo(const table& target, const undo_options& how = {});

#ifdef FIRN_DEFINES_ENGINE

namespace detail {

/// The records of `all` that `others` lacks.
inline std::vector<load_record> loads_beyond(const shared_list<load_record>& all,
                                             const shared_list<load_record>& others) {
  const auto [first, other] = std::mismatch(all.begin(), all.end(), others.begin(), others.end());
  std::set<std::tuple<std::uint64_t, std::string_view, std::string_view>> known;
  for (const load_record* load = other; load != others.end(); ++load)
    known.emplace(load->commit, load->file, load->identity);
  std::vector<load_record> beyond;
  for (const load_record* load = first; load != all.end(); ++load) {
    if (!known.contains({load->commit, load->file, load->identity})) beyond.push_back(*load);
  }
  return beyond;
}

/// Undo keeps nothing of the rows that it takes out, so their files are the only way to get them back.
inline void check_other_copies(undo_report& report, bool force) {
  for (const load_record& load : report.files) {
    if (load.purged && !force) {
      throw error({.cause = "the file was purged, so the table has the only copy of its rows",
                   .file = load.file,
                   .remedy = "export the rows that you need, then undo with --force (in C++, undo_options::force)"});
    }
    const bool is_gone = load.identity.empty() || (load.identity.starts_with('/') && !exists(load.identity));
    if (load.rows_loaded == 0 || (!load.purged && !is_gone)) continue;
    report.notes.push_back({.cause = "there is no file from which its rows could be loaded again", .file = load.file});
  }
}

inline void note_channels(const table_state& now, const table_state& before, std::vector<diagnostic>& notes) {
  for (const auto& [key, text] : *now.properties) {
    const auto earlier = before.properties->find(key);
    const bool was_there = earlier != before.properties->end();
    if (!key.starts_with(channel_key_prefix) || (was_there && earlier->second == text)) continue;
    const std::string name = key.substr(channel_key_prefix.size());
    const auto token = was_there ? channel_state::decode(name, earlier->second).token : std::nullopt;
    notes.push_back({.cause = fmt::format("channel \"{}\" goes back to {}", name,
                                          token ? fmt::format("the offset token \"{}\"", *token) : "its start"),
                     .remedy = "open it again, and send the rows from there"});
  }
}

inline undo_report plan_undo(store& in, const pinned_table& table, bool force) {
  const table_state& now = *table.state;
  const std::optional<undo_target> target = in.undo_target_of(table);
  if (!target) {
    throw error({.cause = "the table has no commit left to undo",
                 .reason = fmt::format("it keeps its last {}, and none from before it was made or compacted",
                                       now.settings.undo_commits),
                 .remedy = "to take out an older file, use firn unload"});
  }
  const table_state nothing;
  const table_state& before = target->before ? *target->before : nothing;
  undo_report report{
      .commit = target->commit,
      .time = target->time,
      .files = loads_beyond(now.loads, before.loads),
      .restored_files = loads_beyond(before.loads, now.loads),
      .changes = {now.changes.begin() + std::min(before.changes.size(), now.changes.size()), now.changes.end()},
      .rows_before = now.rows,
      .rows_after = before.rows,
      .drops_table = !target->before};
  check_other_copies(report, force);
  note_channels(now, before, report.notes);
  if (target->before && !key_of(now).empty() && key_of(before).empty()) {
    report.notes.push_back({.cause = "that commit gave the table its key, so it has none again", .option = "KEY"});
  }
  return report;
}

}  // namespace detail

undo_report undo(const table& target, const undo_options& how) {
  if (how.dry_run) return detail::plan_undo(*store_of(target), pinned(target.snapshot()), how.force);
  detail::transaction change(target);
  undo_report report = detail::plan_undo(*store_of(target), pinned(*change.base()), how.force);
  change.undo();
  return report;
}

#endif

}  // namespace firn
