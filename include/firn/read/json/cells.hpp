#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <firn/column/variant/builder.hpp>
#include <firn/read/field_block.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// Turns the records of one block into cells. Each step returns the place after what it took, or null after a fault.
class json_cells {
 public:
  json_cells(field_block& block, json_scanner& scanner) : block_(block), scanner_(scanner) {}

  /// Adds each member of the object at `at` to the column of its name.
  const char* add_members(const char* at) {
    if (scanner_.rules().max_nesting == 0) return scanner_.fail(json_flaw::too_deep, at);
    keys_.resize(block_.width() + 1);  // A record that was taken back takes its columns with it.
    at = skip_json_space(at + 1);
    if (*at == '}') return at + 1;
    for (std::uint32_t slot = start;;) {
      at = member(at, slot);
      if (at == nullptr) return at;
      at = skip_json_space(at);
      if (*at != ',') return *at == '}' ? at + 1 : scanner_.fail(json_flaw::no_object_end, at);
      at = skip_json_space(at + 1);
    }
  }

  /// Adds the value at `at`, of any kind, as one nested cell.
  const char* add_whole(const char* at, std::string_view column) {
    return nested_cell(at, 0, block_.width() == 0 ? block_.column_named(column) : 0);
  }

 private:
  /// A slot is a column's index plus 1. The slot 0 stands for the start of a record, and for no column.
  static constexpr std::uint32_t start = 0;
  static constexpr std::size_t builder_count = 64;

  struct known_key {
    std::string_view written;    // With its quotes, as it first stood in the block.
    std::uint32_t next = start;  // What followed it last time.
  };

  [[nodiscard, gnu::always_inline]] bool stands_at(const char* at, std::uint32_t slot) const {
    return slot != start && slot < keys_.size() && continues_with(at, keys_[slot].written);
  }

  /// `slot` is that of the member before, and becomes that of this one.
  [[gnu::always_inline]] const char* member(const char* begin, std::uint32_t& slot) {
    std::uint32_t found = keys_[slot].next;
    const char* at = nullptr;
    if (stands_at(begin, found)) [[likely]] {
      at = scanner_.colon(begin + keys_[found].written.size());
    } else {
      at = unexpected_key(begin, found);
      keys_[slot].next = found;
    }
    if (at == nullptr) return at;
    if (found == start) return scanner_.check(at, 1);
    slot = found;
    const std::size_t column = found - 1;
    if (block_.has(column)) [[unlikely]] {
      if (!scanner_.rules().allow_duplicate) return repeated_key(begin);
    } else if (is_stripped(at)) [[unlikely]] {
      return scanner_.check(at, 1);
    }
    return *at == '{' || *at == '[' ? nested_cell(at, 1, column) : scalar_cell(at, column);
  }

  [[nodiscard]] bool is_stripped(const char* at) const { return scanner_.rules().strip_null_values && *at == 'n'; }

  /// Takes a key and its colon. `slot` stays `start` for a stripped null whose key has no column.
  [[gnu::noinline]] const char* unexpected_key(const char* begin, std::uint32_t& slot) {
    slot = start;
    json_scalar name;
    const char* end = scanner_.key(begin, name);
    const char* at = end != nullptr ? scanner_.colon(end) : nullptr;
    if (at == nullptr) return at;
    std::uint32_t& recent = recent_[(key_fingerprint(name.text) * 0x9E37'79B9'7F4A'7C15U) >> 54U];
    if (!stands_at(begin, recent)) {
      const std::string_view text = scanner_.decoded(name);
      if (is_stripped(at) && !block_.find_column(text)) return at;
      recent = static_cast<std::uint32_t>(block_.column_named(text) + 1);
      if (recent == keys_.size()) keys_.push_back({between(begin, end)});
    }
    slot = recent;
    return at;
  }

  [[gnu::noinline]] const char* repeated_key(const char* begin) {
    json_scalar name;
    scanner_.key(begin, name);
    return scanner_.fail(json_flaw::repeated_key, begin, scanner_.decoded(name));
  }

  [[gnu::always_inline]] const char* scalar_cell(const char* at, std::size_t column) {
    json_scalar found;
    at = scanner_.scalar(at, found);
    if (at == nullptr) return at;
    if (found.as_written) [[likely]] {
      block_.add(column, found.text, found.kind);
    } else {
      block_.add_copy(column, scanner_.decoded(found), found.kind);
    }
    return at;
  }

  const char* nested_cell(const char* at, std::size_t depth, std::size_t column) {
    const cell_kind kind = *at == '[' ? cell_kind::array : cell_kind::object;
    if (!block_.wants_values()) {
      const char* end = scanner_.check(at, depth);
      if (end != nullptr) block_.add(column, between(at, end), kind);
      return end;
    }
    if (builders_.size() <= column % builder_count) builders_.resize((column % builder_count) + 1);
    variant_builder& builder = builders_[column % builder_count];
    const char* end = scanner_.encode(at, depth, builder);
    if (end != nullptr) block_.add_copy(column, builder.finish(), kind);
    return end;
  }

  field_block& block_;
  json_scanner& scanner_;
  std::vector<known_key> keys_;
  std::array<std::uint32_t, 1024> recent_{};  // Slots by fingerprint, for keys that come in changing order.
  std::vector<variant_builder> builders_;     // A column's values are alike, so each has its own, up to a point.
};

}  // namespace firn::detail
