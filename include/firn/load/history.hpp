#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <firn/load/file_hash.hpp>
#include <firn/plan/ingest.hpp>
#include <firn/store/records.hpp>

// Which files a load takes, by what the table has loaded before, and the records that it leaves of them.
namespace firn::detail {

/// The newest record of a file whose rows are in the table, or null.
using history_lookup = std::function<const load_record*(const std::string& identity)>;

struct history_verdict {
  std::vector<load_record> skipped;
  std::vector<std::string> replaced;  ///< Identities, which count only if the file then loads.
};

inline void hash_known_files(job& call, std::vector<scanned_file>& files, const history_lookup& last_load) {
  std::vector<scanned_file*> known;
  for (scanned_file& file : files) {
    file.hashes = true;
    file.profile.name = file.source.name;
    if (!file.source.identity.empty() && last_load(file.source.identity) != nullptr) known.push_back(&file);
  }
  for_each_ordered(known.size(), call.spaces.threads(), [&](std::size_t i, std::size_t) -> ordered_step {
    guard_file(call, known[i]->profile, [&] {
      hashing_source bytes(known[i]->source.open());
      known[i]->hash = bytes.finish();
      known[i]->size = bytes.size().value_or(0);
      call.progress.advance(0);
    });
    return {};
  });
}

/// Takes out the files that were loaded before, and those past `SIZE_LIMIT`.
inline history_verdict apply_history(job& call, std::vector<scanned_file>& files, const history_lookup& last_load) {
  const options& opts = call.opts;
  hash_known_files(call, files, last_load);
  history_verdict verdict;
  std::vector<scanned_file> wanted;
  std::uint64_t bytes = 0;
  for (scanned_file& file : files) {
    const load_record* earlier = file.hash ? last_load(file.source.identity) : nullptr;
    const bool same = earlier != nullptr && earlier->hash == to_content_hash(file.hash.value_or(0));
    const bool rechecks =
        same && opts.validation_mode.returns == validation_mode::result::all_errors && earlier->errors_seen != 0;
    if (same && !opts.force && !rechecks) {
      verdict.skipped.push_back(
          {file.source.name, file.source.identity, earlier->hash, earlier->size, load_status::skipped});
      continue;
    }
    if (bytes > opts.size_limit.value_or(UINT64_MAX)) break;
    bytes += file.source.size.value_or(0);
    if (earlier != nullptr && opts.on_changed_file == on_changed_file::replace)
      verdict.replaced.push_back(file.source.identity);
    if (earlier != nullptr && !same && !opts.force && opts.on_changed_file == on_changed_file::error) {
      fail_file(call, file.profile,
                {.cause = "the file was loaded before, with other content",
                 .option = "ON_CHANGED_FILE",
                 .remedy = "set ON_CHANGED_FILE=replace to swap its earlier rows for these, or append to keep both"});
    }
    wanted.push_back(std::move(file));
  }
  files = std::move(wanted);
  return verdict;
}

inline load_record record_of(const scanned_file& file) {
  const file_profile& found = file.profile;
  const load_status whole = found.bad_rows == 0 ? load_status::loaded : load_status::partially_loaded;
  return {.file = file.source.name,
          .identity = file.source.identity,
          .hash = to_content_hash(file.hash.value_or(0)),
          .size = file.source.size.value_or(file.size),
          .status = found.failed ? load_status::failed : whole,
          .rows_parsed = found.rows + found.bad_rows,
          .rows_loaded = found.failed ? 0 : found.rows,
          .errors_seen = found.bad_rows,
          .errors = found.errors};
}

/// `PURGE`, for after the commit. A file stays if it has changed, or if history does not hold all its bad rows.
inline void purge(const input& file, const load_record& stored, std::vector<diagnostic>& notes) {
  if (stored.status == load_status::failed || !file.remove) return;
  try {
    if (stored.errors.size() < stored.errors_seen)
      throw error({.cause = "it has more bad rows than load history keeps"});
    file.open();
    file.remove();
  } catch (const error& failure) {
    notes.push_back({.cause = "the file was loaded but not purged",
                     .file = file.name,
                     .reason = failure.details().cause,
                     .option = "PURGE"});
  }
}

}  // namespace firn::detail
