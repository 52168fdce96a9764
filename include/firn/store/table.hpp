#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/entry_point.hpp>
#include <firn/store/snapshot.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/column/cast.hpp>
#include <firn/column/constraints.hpp>
#include <firn/column/variant.hpp>
#include <firn/store/transaction.hpp>
#endif

namespace firn {
namespace detail {
class store;
}

/// A database's table of this name. Copies are cheap, keep the database alive, and may be used by any thread.
/// Each change is one commit: it waits for other writers, and changes nothing if it throws.
class table {
 public:
  table(std::shared_ptr<detail::store> store, std::string name) : store_(std::move(store)), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The table as it is now. Does not wait for a load.
  [[nodiscard]] FIRN_ENTRY_POINT firn::snapshot snapshot() const;

  FIRN_ENTRY_POINT void configure(table_settings settings) const;

  /// Adds a last column, which is NULL in the rows so far.
  FIRN_ENTRY_POINT void add_column(field added) const;

  /// A later column of the same name starts empty. The values take room until `compact`.
  FIRN_ENTRY_POINT void drop_column(std::string_view name) const;

  FIRN_ENTRY_POINT void rename_column(std::string_view name, std::string new_name) const;

  FIRN_ENTRY_POINT void drop_not_null(std::string_view name) const;

  /// Casts every value and makes the type a declared one. Throws if a value would be rounded or does not fit.
  /// It rewrites the table.
  FIRN_ENTRY_POINT void retype(std::string_view name, const type& to) const;

  /// Removes the rows and the load history, so that the same files load again.
  FIRN_ENTRY_POINT void truncate() const;

  /// Merges small segments and gives back all unused room, after which no earlier commit can be undone. Commits do
  /// the most pressing of this by themselves, and keep what undo needs.
  FIRN_ENTRY_POINT void compact() const;

 private:
  friend const std::shared_ptr<detail::store>& store_of(const table& t) { return t.store_; }

  std::shared_ptr<detail::store> store_;
  std::string name_;
};

#ifdef FIRN_DEFINES_ENGINE

namespace detail {

template <class Alter>
commit_request with_column_altered(const transaction& change, std::string_view name, change_kind kind,
                                   const Alter& alter) {
  schema columns = change.base()->schema();
  field& target = columns.fields[columns.index_of(name)];
  const field before = target;
  alter(target);
  if (target == before) return {};
  const schema_change record{kind, before, target};
  return {.columns = std::move(columns), .changes = {record}};
}

inline column retyped(const column& values, const field& of, const type& to, std::uint64_t rows_before) {
  auto result = cast(values, to);
  if (result.failed_rows.empty()) {
    if (of.nullable || result.values.null_count() == 0) return std::move(result.values);
    throw error(null_refused(of.name));
  }
  const std::uint32_t row = result.failed_rows.front();
  const std::string text = to_string(values.at(row));
  throw error({.cause = fmt::format("\"{}\" in row {} is no {}", shortened(text), rows_before + row + 1, to),
               .column = of.name,
               .value = text,
               .remedy = "choose a type that holds it"});
}

}  // namespace detail

snapshot table::snapshot() const {
  auto found = store_->pin(name_);
  if (!found) detail::throw_no_table(*store_, name_);
  return firn::snapshot(std::move(*found));
}

void table::configure(table_settings settings) const {
  detail::transaction(*this).commit({.settings = std::move(settings)});
}

void table::add_column(field added) const {
  detail::transaction change(*this);
  schema columns = change.base()->schema();
  added.id = 0;
  columns.fields.push_back(added);
  change.commit({.columns = std::move(columns), .changes = {{change_kind::add_column, {}, std::move(added)}}});
}

void table::drop_column(std::string_view name) const {
  detail::transaction change(*this);
  schema columns = change.base()->schema();
  const auto dropped = columns.fields.begin() + static_cast<std::ptrdiff_t>(columns.index_of(name));
  if (columns.size() == 1) detail::throw_bad_column(*dropped, "it is the only column", "drop the table");
  const schema_change record{change_kind::drop_column, *dropped};
  columns.fields.erase(dropped);
  change.commit({.columns = std::move(columns), .changes = {record}});
}

void table::rename_column(std::string_view name, std::string new_name) const {
  detail::transaction change(*this);
  change.commit(detail::with_column_altered(change, name, change_kind::rename_column,
                                            [&](field& f) { f.name = std::move(new_name); }));
}

void table::drop_not_null(std::string_view name) const {
  detail::transaction change(*this);
  change.commit(
      detail::with_column_altered(change, name, change_kind::drop_not_null, [](field& f) { f.nullable = true; }));
}

void table::retype(std::string_view name, const type& to) const {
  detail::transaction change(*this);
  detail::commit_request request = detail::with_column_altered(change, name, change_kind::retype, [&](field& f) {
    if (f.type != to) f.children.clear();
    f.type = to;
    f.declared = true;
  });
  if (!request.columns) return;
  detail::require_well_formed(request.columns->fields);
  const std::size_t index = request.columns->index_of(name);
  const field before = change.base()->schema()[index];
  std::uint64_t rows_done = 0;
  change.commit_rewritten(std::move(request), [&](batch rows) {
    rows.columns[index] = detail::retyped(rows.columns[index], before, to, rows_done);
    rows_done += rows.rows;
    return rows;
  });
}

void table::truncate() const { detail::transaction(*this).commit({.overwrites = true}); }

void table::compact() const { detail::transaction(*this).compact(); }

#endif

}  // namespace firn
