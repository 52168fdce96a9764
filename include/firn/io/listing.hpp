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
#include <firn/io/archives.hpp>
#include <firn/io/local_files.hpp>
#include <firn/io/source.hpp>

namespace firn {
namespace detail {

/// The file system for a URL, or null for a local path.
inline const file_system* file_system_for(std::string_view location, const context& ctx) {
  const std::string_view scheme = location.substr(0, location.find("://"));
  if (scheme.size() == location.size() || !is_plain_name(scheme) || scheme == "file") return nullptr;
  for (const auto& candidate : ctx.file_systems) {
    if (equals_ignoring_case(candidate->scheme(), scheme)) return candidate.get();
  }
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

inline std::vector<input> list_remote(const file_system& remote, const std::string& url) {
  std::vector<input> found = remote.list(url);
  std::erase_if(found, [&](const input& file) {
    const std::vector<std::string> parts = split(path_below(file.name, url), '/');
    return file.name != url && std::any_of(parts.begin(), parts.end(), is_hidden_or_marker);
  });
  return found;
}

inline std::vector<input> list_location(const std::string& location, const context& ctx) {
  if (location == "-") return {standard_input()};
  const file_system* remote = file_system_for(location, ctx);
  const std::size_t wildcard = location.find_first_of("*?[");
  std::vector<input> found;
  if (wildcard == std::string::npos || (remote == nullptr && exists(location))) {
    if (remote != nullptr) return list_remote(*remote, location);
    list_path(location, found);
    return found;
  }
  if (remote == nullptr && location.find("**") == std::string::npos) {
    list_glob(location, found);
  } else {
    const std::string folder = location.substr(0, location.rfind('/', wildcard) + 1);
    remote != nullptr ? void(found = list_remote(*remote, folder)) : list_folder(folder, found);
    std::erase_if(found, [&](const input& file) { return !matches_glob(location, file.name); });
  }
  if (found.empty()) {
    throw error({.cause = "no file matches this glob", .file = location, .remedy = "check the folder and the ending"});
  }
  return found;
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

/// The files that a source stands for under `FILES`, `PATTERN` and `MAX_FILE_COUNT`, each once, in path order.
inline std::vector<input> list_files(const source& from, const options& opts = {}, const context& ctx = {}) {
  std::vector<input> files = from.inputs();
  for (const std::string& given : from.locations()) {
    const std::string location = detail::local_path(given);
    std::vector<input> found = detail::list_location(location, ctx);
    // FILES and PATTERN choose within an archive that is named, as within a folder. Others are taken whole or not at
    // all.
    if (detail::archive_named(location, ctx) != nullptr) detail::expand_archives(found, opts, ctx);
    if (!opts.files.empty()) {
      found = detail::named_files(std::move(found), location, opts);
    } else if (!opts.pattern.empty()) {
      std::erase_if(found, [&, pattern = detail::path_pattern(opts.pattern)](const input& file) {
        return !pattern.matches(file.name) && !pattern.matches(detail::path_below(file.name, location));
      });
    }
    files.insert(files.end(), std::make_move_iterator(found.begin()), std::make_move_iterator(found.end()));
  }
  detail::expand_archives(files, opts, ctx);
  std::set<std::pair<std::string_view, std::size_t>> order;
  for (std::size_t i = 0; i < files.size(); ++i) order.emplace(files[i].name, i);
  std::set<std::string> seen;
  std::vector<input> result;
  for (const auto& [name, index] : order) {
    const std::string& identity = files[index].identity;
    if (result.size() == opts.max_file_count) break;
    if (identity.empty() || seen.insert(identity).second) result.push_back(std::move(files[index]));
  }
  return result;
}

}  // namespace firn
