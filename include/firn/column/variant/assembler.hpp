#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <firn/column/variant/dictionary.hpp>
#include <firn/column/variant/encoding.hpp>

namespace firn::detail {

/// Lays out encoded scalars as objects and arrays. A container's tables come before its items but are known only
/// after them, so they are kept aside and put in at the end: no byte is moved once for each level.
class variant_assembler {
 public:
  void begin_container() {
    begin_item();
    open_.push_back({position(), items_.size(), tables_at_.size()});
    tables_at_.push_back({static_cast<std::uint32_t>(scalars_.size()), 0, 0});
  }

  void key(std::string_view name) { key_ = keys_.id_of(name); }

  /// Room for a scalar of `size` bytes, and `byte_run::slack` more.
  [[gnu::always_inline]] char* extend(std::size_t size) {
    begin_item();
    return scalars_.extend(size);
  }

  /// Stands for a value, and takes its key out of the object.
  void no_value() {
    items_.push_back({removed, key_});
    has_gaps_ = true;
  }

  void end_array() { end_container(false); }

  /// Of members with the same key the last stays, and the result is false.
  bool end_object() {
    const std::span<item> members = std::span(items_).subspan(open_.back().first_item);
    const bool unique = sort_by_key(members);
    if (!unique || has_gaps_) [[unlikely]]
      drop_overridden(members);
    end_container(true);
    return unique;
  }

  /// Whether bytes of members that were dropped are still there.
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }

  /// The metadata and the value, until the next call of `assemble`.
  std::string_view assemble() {
    const std::string_view metadata = keys_.metadata();
    check_variant_size(metadata.size() + position());
    whole_.shrink_to(0);
    scalars_.extend(0);
    char* to = copy_with_slack(whole_.extend(metadata.size() + position()), metadata.data(), metadata.size());
    const char* const scalars = scalars_.data();
    const char* const tables = tables_.data();
    std::size_t copied = 0;
    for (const table_place place : tables_at_) {
      to = copy_with_slack(to, scalars + copied, place.before_scalar - copied);
      to = copy_with_slack(to, tables + place.begin, place.size);
      copied = place.before_scalar;
    }
    copy_with_slack(to, scalars + copied, scalars_.size() - copied);
    return whole_.view();
  }

  void clear() {
    scalars_.shrink_to(0);
    tables_.shrink_to(0);
    tables_at_.clear();
    items_.clear();
    open_.clear();
    keys_.start_next_value();
    has_gaps_ = false;
  }

 private:
  static constexpr std::uint32_t removed = ~std::uint32_t{0};

  struct item {
    std::uint32_t position;
    std::uint32_t key;
  };
  struct container {
    std::size_t position;
    std::size_t first_item;
    std::size_t table;
  };
  struct table_place {
    std::uint32_t before_scalar;
    std::uint32_t begin;
    std::uint32_t size;
  };

  /// Tables count once their container has ended, which makes differences within one container its offsets.
  [[nodiscard]] std::size_t position() const { return scalars_.size() + tables_.size(); }
  [[gnu::always_inline]] void begin_item() { items_.push_back({static_cast<std::uint32_t>(position()), key_}); }

  /// Stable. Returns whether no key is repeated.
  bool sort_by_key(std::span<item> members) const {
    if (members.size() > 24) {
      std::stable_sort(members.begin(), members.end(), [this](item a, item b) { return keys_.before(a.key, b.key); });
      return std::adjacent_find(members.begin(), members.end(), [](item a, item b) { return a.key == b.key; }) ==
             members.end();
    }
    bool unique = true;
    for (std::size_t i = 1; i < members.size(); ++i) {
      const item moved = members[i];
      std::size_t at = i;
      for (; at > 0 && keys_.before(moved.key, members[at - 1].key); --at) members[at] = members[at - 1];
      members[at] = moved;
      unique = unique && (at == 0 || members[at - 1].key != moved.key);
    }
    return unique;
  }

  void drop_overridden(std::span<item> members) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const bool overridden = i + 1 < members.size() && members[i + 1].key == members[i].key;
      if (!overridden && members[i].position != removed) members[kept++] = members[i];
    }
    items_.resize(open_.back().first_item + kept);
    has_gaps_ = true;
  }

  void end_container(bool object) {
    const container ended = open_.back();
    const std::span<const item> items = std::span(items_).subspan(ended.first_item);
    const std::size_t content = position() - ended.position;
    const unsigned offset_width = variant_width(content);
    const unsigned id_width = object ? variant_width(keys_.size()) : 0;
    const unsigned large = items.size() > max_small_count ? 1 : 0;
    const unsigned count_width = 1 + (3 * large);
    const std::size_t size = 1 + count_width + (items.size() * (id_width + offset_width)) + offset_width;
    tables_at_[ended.table].begin = static_cast<std::uint32_t>(tables_.size());
    tables_at_[ended.table].size = static_cast<std::uint32_t>(size);

    char* to = tables_.extend(size);
    *to++ = object ? variant_header(variant_basic::object, (large << 4U) | ((id_width - 1) << 2U) | (offset_width - 1))
                   : variant_header(variant_basic::array, (large << 2U) | (offset_width - 1));
    to = put_unsigned(to, items.size(), count_width);
    if (object) {
      for (const item& member : items) to = put_unsigned(to, member.key, id_width);
    }
    for (const item& each : items) to = put_unsigned(to, each.position - ended.position, offset_width);
    put_unsigned(to, content, offset_width);
    items_.erase(items_.begin() + static_cast<std::ptrdiff_t>(ended.first_item), items_.end());
    open_.pop_back();
  }

  variant_dictionary keys_;
  std::uint32_t key_ = 0;
  byte_run scalars_;
  byte_run tables_;
  std::vector<table_place> tables_at_;  // In the order in which the containers began.
  std::vector<item> items_;             // Of the open containers.
  std::vector<container> open_;
  bool has_gaps_ = false;
  byte_run whole_;
};

}  // namespace firn::detail
