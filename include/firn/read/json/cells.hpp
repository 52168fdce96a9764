#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/variant/builder.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/flatten.hpp>
#include <firn/read/json/patterns.hpp>
#include <firn/read/json/scanner.hpp>
#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// Turns the records of one block into cells. Each step returns the place after what it took, or null after a fault.
class json_cells {
 public:
  json_cells(field_block& block, json_scanner& scanner) : block_(block), scanner_(scanner), patterns_(scanner) {}

  /// Adds each member of the object at `at` to the column of its name.
  const char* add_members(const char* at) {
    if (scanner_.rules().max_nesting == 0) return scanner_.fail(json_flaw::too_deep, at);
    for (std::uint32_t slot = start; at != nullptr;) {
      const known_column& before = columns_[slot];
      if (before.next != start && continues_with(at, before.lead)) [[likely]] {
        slot = before.next;
        at = member(at, skip_json_space(at + before.lead.size()), slot);
      } else if (*at == '}') {
        return at + 1;
      } else {
        const step next = unexpected_member(at, slot);
        if (next.slot == start) return next.at;
        slot = next.slot;
        at = member(next.lead, next.at, slot);
      }
    }
    return at;
  }

  /// Adds each value inside the object at `at`, and inside its objects, to the column of its path.
  [[gnu::noinline]] const char* add_flattened(const char* at) {
    return flattener_.walk(at, [this](std::string_view name, const char* item) {
      const auto slot = static_cast<std::uint32_t>(block_.column_named(name) + 1);
      if (slot == columns_.size()) columns_.emplace_back();
      return cell(item, slot);
    });
  }

  /// Adds the elements of the array at `at` to the columns of these names, and counts them. Any more are only checked.
  [[gnu::noinline]] const char* add_elements(const char* at, std::span<const std::string> names, std::size_t& count) {
    if (scanner_.rules().max_nesting == 0) return scanner_.fail(json_flaw::too_deep, at);
    at = skip_json_space(at + 1);
    count = 0;
    for (bool more = *at != ']'; more; ++count) {
      if (count == block_.width() && count < names.size()) {
        block_.column_named(names[count]);
        columns_.emplace_back();
      }
      at = count < names.size() ? cell(at, static_cast<std::uint32_t>(count + 1)) : scanner_.check(at, 1);
      if (at == nullptr) return at;
      at = skip_json_space(at);
      more = *at == ',';
      if (more) at = skip_json_space(at + 1);
    }
    return *at == ']' ? at + 1 : scanner_.fail(json_flaw::no_array_end, at);
  }

  /// Adds the value at `at`, of any kind, as one nested cell.
  const char* add_whole(const char* at, std::string_view column) {
    if (block_.width() == 0) block_.column_named(column);
    columns_.resize(2);
    return *at == '{' || *at == '[' ? nested_cell(at, 0, 1) : scanned_cell(at, 0, 1, false);
  }

  /// Takes back the current record, with the columns that only it had.
  void discard_record() {
    block_.discard_record();
    if (columns_.size() == block_.width() + 1) return;
    columns_.resize(block_.width() + 1);
    for (known_column& column : columns_) column.next = start;
  }

 private:
  /// A slot is a column's index plus 1. The slot 0 stands for the start of a record.
  static constexpr std::uint32_t start = 0;
  static constexpr std::size_t builder_count = 64;

  struct known_column {
    std::string_view key{};      // With its quotes, as it first stood in the block.
    std::string_view lead{};     // What followed its value last time, up to the next value: `, "name": `.
    std::uint32_t next = start;  // The slot of that name.
    json_patterns::tree patterns{};
  };
  struct step {
    const char* at = nullptr;  // A member's value or, with no slot, the end of the record.
    std::uint32_t slot = start;
    const char* lead = nullptr;
  };

  [[nodiscard]] bool is_stripped(const char* at) const { return *at == 'n' && scanner_.rules().strip_null_values; }

  /// Reads on from the record's `{`, or from the end of the value in `slot`.
  [[gnu::noinline]] step unexpected_member(const char* lead, std::uint32_t slot) {
    for (bool first = slot == start, adjacent = true;; first = adjacent = false) {
      const char* sign = skip_json_space(lead);
      if (*sign == '}') return {sign + 1};
      if (!first && *sign != ',') return {scanner_.fail(json_flaw::no_object_end, sign)};
      const char* begin = skip_json_space(sign + 1);
      if (first && *begin == '}') return {begin + 1};
      json_scalar name;
      const char* end = scanner_.key(begin, name);
      const char* at = end != nullptr ? scanner_.colon(end) : nullptr;
      if (at == nullptr) return {};
      if (const std::uint32_t found = slot_of(name, between(begin, end), is_stripped(at)); found != start) {
        if (adjacent) {
          columns_[slot].lead = between(lead, at);
          columns_[slot].next = found;
        }
        return {at, found, lead};
      }
      lead = scanner_.check(at, 1);
      if (lead == nullptr) return {};
    }
  }

  /// A null that is stripped makes no column, so its key may have no slot.
  [[gnu::always_inline]] std::uint32_t slot_of(const json_scalar& name, std::string_view key, bool stripped) {
    std::uint32_t& recent = recent_[(key_fingerprint(name.text) * 0x9E37'79B9'7F4A'7C15U) >> 54U];
    if (recent != start && recent <= block_.width() && continues_with(key.data(), columns_[recent].key)) return recent;
    const std::string_view text = scanner_.decoded(name);
    if (stripped && !block_.find_column(text)) return start;
    recent = static_cast<std::uint32_t>(block_.column_named(text) + 1);
    if (recent == columns_.size()) columns_.push_back({key});
    return recent;
  }

  [[gnu::always_inline]] const char* member(const char* lead, const char* at, std::uint32_t slot) {
    if (block_.has(slot - 1)) [[unlikely]] {
      if (!scanner_.rules().allow_duplicate) return repeated_key(lead);
    } else if (is_stripped(at)) [[unlikely]] {
      return scanner_.check(at, 1);
    }
    return cell(at, slot);
  }

  [[gnu::always_inline]] const char* cell(const char* at, std::uint32_t slot) {
    if (*at == '{' || *at == '[') return nested_cell(at, 1, slot);
    json_scalar found;
    at = scanner_.scalar(at, found);
    if (at == nullptr) return at;
    if (found.as_written) [[likely]] {
      block_state::of(block_).add_unchecked(slot - 1, found.text, found.kind);
    } else {
      add_decoded(slot - 1, found);
    }
    return at;
  }

  [[gnu::noinline]] void add_decoded(std::size_t column, json_scalar found) {
    block_.add_copy(column, scanner_.decoded(found), found.kind);
  }

  [[gnu::noinline]] const char* repeated_key(const char* lead) {
    const char* begin = skip_json_space(skip_json_space(lead) + 1);
    json_scalar name;
    scanner_.key(begin, name);
    return scanner_.fail(json_flaw::repeated_key, begin, scanner_.decoded(name));
  }

  static cell_kind nested_kind(const char* at) { return *at == '[' ? cell_kind::array : cell_kind::object; }

  [[gnu::noinline]] const char* nested_cell(const char* at, std::size_t depth, std::uint32_t slot) {
    const char* end = patterns_.match(columns_[slot].patterns, at);
    if (end == nullptr) return scanned_cell(at, depth, slot, true);
    if (!block_.wants_values()) {
      block_state::of(block_).add_unchecked(slot - 1, between(at, end), nested_kind(at));
    } else if (const auto bytes = patterns_.encoded()) {
      block_.add_copy(slot - 1, *bytes, nested_kind(at));
    } else {
      return scanned_cell(at, depth, slot, false);
    }
    return end;
  }

  [[gnu::noinline]] const char* scanned_cell(const char* at, std::size_t depth, std::uint32_t slot, bool learn) {
    const bool encodes = block_.wants_values();
    const std::size_t own = slot % builder_count;
    if (encodes && builders_.size() <= own) builders_.resize(own + 1);
    const char* end = encodes ? scanner_.encode(at, depth, builders_[own]) : scanner_.check(at, depth);
    if (end == nullptr) return end;
    const std::string_view bytes = encodes ? builders_[own].finish() : std::string_view();
    encodes ? block_.add_copy(slot - 1, bytes, nested_kind(at))
            : block_state::of(block_).add_unchecked(slot - 1, between(at, end), nested_kind(at));
    // With nulls stripped, the scalars decide which keys a value has.
    if (learn && !(encodes && scanner_.rules().strip_null_values)) {
      patterns_.learn(columns_[slot].patterns, between(at, end), bytes);
    }
    return end;
  }

  field_block& block_;
  json_scanner& scanner_;
  json_patterns patterns_;
  json_flattener flattener_{scanner_};
  std::vector<known_column> columns_{1};
  std::array<std::uint32_t, 1024> recent_{};  // Slots by fingerprint, for keys that come in changing order.
  std::vector<variant_builder> builders_;     // A column's values are alike, so each has its own, up to a point.
};

}  // namespace firn::detail
