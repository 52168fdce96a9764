#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include <firn/column/variant/encoding.hpp>

namespace firn::detail {

/// Numbers the keys of one nested value in order of first appearance. It expects the keys of the value before, and
/// while they come it does no search and keeps the encoded metadata. The result never depends on the value before.
class variant_dictionary {
 public:
  std::uint32_t id_of(std::string_view name) {
    if (step_ < trail_.size() && is(trail_[step_], name)) [[likely]] {
      used_ = std::max(used_, trail_[step_] + 1);
      return trail_[step_++];
    }
    return leave_trail(name);
  }

  /// Whether the key `a` sorts before the key `b`.
  [[nodiscard]] bool before(std::uint32_t a, std::uint32_t b) const {
    return entries_[a].head != entries_[b].head ? entries_[a].head < entries_[b].head : name_of(a) < name_of(b);
  }
  [[nodiscard]] std::uint32_t size() const { return used_; }

  /// The encoded keys, with `byte_run::slack` behind them.
  std::string_view metadata() {
    if (encoded_count_ != used_) encode();
    return metadata_.view();
  }

  void start_next_value() {
    step_ = 0;
    used_ = 0;
  }

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};
  static constexpr std::size_t few = 16;

  struct entry {
    std::uint64_t head;  // The first eight bytes, as a number that sorts like them.
    std::uint32_t begin;
    std::uint32_t size;
  };

  [[nodiscard]] std::string_view name_of(std::uint32_t id) const {
    return {names_.data() + entries_[id].begin, entries_[id].size};
  }
  [[nodiscard]] std::size_t names_size() const {
    return used_ == 0 ? 0 : entries_[used_ - 1].begin + entries_[used_ - 1].size;
  }

  /// Most keys are short, and for those a call of `memcmp` costs more than the comparison.
  [[nodiscard]] bool is(std::uint32_t id, std::string_view name) const {
    const std::string_view known = name_of(id);
    const std::size_t size = name.size();
    if (known.size() != size) return false;
    if (size > 8 || size == 0) return known == name;
    if (size < 4) return known[0] == name[0] && known[size / 2] == name[size / 2] && known.back() == name.back();
    return std::memcmp(known.data(), name.data(), 4) == 0 &&
           std::memcmp(known.data() + size - 4, name.data() + size - 4, 4) == 0;
  }

  [[gnu::noinline]] std::uint32_t leave_trail(std::string_view name) {
    trail_.resize(step_);
    if (entries_.size() > used_) {
      entries_.resize(used_);
      names_.shrink_to(names_size());
      slots_.clear();
      encoded_count_ = none;
    }
    std::uint32_t id = 0;
    if (used_ < few) {
      while (id < used_ && !is(id, name)) ++id;
    } else {
      if (slots_.size() < 2 * std::size_t{used_}) rehash();
      std::uint32_t& slot = slot_of(name);
      if (slot == none) slot = used_;
      id = slot;
    }
    if (id == used_) insert(name);
    trail_.push_back(id);
    ++step_;
    return id;
  }

  void insert(std::string_view name) {
    check_variant_size(names_.size() + name.size());
    std::uint64_t head = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(name.size(), 8); ++i) {
      head |= std::uint64_t{static_cast<unsigned char>(name[i])} << (56 - (8 * i));
    }
    entries_.push_back({head, static_cast<std::uint32_t>(names_.size()), static_cast<std::uint32_t>(name.size())});
    names_.append(name);
    ++used_;
  }

  std::uint32_t& slot_of(std::string_view name) {
    std::size_t at = std::hash<std::string_view>{}(name) & (slots_.size() - 1);
    while (slots_[at] != none && !is(slots_[at], name)) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void rehash() {
    slots_.assign(std::bit_ceil(4 * std::size_t{used_}), none);
    for (std::uint32_t id = 0; id < used_; ++id) slot_of(name_of(id)) = id;
  }

  void encode() {
    const unsigned width = variant_width(std::max<std::size_t>(used_, names_size()));
    metadata_.shrink_to(0);
    char* to = metadata_.extend(1 + ((std::size_t{used_} + 2) * width));
    *to++ = static_cast<char>(variant_version | ((width - 1) << 6U));
    to = put_unsigned(to, used_, width);
    for (std::uint32_t id = 0; id < used_; ++id) to = put_unsigned(to, entries_[id].begin, width);
    put_unsigned(to, names_size(), width);
    metadata_.append({names_.data(), names_size()});
    encoded_count_ = used_;
  }

  byte_run names_;
  std::vector<entry> entries_;  // From `used_` on, they are the last value's.
  std::uint32_t used_ = 0;
  std::vector<std::uint32_t> trail_;  // The id of each key as it came. From `step_` on, they are the last value's.
  std::size_t step_ = 0;
  std::vector<std::uint32_t> slots_;  // Empty, or a hash table of all entries.
  byte_run metadata_;
  std::uint32_t encoded_count_ = none;
};

}  // namespace firn::detail
