#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>

// The notes of a reader, and the lines that it leaves out although no option told it to.
namespace firn::detail {

[[FIRN_SMALL, gnu::noinline]] inline diagnostic advice(std::string_view cause, std::string_view option,
                                                       std::string_view remedy) {
  diagnostic made;
  made.cause = cause;
  made.option = option;
  made.remedy = remedy;
  return made;
}

[[FIRN_SMALL, gnu::noinline]] inline void add_note(std::vector<diagnostic>& notes, std::string_view cause,
                                                   std::string_view option, std::string_view remedy) {
  notes.push_back(advice(cause, option, remedy));
}

/// A kind of line that is no data. Its note reads: skipped 2 `noun`s `which`, from "the first".
struct omission {
  std::string_view noun;
  std::string_view which;
  std::string_view option;
  std::string_view remedy;

  [[FIRN_SMALL]] void note(std::vector<diagnostic>& notes, std::uint64_t count, std::string_view first) const {
    add_note(notes, fmt::format("skipped {} {}, from \"{}\"", counted(count, noun), which, shortened(first)), option,
             remedy);
  }
};

/// Counts the lines of each kind, in a block or in a file, and keeps the first.
class left_out_lines {
 public:
  /// `why` must be a constant: its address tells the kinds apart.
  [[FIRN_SMALL]] void add(const omission& why, std::string_view line, std::uint64_t count = 1) {
    for (tally& known : tallies_) {
      if (known.why != &why) continue;
      known.count += count;
      return;
    }
    constexpr std::size_t enough_to_quote = 400;
    tallies_.push_back({&why, count, std::string(line.substr(0, enough_to_quote))});
  }

  void add(const left_out_lines& later) {
    for (const tally& each : later.tallies_) add(*each.why, each.first, each.count);
  }

  void clear() { tallies_.clear(); }

  void note(std::vector<diagnostic>& notes) const {
    for (const tally& each : tallies_) each.why->note(notes, each.count, each.first);
  }

 private:
  struct tally {
    const omission* why;
    std::uint64_t count;
    std::string first;
  };
  std::vector<tally> tallies_;
};

}  // namespace firn::detail
