#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <firn/load/watch/local_folder.hpp>
#include <firn/load/watch/place.hpp>
#include <firn/os/process.hpp>

namespace firn::detail {

/// Hands out each version of each file once, when it has settled and no program has it open for writing. Only its
/// own clock measures the wait, as modification times can be anything.
class arrivals {
 public:
  /// The context must outlive it.
  arrivals(const std::string& location, const options& opts, const context& ctx)
      : location_(local_path(location)), settle_seconds_(opts.settle_seconds) {
    if (!opts.pattern.empty()) pattern_.emplace(opts.pattern);
    if (const file_system* remote = file_system_for(location_, ctx)) {
      place_ = std::make_unique<polled_prefix>(*remote, location_, settle_seconds_);
    } else {
      place_ = std::make_unique<watched_folder>(location_);
    }
  }

  /// Finds out what has changed. Returns the problems that are new.
  std::vector<diagnostic> refresh() {
    std::vector<diagnostic> news = std::exchange(long_waits_, {});
    std::set<std::string> problems;
    std::vector<std::uint64_t> present;
    std::map<std::string, std::uint64_t> changed;
    const double start = steady_seconds();
    const watched_place::listener hear{
        [&](const sighting& found, bool written) {
          present.push_back(found.stamp);
          if ((written || !seen_.contains(found.stamp)) && is_wanted(found.file))
            changed[found.file.name] = found.stamp;
        },
        [&](const diagnostic& problem) {
          if (problems.insert(to_string(problem)).second && problems_.insert(to_string(problem)).second)
            news.push_back(problem);
        }};
    const bool lists = !place_->tell_news(hear) || start >= next_listing_;
    if (lists) place_->tell_all(hear);
    const double end = steady_seconds();
    if (lists) {
      // After a failed listing, the files that it missed may well be there.
      if (problems.empty() || !present.empty()) forget_all_but(std::move(present));
      problems_ = std::move(problems);
      next_listing_ = end + std::max(place_->seconds_between_listings(), rest_per_listing * (end - start));
    }
    for (const auto& [name, stamp] : changed) wait_for(name, stamp, end + settle_seconds_);
    return news;
  }

  /// The files that have settled, oldest first, up to a count and until they have so many bytes.
  std::vector<sighting> take(std::uint64_t most_files, std::uint64_t most_bytes) {
    std::vector<sighting> settled;
    const double now = steady_seconds();
    for (std::uint64_t bytes = 0; settled.size() < most_files && bytes < most_bytes && is_one_due(now);) {
      const std::string name = queue_.begin()->second;
      const std::uint64_t stamp = waiting_.at(name).stamp;
      stop_waiting(name);
      if (auto found = look_again(name, stamp); found && !place_->is_in_table(found->file)) {
        bytes += found->file.size.value_or(0);
        settled.push_back(std::move(*found));
      }
    }
    return settled;
  }

  /// If the file has changed since, it will be handed out again once it has settled.
  bool is_unchanged(const sighting& earlier) { return look_again(earlier.file.name, earlier.stamp).has_value(); }

  /// Hands the file out again after a while, even if it does not change.
  void offer_later(const sighting& found) {
    wait_for(found.file.name, found.stamp, steady_seconds() + seconds_between_offers);
  }

 private:
  static constexpr double rest_per_listing = 10;
  static constexpr double seconds_between_offers = 60;
  static constexpr double seconds_between_looks = 0.05;
  static constexpr double seconds_before_note = 10;

  struct waiting_file {
    double due;
    std::uint64_t stamp;
  };

  [[nodiscard]] bool is_one_due(double now) const { return !queue_.empty() && queue_.begin()->first < now; }

  /// An empty file is most likely one whose writer has yet to begin.
  [[nodiscard]] bool is_wanted(const input& file) const {
    return file.size != 0 &&
           (!pattern_ || pattern_->matches(file.name) || pattern_->matches(path_below(file.name, location_)));
  }

  void wait_for(const std::string& name, std::uint64_t stamp, double due) {
    stop_waiting(name);
    waiting_.emplace(name, waiting_file{due, stamp});
    queue_.emplace(due, name);
    seen_.insert(stamp);
  }

  void stop_waiting(const std::string& name) {
    const auto entry = waiting_.extract(name);
    if (entry.empty()) return;
    queue_.erase({entry.mapped().due, name});
    seen_.erase(entry.mapped().stamp);
  }

  /// Some programs never close their file, and the user must learn why it does not load.
  void wait_for_writer(const sighting& found) {
    const double now = steady_seconds();
    wait_for(found.file.name, found.stamp, now + std::max(settle_seconds_, seconds_between_looks));
    double& since = open_since_.try_emplace(found.file.name, now).first->second;
    if (now - since < seconds_before_note) return;
    since = std::numeric_limits<double>::infinity();
    long_waits_.push_back({.cause = "a program has the file open for writing, so it loads only once that closes it",
                           .file = found.file.name});
  }

  std::optional<sighting> look_again(const std::string& name, std::uint64_t stamp) {
    std::optional<sighting> found = place_->look(name);
    if (found && found->stamp == stamp && place_->has_writer(name)) {
      wait_for_writer(*found);
      return std::nullopt;
    }
    open_since_.erase(name);
    if (found && found->stamp == stamp) {
      seen_.insert(stamp);
      return found;
    }
    seen_.erase(stamp);
    if (found && is_wanted(found->file)) wait_for(name, found->stamp, steady_seconds() + settle_seconds_);
    return std::nullopt;
  }

  void forget_all_but(std::vector<std::uint64_t> present) {
    std::sort(present.begin(), present.end());
    std::erase_if(seen_,
                  [&](std::uint64_t stamp) { return !std::binary_search(present.begin(), present.end(), stamp); });
  }

  std::string location_;
  double settle_seconds_;
  std::optional<path_pattern> pattern_;
  std::unique_ptr<watched_place> place_;
  double next_listing_ = 0;
  std::unordered_set<std::uint64_t> seen_;  // The stamps of the files that wait or were handed out.
  std::map<std::string, waiting_file> waiting_;
  std::set<std::pair<double, std::string>> queue_;
  std::set<std::string> problems_;
  std::map<std::string, double> open_since_;
  std::vector<diagnostic> long_waits_;
};

}  // namespace firn::detail
