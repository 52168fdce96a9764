#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/range.hpp>
#include <firn/core/clock.hpp>
#include <firn/core/context.hpp>
#include <firn/core/parallel.hpp>
#include <firn/load/key/entries.hpp>
#include <firn/load/key/matcher.hpp>
#include <firn/scan/target.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/segment_view.hpp>

namespace firn::detail {

/// The indexes of a key's columns. Throws if one is missing, named twice or nested.
inline std::vector<std::size_t> key_columns(const schema& columns, const std::vector<std::string>& key) {
  std::vector<std::size_t> indexes;
  for (const std::string& name : key) {
    const std::size_t index = columns.index_of(name);
    if (std::find(indexes.begin(), indexes.end(), index) != indexes.end()) {
      refuse_option("KEY", fmt::format("the key has \"{}\" twice", name), "list each column once");
    }
    if (is_nested(columns[index].type.kind)) {
      throw error({.cause = fmt::format("a column of {} cannot be part of a key", columns[index].type),
                   .column = columns[index].name,
                   .option = "KEY",
                   .remedy = "declare it as TEXT, or choose columns of plain values"});
    }
    indexes.push_back(index);
  }
  return indexes;
}

struct key_counts {
  std::uint64_t inserted = 0;
  std::uint64_t replaced = 0;  ///< Rows that the table had.
  std::uint64_t repeated = 0;  ///< New rows that gave way to later new ones.
};

/// Matches new rows with each other and with a table's, reading only the key's columns.
class key_merge {
 public:
  struct job {
    std::vector<std::string> key{};
    bool checks_table = false;  ///< Whether the key is new, so that the table's own rows may break it.
    std::uint64_t new_rows = 0;
    std::uint64_t memory = 0;
    context ctx{};
  };

  /// Hears of a new row that takes the place of one of the table's, and of one that takes that of another new row.
  std::function<void(row_place of_table, std::size_t new_batch)> on_replace = [](row_place, std::size_t) {};
  std::function<void(std::size_t earlier_batch, std::size_t new_batch)> on_repeat = [](std::size_t, std::size_t) {};

  key_merge(pinned_table table, job wanted)
      : table_(std::move(table)),
        job_(std::move(wanted)),
        columns_(key_columns(*table_.state->columns, job_.key)),
        first_new_(static_cast<std::uint32_t>(table_.state->segments.size())),
        matcher_(job_.new_rows + (job_.checks_table ? table_.state->rows : 0), job_.memory,
                 [this](row_place loser, row_place winner, bool is_first) { displace(loser, winner, is_first); }) {
    for (const segment_ptr& each : table_.state->segments) gone_.earlier.emplace_back(each->rows());
    if (job_.checks_table) add_table();
  }
  key_merge(const key_merge&) = delete;
  key_merge& operator=(const key_merge&) = delete;

  [[nodiscard]] const std::vector<std::size_t>& columns() const { return columns_; }

  /// Takes the key's columns of the next batch of new rows.
  void add(const batch& keys) { prepare(keys, gone_.added.size())(); }

  /// Takes all new rows, as a batch for each segment.
  void add_all(const pinned_table& added) {
    each_segment(added, [&](std::size_t i) { return prepare(segment_view(added, i).read(columns_), i); });
  }

  displaced_rows finish() {
    if (!job_.checks_table && !gone_.added.empty()) look_up_table();
    matcher_.finish();
    return std::move(gone_);
  }

  [[nodiscard]] const key_counts& counts() const { return counts_; }

 private:
  void each_segment(const pinned_table& of, const std::function<ordered_step(std::size_t)>& task) const {
    for_each_ordered(of.state->segments.size(), thread_count(job_.ctx), [&](std::size_t i, std::size_t /*worker*/) {
      throw_if_stopped(job_.ctx);
      return task(i);
    });
  }

  [[nodiscard]] std::string column_with_null(const batch& keys) const {
    const auto has_null = [](const column& values) { return values.null_count() != 0; };
    const auto found = std::find_if(keys.columns.begin(), keys.columns.end(), has_null);
    return found == keys.columns.end() ? "" : job_.key[static_cast<std::size_t>(found - keys.columns.begin())];
  }

  /// On any thread.
  ordered_step prepare(const batch& keys, std::size_t index) {
    if (const std::string name = column_with_null(keys); !name.empty()) throw error(null_key_refused(name));
    return [this, entries = entries_of(keys, first_new_ + static_cast<std::uint32_t>(index), seed_),
            range = can_skip_segments() ? range_of(keys.columns.front()) : value_range{}] {
      gone_.added.emplace_back(entries.size());
      counts_.inserted += entries.size();
      if (!is_null(range.min)) {
        if (is_null(range_.min) || range.min < range_.min) range_.min = range.min;
        if (range_.max < range.max) range_.max = range.max;
      }
      matcher_.add(entries);
      return true;
    };
  }

  /// Bounds leave out NaN, and order one instant by its offsets.
  [[nodiscard]] bool can_skip_segments() const {
    const kind of = (*table_.state->columns)[columns_.front()].type.kind;
    return table_.state->rows != 0 && of != kind::real && of != kind::timestamp_tz;
  }

  void add_table() {
    each_segment(table_, [&](std::size_t i) -> ordered_step {
      const batch keys = segment_view(table_, i).read(columns_);
      if (const std::string name = column_with_null(keys); !name.empty()) {
        throw error({.fault = fault::usage,
                     .cause = "the table has rows in which this column is NULL, so it cannot be part of the key",
                     .column = name,
                     .option = "KEY",
                     .remedy = "choose other columns, or remove those rows first"});
      }
      return [this, entries = entries_of(keys, static_cast<std::uint32_t>(i), seed_)] {
        matcher_.add(entries);
        return true;
      };
    });
  }

  void look_up_table() {
    each_segment(table_, [&](std::size_t i) -> ordered_step {
      const segment_view rows(table_, i);
      const value_range own = is_null(range_.min) ? value_range{} : rows.summary(columns_.front()).bounds;
      if (!is_null(own.min) && !is_null(own.max) && (own.max < range_.min || range_.max < own.min)) return {};
      std::vector<key_entry> entries = entries_of(rows.read(columns_), static_cast<std::uint32_t>(i), seed_);
      matcher_.sift(entries);
      return [this, left = std::move(entries)] {
        matcher_.add_older(left);
        return true;
      };
    });
  }

  void displace(row_place loser, row_place winner, bool is_first) {
    if (winner.segment < first_new_) refuse_repeated(winner);
    counts_.inserted -= is_first ? 1U : 0U;
    if (loser.segment < first_new_) {
      ++counts_.replaced;
      gone_.earlier[loser.segment].add(loser.row);
      on_replace(loser, winner.segment - first_new_);
    } else {
      ++counts_.repeated;
      gone_.added[loser.segment - first_new_].add(loser.row);
      on_repeat(loser.segment - first_new_, winner.segment - first_new_);
    }
  }

  [[noreturn]] void refuse_repeated(row_place where) const {
    std::vector<std::string> parts;
    for (const column& values : segment_view(table_, where.segment).read(columns_).columns) {
      parts.push_back(fmt::format("{} = {}", job_.key[parts.size()], shortened(to_string(values.at(where.row)))));
    }
    throw error({.fault = fault::usage,
                 .cause = fmt::format("the table has several rows with {}, so that is no key", fmt::join(parts, ", ")),
                 .reason = "a reload keeps the last row of each key",
                 .option = "KEY",
                 .remedy = fmt::format("choose other columns{}", or_reload)});
  }

  pinned_table table_;
  job job_;
  std::vector<std::size_t> columns_;
  std::uint32_t first_new_;  // Batches of new rows are numbered after the table's segments.
  std::uint64_t seed_ = static_cast<std::uint64_t>(now().micros);  // So that no file can be made to collide.
  key_matcher matcher_;
  value_range range_;  // Of the new rows' first key column.
  displaced_rows gone_;
  key_counts counts_;
};

}  // namespace firn::detail
