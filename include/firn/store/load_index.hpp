#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <firn/core/checksum.hpp>
#include <firn/store/records.hpp>
#include <firn/store/shared_list.hpp>

namespace firn::detail {

/// The same for a file before and after a move. Where a record has no time, the file's name stands in for it.
inline std::uint64_t move_key(std::uint64_t size, const std::optional<timestamp>& modified, std::string_view path) {
  const std::uint64_t mark =
      modified ? static_cast<std::uint64_t>(modified->micros) : checksum_of(path.substr(path.rfind('/') + 1));
  return (mark * 0x9E37'79B9'7F4A'7C15U) + size;
}

/// Finds a file's load records. All versions of a table share one, which catches up when it is asked.
class load_index {
 public:
  /// The positions in `loads` of the records of the file that has this identity now, oldest first, are passed to
  /// `use`. A file that has moved takes its records along.
  template <class Use>
  auto with_positions(const shared_list<load_record>& loads, const std::string& identity, const Use& use) {
    const std::scoped_lock lock(mutex_);
    catch_up(loads);
    return use(own_positions(identity, loads.size()));
  }

  /// The newest record of the file that has this identity now, unless that one failed. Null if there is none.
  const load_record* current(const shared_list<load_record>& loads, const std::string& identity) {
    const std::scoped_lock lock(mutex_);
    catch_up(loads);
    return newest(loads, identity);
  }

  /// Current records that have this `move_key`, or whose hash has this low word: the newest first, up to a count.
  std::vector<const load_record*> alike(const shared_list<load_record>& loads, std::uint64_t key, std::size_t most) {
    const std::scoped_lock lock(mutex_);
    catch_up(loads);
    for (; chained_ < indexed_; ++chained_) chain(loads[chained_], chained_);
    std::vector<const load_record*> found;
    const auto last = last_link_.find(key);
    for (std::size_t at = last != last_link_.end() ? last->second : 0; at != 0 && found.size() < most;) {
      const link& next = links_[at - 1];
      const load_record* load = next.position < loads.size() ? &loads[next.position] : nullptr;
      if (load != nullptr && newest(loads, load->identity) == load) found.push_back(load);
      at = next.earlier;
    }
    return found;
  }

 private:
  struct link {
    std::size_t position;
    std::size_t earlier;  ///< The link before it with the same key, from 1.
  };

  /// The records that an identity has had since a file moved to it or from it.
  struct tenure {
    std::size_t since;
    std::vector<std::size_t> positions;
  };

  void catch_up(const shared_list<load_record>& loads) {
    for (; indexed_ < loads.size(); ++indexed_) {
      const load_record& load = loads[indexed_];
      if (load.identity.empty()) continue;
      // Two writers of an Iceberg table may record the same move, and the second then finds nothing to take along.
      if (const auto earlier = own_positions(load.moved_from, indexed_ + 1); !earlier.empty()) {
        tenure arrived{indexed_, {earlier.begin(), earlier.end()}};
        after_moves_[load.moved_from].push_back({indexed_, {}});
        after_moves_[load.identity].push_back(std::move(arrived));
      }
      const auto moved = after_moves_.find(load.identity);
      (moved != after_moves_.end() ? moved->second.back().positions : positions_[load.identity]).push_back(indexed_);
    }
  }

  /// As the first `count` records tell it, since a version of the table may be older than the index.
  [[nodiscard]] std::span<const std::size_t> own_positions(const std::string& identity, std::size_t count) const {
    std::span<const std::size_t> all;
    if (const auto found = positions_.find(identity); found != positions_.end()) all = found->second;
    if (const auto moved = after_moves_.find(identity); moved != after_moves_.end()) {
      for (const tenure& each : moved->second) {
        if (each.since < count) all = each.positions;
      }
    }
    return {all.begin(), std::lower_bound(all.begin(), all.end(), count)};
  }

  [[nodiscard]] const load_record* newest(const shared_list<load_record>& loads, const std::string& identity) const {
    const auto all = own_positions(identity, loads.size());
    for (std::size_t i = all.size(); i-- > 0;) {
      if (loads[all[i]].status != load_status::failed) return &loads[all[i]];
    }
    return nullptr;
  }

  void chain(const load_record& load, std::size_t position) {
    if (load.identity.empty() || load.status == load_status::failed) return;
    for (const std::uint64_t key : {load.hash.low, move_key(load.size, load.modified, load.identity)}) {
      std::size_t& last = last_link_[key];
      links_.push_back({position, last});
      last = links_.size();
    }
  }

  std::mutex mutex_;
  std::size_t indexed_ = 0;
  std::unordered_map<std::string, std::vector<std::size_t>> positions_;
  std::unordered_map<std::string, std::vector<tenure>> after_moves_;
  // Made only when a load has a file that is new by its path.
  std::size_t chained_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> last_link_;
  std::vector<link> links_;
};

}  // namespace firn::detail
