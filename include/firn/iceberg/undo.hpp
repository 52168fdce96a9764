#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/iceberg/commit.hpp>
#include <firn/iceberg/retention.hpp>
#include <firn/iceberg/version.hpp>
#include <firn/store/store.hpp>

// Undo as Iceberg's rollback: a new version whose current snapshot, schema and history are those of an earlier one.
namespace firn::detail::iceberg {

inline bool is_firns(const metadata_file& version, std::uint64_t number) {
  return parse_unsigned(property_of(version.root(), version_property)) == number;
}

/// The number of the version whose content this one has.
inline std::uint64_t commit_shown(const table_version& version) {
  if (!is_firns(version.metadata, version.number)) return version.number;
  return std::min(version.number,
                  parse_unsigned(property_of(version.root(), commit_property)).value_or(version.number));
}

inline bool lists(const node& root, std::string_view key, std::string_view id_key, std::int64_t id) {
  const std::vector<node> all = root.list(key);
  return std::any_of(all.begin(), all.end(), [&](const node& each) { return each[id_key].number() == id; });
}

/// Nothing if the table is as it was before its first commit. Throws if it cannot go back.
inline std::optional<undo_target> last_commit_of(const std::shared_ptr<const table_folder>& folder,
                                                 const table_version& table) {
  const std::uint64_t commit = commit_shown(table);
  if (commit == 0) return std::nullopt;
  const auto refuse = [&](std::string cause) {
    throw error({.cause = std::move(cause), .file = table.name, .remedy = "take the rows out with firn unload or SQL"});
  };
  const metadata_listing listed(*folder);
  const auto metadata_of = [&](std::uint64_t number) {
    const std::vector<std::string> urls = listed.urls_of(number);
    if (urls.empty()) refuse("the table no longer keeps the version before its last commit");
    return read_metadata_file(*folder, urls.back());
  };
  table.require_writable();
  const metadata_file made = commit == table.number ? table.metadata : metadata_of(commit);
  if (!is_firns(made, commit)) {
    throw error({.cause = "the table's last commit is of another engine, or of an earlier release of firn",
                 .file = made.url,
                 .remedy = "roll it back with another engine"});
  }
  if (commit > 1) {
    const metadata_file earlier = metadata_of(commit - 1);
    const std::optional<std::int64_t> wanted = snapshot_id(earlier.root(), "current-snapshot-id");
    if ((wanted && !lists(table.root(), "snapshots", "snapshot-id", *wanted)) ||
        !lists(table.root(), "schemas", "schema-id", earlier.root()["current-schema-id"].number())) {
      refuse("the snapshot before the table's last commit has expired");
    }
  }
  return undo_target{commit, timestamp{made.root()["last-updated-ms"].number() * 1000},
                     read_version(folder, commit - 1)};
}

inline void restore_snapshot(const node& root, std::optional<std::int64_t> wanted, std::int64_t millis,
                             json_object& next) {
  if (wanted == snapshot_id(root, "current-snapshot-id")) return;
  const auto refs = root.find("refs");
  if (!wanted) {
    next.number("current-snapshot-id", -1).json("snapshot-log", "[]");
    next.json("refs", json_object(refs).erase("main").str());
    return;
  }
  json_object main(refs ? refs->find("main") : std::nullopt);
  main.number("snapshot-id", *wanted).text("type", "branch");
  next.number("current-snapshot-id", *wanted).json("refs", json_object(refs).json("main", main.str()).str());
  next.append("snapshot-log", json_object().number("snapshot-id", *wanted).number("timestamp-ms", millis));
}

/// A table that was not there before gets a schema with no columns, as other engines may be reading it.
inline void restore_schema(const node& root, const table_version& before, json_object& next) {
  if (before.number != 0) {
    next.number("current-schema-id", before.root()["current-schema-id"].number());
    next.number("default-sort-order-id", before.root().number_or("default-sort-order-id", 0));
    return;
  }
  std::int64_t id = 0;
  for (const node& each : root.list("schemas")) id = std::max(id, each["schema-id"].number() + 1);
  next.append("schemas", json_object().text("type", "struct").number("schema-id", id).json("fields", "[]"));
  next.number("current-schema-id", id).number("default-sort-order-id", 0);
}

inline void roll_back(const std::shared_ptr<const table_folder>& folder, const table_version& table) {
  const std::optional<undo_target> target = last_commit_of(folder, table);
  if (!target) throw_usage("the table has no commit left to undo");
  const auto& before = static_cast<const table_version&>(*target->before);
  const node root = table.root();
  const std::int64_t millis = std::max(now().micros / 1000, root.number_or("last-updated-ms", 0) + 1);
  json_object next(root);
  restore_snapshot(root, before.snapshot, millis, next);
  restore_schema(root, before, next);

  json_object properties(root.find("properties"));
  const std::string state = property_of(before.root(), state_property);
  state.empty() ? properties.erase(state_property) : properties.text(state_property, state);
  properties.text(version_property, std::to_string(table.number + 1));
  properties.text(commit_property, std::to_string(commit_shown(before)));
  next.json("properties", properties.str()).number("last-updated-ms", millis);
  const std::vector<std::string> unlogged = log_version(table.metadata, next);

  if (!create_next_metadata(*folder, table, next.str())) throw commit_conflict(folder->root());
  require_not_overtaken(*folder, table);
  update_hint(*folder, table.number + 1);
  discard_versions(*folder, unlogged);
}

}  // namespace firn::detail::iceberg
