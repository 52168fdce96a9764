#pragma once

#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/frame/frame.hpp>
#include <firn/frame/merge_clause.hpp>

#ifdef FIRN_DEFINES_QUERIES
#include <firn/frame/merge_binding.hpp>
#endif

// Changes to the rows of a table. Each is one commit, or changes nothing. No value is rounded or cut to fit, and a row
// that is updated moves to the table's end. In expressions, the table's name is its alias. A source is held in memory,
// and lends its context.
namespace firn {

FIRN_QUERY_ENTRY_POINT changed_rows update_rows(const table& target, const std::vector<assignment>& values,
                                                const expr& condition = lit(true), const context& ctx = {});
/// Updates the rows that match a row of the source. Throws if two of those give one row different values.
FIRN_QUERY_ENTRY_POINT changed_rows update_rows(const table& target, const std::vector<assignment>& values,
                                                const frame& source, const expr& condition);

/// The load history stays, so the files that the rows came from still count as loaded.
FIRN_QUERY_ENTRY_POINT changed_rows delete_rows(const table& target, const expr& condition, const context& ctx = {});
/// Deletes the rows that match a row of the source.
FIRN_QUERY_ENTRY_POINT changed_rows delete_rows(const table& target, const frame& source, const expr& condition);

/// Throws if clauses apply to one row of the table for two rows of the source, unless both delete it.
FIRN_QUERY_ENTRY_POINT changed_rows merge_into(const table& target, const frame& source, const expr& condition,
                                               const std::vector<merge_clause>& clauses);

#ifdef FIRN_DEFINES_QUERIES
changed_rows update_rows(const table& target, const std::vector<assignment>& values, const expr& condition,
                         const context& ctx) {
  return detail::change_rows(target, nullptr, condition, {when_matched_update(values)}, false, ctx);
}
changed_rows update_rows(const table& target, const std::vector<assignment>& values, const frame& source,
                         const expr& condition) {
  return detail::change_rows(target, plan_of(source), condition, {when_matched_update(values)}, false,
                             source.get_context());
}
changed_rows delete_rows(const table& target, const expr& condition, const context& ctx) {
  return detail::change_rows(target, nullptr, condition, {when_matched_delete()}, false, ctx);
}
changed_rows delete_rows(const table& target, const frame& source, const expr& condition) {
  return detail::change_rows(target, plan_of(source), condition, {when_matched_delete()}, false, source.get_context());
}
changed_rows merge_into(const table& target, const frame& source, const expr& condition,
                        const std::vector<merge_clause>& clauses) {
  return detail::change_rows(target, plan_of(source), condition, clauses, true, source.get_context());
}
#endif

}  // namespace firn
