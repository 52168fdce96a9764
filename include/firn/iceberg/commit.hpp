#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <firn/column/variant/json_text.hpp>
#include <firn/core/clock.hpp>
#include <firn/iceberg/draft.hpp>
#include <firn/iceberg/retention.hpp>
#include <firn/iceberg/sort_order.hpp>

// Publishing a draft: manifests, history and metadata, and the one atomic step that makes them the table.
namespace firn::detail::iceberg {

/// Writes the files of the version after `parent`, all but the metadata file itself.
class next_version {
 public:
  /// `earlier_loads` is how many load records the draft's own base has.
  next_version(const table_folder& folder, const table_version& parent, const draft& change, std::size_t earlier_loads)
      : folder_(&folder),
        parent_(&parent),
        change_(&change),
        earlier_loads_(earlier_loads),
        root_(parent.root()),
        metadata_(root_),
        millis_(std::max(time_.micros / 1000, root_.number_or("last-updated-ms", 0) + 1)),
        sequence_(root_.number_or("last-sequence-number", 0) + 1) {}

  /// Returns the metadata.
  std::string write() {
    if (parent_->number == 0) start_table();
    set_schema();
    const std::vector<std::string> history = write_history();
    if (change_->has_snapshot()) add_snapshot(history);
    set_own_state(history);
    if (parent_->number != 0) unlogged_versions_ = log_version(parent_->metadata, metadata_);
    return metadata_.number("last-updated-ms", millis_).str();
  }

  [[nodiscard]] const std::vector<std::string>& written() const { return written_; }

  /// For after the commit: removes the files that the table no longer keeps.
  void discard_expired() const noexcept {
    folder_->discard(expired_lists_);
    discard_versions(*folder_, unlogged_versions_);
  }

 private:
  static constexpr std::size_t max_merged_entries = 8192;

  void put(const std::string& url, std::string_view bytes) {
    written_.push_back(url);
    folder_->write(url, bytes);
  }

  void start_table() {
    metadata_.number("format-version", 2).text("table-uuid", random_uuid()).text("location", folder_->root());
    metadata_.number("last-sequence-number", 0).number("last-partition-id", 999);
    metadata_.number("default-spec-id", 0).json("partition-specs", R"([{"spec-id":0,"fields":[]}])");
    metadata_.number("default-sort-order-id", 0).json("sort-orders", R"([{"order-id":0,"fields":[]}])");
  }

  [[nodiscard]] bool changes_schema() const {
    const auto same = [](const stored_column& a, const stored_column& b) {
      return a.stored == b.stored && a.shown.id == b.shown.id && a.shown.name == b.shown.name &&
             a.shown.nullable == b.shown.nullable;
    };
    return parent_->number == 0 || !std::equal(parent_->stored->begin(), parent_->stored->end(),
                                               change_->columns.begin(), change_->columns.end(), same);
  }

  void set_schema() {
    layout_.spec_id = root_.number_or("default-spec-id", 0);
    std::optional<node> current;
    if (parent_->number != 0) {
      layout_.schema_id = root_["current-schema-id"].number();
      current = root_.with_id("schemas", "schema-id", layout_.schema_id);
      layout_.schema_json = to_string(current->view());
    }
    if (!changes_schema()) return;
    if (current && !current->list("identifier-field-ids").empty()) refuse_feature(folder_->root(), "identifier fields");
    for (const node& each : root_.list("schemas")) {
      layout_.schema_id = std::max(layout_.schema_id, each["schema-id"].number() + 1);
    }
    std::unordered_map<std::int64_t, std::optional<node>> known;  // For what else they have, such as a `doc`.
    for (const node& each : current ? current->list("fields") : std::vector<node>())
      known.emplace(each["id"].number(), each);
    json_object made;
    made.text("type", "struct").number("schema-id", layout_.schema_id).json("fields", "[]");
    for (const stored_column& column : change_->columns) {
      const field& shown = column.shown;
      json_object member(known[shown.id]);
      member.number("id", shown.id).text("name", shown.name).json("required", shown.nullable ? "false" : "true");
      made.append("fields", member.json("type", column.is_shaped() ? column.stored : json_quoted(column.stored)));
    }
    layout_.schema_json = made.str();
    metadata_.append("schemas", made).number("current-schema-id", layout_.schema_id);
    metadata_.number("last-column-id", std::max(change_->last_column_id, parent_->last_column_id));
    carry_sort_order(root_, *parent_->stored, change_->columns, metadata_);
  }

  [[nodiscard]] history_part own_history() const {
    history_part part{.loads = change_->loads};
    for (load_record& load : part.loads) {
      load.commit = parent_->number + 1;
      if (load.time == timestamp{}) load.time = time_;
    }
    if (change_->clears && !change_->replaces) part.changes.assign(parent_->changes.begin(), parent_->changes.end());
    // A writer that came first may have made the same changes.
    if (parent_->number == change_->base || *parent_->stored != change_->columns) {
      part.changes.insert(part.changes.end(), change_->changes.begin(), change_->changes.end());
    }
    for (const new_file& added : change_->added) {
      if (added.origins.empty()) continue;
      part.files.push_back({added.file.url, added.origins});
      if (!change_->clears) move_origins(part.files.back().origins, earlier_loads_, parent_->loads.size());
    }
    return part;
  }

  std::vector<std::string> write_history() {
    const history_part own = own_history();
    std::vector<std::string> names;
    std::vector<std::size_t> sizes;
    for (std::size_t i = 0; i < parent_->history.size() && !change_->clears; ++i) {
      names.push_back(parent_->history[i].name);
      sizes.push_back(parent_->history[i].content->size());
    }
    const bool forgets = !change_->forgotten_loads.empty();
    if (own.size() == 0 && !forgets) return names;
    sizes.push_back(own.size());
    const std::size_t first = forgets ? 0 : first_to_merge(sizes, SIZE_MAX);
    history_part merged;
    for (std::size_t i = first; i < names.size(); ++i) merged.append(*parent_->history[i].content);
    merged.append(own);
    if (forgets) merged.forget(change_->forgotten_loads);
    names.resize(first);
    names.push_back(fmt::format("{:016x}", random_number()));
    put(history_url(*folder_, names.back()), sealed(merged));
    return names;
  }

  manifest_ptr write_manifest(std::vector<manifest_entry> entries) {
    const std::string bytes = encode_manifest(entries, layout_);
    manifest made{folder_->url(fmt::format("metadata/{}-m0.avro", random_uuid())), bytes.size(), snapshot_, sequence_,
                  std::move(entries)};
    put(made.url, bytes);
    return std::make_shared<const manifest>(std::move(made));
  }

  /// An earlier manifest's entries as this snapshot has them.
  void carry(const manifest& from, std::vector<manifest_entry>& entries) const {
    for (manifest_entry entry : from.entries) {
      if (entry.status == entry_status::deleted) continue;
      const bool goes = removed_.contains(entry.file->url);
      entry.status = goes ? entry_status::deleted : entry_status::existing;
      if (goes) entry.snapshot = snapshot_;
      if (promotes_) entry.file = with_promoted_bounds(*entry.file);
      entries.push_back(std::move(entry));
    }
  }

  [[nodiscard]] bool promotes_a_column() const {
    return std::any_of(parent_->stored->begin(), parent_->stored->end(), [&](const stored_column& old) {
      const stored_column* later = columns_[old.shown.id];
      return (old.stored == "int" || old.stored == "float") && later != nullptr && later->stored != old.stored;
    });
  }

  [[nodiscard]] std::shared_ptr<const data_file> with_promoted_bounds(data_file file) const {
    for (column_statistics& each : file.columns) {
      if (const stored_column* column = columns_[each.id]) {
        promote_bound(each.lower, column->stored);
        promote_bound(each.upper, column->stored);
      }
    }
    return std::make_shared<const data_file>(std::move(file));
  }

  std::vector<manifest_ptr> write_manifests() {
    std::vector<manifest_ptr> kept;
    std::vector<std::size_t> sizes;
    for (const manifest_ptr& listed : parent_->manifests) {
      const auto is_live = [](const manifest_entry& entry) { return entry.status != entry_status::deleted; };
      if (std::none_of(listed->entries.begin(), listed->entries.end(), is_live)) continue;
      kept.push_back(listed);
      sizes.push_back(listed->entries.size());
    }
    sizes.push_back(change_->added.size());
    const std::size_t first = first_to_merge(sizes, max_merged_entries);
    std::vector<manifest_entry> entries;
    for (std::size_t i = first; i < kept.size(); ++i) carry(*kept[i], entries);
    kept.resize(first);
    for (manifest_ptr& listed : kept) {
      const auto goes = [&](const manifest_entry& entry) { return removed_.contains(entry.file->url); };
      if (!promotes_ && (removed_.empty() || std::none_of(listed->entries.begin(), listed->entries.end(), goes)))
        continue;
      std::vector<manifest_entry> rest;
      carry(*listed, rest);
      listed = write_manifest(std::move(rest));
    }
    for (const new_file& added : change_->added) {
      if (entries.size() == max_merged_entries) kept.push_back(write_manifest(std::exchange(entries, {})));
      entries.push_back({entry_status::added, snapshot_, sequence_, sequence_, with_promoted_bounds(added.file)});
    }
    if (!entries.empty()) kept.push_back(write_manifest(std::move(entries)));
    return kept;
  }

  [[nodiscard]] json_object summary_of(const std::vector<manifest_ptr>& manifests) const {
    struct tally {
      std::uint64_t files = 0;
      std::uint64_t rows = 0;
      std::uint64_t bytes = 0;
      void add(const data_file& file) { *this = {files + 1, rows + file.rows, bytes + file.size}; }
    };
    tally added;
    tally deleted;
    tally total;
    for (const manifest_ptr& listed : manifests) {
      for (const manifest_entry& entry : listed->entries) {
        if (entry.status != entry_status::deleted) total.add(*entry.file);
        if (entry.snapshot == snapshot_) (entry.status == entry_status::deleted ? deleted : added).add(*entry.file);
      }
    }
    const char* with_deletes = added.files == 0 ? "delete" : "overwrite";
    json_object summary;
    summary.text("operation", deleted.files == 0 ? "append" : with_deletes);
    const auto count = [&](std::string_view key, std::uint64_t number) { summary.text(key, std::to_string(number)); };
    for (const auto& [word, own] : {std::pair("added", added), {"deleted", deleted}, {"total", total}}) {
      count(fmt::format("{}-data-files", word), own.files);
      count(fmt::format("{}-records", word), own.rows);
    }
    count("added-files-size", added.bytes);
    count("removed-files-size", deleted.bytes);
    count("total-files-size", total.bytes);
    for (const char* key : {"total-delete-files", "total-position-deletes", "total-equality-deletes"}) count(key, 0);
    return summary;
  }

  void add_snapshot(const std::vector<std::string>& history) {
    removed_.insert(change_->removed.begin(), change_->removed.end());
    const std::vector<manifest_ptr> manifests = write_manifests();
    const std::string list = folder_->url(fmt::format("metadata/snap-{}-{}.avro", snapshot_, random_uuid()));
    put(list, encode_manifest_list(manifests, layout_));

    expired_lists_ = expire_snapshots(root_, millis_, metadata_);
    json_object moment;
    moment.number("snapshot-id", snapshot_).number("timestamp-ms", millis_);
    metadata_.append("snapshot-log", moment);
    if (parent_->snapshot) moment.number("parent-snapshot-id", *parent_->snapshot);
    moment.number("sequence-number", sequence_).number("schema-id", layout_.schema_id).text("manifest-list", list);
    moment.json("summary", summary_of(manifests).text(history_property, joined(history, " ")).str());
    metadata_.append("snapshots", moment);

    const auto refs = root_.find("refs");
    json_object main(refs ? refs->find("main") : std::nullopt);
    main.number("snapshot-id", snapshot_).text("type", "branch");
    metadata_.json("refs", json_object(refs).json("main", main.str()).str());
    metadata_.number("current-snapshot-id", snapshot_).number("last-sequence-number", sequence_);
  }

  void set_own_state(const std::vector<std::string>& history) {
    own_state state{.columns = schema_of(change_->columns),
                    .settings = change_->settings.value_or(change_->replaces ? table_settings{} : parent_->settings),
                    .history = history,
                    .snapshot = change_->has_snapshot() ? snapshot_ : parent_->snapshot.value_or(0)};
    property_map kept = change_->replaces ? property_map() : *parent_->properties;
    edit_properties(kept, change_->properties);
    for (auto& [key, content] : kept) state.properties.push_back({key, std::move(content)});
    const std::string hex = to_string(value(binary{sealed(state)}));
    json_object properties = parent_->number == 0 ? first_properties() : json_object(root_.find("properties"));
    const std::string number = std::to_string(parent_->number + 1);
    properties.text(state_property, hex).text(version_property, number).text(commit_property, number);
    metadata_.json("properties", properties.str());
  }

  const table_folder* folder_;
  const table_version* parent_;
  const draft* change_;
  columns_by_id columns_{change_->columns};
  bool promotes_ = promotes_a_column();
  std::size_t earlier_loads_;
  node root_;
  json_object metadata_;
  timestamp time_ = now();
  std::int64_t millis_;  // No two versions have the same, as it tells a version under any name.
  std::int64_t sequence_;
  std::int64_t snapshot_ = static_cast<std::int64_t>((random_number() >> 1U) | 1U);
  table_layout layout_;
  std::unordered_set<std::string_view> removed_;
  std::vector<std::string> written_;
  std::vector<std::string> expired_lists_;
  std::vector<std::string> unlogged_versions_;
};

/// A slower writer may overwrite a newer hint, so each looks again after it has written. The commit stands without.
inline void update_hint(const table_folder& folder, std::uint64_t number) noexcept {
  try {
    for (std::uint64_t hinted = 0; hinted != number;) {
      folder.write(hint_url(folder), std::to_string(hinted = number));
      while (folder.find(metadata_url(folder, number + 1))) ++number;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next writer brings it up to date.
  }
}

/// Creates the metadata file after `parent`'s, under the name that other engines' writers contend for. False if one of
/// them came first.
inline bool create_next_metadata(const table_folder& folder, const table_version& parent, const std::string& text) {
  const bool compressed = equals_ignoring_case(property_of(parent.root(), "write.metadata.compression-codec"), "gzip");
  const std::string url = metadata_url(folder, parent.number + 1, compressed);
  if (!compressed) return folder.create_if_absent(url, text);
  std::string packed;
  const auto packer = gzip_for(folder, url).encoder(std::make_unique<string_sink>(packed));
  packer->write(text);
  packer->finish();
  return folder.create_if_absent(url, packed);
}

/// Where old versions are removed, a writer that stalled finds the name of a version free that others have long passed.
inline void require_not_overtaken(const table_folder& folder, const table_version& parent) {
  const std::uint64_t last_kept = parent.number + 1 + most_earlier_versions(parent.root());
  if (hinted_number(folder) <= last_kept && (parent.number == 0 || folder.find(parent.metadata.url))) return;
  throw error(
      {.fault = fault::system,
       .cause = "other writers have committed so much meanwhile that firn cannot tell whether this commit counts",
       .file = folder.root(),
       .remedy = "run it again; a load skips the files that did get stored"});
}

/// Commits, after other writers if they came first and that changes nothing for this draft. Returns the new version's
/// number. After `commit_conflict` nothing has changed; after another error the commit may have happened.
inline std::uint64_t publish(const std::shared_ptr<const table_folder>& folder, const version_ptr& base,
                             const draft& change) {
  constexpr unsigned max_attempts = 200;
  version_ptr parent = base;
  for (unsigned attempt = 1; attempt <= max_attempts; ++attempt) {
    parent = read_newest(folder, parent);
    parent->require_writable();
    if (!follows(change, *base, parent)) break;
    next_version next(*folder, *parent, change, base->loads.size());
    if (create_next_metadata(*folder, *parent, next.write())) {
      require_not_overtaken(*folder, *parent);
      update_hint(*folder, parent->number + 1);
      next.discard_expired();
      return parent->number + 1;
    }
    folder->discard(next.written());
    sleep_micros(random_number() % (std::min(attempt, 50U) * 4000U));
  }
  throw commit_conflict(folder->root());
}

}  // namespace firn::detail::iceberg
