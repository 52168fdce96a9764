#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/iceberg/metadata_files.hpp>

// A catalog keeps the name of a table's newest metadata file to itself, so its commits and firn's can pass each other.
// firn finds them by the files that they leave in the folder.
namespace firn::detail::iceberg {

/// Whether `later` is, or goes back to, `earlier` or a copy of it under another name.
inline bool comes_from(const metadata_file& later, const metadata_file& earlier) {
  const std::vector<node> log = later.root().list("metadata-log");
  const std::int64_t time = earlier.root().number_or("last-updated-ms", 0);
  if (later.root().number_or("last-updated-ms", 0) == time && later.content == earlier.content) return true;
  return std::any_of(log.begin(), log.end(), [&](const node& entry) { return entry["timestamp-ms"].number() == time; });
}

/// Whether the commit is from before the part of the table's past that `version` still lists.
inline bool is_before_log(const metadata_file& commit, const metadata_file& version) {
  const std::vector<node> log = version.root().list("metadata-log");
  const auto sequence = [](const metadata_file& file) { return file.root().number_or("last-sequence-number", 0); };
  return !log.empty() && sequence(commit) <= sequence(version) &&
         commit.root().number_or("last-updated-ms", 0) < log.front()["timestamp-ms"].number();
}

/// A catalog's latest commit, unless `version` has it. Its numbers start again when it takes a table over, and files'
/// times do not outlast every backup, so the last by either counts.
inline std::optional<metadata_file> missed_catalog_commit(const table_folder& folder, const metadata_listing& listed,
                                                          const metadata_file& version) {
  const std::vector<std::string>& urls = listed.of_catalogs();
  if (urls.empty()) return std::nullopt;
  metadata_file latest = read_metadata_file(folder, urls.back());
  if (const std::string youngest = folder.youngest_of(urls); youngest != latest.url) {
    metadata_file other = read_metadata_file(folder, youngest);
    if (other.root()["last-updated-ms"].number() > latest.root()["last-updated-ms"].number()) latest = std::move(other);
  }
  const bool same_table = latest.root()["table-uuid"].text() == version.root()["table-uuid"].text();
  if (!same_table || comes_from(version, latest) || is_before_log(latest, version)) return std::nullopt;
  return latest;
}

/// Of two commits that a catalog numbered alike one has failed, and only the catalog knows which.
inline void require_only_of_its_number(const table_folder& folder, const metadata_listing& listed,
                                       const metadata_file& commit, const metadata_file& version) {
  const std::string_view number = std::string_view(commit.url).substr(0, commit.url.find('-', commit.url.rfind('/')));
  for (const std::string& url : listed.of_catalogs()) {
    if (url == commit.url || !url.starts_with(number) || !comes_from(read_metadata_file(folder, url), version))
      continue;
    throw error({.cause = fmt::format("a catalog has written both this file and {}, and only it knows which one counts",
                                      last_part(url)),
                 .file = commit.url,
                 .remedy = "read the table through that catalog, or remove the file that it does not name"});
  }
}

}  // namespace firn::detail::iceberg
