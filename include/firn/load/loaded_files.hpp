#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/parallel.hpp>
#include <firn/io/content_hash.hpp>
#include <firn/io/listing.hpp>
#include <firn/load/file_hash.hpp>
#include <firn/load/growth.hpp>
#include <firn/load/history.hpp>
#include <firn/load/moves.hpp>
#include <firn/load/reload_advice.hpp>
#include <firn/store/lookups.hpp>

// The files that a reload reads: those of load history, each as it was loaded, and then the new ones.
namespace firn::detail {

/// The positions in load history of the records of the file that has this identity now, oldest first.
inline std::vector<std::size_t> records_of(const snapshot& table, const std::string& identity) {
  const table_state& state = *pinned(table).state;
  return state.loads_by_identity->with_positions(state.loads, identity, [](std::span<const std::size_t> positions) {
    return std::vector(positions.begin(), positions.end());
  });
}

/// A file, or the part of one that a load has read.
struct file_to_read {
  input file{};
  /// Its last load, with the counts of all that it stands for. For a new file only `read_with` and `rows_before`.
  load_record load{};
  std::uint64_t bytes_before = 0;  ///< With `load.rows_before`: the size that the file had before it grew.
  bool was_loaded = true;          ///< In whole or in part.
  bool has_new_records = false;
  bool has_rows = false;  ///< In the table.
};

class files_to_read {
 public:
  /// `call` has the options of the reload. Both must outlive it.
  files_to_read(job& call, const std::optional<snapshot>& table)
      : call_(&call), table_(&*table), how_(commit_settings_of(call.opts)), history_(call, how_, table) {}

  /// In the order in which their rows came, without the files of the identities `left_out`. Throws if one of history
  /// cannot be read as it was loaded.
  std::vector<file_to_read> list(const std::vector<input>& given, std::set<std::string> left_out,
                                 std::vector<diagnostic>& notes) && {
    fresh_ = std::vector<scanned_file>(given.size());
    for (std::size_t i = 0; i < given.size(); ++i) fresh_[i].source = given[i];
    history_.sort_out(fresh_);
    history_.add_notes(notes);
    for (const skipped_file& file : history_.skipped) {
      if (!file.record.moved_from.empty()) moved_.emplace(file.record.moved_from, file.source);
    }
    left_out.insert(history_.replaced.begin(), history_.replaced.end());
    std::map<std::size_t, file_to_read> ordered = from_history(left_out);
    // A corrected file takes the place of its earlier version, which matters where later rows replace its own.
    for (scanned_file& file : fresh_) {
      if (history_.replaced.contains(file.source.identity))
        ordered.emplace(records_of(*table_, file.source.identity).front(), as_new(file));
    }
    std::erase_if(fresh_, [&](const scanned_file& file) { return history_.replaced.contains(file.source.identity); });
    for (auto& [position, file] : ordered) add(std::move(file));
    find_all();
    for (const scanned_file& file : fresh_) add(as_new(file));
    return std::move(all_);
  }

 private:
  [[nodiscard]] file_to_read as_new(const scanned_file& file) const {
    const load_record own{.identity = file.source.identity,
                          .rows_before = file.tail ? file.tail->records_before : 0,
                          .read_with = file.read_with};
    return {file.source, own, file.tail ? last_load(*table_, own.identity)->size : 0, false, true};
  }

  /// By their positions. An earlier version of a file counts while it has rows, or if the file has grown from it.
  [[nodiscard]] std::map<std::size_t, file_to_read> from_history(const std::set<std::string>& left_out) const {
    const shared_list<load_record>& loads = pinned(*table_).state->loads;
    const std::vector<std::uint64_t> rows = rows_by_load(*table_);
    require_rows_from_files(*table_, rows);
    std::map<std::size_t, file_to_read> found;
    for (std::size_t i = 0; i < loads.size(); ++i) {
      const load_record& newest = loads[i];
      if (left_out.contains(newest.identity)) continue;
      const std::string obstacle = why_not_a_file(newest);
      if (rows[i + 1] != 0 && !obstacle.empty()) refuse(newest, obstacle, "");
      if (newest.identity.empty() || current_record(*table_, newest.identity) != &newest) continue;
      std::vector<std::size_t> newest_first = records_of(*table_, newest.identity);
      std::reverse(newest_first.begin(), newest_first.end());
      file_to_read* later = nullptr;
      for (const std::size_t at : newest_first) {
        const load_record& load = loads[at];
        const bool has_grown = later != nullptr && later->load.rows_before != 0;
        if (load.status > load_status::partially_loaded || !why_not_a_file(load).empty()) continue;
        if (later != nullptr && !has_grown && rows[at + 1] == 0) continue;
        if (has_grown) later->bytes_before = load.size;
        later = &(found[at] = {.load = load, .has_rows = rows[at + 1] != 0});
        later->load.identity = newest.identity;
        later->load.purged = load.purged || newest.purged;
        later->load.errors.clear();
      }
    }
    return found;
  }

  /// A file that has grown is read once, in its first place. With a key, rows must keep their order.
  void add(file_to_read next) {
    const auto earlier = next.load.rows_before != 0 ? newest_part_.find(next.load.identity) : newest_part_.end();
    const bool joins = earlier != newest_part_.end() && all_[earlier->second].load.read_with == next.load.read_with &&
                       (earlier->second + 1 == all_.size() || !has_key_);
    if (!joins) {
      newest_part_[next.load.identity] = all_.size();
      all_.push_back(std::move(next));
      return;
    }
    file_to_read& whole = all_[earlier->second];
    if (next.has_new_records) {
      next.file.name = whole.file.name;
      whole.file = std::move(next.file);
      whole.has_new_records = true;
      return;
    }
    whole.load.hash = next.load.hash;
    whole.load.size = next.load.size;
    whole.load.modified = next.load.modified;
    whole.load.rows_loaded += next.load.rows_loaded;
    whole.load.errors_seen += next.load.errors_seen;
    whole.has_rows = whole.has_rows || next.has_rows;
  }

  void find_all() {
    std::vector<std::optional<input>> found;
    for (const file_to_read& each : all_) found.push_back(each.was_loaded ? find(each.load.identity) : std::nullopt);
    std::vector<std::uint8_t> is_same(all_.size());
    for_each_ordered(all_.size(), call_->spaces.threads(), [&](std::size_t i, std::size_t) -> ordered_step {
      call_->progress.advance(0);
      is_same[i] = found[i] && begins_as(*found[i], all_[i].load) ? 1 : 0;
      return {};
    });
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (!all_[i].was_loaded) continue;
      const load_record& load = all_[i].load;
      const bool is_there = found[i].has_value();
      if (is_same[i] == 0) found[i] = take_copy_of(load);
      if (!found[i] && all_[i].has_rows) {
        if (is_there && !load.purged)
          refuse(load, "it has changed", "to take it as it is now, name it with ON_CHANGED_FILE=replace; or ");
        refuse(load, load.purged ? "it was purged" : "it is gone", "put it back, or name a copy of it; or ");
      }
      if (!found[i]) continue;
      input& file = all_[i].file = cut_at(std::move(*found[i]), load.size);
      file.name = load.file;
      file.modified = load.modified.value_or(file.modified);
      file.remove = nullptr;
    }
    std::erase_if(all_, [](const file_to_read& each) { return !each.file.open; });
    newest_part_.clear();
    for (std::size_t i = 0; i < all_.size(); ++i) newest_part_[all_[i].load.identity] = i;
  }

  /// A new file with the bytes of one that is gone stands in for it.
  std::optional<input> take_copy_of(const load_record& load) {
    const auto copy = std::find_if(fresh_.begin(), fresh_.end(), [&](scanned_file& file) {
      if (file.tail || file.source.identity.empty() || file.source.size != load.size) return false;
      if (!file.hash) file.hash = hashing_source(file.source.open()).finish();
      return to_content_hash(*file.hash) == load.hash;
    });
    if (copy == fresh_.end()) return std::nullopt;
    input found = std::move(copy->source);
    fresh_.erase(copy);
    return found;
  }

  std::optional<input> find(const std::string& identity) {
    if (const auto moved = moved_.find(identity); moved != moved_.end()) return moved->second;
    for (std::size_t slash = identity.find('/', 1); slash != std::string::npos; slash = identity.find('/', slash + 1)) {
      const std::string folder = identity.substr(0, slash);
      if (archive_named(folder, call_->ctx) != nullptr) look_at(folder);
    }
    if (!listed_.contains(identity)) look_at(identity);
    const auto found = listed_.find(identity);
    return found != listed_.end() ? std::optional(found->second) : std::nullopt;
  }

  void look_at(const std::string& place) {
    if (!looked_at_.insert(place).second) return;
    std::vector<input> files;
    if (const file_system* remote = file_system_for(place, call_->ctx)) {
      files = remote->list_prefix(place);
      std::erase_if(files, [&](const input& file) { return file.name != place; });
    } else if (const auto status = try_status(place); status && status->is_file()) {
      files.push_back(regular_file(place, place, *status));
    }
    expand_archives(files, call_->opts, call_->ctx);
    for (const input& file : files) listed_.emplace(file.identity, file);
  }

  [[noreturn]] static void refuse(const load_record& load, const std::string& why, const std::string& other_way) {
    throw error({.cause = "the table cannot be reloaded, as this file cannot be read again",
                 .file = load.identity.empty() ? load.file : load.identity,
                 .reason = why,
                 .remedy = other_way + "unload it first, which takes out its rows"});
  }

  job* call_;
  const snapshot* table_;
  bool has_key_ = !table_->key().empty();
  commit_settings how_;
  history_check history_;
  std::vector<scanned_file> fresh_;
  std::vector<file_to_read> all_;
  std::map<std::string, std::size_t> newest_part_;  // In `all_`, by identity.
  std::map<std::string, input> moved_;              // By the identity that they had.
  std::map<std::string, input> listed_;
  std::set<std::string> looked_at_;
};

}  // namespace firn::detail
