#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/iceberg/lineage.hpp>
#include <firn/iceberg/metadata_files.hpp>

// How many snapshots and metadata files a table keeps, by Iceberg's standard properties.
namespace firn::detail::iceberg {

/// Holds the number of the last version that firn wrote. Other engines carry it on unchanged.
inline constexpr std::string_view version_property = "firn.version";
/// Holds the number of the version whose content that one has: its own, unless it is an undo.
inline constexpr std::string_view commit_property = "firn.commit";
inline constexpr std::string_view deletes_versions_property = "write.metadata.delete-after-commit.enabled";
inline constexpr std::string_view most_versions_property = "write.metadata.previous-versions-max";
inline constexpr std::string_view least_snapshots_property = "history.expire.min-snapshots-to-keep";
inline constexpr std::string_view snapshot_age_property = "history.expire.max-snapshot-age-ms";

/// Empty if the table lacks it.
inline std::string property_of(const node& root, std::string_view key) {
  const auto properties = root.find("properties");
  const auto found = properties ? properties->find(key) : std::nullopt;
  return found ? found->text() : std::string();
}

/// Those of a table that firn makes: it keeps the last 100 of each.
inline json_object first_properties() {
  json_object properties;
  properties.text(deletes_versions_property, "true").text(most_versions_property, "100");
  return properties.text(least_snapshots_property, "100").text(snapshot_age_property, "1");
}

inline std::size_t most_earlier_versions(const node& root) {
  return std::max<std::uint64_t>(parse_unsigned(property_of(root, most_versions_property)).value_or(100), 1);
}

/// The snapshots that go when one more is added to the table at `now`. None unless the table sets a limit, and only
/// firn's own on the main branch that nothing else refers to.
inline std::set<std::int64_t> expiring_snapshots(const node& root, std::int64_t now) {
  constexpr std::uint64_t five_days = std::uint64_t{5} * 24 * 3600 * 1000;
  const auto set_least = parse_unsigned(property_of(root, least_snapshots_property));
  const auto set_age = parse_unsigned(property_of(root, snapshot_age_property));
  if ((!set_least && !set_age) || equals_ignoring_case(property_of(root, "gc.enabled"), "false")) return {};
  auto least = static_cast<std::int64_t>(std::min<std::uint64_t>(set_least.value_or(1), INT64_MAX));
  auto age = static_cast<std::int64_t>(std::min<std::uint64_t>(set_age.value_or(five_days), INT64_MAX));

  std::set<std::int64_t> needed;
  if (const auto refs = root.find("refs")) {
    for (const auto& member : refs->view().members()) {
      const node ref = (*refs)[member.first];
      if (member.first == "main") {
        least = ref.number_or("min-snapshots-to-keep", least);
        age = ref.number_or("max-snapshot-age-ms", age);
      } else if (ref["type"].text() == "tag") {
        needed.insert(ref["snapshot-id"].number());
      } else {
        return {};  // Another branch has a past and limits of its own.
      }
    }
  }
  for (const char* kind : {"statistics", "partition-statistics"}) {
    for (const node& file : root.list(kind)) needed.insert(file["snapshot-id"].number());
  }

  std::map<std::int64_t, node> snapshots;
  for (const node& each : root.list("snapshots")) snapshots.emplace(each["snapshot-id"].number(), each);
  std::set<std::int64_t> expiring;
  std::int64_t newer = 1;
  for (auto id = snapshot_id(root, "current-snapshot-id"); id; ++newer) {
    const auto found = snapshots.extract(*id);
    if (found.empty()) break;
    const node& each = found.mapped();
    const auto summary = each.find("summary");
    // The one that is current until this commit stays, as readers may be opening it.
    const bool is_due = newer >= std::max<std::int64_t>(least, 2) &&
                        now - static_cast<std::int64_t>(each["timestamp-ms"].natural()) >= age;
    if (is_due && summary && summary->find(history_property) && !needed.contains(*id)) expiring.insert(*id);
    id = snapshot_id(each, "parent-snapshot-id");
  }
  return expiring;
}

/// Takes snapshots out of the next version's metadata, and returns their manifest lists. Their data files stay, so
/// that every `firn::snapshot` stays readable.
inline std::vector<std::string> expire_snapshots(const node& root, std::int64_t now, json_object& next) {
  const std::set<std::int64_t> expiring = expiring_snapshots(root, now);
  if (expiring.empty()) return {};
  std::vector<std::string> lists;
  next.json("snapshots", "[]").json("snapshot-log", "[]");
  for (const node& each : root.list("snapshots")) {
    if (expiring.contains(each["snapshot-id"].number())) {
      lists.push_back(each["manifest-list"].text());
    } else {
      next.append("snapshots", json_object(each));
    }
  }
  // The log says what was current when, so it may have no gap.
  for (const node& entry : root.list("snapshot-log")) {
    if (expiring.contains(entry["snapshot-id"].number())) {
      next.json("snapshot-log", "[]");
    } else {
      next.append("snapshot-log", json_object(entry));
    }
  }
  return lists;
}

/// Adds a version to the log of the next one, and returns the files that leave the log and are to be removed.
inline std::vector<std::string> log_version(const metadata_file& version, json_object& next) {
  const node root = version.root();
  const std::vector<node> earlier = root.list("metadata-log");
  next.json("metadata-log", "[]");
  const std::size_t first_kept = earlier.size() - std::min(earlier.size(), most_earlier_versions(root) - 1);
  const bool deletes = equals_ignoring_case(property_of(root, deletes_versions_property), "true");
  std::vector<std::string> unlogged;
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    if (i >= first_kept) next.append("metadata-log", json_object(earlier[i]));
    if (i < first_kept && deletes) unlogged.push_back(earlier[i]["metadata-file"].text());
  }
  json_object last;
  last.number("timestamp-ms", root["last-updated-ms"].number()).text("metadata-file", version.url);
  next.append("metadata-log", last);
  return unlogged;
}

/// Removes those of firn's metadata files that have left the log. One that stays only takes room.
inline void discard_versions(const table_folder& folder, const std::vector<std::string>& urls) noexcept {
  for (const std::string& url : urls) {
    try {
      const std::string number = property_of(read_metadata_file(folder, url).root(), version_property);
      if (url.starts_with(folder.url("metadata/v" + number + '.'))) folder.discard({url});
    } catch (const std::exception&) {
      continue;
    }
  }
}

}  // namespace firn::detail::iceberg
