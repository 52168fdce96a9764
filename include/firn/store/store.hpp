#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/io/bytes.hpp>
#include <firn/os/temporary_folder.hpp>
#include <firn/store/catalog.hpp>
#include <firn/store/pinned_table.hpp>
#include <firn/store/segment.hpp>
#include <firn/store/undo_steps.hpp>

// What differs between the places in which tables are kept.
namespace firn::detail {

class store;
struct table_change;
struct commit_result;

/// From a store whose writers do not wait for each other. Nothing has changed, and a new transaction may succeed.
class commit_conflict : public error {
 public:
  explicit commit_conflict(std::string table)
      : error({.fault = firn::fault::system,
               .cause = "another writer changed the table first",
               .file = std::move(table),
               .remedy = "run it again"}) {}
};

/// The commit that an undo would take back.
struct undo_target {
  std::uint64_t commit = 0;
  timestamp time{};
  std::shared_ptr<const table_state> before{};  ///< The table as undo would leave it. Null if the commit made it.
};

/// One writer's turn at one table. Rows that were put and not committed are discarded when it ends.
class store_turn : public interface {
 public:
  /// Any thread may call `put` and `open` at once.
  virtual stored_rows put(const batch& rows) = 0;
  virtual std::shared_ptr<const segment_source> open(const stored_rows& rows) = 0;
  /// Whether a segment can stay with some of its rows removed. If not, an edit has a splice for it.
  [[nodiscard]] virtual bool marks_removed_rows() const { return false; }

  // Each of these is all or nothing, and the last call of the turn. `in` is the store that gave the turn.
  virtual commit_result change_table(store& in, table_change change) = 0;
  /// For a record that only drops tables and edits properties.
  virtual void change_catalog(commit_record record) = 0;
  virtual void compact(store& in, const std::string& table) = 0;
  virtual void undo(store& /*in*/, const pinned_table& /*now*/) { throw_usage("this table cannot undo a commit"); }
};

class store : public interface {
 public:
  /// Shows the newest catalog to `look`, which must not call the store.
  virtual void inspect(const std::function<void(const catalog&)>& look) = 0;
  virtual std::optional<pinned_table> pin(std::string_view table) = 0;
  /// Waits for writers in other processes. The caller holds a `thread_turn`.
  virtual std::unique_ptr<store_turn> take_turn(const std::string& table) = 0;
  virtual std::vector<diagnostic> check() = 0;
  /// Nothing if no commit is left to undo.
  virtual std::optional<undo_target> undo_target_of(const pinned_table& now) {
    if (now.state->undo_steps.empty()) return std::nullopt;
    const undo_step& step = *now.state->undo_steps.back();
    if (!step.before) return undo_target{step.commit, step.time};
    auto before = std::make_shared<table_state>(*now.state);
    undo_last_step(*before);
    return undo_target{step.commit, step.time, std::move(before)};
  }
  /// Whether it can drop no table, and loses its properties and its `folder` when it is closed.
  [[nodiscard]] virtual bool keeps_only_tables() const { return false; }
  /// The real path under which files that belong to the database lie. Without `makes`, empty if there are none yet.
  virtual std::string folder(bool makes) { return scratch_.path(makes); }

  /// Lets the threads of one process write one after another. Unlike a mutex, any thread may end it.
  class thread_turn {
   public:
    explicit thread_turn(store& of) : store_(of) {
      std::unique_lock lock(store_.turn_mutex_);
      if (store_.writer_ == std::this_thread::get_id()) {
        throw_usage("this thread is already changing the database", "let that call finish first");
      }
      store_.turn_ended_.wait(lock, [&] { return !store_.writer_; });
      store_.writer_ = std::this_thread::get_id();
    }
    thread_turn(const thread_turn&) = delete;
    thread_turn& operator=(const thread_turn&) = delete;
    ~thread_turn() {
      const std::scoped_lock lock(store_.turn_mutex_);
      store_.writer_.reset();
      store_.turn_ended_.notify_one();
    }

   private:
    store& store_;
  };

 private:
  temporary_folder scratch_;
  std::mutex turn_mutex_;
  std::condition_variable turn_ended_;
  std::optional<std::thread::id> writer_;
};

/// Call it during the writer's turn.
inline std::uint64_t next_commit_of(store& in) {
  std::uint64_t id = 0;
  in.inspect([&](const catalog& now) { id = now.last_commit + 1; });
  return id;
}

[[noreturn]] inline void throw_no_table(store& in, std::string_view name) {
  std::string names;
  in.inspect([&](const catalog& now) {
    for (const auto& table : now.tables) names += (names.empty() ? "" : ", ") + table.first;
  });
  throw_usage(fmt::format("there is no table \"{}\"", name),
              names.empty() ? "the database has no tables" : "the tables are " + shortened(names, 200));
}

}  // namespace firn::detail
