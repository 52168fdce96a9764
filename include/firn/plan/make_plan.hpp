#pragma once

#include <cstddef>
#include <span>

#include <firn/core/small.hpp>
#include <firn/plan/join_files.hpp>
#include <firn/plan/type_notes.hpp>

namespace firn::detail {

/// Text promises nothing about later files, so only typed files that all say so make a new column NOT NULL.
inline bool is_never_null(const joined_column& column, std::span<const file_profile* const> files) {
  auto member = column.members.begin();
  for (std::size_t f = 0; f < files.size(); ++f) {
    const bool has_it = member != column.members.end() && member->file == f;
    const field_profile* own = has_it ? &files[f]->fields[member++->field] : nullptr;
    if (files[f]->failed || files[f]->fields.empty()) continue;
    if (own == nullptr || own->origin != field_origin::typed || own->nullable) return false;
  }
  return true;
}

/// The plan for files in path order. `table` is null for plain inference, and `nested` if the files have no nested
/// types.
[[FIRN_SMALL]] inline table_plan make_plan(std::span<const file_profile* const> files, const target* table,
                                           const nested_support* nested) {
  table_plan plan = column_joiner(files, table, nested).run();
  if (table == nullptr || table->columns.size() == 0) {
    for (joined_column& column : plan.columns) column.field.nullable = !is_never_null(column, files);
  }
  if (table != nullptr) table->complete(plan, files);
  add_type_notes(plan);
  return plan;
}

}  // namespace firn::detail
