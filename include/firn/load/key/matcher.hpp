#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <firn/io/spool.hpp>
#include <firn/load/key/entries.hpp>

// Finds the rows that give way to a later row of the same key.
namespace firn::detail {

/// The last row of each key.
class last_rows {
 public:
  explicit last_rows(std::size_t expected) {
    entries_.reserve(expected);
    make_room(expected);
  }

  /// Returns the row that had the key before.
  std::optional<row_place> put(const key_entry& entry) {
    std::uint32_t& found = cells_[cell_for(entry)];
    if (found != 0) return std::exchange(entries_[found - 1].place, entry.place);
    entries_.push_back(entry);
    found = static_cast<std::uint32_t>(entries_.size());
    filter_[bit_for(entry) / 64] |= std::uint64_t{1} << (bit_for(entry) % 64);
    if (2 * entries_.size() > cells_.size()) make_room(2 * entries_.size());
    return std::nullopt;
  }

  /// The key's number, from 1, or 0 if it has none. Many threads may ask at once.
  [[nodiscard]] std::uint32_t find(const key_entry& entry) const {
    const std::size_t bit = bit_for(entry);
    return ((filter_[bit / 64] >> (bit % 64)) & 1U) != 0 ? cells_[cell_for(entry)] : 0;
  }
  [[nodiscard]] row_place place_of(std::uint32_t number) const { return entries_[number - 1].place; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  [[nodiscard]] std::size_t bit_for(const key_entry& entry) const { return entry.low & ((64 * filter_.size()) - 1); }

  [[nodiscard]] std::size_t cell_for(const key_entry& entry) const {
    std::size_t at = bit_for(entry) / 8;
    while (cells_[at] != 0 && !entries_[cells_[at] - 1].has_key_of(entry)) at = (at + 1) & (cells_.size() - 1);
    return at;
  }

  void make_room(std::size_t keys) {
    cells_.assign(std::bit_ceil(std::max<std::size_t>(2 * keys, 4096)), 0);
    filter_.assign(cells_.size() / 8, 0);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      cells_[cell_for(entries_[i])] = static_cast<std::uint32_t>(i + 1);
      filter_[bit_for(entries_[i]) / 64] |= std::uint64_t{1} << (bit_for(entries_[i]) % 64);
    }
  }

  std::vector<key_entry> entries_;
  std::vector<std::uint32_t> cells_;   // Numbers of entries.
  std::vector<std::uint64_t> filter_;  // Most keys that are asked for are not there, and this stays in the cache.
};

/// Entries sorted into buckets by their keys, in a temporary file. A bucket keeps their order.
class key_buckets {
 public:
  key_buckets(std::size_t count, std::size_t held_by_each) : buckets_(count), held_by_each_(held_by_each) {}

  void add(std::span<const key_entry> entries) {
    for (const key_entry& entry : entries) {
      bucket& to = buckets_[((entry.low >> 32U) * buckets_.size()) >> 32U];
      to.held.push_back(entry);
      if (to.held.size() < held_by_each_) continue;
      to.offsets.push_back(file_.arrived());
      file_.append({reinterpret_cast<const char*>(to.held.data()), to.held.size() * sizeof(key_entry)});
      to.held.clear();
    }
  }

  void read(std::size_t index, const std::function<void(std::span<const key_entry>)>& use) {
    std::vector<key_entry> part(held_by_each_);
    for (const std::uint64_t offset : buckets_[index].offsets) {
      file_.read_at(offset, {reinterpret_cast<char*>(part.data()), part.size() * sizeof(key_entry)});
      use(part);
    }
    use(buckets_[index].held);
  }

 private:
  struct bucket {
    std::vector<std::uint64_t> offsets{};
    std::vector<key_entry> held{};
  };

  std::vector<bucket> buckets_;
  std::size_t held_by_each_;
  spool file_{nullptr, 0};
};

/// Takes the rows that may share keys with each other, in order, and then older rows that are only looked up. Where
/// the former would not fit into memory, it matches them bucket by bucket.
class key_matcher {
 public:
  /// `is_first` is false if an older row with this key has given way already.
  using listener = std::function<void(row_place loser, row_place winner, bool is_first)>;

  key_matcher(std::uint64_t rows, std::uint64_t memory, listener on_displaced)
      : on_displaced_(std::move(on_displaced)),
        bucket_count_((rows / std::clamp<std::uint64_t>(memory / 2 / bytes_for_a_key, 1024, 1U << 30U)) + 1),
        expected_((rows + (rows / 16)) / bucket_count_),
        last_(is_in_memory() ? rows : 0),
        newer_(bucket_count_, held_by_a_bucket(memory)),
        older_(bucket_count_, held_by_a_bucket(memory)) {}

  void add(std::span<const key_entry> entries) { is_in_memory() ? put(entries) : newer_.add(entries); }

  /// Leaves out older rows that surely stay. Many threads may call it at once, after the last `add`.
  void sift(std::vector<key_entry>& older) const {
    if (is_in_memory()) std::erase_if(older, [&](const key_entry& entry) { return last_.find(entry) == 0; });
  }

  void add_older(std::span<const key_entry> entries) { is_in_memory() ? look_up(entries) : older_.add(entries); }

  void finish() {
    for (std::size_t i = 0; !is_in_memory() && i < bucket_count_; ++i) {
      last_ = last_rows(0);  // Frees its memory first.
      last_ = last_rows(expected_);
      is_matched_.clear();
      newer_.read(i, [&](std::span<const key_entry> entries) { put(entries); });
      older_.read(i, [&](std::span<const key_entry> entries) { look_up(entries); });
    }
  }

 private:
  static constexpr std::uint64_t bytes_for_a_key = 44;

  [[nodiscard]] bool is_in_memory() const { return bucket_count_ == 1; }
  [[nodiscard]] std::size_t held_by_a_bucket(std::uint64_t memory) const {
    return std::clamp<std::uint64_t>(memory / 16 / sizeof(key_entry) / bucket_count_, 64, 8192);
  }

  void put(std::span<const key_entry> entries) {
    for (const key_entry& entry : entries) {
      if (const auto earlier = last_.put(entry)) on_displaced_(*earlier, entry.place, true);
    }
  }

  void look_up(std::span<const key_entry> entries) {
    is_matched_.resize(last_.size() + 1);
    for (const key_entry& entry : entries) {
      const std::uint32_t number = last_.find(entry);
      if (number == 0) continue;
      on_displaced_(entry.place, last_.place_of(number), !is_matched_[number]);
      is_matched_[number] = true;
    }
  }

  listener on_displaced_;
  std::size_t bucket_count_;
  std::size_t expected_;  // In a bucket.
  last_rows last_;
  std::vector<bool> is_matched_;
  key_buckets newer_;
  key_buckets older_;
};

}  // namespace firn::detail
