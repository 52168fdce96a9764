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
#include <firn/iceberg/undo.hpp>

namespace firn::detail::iceberg {

inline pinned_table pin_version(const version_ptr& table) {
  return {table, [](const stored_rows& rows) { return rows.in_memory; }};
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
  /// With `refusal`, every change fails with that.
  iceberg_store(std::string_view location, const context& ctx, std::optional<diagnostic> refusal = {})
      : single_table_store(std::make_shared<const table_folder>(location, ctx)),
        refusal_(std::move(refusal)),
        known_(read_version(place(), 0)) {}

  version_ptr current() override {
    const std::scoped_lock lock(mutex_);
    return known_ = read_newest(place(), known_);
  }

  std::optional<undo_target> undo_target_of(const pinned_table& table) override {
    return last_commit_of(place(), static_cast<const table_version&>(*table.state));
  }

  std::unique_ptr<store_turn> take_turn(const std::string& /*table*/) override {
    if (refusal_) throw error(*refusal_);
    const version_ptr newest = current();
    newest->require_writable();
    // A writer that was killed right after its commit has left the hint behind.
    if (newest->number > hinted_number(*place())) update_hint(*place(), newest->number);
    return std::make_unique<iceberg_turn>(place(), [this](const version_ptr& base, const draft& change,
                                                          const options&) { return publish(place(), base, change); });
  }

 private:
  std::optional<diagnostic> refusal_;
  std::mutex mutex_;
  version_ptr known_;
};

}  // namespace firn::detail::iceberg
