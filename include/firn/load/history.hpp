#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/listing.hpp>
#include <firn/load/commit_settings.hpp>
#include <firn/load/growth.hpp>
#include <firn/load/moves.hpp>
#include <firn/load/read_options.hpp>
#include <firn/os/paths.hpp>
#include <firn/plan/ingest.hpp>
#include <firn/store/lookups.hpp>

// Which files a load takes, by what the table has loaded before, and the records that it leaves of them.
namespace firn::detail {

/// As `load_record::read_with` holds the options of a call.
inline std::string read_options_of(const job& call) {
  options opts = call.opts;
  opts.rescue = opts.rescue || (call.table != nullptr && call.table->rescues());
  if (!opts.rejects.empty() && lent_file_system(opts.rejects, call.ctx) == nullptr)
    opts.rejects = resolved_path(local_path(opts.rejects));
  return stored_read_options(std::move(opts));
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
          .errors = found.errors,
          .modified = file.source.identity.empty() ? std::nullopt : std::optional(file.source.modified),
          .rows_before = file.tail ? file.tail->records_before : 0,
          .read_with = file.read_with};
}

/// A file that a load leaves out.
struct skipped_file {
  input source{};
  load_record record{};  ///< History needs it only if the file has moved, or will be purged.
  /// The newest record of this file or of the one that it was taken for, and the one that tells of its rows.
  const load_record* known = nullptr;
  const load_record* loaded = nullptr;
};

/// Keeps the first few notes of a kind, as a folder may have thousands of such files.
class few_notes {
 public:
  void add(diagnostic note) {
    if (++count_ <= shown) notes_.push_back(std::move(note));
  }
  void append_to(std::vector<diagnostic>& all, std::string_view what_the_others_are) const {
    all.insert(all.end(), notes_.begin(), notes_.end());
    if (count_ > shown) all.push_back({.cause = fmt::format("{} more {}", count_ - shown, what_the_others_are)});
  }

 private:
  static constexpr std::size_t shown = 10;

  std::vector<diagnostic> notes_;
  std::size_t count_ = 0;
};

class history_check {
 public:
  /// All three must outlive it.
  history_check(job& call, const commit_settings& how, const std::optional<snapshot>& table)
      : call_(&call), how_(&how), table_(table ? &*table : nullptr) {}

  std::vector<skipped_file> skipped;
  std::set<std::string> replaced;  ///< Identities, which count only if the file then loads.

  /// Takes out the files that were loaded before, and those past `SIZE_LIMIT`.
  void sort_out(std::vector<scanned_file>& files) {
    std::vector<bool> has_moved(files.size());
    // Moves come first, in history too, as a new file may have taken an old path.
    for (const auto& [index, origin] : hash_and_find_moves(files)) {
      skip_as_moved(files[index], *origin);
      has_moved[index] = true;
    }
    std::vector<scanned_file> wanted;
    const std::string read_with = read_options_of(*call_);
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (has_moved[i] || skips(files[i])) continue;
      if (bytes > how_->size_limit) break;
      bytes += files[i].source.size.value_or(0);
      if (!has_grown(files[i])) apply_change_rule(files[i]);
      files[i].read_with = files[i].source.open_batches ? std::string(read_by_query) : read_with;
      wanted.push_back(std::move(files[i]));
    }
    files = std::move(wanted);
  }

  /// For each file that the load stores, in order.
  void note_if_equal(const load_record& file) {
    if (how_->skips_equal_files || how_->forces || file.rows_loaded == 0 || file.identity.empty()) return;
    if (const std::string other = equal_file(file.file, file.identity, file.hash); !other.empty()) {
      equal_.add({.cause = fmt::format("the file has the same bytes as {}, and its rows were loaded again", other),
                  .file = file.file,
                  .option = "SKIP_EQUAL_FILES",
                  .remedy = "to skip such files, set SKIP_EQUAL_FILES=true"});
    }
  }

  void add_notes(std::vector<diagnostic>& notes) const {
    moved_.append_to(notes, "files have moved, and were skipped");
    equal_.append_to(notes, "files have the same bytes as another");
  }

 private:
  /// Files by their index, each with its record from before it moved.
  using move_list = std::vector<std::pair<std::size_t, const load_record*>>;

  [[nodiscard]] const load_record* record_for(const input& file) const {
    const bool can_be_known = table_ != nullptr && !file.identity.empty() && !vacated_.contains(file.identity);
    return can_be_known ? current_record(*table_, file.identity) : nullptr;
  }

  static content_hash hash_of(const scanned_file& file) { return to_content_hash(file.hash.value_or(0)); }

  /// Only a file that may be skipped is read for its hash. The others are hashed while they load.
  move_list hash_and_find_moves(std::vector<scanned_file>& files) {
    std::optional<move_finder> moves;
    if (table_ != nullptr && !how_->forces) moves.emplace(*table_);
    std::vector<scanned_file*> doubtful;
    for (scanned_file& file : files) {
      file.hashes = true;
      file.profile.name = file.source.name;
      if (file.source.identity.empty()) continue;
      const load_record* known = record_for(file.source);
      const bool looks_same = known != nullptr && known->size == file.source.size &&
                              known->modified.value_or(file.source.modified) == file.source.modified;
      const bool may_have_moved = moves && !looks_same && moves->may_have_moved(file.source);
      if (known != nullptr || may_have_moved || how_->skips_equal_files) doubtful.push_back(&file);
    }
    for_each_ordered(doubtful.size(), call_->spaces.threads(), [&](std::size_t i, std::size_t) -> ordered_step {
      guard_file(*call_, doubtful[i]->profile, [&] {
        hashing_source bytes(doubtful[i]->source.open());
        doubtful[i]->hash = bytes.finish();
        doubtful[i]->size = bytes.size().value_or(0);
        call_->progress.advance(0);
      });
      return {};
    });
    return moves ? find_moves(files, *moves) : move_list();
  }

  /// A file can move to a path only if that is new, or if its earlier file has moved too, as when logs are rotated.
  /// Equal files that moved together keep their names, so those are paired first.
  move_list find_moves(const std::vector<scanned_file>& files, move_finder& moves) {
    move_list found;
    std::vector<bool> paired(files.size());
    std::map<std::string, std::size_t> waiting;  // By the path that must be free first.
    for (const bool only_of_its_name : {true, false}) {
      for (std::size_t first = 0; first < files.size(); ++first) {
        if (!files[first].hash || paired[first]) continue;
        if (record_for(files[first].source) != nullptr) {
          waiting.emplace(files[first].source.identity, first);
          continue;
        }
        std::size_t i = first;
        while (const load_record* origin = moves.take(files[i].source, hash_of(files[i]), only_of_its_name)) {
          found.emplace_back(i, origin);
          paired[i] = true;
          vacated_.insert(origin->identity);
          const auto next = waiting.extract(origin->identity);
          if (next.empty()) break;
          i = next.mapped();
        }
      }
    }
    return found;
  }

  skipped_file& skip(scanned_file& file, const load_record* known) {
    load_record record{file.source.name, file.source.identity, hash_of(file), file.size, load_status::skipped};
    if (known != nullptr) record.modified = known->modified;
    const load_record* loaded = known != nullptr ? last_load(*table_, known->identity) : nullptr;
    return skipped.emplace_back(skipped_file{std::move(file.source), std::move(record), known, loaded});
  }

  void skip_as_moved(scanned_file& file, const load_record& origin) {
    moved_.add({.cause = fmt::format("the file was loaded as {} and has moved, so it was skipped", origin.identity),
                .file = file.source.name,
                .option = "FORCE",
                .remedy = "to load it again, set FORCE=true"});
    skip(file, &origin).record.moved_from = origin.identity;
  }

  bool skips(scanned_file& file) {
    const load_record* known = file.hash ? record_for(file.source) : nullptr;
    if (how_->forces || !file.hash) return false;
    if (known == nullptr) return how_->skips_equal_files && skips_as_equal(file);
    if (known->hash != hash_of(file) || rechecks(*known)) return false;
    skip(file, known);
    return true;
  }

  /// If so, it is left with its new records. A file at the path of a purged one is a new delivery.
  bool has_grown(scanned_file& file) {
    const load_record* known = file.hash ? record_for(file.source) : nullptr;
    if (known == nullptr || known->purged || how_->forces || !how_->loads_growth) return false;
    const load_record* loaded = last_load(*table_, known->identity);
    std::optional<file_tail> tail;
    if (loaded != nullptr) guard_file(*call_, file.profile, [&] { tail = growth_since(*call_, file.source, *loaded); });
    if (tail && tail->records_before != 0) file.tail = tail;
    return tail.has_value() || file.profile.failed;
  }

  /// `ON_CHANGED_FILE`
  void apply_change_rule(scanned_file& file) {
    const load_record* known = file.hash ? record_for(file.source) : nullptr;
    if (known == nullptr) return;
    if (how_->on_changed == on_changed_file::replace) replaced.insert(file.source.identity);
    if (known->hash != hash_of(file) && !how_->forces && how_->on_changed == on_changed_file::error) {
      fail_file(*call_, file.profile,
                {.cause = "the file was loaded before, with other content",
                 .option = "ON_CHANGED_FILE",
                 .remedy = "set ON_CHANGED_FILE=replace to swap its earlier rows for these, or append to keep both"});
    }
  }

  [[nodiscard]] bool rechecks(const load_record& known) const {
    if (!how_->rechecks_bad_files) return false;
    const load_record* loaded = last_load(*table_, known.identity);
    return loaded != nullptr && loaded->errors_seen != 0;
  }

  bool skips_as_equal(scanned_file& file) {
    const std::string other = equal_file(file.source.name, file.source.identity, hash_of(file));
    if (other.empty()) return false;
    equal_.add({.cause = fmt::format("the file has the same bytes as {}, so it was skipped", other),
                .file = file.source.name,
                .option = "SKIP_EQUAL_FILES"});
    skip(file, nullptr);
    return true;
  }

  /// The name of another file with these bytes, in the table or earlier in this load. Empty if there is none.
  std::string equal_file(const std::string& name, const std::string& identity, const content_hash& hash) {
    if (table_ != nullptr) {
      for (const load_record* load : records_alike(*table_, hash.low, 2)) {
        if (load->hash == hash && (load->identity != identity || vacated_.contains(identity))) return load->file;
      }
    }
    const auto [first, is_new] = first_with_hash_.try_emplace({hash.low, hash.high}, name);
    return is_new ? std::string() : first->second;
  }

  job* call_;
  const commit_settings* how_;
  const snapshot* table_;
  std::set<std::string> vacated_;  // The identities that files have moved from.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> first_with_hash_;
  few_notes moved_;
  few_notes equal_;
};

}  // namespace firn::detail
