#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/pattern.hpp>
#include <firn/sql/catalog/stage_folders.hpp>
#include <firn/sql/loading/integration.hpp>

// From `@stage/path` or a URL to files.
namespace firn::detail::sql {

/// Where a statement reads or writes.
struct location {
  stage_folder folder;
  std::string path{};
  std::string shown{};      ///< What results put before a file's path.
  std::string identity{};   ///< What load history puts there. Empty if files keep their own.
  setting_list defaults{};  ///< The stage's FILE_FORMAT and COPY_OPTIONS.

  /// What METADATA$FILENAME puts there: in a bucket it is the whole key.
  [[nodiscard]] std::string key() const {
    return folder.remote ? folder.root.substr(folder.root.find('/', std::string_view("s3://").size()) + 1) : "";
  }
  /// Of a file that `for_reading` named.
  [[nodiscard]] std::string path_of(const std::string& name) const { return name.substr(key().size()); }

  [[nodiscard]] input for_reading(input listed) const {
    if (!identity.empty()) listed.identity = identity + listed.name;
    listed.name = key() + listed.name;
    return listed;
  }

  /// The statement's FILE_FORMAT, or else the stage's.
  [[nodiscard]] setting_list format(const session_state& session, const setting_list& given) const {
    const setting* clause = find_setting(given, "FILE_FORMAT");
    return format_settings(session, clause != nullptr ? clause : find_setting(defaults, "FILE_FORMAT"));
  }
};

/// A stage or a URL, as it was written.
struct location_clause {
  std::optional<stage_path> stage{};
  std::string url{};
  place at{};
};

inline bool at_location(const cursor& in) {
  return in.at(token_kind::stage) || in.at(token_kind::url) || in.at(token_kind::string);
}

inline location_clause parse_location(cursor& in) {
  const place at = in.here();
  if (at_stage(in) || !at_location(in)) return {parse_stage(in), {}, at};
  return {std::nullopt, in.next().text, at};
}

inline location internal_location(const session_state& session, const std::string& folder_name) {
  std::string top = store_of(session.db)->folder(false);
  if (top.empty()) top = store_of(session.db)->folder(true);
  const std::string root = fmt::format("{}/{}/{}", top, stages_folder, folder_name);
  return {{.root = as_folder(resolved_path(root)), .is_internal = true}};
}

/// Call it before a statement writes files. An internal stage needs its store, which may not have been made yet.
inline void prepare_to_write(const session_state& session, const location& where) {
  where.folder.require_outside_tables(where.path);
  if (where.folder.is_internal) store_of(session.db)->folder(true);
}

inline void note_credentials(session_state& session, const setting_list& given) {
  note_unused(session, given, " ENCRYPTION ", "firn reads and writes files as they are");
  if (find_setting(given, "CREDENTIALS") == nullptr) return;
  session.notes.push_back(
      {.cause = "CREDENTIALS are neither used nor stored",
       .remedy = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment, or use an AWS profile"});
}

/// `access` may have STORAGE_INTEGRATION and ENDPOINT. `root` is the folder in which `site` lies or that it is.
inline location external_location(const session_state& session, const std::string& site, const std::string& root,
                                  const setting_list& access) {
  location found{.folder = {.root = root}, .shown = url_of(root)};
  if (const setting* integration = find_setting(access, "STORAGE_INTEGRATION")) {
    found.folder.blocked = blocked_places(session, *integration, site);
  }
  // REMOVE or PURGE on a folder around the database must not take the database's own files.
  if (std::string own = store_of(session.db)->folder(false); !own.empty() && lies_in(own, root)) {
    found.folder.blocked.push_back(std::move(own));
  }
  const file_system* remote = file_system_for(root, session.ctx);
  if (remote == nullptr) return found;
  for (const auto& lent : session.ctx.file_systems) {
    if (lent.get() == remote) found.folder.remote = lent;
  }
  if (const std::string endpoint = text_of(access, "ENDPOINT"); !endpoint.empty()) {
    found.folder.remote = found.folder.remote->at_endpoint(endpoint);
    if (!found.folder.remote) throw_usage("this file system takes no ENDPOINT");
  }
  return found;
}

/// The URL is a folder, or else one file.
inline location external_stage(const session_state& session, const setting_list& stage) {
  const std::string url = text_of(stage, "URL");
  const std::string site = place_of(url);
  location found = external_location(session, site, as_folder(site), stage);
  const stage_folder& folder = found.folder;
  if (url.ends_with('/') || (folder.remote && found.key().empty())) return found;
  const auto status = folder.remote ? std::nullopt : disk().status(site);
  if (folder.remote ? !folder.remote->find(site) : !status || status->is_folder()) return found;
  found.folder.only = last_part(site);
  found.folder.root = site.substr(0, site.rfind('/') + 1);
  found.shown = url_of(folder.root);
  return found;
}

inline std::string full_stage_path(const object_name& owner, bool of_table) {
  return fmt::format("@{}.{}{}/", spelled(schema_of(owner)), of_table ? "%" : "", spelled(owner.name));
}

inline location stage_location(const session_state& session, const stage_path& stage) {
  if (stage.kind == stage_kind::user) {
    location found = internal_location(session, "user");
    found.identity = "@~/";
    return found;
  }
  const bool of_table = stage.kind == stage_kind::table;
  const object_name name = resolved(session, stage.name);
  std::optional<catalog_object> owner = of_table ? find_object(session.db, "ICEBERG TABLE", name) : std::nullopt;
  if (!owner) owner = require_object(session.db, of_table ? "TABLE" : "STAGE", name);
  catalog_object own = *owner;
  if (of_table) {
    own.properties.clear();
    for (const std::string key : {"FILE_FORMAT", "COPY_OPTIONS"}) {
      if (const std::string text = owner->property("STAGE_" + key); !text.empty()) own.properties[key] = text;
    }
  }
  const setting_list kept = kept_settings(own);
  const bool external = find_setting(kept, "URL") != nullptr;
  location found = external ? external_stage(session, kept) : internal_location(session, folder_name_of(*owner));
  found.defaults = kept;
  if (external) return found;
  found.identity = full_stage_path(first_name_of(*owner), of_table);
  if (!of_table)
    found.shown = (spelled(own.name.name) == own.name.name ? case_folded(own.name.name) : own.name.name) + '/';
  return found;
}

inline location locate(session_state& session, const location_clause& clause, const setting_list& access = {}) {
  return at_place(clause.at, [&] {
    note_credentials(session, access);
    if (clause.stage) {
      require_plain_path(clause.stage->path);
      location found = stage_location(session, *clause.stage);
      found.path = clause.stage->path;
      return found;
    }
    if (find_setting(access, "STORAGE_INTEGRATION") != nullptr) {
      // As a prefix, the URL could reach beside the place that is allowed.
      setting_list stage = access;
      stage.push_back({"URL", setting_form::string, clause.url});
      return external_stage(session, stage);
    }
    const std::string site = place_of(clause.url);
    const bool is_bucket = is_remote(site) && std::count(site.begin(), site.end(), '/') == 2;
    const std::string whole = clause.url.ends_with('/') || is_bucket ? as_folder(site) : site;
    location found = external_location(session, site, whole.substr(0, whole.rfind('/') + 1), access);
    found.path = last_part(whole);
    return found;
  });
}

inline location locate(session_state& session, const stage_path& stage) {
  return locate(session, {stage, {}, stage.at});
}

/// PATTERN, which may describe a file's path from the location, from the stage, or as LIST shows it.
class file_filter {
 public:
  file_filter(const location& where, const std::string& pattern)
      : where_(&where), names_drafts_(is_draft_name(pattern)) {
    if (!pattern.empty()) pattern_.emplace(pattern);
  }

  [[nodiscard]] bool matches(const std::string& path) const {
    if (!pattern_) return true;
    const std::string rest = path.substr(std::min(where_->path.size(), path.size()));
    return pattern_->matches(path) || pattern_->matches(where_->shown + path) ||
           pattern_->matches(where_->key() + path) ||
           pattern_->matches(rest.starts_with('/') ? rest.substr(1) : rest) || pattern_->matches(below_folder(path));
  }

  /// Hidden files and markers are no data, unless the location names them.
  [[nodiscard]] bool is_data(const std::string& path) const {
    const std::vector<std::string> parts = split(below_folder(path), '/');
    const auto is_hidden = [&](const std::string& part) {
      return is_hidden_or_marker(part) && (&part != parts.data() || last_part(where_->path).empty());
    };
    return path == where_->folder.only || std::none_of(parts.begin(), parts.end(), is_hidden);
  }

  /// Drafts are no data either, unless the location or the pattern names them.
  [[nodiscard]] bool is_draft(const std::string& path) const {
    const bool is_named = path == where_->path || path == where_->folder.only || names_drafts_;
    return !is_named && has_part(below_folder(path), is_draft_name);
  }

 private:
  [[nodiscard]] std::string below_folder(const std::string& path) const {
    return path.substr(where_->path.rfind('/') + 1);
  }

  const location* where_;
  bool names_drafts_;
  std::optional<path_pattern> pattern_;
};

inline std::vector<input> matching_files(session_state& session, const location& where, const std::string& pattern) {
  const file_filter filter(where, pattern);
  std::vector<input> files = where.folder.list(where.path, session.notes);
  std::erase_if(files, [&](const input& file) { return !filter.matches(file.name); });
  return files;
}

/// Each name follows the location's path, with a slash between them if need be.
inline std::vector<input> files_named(session_state& session, const location& where, std::vector<std::string> names) {
  for (const std::string& name : names) require_plain_path(where.path.empty() ? name : child_path(where.path, name));
  std::vector<diagnostic> left_out;
  const std::vector<input> all = where.folder.list(where.path, left_out);
  const auto find = [&](const std::string& path) {
    const auto at = std::partition_point(all.begin(), all.end(), [&](const input& file) { return file.name < path; });
    return at != all.end() && at->name == path ? &*at : nullptr;
  };
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<input> files;
  for (const std::string& name : names) {
    const std::string inside = child_path(where.path, name);
    const input* found = find(inside) != nullptr ? find(inside) : find(where.path + name);
    files.push_back(found != nullptr ? where.for_reading(*found) : missing_file(where.key() + inside));
    for (const diagnostic& note : left_out) {
      if (note.file == inside) session.notes.push_back(note);
    }
  }
  return files;
}

/// The files to read under FILES and PATTERN, which it takes out of the options.
inline std::vector<input> files_to_read(session_state& session, const location& where, options& opts) {
  const std::string pattern = std::exchange(opts.pattern, {});
  std::vector<input> files;
  if (opts.files.empty()) {
    const file_filter filter(where, pattern);
    std::vector<input> drafts;
    for (input& file : matching_files(session, where, pattern)) {
      if (!filter.is_data(file.name)) continue;
      std::vector<input>& kind = filter.is_draft(file.name) ? drafts : files;
      kind.push_back(where.for_reading(std::move(file)));
    }
    if (!drafts.empty()) session.notes.push_back(passed_over_note(drafts));
  } else {
    files = files_named(session, where, std::exchange(opts.files, {}));
  }
  session.files_read.insert(session.files_read.end(), files.begin(), files.end());
  return files;
}

}  // namespace firn::detail::sql
