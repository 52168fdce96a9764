#pragma once

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/load/report.hpp>
#include <firn/store/database.hpp>
#include <firn/store/transaction.hpp>

#ifdef FIRN_DEFINES_QUERIES
#include <firn/iceberg/lake.hpp>
#include <firn/iceberg/shares.hpp>
#endif

namespace firn {
class profile;
}

// Iceberg tables of format version 2, in a folder or at a URL. Each is a `firn::table`, so `copy_into`, snapshots and
// frames work on it. The `ctx` must lend Parquet, and the table keeps a copy of it. Writers do not wait for each
// other: a load that another writer has outdated runs again, and any other change throws.
namespace firn::iceberg {

/// The table at this place. If there is none it has no columns, and its first load makes it.
FIRN_QUERY_ENTRY_POINT table open(std::string_view location, const context& ctx);

FIRN_QUERY_ENTRY_POINT bool exists(std::string_view location, const context& ctx);

/// The tables right inside a folder, each under the name of its own folder, for SQL. It cannot drop or rename one. What
/// else SQL makes in it, such as stages and views, lasts only as long as this database.
FIRN_QUERY_ENTRY_POINT database open_lake(std::string_view location, const context& ctx);

/// For calls that take a database, such as `watch`: one that has only this table, under its `name()`.
inline database database_of(const table& only) { return database(store_of(only)); }

/// As `open`, but throws if there is no table.
inline table open_existing(std::string_view location, const context& ctx) {
  if (!exists(location, ctx)) detail::throw_usage(fmt::format("there is no Iceberg table at \"{}\"", location));
  return open(location, ctx);
}

/// A sink that makes a new table, in one commit. Of the options, `TIMESTAMP_EXPORT`, `HEADROOM` and `MEMORY_LIMIT`
/// apply. `begin` throws if there is a table already.
class writer {
 public:
  writer(std::string_view location, options opts, const context& ctx, table_settings settings = {})
      : table_(open(location, ctx)), opts_(std::move(opts)), request_{.settings = std::move(settings)} {}

  void begin(const schema& columns) {
    if (columns.size() == 0) detail::throw_usage("an Iceberg table needs a column");
    if (change_.emplace(table_).base()->schema().size() != 0) {
      change_.reset();
      detail::throw_usage(fmt::format("there is already an Iceberg table at \"{}\"", table_.name()),
                          "choose another place, or load into that table");
    }
    request_.columns = columns;
    for (field& column : request_.columns->fields) column.id = 0;
  }
  void write(const batch& rows) { request_.rows.push_back({change_.value().stage(rows)}); }
  void commit() {
    request_.opts = &opts_;
    notes_ = change_.value().commit(std::move(request_)).notes;
  }
  void abort() noexcept { change_.reset(); }

  /// What Iceberg could not hold. Ask after `commit`.
  [[nodiscard]] std::vector<diagnostic> notes() const { return notes_; }

 private:
  table table_;
  options opts_;
  detail::commit_request request_;
  std::optional<detail::transaction> change_;
  std::vector<diagnostic> notes_;
};

/// A new table without rows. Throws if there is one.
inline table create(std::string_view location, const schema& columns, table_settings settings, const context& ctx) {
  writer empty(location, {}, ctx, std::move(settings));
  empty.begin(columns);
  empty.commit();
  return open(location, ctx);
}

/// The Iceberg type that a new column gets: `long`, `decimal(18,2)`, `string`.
FIRN_QUERY_ENTRY_POINT std::string type_name(const field& column, const options& opts = {});

/// The first step of a load on many machines: the columns that the table needs for the files of a merged profile, as
/// bytes for `open_share`. It changes nothing. All steps take the same options, which also name the policies.
FIRN_QUERY_ENTRY_POINT std::string plan(std::string_view location, const profile& found, const options& opts,
                                        const context& ctx);

/// The second step, for each machine's share of the files: one `copy_into` this table writes their data files, and
/// commits nothing.
FIRN_QUERY_ENTRY_POINT table open_share(const input& plan, const context& ctx);
/// What was written to such a table, as bytes for `commit`.
FIRN_QUERY_ENTRY_POINT std::string part_of(const table& share);

/// The last step: publishes the parts of one plan with their load history, in one commit. A share that was written
/// twice counts once, and one that is published already is skipped.
FIRN_QUERY_ENTRY_POINT load_report commit(const std::vector<input>& parts, const context& ctx);

#ifdef FIRN_DEFINES_QUERIES

table open(std::string_view location, const context& ctx) {
  const auto store = std::make_shared<detail::iceberg::iceberg_store>(location, ctx);
  return {store, store->place()->root()};
}

database open_lake(std::string_view location, const context& ctx) {
  return database(std::make_shared<detail::iceberg::lake_store>(location, ctx));
}

bool exists(std::string_view location, const context& ctx) {
  return detail::iceberg::list_metadata({location, ctx}).newest() != 0;
}

std::string type_name(const field& column, const options& opts) {
  return detail::iceberg::stored_type(detail::iceberg::with_room(column, opts).type, opts);
}

std::string plan(std::string_view location, const profile& found, const options& opts, const context& ctx) {
  detail::iceberg::iceberg_store store(location, ctx);
  return detail::iceberg::sealed(detail::iceberg::plan_load(store.current(), found, opts));
}

table open_share(const input& plan, const context& ctx) {
  const auto store = std::make_shared<detail::iceberg::share_store>(detail::iceberg::read_draft(plan), ctx);
  return {store, store->place()->root()};
}

std::string part_of(const table& share) {
  auto* store = dynamic_cast<detail::iceberg::share_store*>(store_of(share).get());
  if (store == nullptr) detail::throw_usage("the table is no share of a load", "take it from iceberg::open_share");
  return store->saved_part();
}

load_report commit(const std::vector<input>& parts, const context& ctx) {
  if (parts.empty()) detail::throw_usage("there is no part to commit");
  detail::iceberg::part_merger all(detail::iceberg::read_draft(parts.front()), ctx);
  for (const input& part : parts) all.add(detail::iceberg::read_draft(part), part.name);
  return std::move(all).commit();
}

#endif

}  // namespace firn::iceberg
