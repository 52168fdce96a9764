#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/load/watcher.hpp>
#include <firn/sql/loading/pipe.hpp>

// Runs the AUTO_INGEST pipes, and follows the catalog while it does.
namespace firn::detail::sql {

using pipe_listener = std::function<void(const std::string& pipe, const load_report&)>;

/// One pipe at one place. Its COPY is looked up anew after each commit, but it goes on watching.
class watched_pipe : interface {
 public:
  watched_pipe(std::unique_ptr<pipe_load> first, double settle_seconds, const pipe_listener& hear)
      : current_(std::move(first)) {
    const table_load& load = current_->load;
    const stage_folder& folder = load.where.folder;
    context ctx = current_->session.ctx;
    if (folder.remote) ctx.file_systems = {folder.remote};
    disk io;
    if (folder.is_internal) make_folders(io, folder.root.substr(0, folder.root.size() - 1));
    if (!folder.is_internal) require_place_to_watch(folder.root, load.opts, ctx);
    const bool has_own_pause = load.opts.settle_seconds != options{}.settle_seconds;
    watch_plan plan{
        .location = folder.root + (folder.remote ? load.where.path.substr(0, load.where.path.rfind('/') + 1) : ""),
        .opts = {.max_file_count = load.opts.max_file_count,
                 .settle_seconds = has_own_pause ? load.opts.settle_seconds : settle_seconds},
        .database = store_of(load.stored()),
        .table = load.stored().name()};
    plan.load = [this](std::vector<input> files, copy_extras extras) {
      for (input& file : files) file = in_stage(std::move(file));
      return current_->run(std::move(files), std::move(extras));
    };
    plan.on_load = [&hear, name = spelled(current_->pipe.name)](const load_report& done) { hear(name, done); };
    plan.is_done = [this](const input& file) {
      if (!current_->load.where.folder.holds(file)) return true;
      if (!table_) table_ = current_->load.stored().snapshot();
      return !current_->wants(in_stage(file), *table_);
    };
    watcher_.emplace(std::move(plan), std::move(ctx));
  }

  /// What must stay the same for one watcher to go on.
  static std::string place_of(const pipe_load& own) {
    const location& where = own.load.where;
    return fmt::format("{}/{}/{}/{}/{}/{}/{}", own.pipe.created.micros, own.load.target.created.micros,
                       where.folder.root, where.path, where.folder.only, joined(where.folder.blocked, "/"),
                       text_of(where.defaults, "ENDPOINT"));
  }

  [[nodiscard]] std::string place() const { return place_of(*current_); }
  void follow(std::unique_ptr<pipe_load> newer) { current_ = std::move(newer); }

  bool load_arrived() {
    const bool more = watcher_->load_arrived();
    table_.reset();
    return more;
  }

 private:
  [[nodiscard]] input in_stage(input file) const {
    file.name.erase(0, current_->load.where.folder.root.size());
    return file;
  }

  std::unique_ptr<pipe_load> current_;
  std::optional<snapshot> table_;  ///< For one batch.
  std::optional<watcher> watcher_;
};

class pipe_watch {
 public:
  pipe_watch(const session_state& session, const pipe_listener& hear, double settle_seconds)
      : session_(&session),
        hear_(&hear),
        settle_seconds_(options_for_watch({.settle_seconds = settle_seconds}).settle_seconds) {}

  /// Until the context is stopped. A pipe that cannot run is told of in a note, and tried again.
  void run() {
    follow_catalog();
    if (pipes_.empty() && troubles_.empty()) {
      (*hear_)({}, {.notes = {{.cause = "no pipe is running",
                               .remedy = "this waits for one with AUTO_INGEST = TRUE that is not paused"}}});
    }
    while (!session_->ctx.stop.stop_requested()) {
      bool more = false;
      for (auto& [name, pipe] : pipes_) {
        if (!attempt(name, [&, &own = pipe] { more = own->load_arrived() || more; })) pipe.reset();
      }
      std::erase_if(pipes_, [](const auto& entry) { return !entry.second; });
      if (!more) rest(session_->ctx, settle_seconds_);
      follow_catalog();
    }
  }

 private:
  static constexpr double seconds_between_attempts = 5;

  bool attempt(const std::string& name, const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const error& failure) {
      const bool is_news = std::exchange(troubles_[name], failure.what()) != failure.what();
      if (is_news && failure.details().fault != fault::cancelled) (*hear_)(name, {.notes = {failure.details()}});
      return false;
    }
  }

  void follow_catalog() {
    std::uint64_t commit = 0;
    store_of(session_->db)->inspect([&](const catalog& now) { commit = now.last_commit; });
    if (std::exchange(commit_, commit) == commit && steady_seconds() < next_attempt_) return;
    next_attempt_ = steady_seconds() + seconds_between_attempts;
    auto before = std::exchange(pipes_, {});
    for (catalog_object& pipe : list_objects(session_->db, "PIPE")) {
      if (!ingests_by_itself(pipe) || is_paused(pipe)) continue;
      const std::string name = spelled(pipe.name);
      attempt(name, [&] {
        auto newer = std::make_unique<pipe_load>(*session_, std::move(pipe));
        std::unique_ptr<watched_pipe>& own = before[name];
        if (own && own->place() == watched_pipe::place_of(*newer)) {
          own->follow(std::move(newer));
        } else {
          own = std::make_unique<watched_pipe>(std::move(newer), settle_seconds_, *hear_);
        }
        pipes_[name] = std::move(own);
      });
    }
  }

  const session_state* session_;
  const pipe_listener* hear_;
  double settle_seconds_;
  std::map<std::string, std::unique_ptr<watched_pipe>> pipes_;
  std::map<std::string, std::string> troubles_;  ///< The last that was told of each pipe.
  std::uint64_t commit_ = 0;
  double next_attempt_ = 0;
};

}  // namespace firn::detail::sql
