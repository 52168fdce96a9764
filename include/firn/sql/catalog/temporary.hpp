#pragma once

#include <fmt/format.h>

#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/clock.hpp>
#include <firn/os/process.hpp>
#include <firn/sql/catalog/change.hpp>
#include <firn/sql/catalog/stage_folders.hpp>

// TEMPORARY objects are stored like others, with their session's name. A session that has any locks a file of that
// name, so a file with no lock shows what a killed session left.
namespace firn::detail::sql {

inline constexpr std::string_view sessions_folder = "sessions";

inline std::string session_path(const database& db, const std::string& session) {
  return child_path(child_path(store_of(db)->folder(true), sessions_folder), session);
}

/// Call it while holding the lock on the session's file.
inline void end_session(const database& db, const std::string& session) {
  {
    catalog_change change(db);
    for (const catalog_object& object : list_objects(db)) {
      if (object.session == session) change.drop(object);
    }
    change.commit();
  }
  stage_sweeper().sweep(db);
  disk().remove(session_path(db, session));
}

/// Drops what killed sessions left. False if some of it stays for a later call, as in a folder that is read-only.
inline bool end_abandoned_sessions(const database& db) {
  try {
    disk io;
    for (const std::string& session : names_under(db, sessions_folder)) {
      const file mark = io.open(session_path(db, session), O_RDWR);
      const file_lock lock(io, mark, LOCK_EX | LOCK_NB);
      if (lock.held() && mark.status().links != 0) end_session(db, session);
    }
    return true;
  } catch (const error&) {
    return false;
  }
}

/// The objects that bear its name last as long as it does.
class session_lifetime {
 public:
  explicit session_lifetime(database db) : db_(std::move(db)) {
    disk io;
    make_folders(io, child_path(store_of(db_)->folder(true), sessions_folder));
    // Until it is locked, another session may take the file for an abandoned one and remove it.
    while (!mark_ || !io.lock(*mark_, LOCK_EX | LOCK_NB) || mark_->status().links == 0) {
      name_ = fmt::format("{:x}-{:x}", now().micros, process_id());
      mark_.emplace(session_path(db_, name_), O_RDWR | O_CREAT);
    }
  }
  session_lifetime(const session_lifetime&) = delete;
  session_lifetime& operator=(const session_lifetime&) = delete;
  ~session_lifetime() {
    try {
      end_session(db_, name_);
    } catch (const std::exception&) {
      mark_.reset();  // The file stays with no lock, so the next session tries again.
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  database db_;
  std::string name_;
  std::optional<file> mark_;
};

}  // namespace firn::detail::sql
