#pragma once

#include <cerrno>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <firn/io/local_files.hpp>
#include <firn/load/watch/place.hpp>
#include <firn/os/folder_events.hpp>
#include <firn/os/writers.hpp>

namespace firn::detail {

/// A folder and all below it.
class watched_folder final : public watched_place {
 public:
  /// Throws if there is no such folder.
  explicit watched_folder(std::string path) : root_(std::move(path)), root_id_(events_.watch(root_)) {
    if (root_id_ >= 0) return;
    throw error({.fault = fault::system,
                 .cause = "cannot watch: " + std::generic_category().message(errno),
                 .file = root_,
                 .remedy = "give a folder that exists and can be read"});
  }

  bool tell_news(const listener& to) override {
    in_table_.clear();
    std::map<std::string, bool> named;
    const bool complete = read_events(named);
    // The folder itself may have been removed, or swapped for another.
    if (const int id = events_.watch(root_); std::exchange(root_id_, id) != id || !complete) return false;
    for (const auto& [path, written] : named) {
      std::set<int> visited;
      tell_of(path, written, to, visited);
    }
    return true;
  }

  void tell_all(const listener& to) override {
    std::set<int> visited;
    walk(root_, to, visited);
    std::erase_if(folders_, [&](const auto& folder) {
      if (visited.contains(folder.first)) return false;
      events_.forget(folder.first);  // It was moved out.
      return true;
    });
  }

  [[nodiscard]] std::optional<sighting> look(const std::string& name) const override {
    const auto status = try_status(name);
    return status ? sighting_from(name, *status) : std::nullopt;
  }

  [[nodiscard]] bool has_writer(const std::string& name) const override {
    return is_open_for_writing(name).value_or(unclosed_.contains(name));
  }

  [[nodiscard]] bool is_in_table(const input& file) override {
    const auto [known, is_new] = in_table_.try_emplace(parent_path(file.identity));
    if (is_new) known->second = lies_in_table(known->first);
    return known->second;
  }

  /// Listings find what gives no notice: another machine's writes, and changes behind a link.
  [[nodiscard]] double seconds_between_listings() const override { return folder_events::gives_notice ? 60 : 0.1; }

 private:
  /// What lies above the watched folder is for the caller to judge, as an internal stage lies in its store.
  [[nodiscard]] bool lies_in_table(const std::string& folder) const {
    return table_around(resolved_path(folder), parent_path(resolved_path(root_))).has_value();
  }

  /// The time of the last change to the inode counts too, as no writer can set it back.
  [[nodiscard]] std::optional<sighting> sighting_from(const std::string& path, const file_status& status) const {
    if (!status.is_file()) return std::nullopt;
    try {
      input found = regular_file(path, real_path(path), status);
      found.found_in = root_;
      return sighting_of(std::move(found),
                         {static_cast<std::int64_t>(status.inode), status.changed.micros, status.changed.nanos});
    } catch (const error&) {
      return std::nullopt;  // It has just gone.
    }
  }

  /// Collects the paths that the events name, and whether each was written. Returns false if events were lost.
  bool read_events(std::map<std::string, bool>& named) {
    std::vector<folder_event> events;
    const bool complete = events_.read(events);
    for (const folder_event& event : events) {
      if (event.ended) folders_.erase(event.folder);
      const auto folder = folders_.find(event.folder);
      if (folder == folders_.end() || event.name.empty() || is_never_watched(event.name)) continue;
      const std::string path = child_path(folder->second, event.name);
      named[path] = named[path] || event.written;
      if (event.written) unclosed_.insert(path);
      if (event.closed) unclosed_.erase(path);
    }
    if (!complete) unclosed_.clear();
    return complete;
  }

  void tell_of(const std::string& path, bool written, const listener& to, std::set<int>& visited) {
    const auto status = try_status(path);
    if (!status) return;
    if (status->is_folder() && !lies_in_table(path)) walk(path, to, visited);
    if (const auto found = sighting_from(path, *status)) to.on_file(*found, written);
  }

  /// A folder is watched before it is listed, so that no file falls between the two.
  void walk(const std::string& folder, const listener& to, std::set<int>& visited) {
    std::vector<std::string> names;
    try {
      const int id = events_.watch(folder);
      if (id < 0) throw_system("cannot watch", folder, errno);
      if (!visited.insert(id).second) return;
      // A link is a second path to a folder, and may go before the first one does.
      const auto [known, is_new] = folders_.try_emplace(id, folder);
      if (!is_new && known->second != folder && !is_link(folder)) known->second = folder;
      if (known->second != folder && events_.watch(known->second) == id) return;
      known->second = folder;
      names = folder_entries(folder);
    } catch (const error& failure) {
      if (failure.details().fault != fault::system) throw;
      to.on_problem(failure.details());
    }
    for (const std::string& name : names) {
      if (!is_never_watched(name)) tell_of(child_path(folder, name), false, to, visited);
    }
  }

  static bool is_link(const std::string& path) {
    const auto status = link_status_of(path);
    return status && status->is_link();
  }

  std::string root_;
  folder_events events_;
  int root_id_;
  std::map<int, std::string> folders_;
  std::set<std::string> unclosed_;        // Written and not closed since, for files of which no lease tells.
  std::map<std::string, bool> in_table_;  // By folder.
};

}  // namespace firn::detail
