#pragma once

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/store/table.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/store/disk/disk_store.hpp>
#include <firn/store/memory_store.hpp>
#include <firn/store/transaction.hpp>
#endif

namespace firn {

/// Tables by name. Copies are cheap and may be used by any thread. Names are any text, and are compared exactly.
class database {
 public:
  explicit database(std::shared_ptr<detail::store> store) : store_(std::move(store)) {}

  /// The store in this folder, which is made if it is missing or empty. Other processes may have it open too.
  static FIRN_ENTRY_POINT database open(const std::string& folder);
  /// As `open`, but throws if there is no store yet. Reading needs no right to write.
  static FIRN_ENTRY_POINT database open_existing(const std::string& folder);
  /// As `open`, but a new store is made only by the first call that writes. Until then it has no tables.
  static FIRN_ENTRY_POINT database open_lazily(const std::string& folder);
  static FIRN_ENTRY_POINT database in_memory();

  /// Throws if there is a table of this name.
  FIRN_ENTRY_POINT firn::table create(const std::string& name, schema columns, table_settings settings = {}) const;

  [[nodiscard]] FIRN_ENTRY_POINT std::optional<firn::table> find(std::string_view name) const;

  /// As `find`, but throws a usage error that lists the tables.
  [[nodiscard]] FIRN_ENTRY_POINT firn::table table(std::string_view name) const;

  /// In the order of their names.
  [[nodiscard]] FIRN_ENTRY_POINT std::vector<firn::table> tables() const;

  /// Snapshots of the table stay readable.
  FIRN_ENTRY_POINT void drop(std::string_view name) const;

  /// Reads everything from disk again and verifies every checksum. Empty if all is well.
  [[nodiscard]] FIRN_ENTRY_POINT std::vector<diagnostic> check() const;

 private:
  friend const std::shared_ptr<detail::store>& store_of(const database& d) { return d.store_; }

  std::shared_ptr<detail::store> store_;
};

#ifdef FIRN_DEFINES_ENGINE

database database::open(const std::string& folder) { return database(detail::open_disk_store(folder, true)); }

database database::open_existing(const std::string& folder) { return database(detail::open_disk_store(folder, false)); }

database database::open_lazily(const std::string& folder) { return database(detail::open_disk_store_lazily(folder)); }
database database::in_memory() { return database(std::make_shared<detail::memory_store>()); }

table database::create(const std::string& name, schema columns, table_settings settings) const {
  detail::transaction change(store_, name);
  if (change.base()) detail::throw_usage(fmt::format("there is already a table \"{}\"", name), "drop it first");
  change.commit({.columns = std::move(columns), .settings = std::move(settings)});
  return {store_, name};
}

std::optional<table> database::find(std::string_view name) const {
  bool exists = false;
  store_->inspect([&](const detail::catalog& now) { exists = now.tables.contains(name); });
  return exists ? std::optional(firn::table(store_, std::string(name))) : std::nullopt;
}

table database::table(std::string_view name) const {
  if (auto found = find(name)) return std::move(*found);
  detail::throw_no_table(*store_, name);
}

std::vector<table> database::tables() const {
  std::vector<firn::table> all;
  store_->inspect([&](const detail::catalog& now) {
    for (const auto& entry : now.tables) all.emplace_back(store_, entry.first);
  });
  return all;
}

void database::drop(std::string_view name) const { detail::transaction(table(name)).commit_properties({}, true); }

std::vector<diagnostic> database::check() const { return store_->check(); }

#endif

}  // namespace firn
