#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/iceberg/store.hpp>

namespace firn::detail::iceberg {

/// The Iceberg tables right inside one folder, each under the name of its own folder. There is no place for the
/// database's properties, so they last only as long as this store.
class lake_store final : public store {
 public:
  lake_store(std::string_view location, const context& ctx) : place_(location, ctx) {}

  [[nodiscard]] bool keeps_only_tables() const override { return true; }

  void inspect(const std::function<void(const catalog&)>& look) override {
    const std::scoped_lock lock(mutex_);
    if (now().micros >= next_listing_) list_tables();
    look(known_);
  }

  std::optional<pinned_table> pin(std::string_view table) override {
    if (!is_table_name(table)) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    const version_ptr newest = refresh(std::string(table));
    return newest->columns->size() != 0 ? std::optional(pin_version(newest)) : std::nullopt;
  }

  std::unique_ptr<store_turn> take_turn(const std::string& table) override {
    if (table.empty()) return std::make_unique<turn>(*this, nullptr);
    if (!is_table_name(table)) {
      throw_usage(fmt::format("\"{}\" cannot be the name of a table's folder", shortened(table)),
                  "choose one with no / and no point at its start");
    }
    const std::scoped_lock lock(mutex_);
    return std::make_unique<turn>(*this, store_for(table));
  }

  std::optional<undo_target> undo_target_of(const pinned_table& table) override {
    return iceberg_store(table.state->name, place_.ctx()).undo_target_of(table);
  }

  std::vector<diagnostic> check() override {
    const std::scoped_lock lock(mutex_);
    std::vector<diagnostic> faults;
    for (const std::string& name : folders_of_tables()) {
      try {
        for (diagnostic& found : store_for(name)->check()) faults.push_back(std::move(found));
      } catch (const error& failure) {
        faults.push_back(failure.details());
      }
    }
    return faults;
  }

 private:
  /// A table's own turn, or with no table one for the database's properties.
  class turn final : public store_turn {
   public:
    turn(lake_store& lake, std::shared_ptr<iceberg_store> table)
        : lake_(&lake), table_(std::move(table)), own_(table_ ? table_->take_turn({}) : nullptr) {}

    stored_rows put(const batch& rows) override { return own().put(rows); }
    std::shared_ptr<const segment_source> open(const stored_rows& rows) override { return own().open(rows); }

    commit_result change_table(store& /*in*/, table_change change) override {
      store_turn& writer = own();
      if (!change.base) {
        change.base = table_->pin({});
        if (change.base->state->columns->size() != 0) throw commit_conflict(table_->place()->root());
      }
      const std::string name = change.name;
      std::vector<property_edit> properties = std::exchange(change.request.database_properties, {});
      commit_result done = writer.change_table(*table_, std::move(change));
      const std::scoped_lock lock(lake_->mutex_);
      lake_->show(name, pinned(done.after).state);
      lake_->known_.apply(commit_record{.id = lake_->known_.last_commit + 1, .properties = std::move(properties)});
      return done;
    }

    void change_catalog(commit_record record) override {
      if (record.table || !record.others.empty() || !record.renames.empty()) {
        throw_usage("firn does not drop or rename an Iceberg table, or change its comment or grants",
                    "to drop it, remove its folder");
      }
      const std::scoped_lock lock(lake_->mutex_);
      lake_->known_.apply(std::move(record));
    }

    void compact(store& /*in*/, const std::string& table) override { own().compact(*table_, table); }
    void undo(store& /*in*/, const pinned_table& table) override { own().undo(*table_, table); }

   private:
    store_turn& own() {
      if (!own_) throw_usage("a table needs a name");
      return *own_;
    }

    lake_store* lake_;
    std::shared_ptr<iceberg_store> table_;
    std::unique_ptr<store_turn> own_;
  };

  static bool is_table_name(std::string_view name) {
    return !name.empty() && name.front() != '.' && name.find_first_of(std::string_view("/\0", 2)) == name.npos;
  }

  const std::shared_ptr<iceberg_store>& store_for(const std::string& name) {
    std::shared_ptr<iceberg_store>& found = stores_[name];
    if (!found) found = std::make_shared<iceberg_store>(place_.url(name), place_.ctx());
    return found;
  }

  version_ptr refresh(const std::string& name) {
    version_ptr newest = store_for(name)->current();
    show(name, newest);
    return newest;
  }

  /// A table's own state goes by its URL.
  void show(const std::string& name, const std::shared_ptr<const table_state>& table) {
    known_.tables.erase(name);
    if (table->columns->size() == 0) return;
    auto named = std::make_shared<table_state>(*table);
    named->name = name;
    known_.tables.emplace(name, std::move(named));
  }

  [[nodiscard]] std::set<std::string> folders_of_tables() const {
    std::set<std::string> names;
    const std::string prefix = place_.url("");
    if (place_.is_remote()) {
      for (const input& file : file_system_for(prefix, place_.ctx())->list_prefix(prefix)) {
        const std::vector<std::string> parts = split(path_below(file.name, prefix), '/');
        if (parts.size() == 3 && parts[1] == "metadata") names.insert(parts[0]);
      }
    } else {
      for (const std::string& name : place_.names_in("")) {
        if (exists(local_path(place_.url(name + "/metadata")))) names.insert(name);
      }
    }
    std::erase_if(names, [](const std::string& name) { return !is_table_name(name); });
    return names;
  }

  /// A statement looks names up many times, and a listing may take many requests. `pin` always reads anew.
  void list_tables() {
    known_.tables.clear();
    for (const std::string& name : folders_of_tables()) {
      try {
        refresh(name);
      } catch (const error&) {
        // It stays in the list, and whoever uses it gets the error.
        known_.tables.emplace(name, std::make_shared<const table_state>(table_state{.name = name}));
      }
    }
    next_listing_ = now().micros + (5 * micros_per_second);
  }

  table_folder place_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<iceberg_store>> stores_;
  catalog known_;
  std::int64_t next_listing_ = 0;
};

}  // namespace firn::detail::iceberg
