#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/iceberg/folder.hpp>
#include <firn/iceberg/json.hpp>
#include <firn/io/source.hpp>
#include <firn/read/json.hpp>

// The files of a table's versions: their names, and which is the newest.
namespace firn::detail::iceberg {

inline std::string metadata_url(const table_folder& folder, std::uint64_t number, bool compressed = false) {
  return folder.url(fmt::format("metadata/v{}{}.metadata.json", number, compressed ? ".gz" : ""));
}
inline std::string hint_url(const table_folder& folder) { return folder.url("metadata/version-hint.text"); }

inline std::uint64_t hinted_number(const table_folder& folder) {
  return parse_unsigned(trimmed(folder.read_if_steady(hint_url(folder)))).value_or(0);
}

/// Java wrote the second ending before the first.
inline bool is_compressed_metadata(std::string_view url) {
  return url.ends_with(".gz.metadata.json") || url.ends_with(".metadata.json.gz");
}

inline const codec& gzip_for(const table_folder& folder, const std::string& url) {
  for (const auto& lent : folder.ctx().codecs) {
    if (lent->name() == "GZIP") return *lent;
  }
  throw error({.cause = "the Iceberg table uses compressed metadata, and there is no codec for GZIP",
               .file = url,
               .remedy = "use a build with firn::codecs (in C++, add those of <firn/io/codecs.hpp> to the context)"});
}

struct metadata_file {
  std::string url{};
  timestamp modified{};  ///< Tells a table that was removed and made again.
  nested content = parse_json("{}");

  [[nodiscard]] node root() const { return {content, url}; }
};

inline metadata_file read_metadata_file(const table_folder& folder, const std::string& url) {
  const input file = folder.existing(url);
  std::string text = read_range(*file.open(), 0, SIZE_MAX);
  const codec* gzip = is_compressed_metadata(url) ? &gzip_for(folder, url) : nullptr;
  try {
    if (gzip != nullptr) {
      text = read_to_end(*gzip->decoder(std::make_unique<source_stream>(std::make_shared<memory_source>(text))));
    }
    return {url, file.modified, parse_json(text)};
  } catch (const error& failure) {
    throw_damaged(url, failure.details().cause);
  }
}

/// What a table's folder `metadata` holds.
class metadata_listing {
 public:
  explicit metadata_listing(const table_folder& folder) {
    for (const std::string& name : folder.names_in("metadata")) {
      if (name.starts_with('.') || !(name.ends_with(".metadata.json") || is_compressed_metadata(name))) continue;
      const auto number = name.starts_with('v') ? parse_unsigned(name.substr(1, name.find('.') - 1)) : std::nullopt;
      const std::string url = folder.url("metadata/" + name);
      // Java writes a commit under a bare UUID first, and then renames it.
      const bool is_draft = name.find('.') == 36 && name[8] == '-';
      if (number) numbered_.emplace_back(*number, url);
      if (!number && !is_draft) of_catalogs_.push_back(url);
    }
    std::sort(numbered_.begin(), numbered_.end());
    std::sort(of_catalogs_.begin(), of_catalogs_.end());
    if (numbered_.empty() && !of_catalogs_.empty()) refuse_feature(folder.root(), "a catalog for its commits");
  }

  /// 0 if there is no table.
  [[nodiscard]] std::uint64_t newest() const { return numbered_.empty() ? 0 : numbered_.back().first; }

  /// The files `vN…` of one version. There are several if writers that named it differently both committed.
  [[nodiscard]] std::vector<std::string> urls_of(std::uint64_t number) const {
    std::vector<std::string> urls;
    auto next = std::lower_bound(numbered_.begin(), numbered_.end(), std::pair(number, std::string()));
    for (; next != numbered_.end() && next->first == number; ++next) urls.push_back(next->second);
    // The plain name comes last.
    std::stable_partition(urls.begin(), urls.end(), is_compressed_metadata);
    return urls;
  }

  /// Those with other names, as catalogs give them: `00007-UUID.metadata.json`. Sorted.
  [[nodiscard]] const std::vector<std::string>& of_catalogs() const { return of_catalogs_; }

 private:
  std::vector<std::pair<std::uint64_t, std::string>> numbered_;
  std::vector<std::string> of_catalogs_;
};

/// Throws if a version is known to have existed that is newer than any in the folder. The hint is written after its
/// commit and read before the listing, so it may be behind or missing, but never ahead.
inline metadata_listing list_metadata(const table_folder& folder) {
  const std::uint64_t hinted = hinted_number(folder);
  metadata_listing found(folder);
  if (hinted <= found.newest()) return found;
  throw error({.cause = "the Iceberg table's newest metadata file is missing",
               .file = metadata_url(folder, hinted),
               .remedy = "restore it; or remove version-hint.text beside it, to do without what it committed"});
}

}  // namespace firn::detail::iceberg
