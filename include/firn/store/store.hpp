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
#include <firn/store/segment.hpp>

// What differs between a database in memory and one on disk.
namespace firn::detail {

/// A version of a table, with whatever keeps its segments readable.
struct pinned_table {
  std::shared_ptr<const table_state> state{};
  std::function<std::shared_ptr<const segment_source>(const stored_rows&)> open{};
  /// For a store that cannot make every change in place: whether it can make this one, and why not.
  std::function<bool(const schema_change&)> can_make{};
  std::string_view limits{};
};

struct commit_request;

/// From a store whose writers do not wait for each other. Nothing has changed, and a new transaction may succeed.
class commit_conflict : public error {
 public:
  explicit commit_conflict(std::string table)
      : error({.fault = firn::fault::system,
               .cause = "another writer changed the table first",
               .file = std::move(table),
               .remedy = "run it again"}) {}
};

struct commit_outcome {
  std::optional<std::uint64_t> id{};  ///< If it may differ from the record's, as other writers can come first.
  std::vector<diagnostic> notes{};    ///< What the store could not hold.
};

/// One writer's turn at one table. Rows that were put and not committed are discarded when it ends.
class store_turn : public interface {
 public:
  /// Any thread may call `put` and `open` at once.
  virtual stored_rows put(const batch& rows) = 0;
  virtual std::shared_ptr<const segment_source> open(const stored_rows& rows) = 0;
  /// All or nothing. Rows that were put before cannot go into a later commit.
  virtual void commit(commit_record record) = 0;
  /// Gives back unused room: where that is due, or else wherever there is any.
  virtual void reclaim(bool everything) = 0;

  /// For a store with types of its own: may change a request, or refuse it, before it is checked against `base`.
  virtual void adapt(commit_request& /*request*/, const std::shared_ptr<const table_state>& /*base*/) {}
  /// Of the last commit.
  [[nodiscard]] virtual commit_outcome outcome() const { return {}; }
  /// Whether a commit may be followed by one that merges small segments.
  [[nodiscard]] virtual bool merges_segments() const { return true; }
};

class store : public interface {
 public:
  /// Shows the newest catalog to `look`, which must not call the store.
  virtual void inspect(const std::function<void(const catalog&)>& look) = 0;
  virtual std::optional<pinned_table> pin(std::string_view table) = 0;
  /// Waits for writers in other processes. The caller holds a `thread_turn`.
  virtual std::unique_ptr<store_turn> take_turn(const std::string& table) = 0;
  virtual std::vector<diagnostic> check() = 0;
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

[[noreturn]] inline void throw_no_table(store& in, std::string_view name) {
  std::string names;
  in.inspect([&](const catalog& now) {
    for (const auto& table : now.tables) names += (names.empty() ? "" : ", ") + table.first;
  });
  throw_usage(fmt::format("there is no table \"{}\"", name),
              names.empty() ? "the database has no tables" : "the tables are " + shortened(names, 200));
}

}  // namespace firn::detail
