#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/content_hash.hpp>
#include <firn/load/continuous.hpp>
#include <firn/load/copy_extras.hpp>
#include <firn/load/file_hash.hpp>
#include <firn/load/report.hpp>
#include <firn/load/watch/arrivals.hpp>
#include <firn/store/transaction.hpp>

// Loads files as they arrive. The table's load history is all that a watcher keeps between runs.
namespace firn::detail {

struct watch_plan {
  std::string location{};  ///< A folder, or a prefix in a file system of the context.
  options opts{};          ///< For `PATTERN`, `SETTLE_SECONDS`, `MAX_FILE_COUNT`, `ON_CHANGED_FILE` and `PURGE`.
  std::shared_ptr<store> database{};
  std::string table{};
  /// One load into that table, which passes the extras on and skips bad files. It must keep each `identity`.
  std::function<load_report(std::vector<input>, copy_extras)> load{};
  /// Hears of each commit, and of notes that come with none.
  std::function<void(const load_report&)> on_load{};
  /// If set, it replaces the test whether history has the file with these bytes.
  std::function<bool(const input&)> is_done{};
};

/// The options as a watcher's loads follow them.
inline options options_for_watch(options opts) {
  require_continuous(opts, "files that are watched");
  if (!(opts.settle_seconds >= 0)) refuse_option("SETTLE_SECONDS", "SETTLE_SECONDS is below 0", "give 0 or more");
  if (opts.max_file_count == 0) refuse_option("MAX_FILE_COUNT", "MAX_FILE_COUNT is 0", "give 1 or more");
  if (opts.on_error == on_error::abort) opts.on_error = on_error::skip_file;
  return opts;
}

/// Throws if a watcher would load a table's files, or its own rejects.
inline void require_place_to_watch(const std::string& location, const options& opts, const context& ctx) {
  const auto resolved = [&](const std::string& place) {
    return file_system_for(place, ctx) != nullptr ? place : resolved_path(local_path(place));
  };
  const std::string folder = resolved(location);
  if (const auto table = folder.starts_with('/') ? table_around(folder) : std::nullopt)
    refuse_table_as_source(location, *table);
  if (opts.rejects.empty() || opts.rejects == "-" || !lies_in(resolved(opts.rejects), folder)) return;
  refuse_option("REJECTS", "the rejects would arrive in the folder that is watched", "give REJECTS another folder");
}

/// Sleeps while more files gather, or until the context is stopped.
inline void rest(const context& ctx, double settle_seconds) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const std::chrono::duration<double> pause(std::clamp(settle_seconds / 8, 0.01, 0.25));
  std::condition_variable_any().wait_for(lock, ctx.stop, pause, [] { return false; });
}

class watcher {
 public:
  /// Throws if a local folder cannot be watched.
  watcher(watch_plan plan, context ctx)
      : plan_(std::move(plan)), ctx_(std::move(ctx)), arrivals_(plan_.location, plan_.opts, ctx_) {}

  /// Loads one batch of the files that have arrived, without waiting for any. Returns whether more may be due at once.
  /// After it has thrown, only a new watcher finds the files of that batch again.
  bool load_arrived() {
    if (std::vector<diagnostic> notes = arrivals_.refresh(); !notes.empty()) tell({.notes = std::move(notes)});
    std::vector<sighting> files = arrivals_.take(plan_.opts.max_file_count.value_or(batch_files), batch_bytes);
    if (files.empty()) return false;
    std::optional<snapshot> table;
    if (auto found = plan_.database->pin(plan_.table)) table.emplace(std::move(*found));
    std::erase_if(files, [&](const sighting& found) {
      return plan_.is_done ? plan_.is_done(found.file) : table && is_in_history(found, *table);
    });
    table.reset();
    load(std::move(files));
    return true;
  }

 private:
  static constexpr std::uint64_t batch_files = 250;
  static constexpr std::uint64_t batch_bytes = std::uint64_t{256} << 20U;

  /// Thrown to take a load back before its commit.
  struct files_changed {};

  void tell(const load_report& done) const {
    if (plan_.on_load) plan_.on_load(done);
  }

  /// Nothing if the file cannot be read.
  [[nodiscard]] std::optional<content_hash> hash_of(const input& file) const {
    throw_if_stopped(ctx_);
    try {
      return to_content_hash(hashing_source(file.open()).finish());
    } catch (const error&) {
      return std::nullopt;
    }
  }

  static bool could_not_be_read(const load_record& load) {
    return load.status == load_status::failed && !load.errors.empty() && load.errors[0].fault == fault::system;
  }

  /// Whether these bytes were loaded, or have failed and would fail again.
  bool is_in_history(const sighting& found, const snapshot& table) {
    const load_record* last = last_load(table, found.file.identity, true);
    if (last == nullptr || last->size != found.file.size) return false;
    // The load skips it, and finishes the purge that an earlier run did not.
    if (plan_.opts.purge && last->status != load_status::failed) return false;
    const bool was_refused_as_changed = !last->errors.empty() && last->errors[0].option == "ON_CHANGED_FILE";
    if (was_refused_as_changed && plan_.opts.on_changed_file != on_changed_file::error) return false;
    const std::optional<content_hash> hash = hash_of(found.file);
    if (!could_not_be_read(*last)) return hash == last->hash;
    if (!hash) arrivals_.offer_later(found);
    return !hash;
  }

  /// What `ON_ERROR` cannot lay on one file, such as too many new columns, is narrowed down by halves.
  void load(std::vector<sighting> files) {
    while (!files.empty()) {
      std::optional<load_report> done;
      try {
        done = attempt(files);
      } catch (const files_changed&) {
        continue;
      }
      if (done) return report(files, std::move(*done));
      const auto middle = files.begin() + static_cast<std::ptrdiff_t>(files.size() / 2);
      load({files.begin(), middle});
      files.erase(files.begin(), middle);
    }
  }

  /// Nothing if several files were refused together.
  std::optional<load_report> attempt(std::vector<sighting>& files) {
    std::vector<input> inputs;
    for (const sighting& found : files) inputs.push_back(found.file);
    load_report done;
    try {
      done = plan_.load(std::move(inputs), {.before_commit = [&](commit_request& request) { confirm(files, request); },
                                            .is_one_of_many = true});
    } catch (const error& failure) {
      if (!is_fault_of_files(failure.details())) throw;
      if (files.size() > 1) return std::nullopt;
      done = refusal_of(files[0].file, failure.details());
    }
    const auto is_unrecorded = [](const load_record& load) {
      return load.commit == 0 && load.status != load_status::skipped;
    };
    if (std::any_of(done.files.begin(), done.files.end(), is_unrecorded)) record(files, done);
    return done;
  }

  /// A fault in reading a file falls under `ON_ERROR`, so one of the system that gets here is the store's.
  static bool is_fault_of_files(const diagnostic& problem) {
    return (problem.fault == fault::data || problem.fault == fault::limit) && !is_store_file(last_part(problem.file));
  }

  static load_report refusal_of(const input& file, diagnostic problem) {
    problem.file = file.name;
    const load_record failed{.file = file.name,
                             .identity = file.identity,
                             .size = file.size.value_or(0),
                             .status = load_status::failed,
                             .errors_seen = 1,
                             .errors = {problem}};
    return {.files = {failed}, .errors = {std::move(problem)}};
  }

  /// Gives failed files the hash that keeps them from being tried again, and takes out the files that have changed.
  void confirm(std::vector<sighting>& files, commit_request& request) {
    for (load_record& load : request.loads) {
      if (load.status != load_status::failed || could_not_be_read(load)) continue;
      if (const sighting* found = find(files, load)) load.hash = hash_of(found->file).value_or(content_hash{});
    }
    if (std::erase_if(files, [&](const sighting& found) { return !arrivals_.is_unchanged(found); }) != 0)
      throw files_changed{};
  }

  static const sighting* find(std::span<const sighting> files, const load_record& load) {
    const auto found =
        std::find_if(files.begin(), files.end(), [&](const sighting& s) { return s.file.identity == load.identity; });
    return found != files.end() ? &*found : nullptr;
  }

  /// For files whose load made no commit. A table with no columns is made if need be, to hold their history.
  void record(std::vector<sighting>& files, load_report& done) {
    std::erase_if(done.files, [](const load_record& load) { return load.status == load_status::skipped; });
    commit_request request{.loads = done.files};
    transaction turn(plan_.database, plan_.table);
    if (!turn.base()) {
      request.columns.emplace();
      std::erase_if(done.notes, [](const diagnostic& note) { return note.file.empty(); });  // That no table was made.
    }
    confirm(files, request);
    const commit_result stored = turn.commit(std::move(request));
    done.schema = stored.after.schema();
    for (load_record& load : done.files) {
      load.time = stored.time;
      load.commit = stored.id;
    }
  }

  void report(std::span<const sighting> files, load_report done) {
    std::erase_if(done.files, [](const load_record& load) { return load.status == load_status::skipped; });
    for (const load_record& load : done.files) {
      if (const sighting* found = could_not_be_read(load) ? find(files, load) : nullptr) arrivals_.offer_later(*found);
    }
    if (!done.files.empty() || !done.notes.empty()) tell(done);
  }

  watch_plan plan_;
  context ctx_;
  arrivals arrivals_;
};

}  // namespace firn::detail
