#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/iceberg/history.hpp>
#include <firn/iceberg/metadata_files.hpp>

// Which load history belongs to a snapshot that another engine made current: that of its nearest ancestor of firn's.
namespace firn::detail::iceberg {

/// Only -1 stands for none. Any other number is an id.
inline std::optional<std::int64_t> snapshot_id(const node& within, std::string_view key) {
  const std::int64_t id = within.number_or(key, -1);
  return id != -1 ? std::optional(id) : std::nullopt;
}

class lineage {
 public:
  using names = std::vector<std::string>;

  lineage(const table_folder& folder, const metadata_file& newest, std::uint64_t number, const own_state& own)
      : folder_(&folder), newest_(&newest), number_(number), own_(&own) {}

  /// `has_files_of` tells whether the table still has data files that a snapshot added.
  names history_of(std::optional<std::int64_t> current, const std::function<bool(std::int64_t)>& has_files_of) {
    if (current.value_or(0) == own_->snapshot) return own_->history;
    if (!current) return {};
    learn(*newest_);
    if (auto found = by_parents(current)) return std::move(*found);
    if (own_->snapshot == 0) return own_->history;
    // Snapshots have expired, but earlier metadata files still list them.
    for (const std::string& url : earlier_files()) {
      if (!folder_->find(url)) continue;
      learn(read_metadata_file(*folder_, url));
      if (auto found = by_parents(current)) return std::move(*found);
    }
    return only_appended_until(*current) ? by_data_files(has_files_of) : own_->history;
  }

 private:
  struct known_snapshot {
    std::optional<std::int64_t> parent;
    std::int64_t sequence;
    bool only_appends;
    bool adds_files;
    std::optional<names> history;  ///< If firn made it.
  };

  void learn(const metadata_file& file) {
    const node root = file.root();
    if (root["table-uuid"].text() != newest_->root()["table-uuid"].text()) return;
    for (const node& each : root.list("snapshots")) {
      const auto said = [&](std::string_view key) {
        const auto summary = each.find("summary");
        const auto text = summary ? summary->find(key) : std::nullopt;
        return text ? std::optional(text->text()) : std::nullopt;
      };
      known_snapshot found{snapshot_id(each, "parent-snapshot-id"), each.number_or("sequence-number", 0),
                           said("operation") == "append", said("added-data-files") != "0", std::nullopt};
      if (const auto words = said(history_property)) found.history = words->empty() ? names() : split(*words, ' ');
      // Some engines take the parent from a snapshot when that expires.
      const auto [kept, is_new] = known_.try_emplace(each["snapshot-id"].number(), found);
      if (!is_new && !kept->second.parent) kept->second.parent = found.parent;
    }
  }

  [[nodiscard]] std::optional<names> by_parents(std::optional<std::int64_t> id) const {
    for (std::size_t steps = 0; id && steps <= known_.size(); ++steps) {
      if (*id == own_->snapshot) return own_->history;
      const auto found = known_.find(*id);
      if (found == known_.end()) break;
      if (found->second.history) return found->second.history;
      if (found->second.sequence == 1 && own_->snapshot != 0) return names();
      id = found->second.parent;
    }
    return std::nullopt;
  }

  /// Newest first: those in the log, and then the last numbered ones that are not.
  [[nodiscard]] std::vector<std::string> earlier_files() const {
    constexpr std::uint64_t most_numbered = 100;
    std::vector<std::string> urls;
    for (const node& entry : newest_->root().list("metadata-log")) urls.push_back(entry["metadata-file"].text());
    std::reverse(urls.begin(), urls.end());
    const metadata_listing listed(*folder_);
    for (std::uint64_t back = 0; back < std::min(number_, most_numbered); ++back) {
      for (std::string& url : listed.urls_of(number_ - back)) {
        if (url != newest_->url && std::find(urls.begin(), urls.end(), url) == urls.end())
          urls.push_back(std::move(url));
      }
    }
    return urls;
  }

  /// Each snapshot takes the next sequence number. If all since firn's last have only appended, none has moved rows to
  /// other files, so files that are gone were rolled back.
  [[nodiscard]] bool only_appended_until(std::int64_t current) const {
    if (!known_.contains(own_->snapshot) || !known_.contains(current)) return false;
    const std::int64_t first = known_.at(own_->snapshot).sequence;
    const std::int64_t last = known_.at(current).sequence;
    const auto appends = std::count_if(known_.begin(), known_.end(), [&](const auto& entry) {
      return entry.second.only_appends && entry.second.sequence > first && entry.second.sequence <= last;
    });
    return first >= 0 && last > first && appends == last - first;
  }

  [[nodiscard]] names by_data_files(const std::function<bool(std::int64_t)>& has_files_of) const {
    std::optional<names> kept = own_->history;
    std::optional<std::int64_t> id = own_->snapshot;
    for (std::size_t steps = 0; id && steps < known_.size(); ++steps) {
      const auto found = known_.find(*id);
      if (found == known_.end()) return own_->history;
      const known_snapshot& each = found->second;
      if (!kept) kept = each.history;
      if (each.history && each.adds_files) {
        if (has_files_of(*id)) break;
        kept.reset();
      }
      id = each.parent;
    }
    return kept.value_or(names());
  }

  const table_folder* folder_;
  const metadata_file* newest_;
  std::uint64_t number_;
  const own_state* own_;
  std::map<std::int64_t, known_snapshot> known_;
};

}  // namespace firn::detail::iceberg
