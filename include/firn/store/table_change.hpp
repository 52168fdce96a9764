#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/store/commit_request.hpp>
#include <firn/store/rewrite.hpp>
#include <firn/store/snapshot.hpp>
#include <firn/store/store.hpp>

// From a request to the edit that every kind of store commits.
namespace firn::detail {

/// A request, with the table as its turn found it.
struct table_change {
  std::string name;
  std::optional<pinned_table> base;
  commit_request request;
  std::optional<splice> rewritten{};  ///< If it puts new segments in the place of all old ones.
};

struct commit_result {
  std::uint64_t id = 0;  ///< As in `load_record::commit`.
  timestamp time{};
  std::vector<schema_change> changes{};  ///< As they were stored.
  snapshot after;
  std::vector<diagnostic> notes{};  ///< What the store could not hold.
};

/// Checks the request, and gives its records the commit's id and time.
inline table_edit edit_for(table_change change, store_turn& turn, std::uint64_t id, timestamp time) {
  commit_request& request = change.request;
  const auto before = change.base ? change.base->state : std::make_shared<const table_state>();
  const bool keeps = change.base && !request.overwrites;
  table_edit edit{.name = change.name, .clears = request.overwrites};
  if (request.columns && (!change.base || *request.columns != *before->columns)) {
    edit.columns = std::move(request.columns);
    edit.last_column_id =
        settle_ids(*edit.columns, *before, keeps && before->rows != 0 && !change.rewritten, request.numbers_checked);
  }
  if (request.settings != before->settings) edit.settings = request.settings;
  const schema& columns = edit.columns ? *edit.columns : *before->columns;
  std::vector<segment_ptr> added = segments_of(request, columns, keeps ? before->loads.size() : 0);
  if (change.rewritten) {
    edit.splices.push_back(std::move(*change.rewritten));
  } else if (keeps && !request.replaced.empty()) {
    edit.splices = segment_rewriter(turn, *change.base).without(request.replaced);
  }
  if (!added.empty()) edit.splices.push_back({keeps ? before->segments.size() : 0, 0, std::move(added)});
  stamp_changes(request.changes, columns, time);
  for (load_record& load : request.loads) {
    load.time = time;
    load.commit = id;
  }
  edit.changes = std::move(request.changes);
  edit.loads = std::move(request.loads);
  edit.properties = std::move(request.table_properties);
  return edit;
}

inline bool changes_nothing(const table_edit& e) {
  return !e.clears && !e.columns && !e.settings && e.splices.empty() && e.changes.empty() && e.loads.empty() &&
         e.properties.empty();
}

}  // namespace firn::detail
