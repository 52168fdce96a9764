#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/context.hpp>
#include <firn/core/file_pattern.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/io/archives.hpp>
#include <firn/io/list_files.hpp>
#include <firn/io/local_files.hpp>
#include <firn/io/remote_tables.hpp>
#include <firn/io/source.hpp>

namespace firn {
namespace detail {

/// Null if the context has none for the location.
inline const file_system* lent_file_system(std::string_view location, const context& ctx) {
  const std::string_view scheme = location.substr(0, location.find("://"));
  for (const auto& candidate : ctx.file_systems) {
    if (scheme.size() != location.size() && equals_ignoring_case(candidate->scheme(), scheme)) return candidate.get();
  }
  return nullptr;
}

/// The file system for a URL, or null for a local path.
inline const file_system* file_system_for(std::string_view location, const context& ctx) {
  const std::string_view scheme = location.substr(0, location.find("://"));
  if (scheme.size() == location.size() || !is_plain_name(scheme) || scheme == "file") return nullptr;
  if (const file_system* lent = lent_file_system(location, ctx)) return lent;
  throw_usage(fmt::format("there is no file system for {}://", scheme),
              scheme == "s3" ? "add the one of <firn/io/s3.hpp> to the context" : "download the file first");
}

inline std::string local_path(std::string_view location) {
  return std::string(location.substr(location.starts_with("file://") ? 7 : 0));
}

/// A name without the location that it was found under.
inline std::string path_below(const std::string& name, std::string_view location) {
  const bool inside = name.size() > location.size() && name.starts_with(location) &&
                      (location.ends_with('/') || name[location.size()] == '/');
  if (!inside) return name.substr(name.rfind('/') + 1);
  return name.substr(name.find_first_not_of('/', location.size()));
}

/// Whether a path matches a glob in which `**/` stands for any number of folders.
inline bool matches_glob(const std::string& glob, const std::string& path) {
  const std::size_t deep = glob.find("**");
  if (deep == std::string::npos) return matches_wildcards(glob, path);
  const bool whole_folders = glob.compare(deep, 3, "**/") == 0;
  std::string expanded = glob.substr(0, deep);
  for (auto depth = std::count(path.begin(), path.end(), '/'); depth >= 0; --depth, expanded += "*/") {
    if (matches_glob(expanded + glob.substr(deep + (whole_folders ? 3 : 1)), path)) return true;
  }
  return false;
}

/// What lies at one location.
struct location_listing {
  std::vector<input> files{};
  std::vector<found_table> tables{};  ///< Those that were passed over.
  std::string top{};                  ///< The folder that the user wrote. Below it, firn chose the files.
};

/// With `may_be_table`, the files are read even if `url` is a table's folder.
[[FIRN_SMALL]] inline location_listing list_remote(const file_system& remote, const std::string& url,
                                                   bool may_be_table) {
  location_listing found{.files = remote.list(url), .top = url};
  if (found.files.size() == 1 && found.files[0].name == url) return found;
  found.tables = take_out_tables(found.files, may_be_table ? url : std::string());
  for (const found_table& table : found.tables) {
    if (lies_in(url, table.folder)) refuse_table_as_source(url, table);
  }
  std::erase_if(found.files, [&](const input& file) {
    return file.name != url && has_part(path_below(file.name, url), is_hidden_or_marker);
  });
  return found;
}

[[FIRN_SMALL]] inline location_listing list_glob(const std::string& glob, const file_system* remote) {
  const std::string top = glob.substr(0, glob.rfind('/', glob.find_first_of("*?[")) + 1);
  const bool is_deep = glob.find("**") != std::string::npos;
  location_listing found;
  if (remote != nullptr) {
    found = list_remote(*remote, top, true);
  } else {
    local_lister lister;
    is_deep ? lister.add_folder(top) : lister.add_matches(glob, resolved_path(top));
    found = {std::move(lister.files), std::move(lister.tables), top.empty() ? "." : top};
  }
  if (remote != nullptr || is_deep)
    std::erase_if(found.files, [&](const input& file) { return !matches_glob(glob, file.name); });
  if (!found.files.empty()) return found;
  throw error({.cause = "no file matches this glob",
               .file = glob,
               .reason = found.tables.empty() ? "" : to_string(passed_over_note(found.tables.front())),
               .remedy = "check the folder and the ending"});
}

/// A folder that is a table's is refused, unless the user has picked files in it.
[[FIRN_SMALL]] inline location_listing list_location(const std::string& location, bool picks_files,
                                                     const context& ctx) {
  if (location == "-") return {{standard_input()}};
  const file_system* remote = file_system_for(location, ctx);
  const auto status = remote == nullptr ? try_status(location) : std::nullopt;
  if (!status && location.find_first_of("*?[") != std::string::npos) return list_glob(location, remote);
  if (remote != nullptr) return list_remote(*remote, location, picks_files);
  const bool is_folder = status && status->is_folder();
  if (const auto table = is_folder && !picks_files ? table_around(real_path(location)) : std::nullopt)
    refuse_table_as_source(location, *table);
  local_lister lister;
  lister.add_path(location);
  return {std::move(lister.files), std::move(lister.tables), is_folder ? location : ""};
}

/// Whether a file has a draft's name, or lies in a folder that has one, without the user having written that name.
[[FIRN_SMALL]] inline bool is_unasked_draft(const std::string& name, const std::string& location,
                                            const location_listing& found) {
  if (name == location || found.top.empty() || is_draft_name(last_part(location))) return false;
  return has_part(found.top == "." && !name.starts_with("./") ? name : path_below(name, found.top), is_draft_name);
}

/// One of `FILES` that is not there. It fails when it is opened, so that `ON_ERROR` applies.
inline input missing_file(std::string name) {
  const auto fail = []() -> std::shared_ptr<byte_source> {
    throw error({.cause = "the file was not found", .option = "FILES", .remedy = "correct its name in FILES"});
  };
  return {.name = std::move(name), .open = fail};
}

inline std::vector<input> named_files(std::vector<input> found, const std::string& location, const options& opts) {
  std::set<std::string> missing(opts.files.begin(), opts.files.end());
  std::erase_if(found, [&](const input& file) {
    return missing.erase(path_below(file.name, location)) + missing.erase(file.name) == 0;
  });
  for (const std::string& name : missing) found.push_back(missing_file(child_path(location, name)));
  return found;
}

}  // namespace detail

#ifdef FIRN_DEFINES_ENGINE

[[FIRN_SMALL]] file_listing list_source(const source& from, const options& opts, const context& ctx) {
  file_listing result;
  std::vector<input> files = from.inputs();
  for (const std::string& given : from.locations()) {
    const std::string location = detail::local_path(given);
    detail::location_listing found = detail::list_location(location, !opts.files.empty(), ctx);
    // FILES and PATTERN choose within an archive that is named, as within a folder. Others are taken whole or not at
    // all.
    if (detail::archive_named(location, ctx) != nullptr) detail::expand_archives(found.files, opts, ctx);
    if (!opts.files.empty()) {
      found.files = detail::named_files(std::move(found.files), location, opts);
    } else if (!opts.pattern.empty()) {
      std::erase_if(found.files, [&, pattern = detail::path_pattern(opts.pattern)](const input& file) {
        return !pattern.matches(file.name) && !pattern.matches(detail::path_below(file.name, location));
      });
    }
    const bool wants_drafts =
        !opts.files.empty() || detail::is_draft_name(static_cast<const std::string&>(opts.pattern));
    for (input& file : found.files) {
      if (!file.path.empty()) file.found_in = found.top;
      const bool is_draft = !wants_drafts && detail::is_unasked_draft(file.name, location, found);
      (is_draft ? result.drafts : files).push_back(std::move(file));
    }
    for (const detail::found_table& table : found.tables) result.notes.push_back(detail::passed_over_note(table));
  }
  if (!result.drafts.empty()) result.notes.push_back(detail::passed_over_note(result.drafts));
  detail::expand_archives(files, opts, ctx);
  std::set<std::pair<std::string_view, std::size_t>> order;
  for (std::size_t i = 0; i < files.size(); ++i) order.emplace(files[i].name, i);
  std::set<std::string> seen;
  for (const auto& [name, index] : order) {
    const std::string& identity = files[index].identity;
    if (result.files.size() == opts.max_file_count) break;
    if (identity.empty() || seen.insert(identity).second) result.files.push_back(std::move(files[index]));
  }
  return result;
}

std::vector<input> list_files(const source& from, const options& opts, const context& ctx) {
  return list_source(from, opts, ctx).files;
}

#endif

}  // namespace firn
