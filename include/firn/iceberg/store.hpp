#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/iceberg/commit.hpp>
#include <firn/iceberg/turn.hpp>

namespace firn::detail::iceberg {

inline pinned_table pin_version(const version_ptr& table) {
  const auto can_make = [table,
                         columns = std::make_shared<columns_by_id>(*table->stored)](const schema_change& change) {
    const stored_column* before = (*columns)[change.before.id];
    return change.kind != change_kind::widen || before == nullptr || is_unknown(before->shown.type) ||
           promoted_type(*before, change.after.type);
  };
  return {.state = table,
          .open = [](const stored_rows& rows) { return rows.in_memory; },
          .can_make = can_make,
          .limits = "in place, Iceberg only gives a decimal more digits before the point; an inferred long takes 18"};
}

/// A store of one table, which has no columns until its first commit.
class single_table_store : public store {
 public:
  explicit single_table_store(std::shared_ptr<const table_folder> where) : folder_(std::move(where)) {}

  [[nodiscard]] const std::shared_ptr<const table_folder>& place() const { return folder_; }
  virtual version_ptr current() = 0;

  void inspect(const std::function<void(const catalog&)>& look) override {
    const version_ptr table = current();
    look({.last_commit = table->number, .tables = {{table->name, table}}});
  }
  std::optional<pinned_table> pin(std::string_view /*table*/) override { return pin_version(current()); }

  std::vector<diagnostic> check() override {
    std::vector<diagnostic> faults;
    for (const segment_ptr& each : current()->segments) {
      try {
        static_cast<void>(each->data.in_memory->read_all());
      } catch (const error& failure) {
        faults.push_back(failure.details());
      }
    }
    return faults;
  }

 private:
  std::shared_ptr<const table_folder> folder_;
};

class iceberg_store final : public single_table_store {
 public:
  iceberg_store(std::string_view location, const context& ctx)
      : single_table_store(std::make_shared<const table_folder>(location, ctx)), known_(read_version(place(), 0)) {}

  version_ptr current() override {
    const std::scoped_lock lock(mutex_);
    return known_ = read_newest(place(), known_);
  }

  std::unique_ptr<store_turn> take_turn(const std::string& /*table*/) override {
    // A writer that was killed right after its commit has left the hint behind.
    if (const std::uint64_t number = current()->number; number > hinted_number(*place())) update_hint(*place(), number);
    return std::make_unique<iceberg_turn>(place(), [this](const version_ptr& base, const draft& change,
                                                          const options&) { return publish(place(), base, change); });
  }

 private:
  std::mutex mutex_;
  version_ptr known_;
};

}  // namespace firn::detail::iceberg
