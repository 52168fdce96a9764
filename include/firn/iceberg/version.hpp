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

#include <firn/iceberg/data_files.hpp>
#include <firn/iceberg/history.hpp>
#include <firn/iceberg/lineage.hpp>
#include <firn/iceberg/other_catalogs.hpp>
#include <firn/iceberg/shapes.hpp>
#include <firn/store/catalog.hpp>

// From a table's metadata files to the state that snapshots show.
namespace firn::detail::iceberg {

/// The table as one metadata file describes it.
struct table_version : table_state {
  std::uint64_t number = 0;  ///< 0 before the first commit.
  metadata_file metadata{};
  std::string uuid{};
  std::optional<std::int64_t> snapshot{};  ///< The current one.
  std::optional<diagnostic> why_read_only{};
  std::shared_ptr<const stored_columns> stored = std::make_shared<const stored_columns>();
  std::vector<manifest_ptr> manifests{};
  std::vector<history_file> history{};
  std::vector<std::shared_ptr<const data_file>> data_files{};  ///< One for each segment.
  bool has_foreign_files = false;                              ///< That other engines wrote.

  [[nodiscard]] node root() const { return metadata.root(); }

  void require_writable() const {
    if (why_read_only) throw error(*why_read_only);
  }
};
using version_ptr = std::shared_ptr<const table_version>;

/// A change that Iceberg cannot make in place needs the data files written again. `why_not` says why they may not be.
inline format_limits limits_of(const std::shared_ptr<const stored_columns>& stored, std::string_view why_not = {}) {
  const auto allow = [stored, columns = std::make_shared<columns_by_id>(*stored),
                      rewrites = why_not.empty()](const schema_change& change) {
    const stored_column* before = (*columns)[change.before.id];
    if (change.kind != change_kind::widen || before == nullptr || is_unknown(before->shown.type)) return true;
    // Any file's 64-bit integers are NUMBER(19,0), and must not make a long a decimal.
    const bool may_fit_long = before->stored == "long" && change.after.type.physical() == type::number(19);
    return promoted_type(*before, change.after.type).has_value() || (rewrites && !may_fit_long);
  };
  const auto explain = [why_not](const field& column) -> std::string {
    if (column.declared || (!is_exact_number(column.type.kind) && column.type.kind != kind::date)) return {};
    if (!why_not.empty()) return fmt::format("Iceberg widens it no further in place, and {}", why_not);
    if (column.type.kind != kind::bigint) return {};
    return fmt::format("Iceberg's long takes 19 digits only with --type {}=BIGINT", shortened(column.name));
  };
  return {allow, explain};
}

/// Gives the table these columns, and a segment for each of its data files.
inline void show_as(table_version& table, stored_columns columns, const std::shared_ptr<const table_folder>& folder,
                    const std::vector<std::vector<origin>>& origins) {
  table.columns = std::make_shared<const schema>(schema_of(columns));
  table.stored = std::make_shared<const stored_columns>(std::move(columns));
  table.limits = limits_of(table.stored, table.has_foreign_files ? "a load rewrites no files of another engine" : "");
  const auto layout = whole_layout(*table.columns);
  forget_segments(table);
  constexpr std::uint64_t usual_compression = 8;  // A manifest does not tell the size of the decoded rows.
  for (std::size_t i = 0; i < table.data_files.size(); ++i) {
    const auto& file = table.data_files[i];
    const stored_rows rows{file->rows,
                           usual_compression * std::min(file->size, UINT64_MAX / 1024),
                           {},
                           std::make_shared<data_file_segment>(folder, table.stored, file)};
    add_segment(table, std::make_shared<const segment>(segment{rows, layout, origins[i]}));
  }
}

class version_reader {
 public:
  /// What `earlier` has read is not read again.
  version_reader(std::shared_ptr<const table_folder> folder, const table_version& earlier)
      : folder_(std::move(folder)), earlier_(&earlier) {}

  /// Without `with_rows` the manifests are not read, and the table seems empty.
  version_ptr read(std::uint64_t number, metadata_file file, std::optional<diagnostic> why_read_only,
                   bool with_rows = true) && {
    table_.name = folder_->root();
    table_.number = number;
    table_.metadata = std::move(file);
    table_.why_read_only = std::move(why_read_only);
    if (number != 0) {
      read_metadata();
      if (with_rows) table_.manifests = read_manifests();
      read_history();
      const auto origins = find_data_files();
      show_as(table_, read_columns(), folder_, origins);
    } else if (folder_->is_remote() && !folder_->is_whole_as_url()) {
      table_.why_read_only = {.cause = "other engines could not open an Iceberg table whose URL has # or ?",
                              .file = folder_->root(),
                              .remedy = "choose a place without them"};
    }
    return std::make_shared<const table_version>(std::move(table_));
  }

 private:
  void read_metadata() {
    const std::string& url = table_.metadata.url;
    const node root = table_.root();
    if (const auto format = root["format-version"].number(); format != 2) {
      refuse_feature(url, fmt::format("format version {}", format));
    }
    const std::int64_t spec = root["default-spec-id"].number();
    if (!root.with_id("partition-specs", "spec-id", spec).list("fields").empty()) refuse_feature(url, "partitions");
    table_.uuid = root["table-uuid"].text();
    table_.last_column_id = static_cast<std::uint32_t>(root["last-column-id"].natural(INT32_MAX));
    table_.snapshot = snapshot_id(root, "current-snapshot-id");
    if (const std::string home = root["location"].text(); !folder_->is_at(home)) {
      table_.why_read_only = {
          .cause = fmt::format("this is a copy of the Iceberg table at {}, whose files it names", home),
          .file = folder_->root(),
          .remedy = "write to the original, or make a new table of its rows with --to iceberg"};
    }
    read_own_state();
  }

  [[nodiscard]] std::vector<manifest_ptr> read_manifests() const {
    if (!table_.snapshot) return {};
    const node root = table_.root();
    const std::string list = root.with_id("snapshots", "snapshot-id", *table_.snapshot)["manifest-list"].text();
    return read_manifest_list(*folder_, list, root["default-spec-id"].number(), earlier_->manifests);
  }

  void read_own_state() {
    const auto properties = table_.root().find("properties");
    const auto state = properties ? properties->find(state_property) : std::nullopt;
    if (!state) return;
    const value bytes = parse_as(state->text(), type::binary());
    if (!std::holds_alternative<binary>(bytes)) throw_damaged(table_.metadata.url, "firn.state is not hexadecimal");
    own_ = unsealed<own_state>(std::get<binary>(bytes).bytes, table_.metadata.url);
    table_.settings = own_.settings;
    property_map kept;
    edit_properties(kept, own_.properties);
    table_.properties = std::make_shared<const property_map>(std::move(kept));
  }

  /// If another engine has rolled the table back, the history is that of the snapshot that it went back to.
  [[nodiscard]] std::vector<std::string> history_names() const {
    std::optional<std::unordered_set<std::int64_t>> with_files;
    const auto has_files_of = [&](std::int64_t snapshot) {
      if (!with_files)
        with_files = snapshots_with_files(table_.manifests.empty() ? read_manifests() : table_.manifests);
      return with_files->contains(snapshot);
    };
    return lineage(*folder_, table_.metadata, table_.number, own_).history_of(table_.snapshot, has_files_of);
  }

  static std::unordered_set<std::int64_t> snapshots_with_files(const std::vector<manifest_ptr>& manifests) {
    std::unordered_set<std::int64_t> ids;
    for (const manifest_ptr& listed : manifests) {
      for (const manifest_entry& entry : listed->entries) {
        if (entry.status != entry_status::deleted) ids.insert(entry.snapshot);
      }
    }
    return ids;
  }

  void read_history() {
    for (const std::string& name : history_names()) {
      const auto known = std::find_if(earlier_->history.begin(), earlier_->history.end(),
                                      [&](const history_file& file) { return file.name == name; });
      const std::string url = history_url(*folder_, name);
      const auto part = known != earlier_->history.end()
                            ? known->content
                            : std::make_shared<const history_part>(unsealed<history_part>(folder_->read(url), url));
      table_.history.push_back({name, part});
      for (const load_record& load : part->loads) list_writer::append(table_.loads, load);
      for (const schema_change& change : part->changes) list_writer::append(table_.changes, change);
    }
  }

  /// Oldest first. Returns the origins of each.
  std::vector<std::vector<origin>> find_data_files() {
    std::vector<const manifest_entry*> live;
    for (const manifest_ptr& listed : table_.manifests) {
      for (const manifest_entry& entry : listed->entries) {
        if (entry.status != entry_status::deleted && entry.file->rows != 0) live.push_back(&entry);
      }
    }
    std::stable_sort(live.begin(), live.end(), [](const auto* a, const auto* b) { return a->sequence < b->sequence; });
    std::unordered_map<std::string_view, const file_origins*> written;
    for (const history_file& file : table_.history) {
      for (const file_origins& each : file.content->files) written.emplace(each.url, &each);
    }
    std::vector<std::vector<origin>> origins;
    for (const manifest_entry* entry : live) {
      const auto own = written.find(entry->file->url);
      table_.has_foreign_files = table_.has_foreign_files || own == written.end();
      table_.data_files.push_back(entry->file);
      origins.push_back(own == written.end() ? std::vector{origin{0, entry->file->rows}} : own->second->origins);
      std::uint64_t rows = 0;
      for (const origin& from : origins.back()) rows += from.rows;
      if (rows != entry->file->rows) throw_damaged(entry->file->url, "its manifest and the history give it other rows");
    }
    return origins;
  }

  [[nodiscard]] stored_columns read_columns() const {
    const node root = table_.root();
    std::unordered_map<std::uint32_t, const field*> noted;
    for (const field& f : own_.columns) noted.emplace(f.id, &f);
    stored_columns columns;
    for (const node& each : root.with_id("schemas", "schema-id", root["current-schema-id"].number()).list("fields")) {
      const std::string name = each["name"].text();
      const auto id = static_cast<std::uint32_t>(each["id"].natural(INT32_MAX));
      const std::string stored = each["type"].find("type") ? to_string(each["type"].view()) : each["type"].text();
      const type held = held_type(each, stored);
      const auto own = noted.find(id);
      field shown = own != noted.end() ? *own->second : field{.type = held, .id = id};
      if (!still_holds(shown, stored, held)) {
        shown.type = stored == "string" && is_nested(shown.type.kind) ? type::variant() : held;
        shown.children.clear();
      }
      shown.name = name;
      shown.nullable = each["required"].view().scalar() != value(true);
      columns.push_back({std::move(shown), stored});
    }
    return columns;
  }

  /// Members are read by their names, which is right only if they are the same in all of the table's schemas.
  [[nodiscard]] type held_type(const node& column, const std::string& stored) const {
    if (const auto plain = type_named(stored)) return *plain;
    const auto refuse = [&](std::string_view what) {
      refuse_feature(table_.metadata.url, fmt::format("{} (in column \"{}\")", what, column["name"].text()));
    };
    field shape;
    if (!read_shape(column["type"], shape)) {
      refuse("the type " + column["type"].find("type").value_or(column["type"]).text());
    }
    for (const node& earlier : table_.root().list("schemas")) {
      for (const node& each : earlier.list("fields")) {
        field then;
        if (each["id"].number() == column["id"].number() && (!read_shape(each["type"], then) || then != shape)) {
          refuse("a struct whose members have changed");
        }
      }
    }
    return shape.type;
  }

  /// Whether firn's own type is still right, after whatever other engines have done. They may write any string.
  [[nodiscard]] bool still_holds(const field& noted, const std::string& stored, const type& held) const {
    if (is_unknown(noted.type)) return !table_.has_foreign_files;
    if (stored == "string") return noted.type == type::text() || !table_.has_foreign_files;
    if (is_nested(held.kind)) return is_nested(noted.type.kind);
    return noted.type.physical() == held || (noted.declared && stored == "long" && is_long(noted.type));
  }

  std::shared_ptr<const table_folder> folder_;
  const table_version* earlier_;
  table_version table_;
  own_state own_;
};

/// A version that firn's line of commits has had, or the empty one for 0.
inline version_ptr read_version(const std::shared_ptr<const table_folder>& folder, std::uint64_t number,
                                bool with_rows = true) {
  const table_version none;
  if (number == 0) return version_reader(folder, none).read(0, {}, {});
  std::string url = metadata_url(*folder, number);
  if (!folder->find(url)) {
    if (const auto others = metadata_listing(*folder).urls_of(number); !others.empty()) url = others.back();
  }
  return version_reader(folder, none).read(number, read_metadata_file(*folder, url), {}, with_rows);
}

/// The table as it is now. What a catalog has committed after firn is shown, but the catalog would not see a commit on
/// top of it.
inline version_ptr read_newest(const std::shared_ptr<const table_folder>& folder, const version_ptr& known) {
  const metadata_listing listed = list_metadata(*folder);
  const std::uint64_t number = listed.newest();
  if (number == 0) return known->number == 0 ? known : read_version(folder, 0);
  const std::vector<std::string> urls = listed.urls_of(number);
  const bool is_known =
      urls.back() == known->metadata.url && folder->existing(urls.back()).modified == known->metadata.modified;
  metadata_file file = is_known ? known->metadata : read_metadata_file(*folder, urls.back());
  if (number < known->number && file.root()["table-uuid"].text() == known->uuid) {
    static_cast<void>(folder->existing(known->metadata.url));  // Throws if it was lost along with the hint.
  }
  std::optional<diagnostic> why_read_only;
  if (auto missed = missed_catalog_commit(*folder, listed, file)) {
    why_read_only = {
        .cause = "a catalog has committed to the Iceberg table, and would not see a commit of firn's",
        .file = missed->url,
        .remedy = fmt::format("write through that catalog; or, if it is done with the table, copy this file to {}",
                              last_part(metadata_url(*folder, number + 1, is_compressed_metadata(missed->url))))};
    if (comes_from(*missed, file)) {
      require_only_of_its_number(*folder, listed, *missed, file);
      file = std::move(*missed);
    } else {
      why_read_only->cause = "a catalog has made this commit, which the Iceberg table's newest version lacks";
      why_read_only->remedy = "save its rows with that catalog's engine, and then move the catalog's files away";
    }
  } else if (urls.size() > 1) {
    why_read_only = {.cause = fmt::format("two writers have committed version {}, one of them as this file", number),
                     .file = urls.front(),
                     .remedy = "save its rows with the engine that wrote it, and then move it away"};
  } else if (is_known && !known->why_read_only) {
    return known;
  }
  return version_reader(folder, *known).read(number, std::move(file), std::move(why_read_only));
}

}  // namespace firn::detail::iceberg
