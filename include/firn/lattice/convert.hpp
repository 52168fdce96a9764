#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <firn/column/assemble.hpp>
#include <firn/column/cast.hpp>
#include <firn/lattice/cell_rules.hpp>
#include <firn/lattice/declared_state.hpp>

// From cells that have been checked to a column.
namespace firn::detail {

/// A cell as a VARIANT holds it: a JSON value keeps its kind, and plain text is a string.
inline nested nested_from(std::string_view text, cell_kind kind) {
  if (kind == cell_kind::object || kind == cell_kind::array) return {std::string(text)};
  variant_builder builder;
  if (kind == cell_kind::number) {
    builder.add_json_number(text);
  } else if (kind == cell_kind::boolean) {
    builder.add(text == "true");
  } else {
    builder.add(text);
  }
  return {std::string(builder.finish())};
}

/// Whether markers are kept as they are written.
constexpr bool keeps_markers(const type& t) {
  return t == type::text() || t == type::markers() || t.kind == kind::variant;
}

/// The scalar reference for every conversion.
inline value convert_cell(std::string_view text, cell_kind kind, const candidate& as, const cell_rules& rules) {
  const cell_content found = rules.content_of(text, kind);
  if (found == cell_content::null || (found == cell_content::marker && !keeps_markers(as.type))) return {};
  const bool plain = kind == cell_kind::bare || kind == cell_kind::quoted;
  if (plain && !keeps_markers(as.type) && as.type.kind != kind::binary) text = trimmed(text);
  value result;
  if (as.convert != nullptr) {
    result = cast_value(as.convert(text), as.type).value_or(value());
  } else if (is_nested(as.type.kind)) {
    result = nested_from(text, kind);
  } else if (kind == cell_kind::object || kind == cell_kind::array) {
    result = to_string(nested_view(text));
  } else {
    result = parse_as(text, as.type, kind == cell_kind::number ? spelling::decimal_point : as.spelling, rules.spelled);
  }
  if (!is_null(result)) return result;
  // Only a file that changed, or a rule that accepts what it cannot convert, leads here.
  throw error({.cause = fmt::format("'{}' passed for {} but cannot be converted to it", shortened(text), as.type),
               .value = std::string(text),
               .remedy = "check that the file is complete, and the rule's convert function"});
}

/// Converts one column of a block, a range of cells at a time, so that all columns can share the cache.
class column_converter {
 public:
  column_converter(const cells& from, const candidate& as, const cell_rules& rules, arena& memory)
      : cells_(from), as_(as), rules_(&rules), memory_(&memory) {
    if (as.type.kind == kind::unknown || from.size == 0) return;
    if (has_offsets(as.type.kind) ? !prepare_bytes() : as.convert != nullptr) {
      method_ = method::one_by_one;
      return;
    }
    method_ = method::in_place;
    if (rules.value_kernels()) held_ = values_of(as.type, as.spelling, rules.spelled);
    flags_.resize(from.size + 8);
    if (as.type.kind == kind::boolean) truths_.resize(from.size + 8);
    if (value_width(as.type) != 0) buffers_.values = memory.allocate(from.size * value_width(as.type));
    if (as.type.kind == kind::timestamp_tz) buffers_.zones = zeroed(from.size * 2);
  }

  /// Ranges must follow each other from 0.
  void convert(cell_range range) {
    if (method_ != method::in_place) return;
    while ((range.from = convert_known(range, held_)) < range.to) convert_one(range.from++);
  }

  /// Whether the two calls below may stand in for `convert`, so that one loop can check and convert.
  [[nodiscard]] bool has_kernel() const { return held_.any(); }

  /// Converts cells for as long as they are empty or known, and returns where it stopped. The type must hold them.
  std::size_t convert_known(cell_range range, const known_values& known) {
    const kind to = as_.type.kind;
    if (has_offsets(to) && rules_->text_kernels()) {
      return convert_text(cells_, range, rules_->null_words(), flags_.data(), values<char>(),
                          writable<std::int32_t>(buffers_.offsets));
    }
    if (!known.any()) return range.from;
    if (to == kind::boolean) return convert_booleans(cells_, range, {flags_.data(), truths_.data()});
    if (to == kind::date) return convert_dates(cells_, range, into<std::int32_t>());
    if (!known.numbers)
      return convert_timestamps(cells_, range, known.moments, into<std::int64_t>(),
                                writable<std::int16_t>(buffers_.zones));
    if (to == kind::real) return convert_reals(cells_, range, *known.numbers, into<double>());
    return value_width(as_.type) == 8
               ? convert_decimals(cells_, range, *known.numbers, as_.type.scale, into<std::int64_t>())
               : convert_wide_decimals(cells_, range, *known.numbers, as_.type.scale, into<int128>());
  }

  void convert_one(std::size_t i) {
    const std::string_view text = cells_.value(i, scratch_);
    if (has_offsets(as_.type.kind)) {
      flags_[i] = rules_->content_of(text, cells_.kind(i)) == cell_content::null ? 1 : 0;
      auto* offsets = writable<std::int32_t>(buffers_.offsets) + i;
      const std::size_t size = flags_[i] != 0 ? 0 : text.copy(values<char>() + offsets[0], text.size());
      offsets[1] = offsets[0] + static_cast<std::int32_t>(size);
      return;
    }
    const value item = convert_cell(text, cells_.kind(i), as_, *rules_);
    flags_[i] = is_null(item) ? 1 : 0;
    std::visit([&](const auto& held) { this->store(i, held); }, item);
  }

  /// The NULLs among cells that have been converted.
  [[nodiscard]] std::size_t nulls_in(cell_range range) const {
    return count_flags(flags_.data() + range.from, range.to - range.from);
  }

  /// `rows` counts those that have no cell too.
  [[nodiscard]] column finish(std::size_t rows) {
    if (method_ == method::nothing) return column::nulls(rows);
    column dense = method_ == method::in_place ? packed() : built();
    return dense.size() == rows ? dense : spread(dense, {cells_.rows, cells_.size}, rows);
  }

 private:
  enum class method : std::uint8_t { nothing, in_place, one_by_one };

  /// Makes room for runs of bytes, if the cells already are the bytes to store.
  bool prepare_bytes() {
    const bool nested_type = is_nested(as_.type.kind);
    if (as_.convert != nullptr || !(nested_type || keeps_markers(as_.type))) return false;
    std::size_t total = 0;
    cell_kinds kinds = cells_.kinds == nullptr ? bit_of(cell_kind::bare) : 0;
    for (std::size_t i = 0; i < cells_.size; ++i) total += cells_.raw(i).size();
    for (std::size_t i = 0; i < cells_.size && cells_.kinds != nullptr; ++i) kinds |= bit_of(cells_.kind(i));
    const unsigned nested_kinds = bit_of(cell_kind::object) | bit_of(cell_kind::array);
    if ((kinds & (nested_type ? ~(nested_kinds | bit_of(cell_kind::null)) : nested_kinds)) != 0) return false;
    buffers_.values = memory_->allocate(static_cast<std::size_t>(checked_offset(total)) + 32);
    buffers_.offsets = memory_->allocate((cells_.size + 1) * 4);
    *writable<std::int32_t>(buffers_.offsets) = 0;
    return true;
  }

  template <class T>
  T* values() const {
    return writable<T>(buffers_.values);
  }

  template <class T>
  converted<T> into() {
    return {flags_.data(), values<T>()};
  }

  template <class T>
  void store(std::size_t i, const T& item) {
    if constexpr (std::is_same_v<T, bool>) {
      truths_[i] = item ? 1 : 0;
    } else if constexpr (std::is_same_v<T, decimal>) {
      value_width(as_.type) == 8 ? store(i, static_cast<std::int64_t>(item.unscaled)) : store(i, item.unscaled);
    } else if constexpr (std::is_same_v<T, timestamp>) {
      store(i, item.micros);
      if (item.nanos != 0 && buffers_.nanos.empty()) buffers_.nanos = zeroed(cells_.size * 2);
      if (item.nanos != 0) writable<std::uint16_t>(buffers_.nanos)[i] = item.nanos;
    } else if constexpr (std::is_same_v<T, zoned_timestamp>) {
      store(i, item.utc);
      writable<std::int16_t>(buffers_.zones)[i] = item.offset_minutes;
    } else if constexpr (std::is_same_v<T, std::monostate>) {
      std::fill_n(values<char>() + (i * value_width(as_.type)), value_width(as_.type), '\0');  // Not stale memory.
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      values<T>()[i] = item;
    }
  }

  column packed() {
    const std::size_t size = cells_.size;
    // A reader may call any text NULL, even one that a kernel took for a value.
    for (std::size_t i = 0; i < size && cells_.kinds != nullptr; ++i)
      flags_[i] |= cells_.kind(i) == cell_kind::null ? 1 : 0;
    const std::size_t nulls = nulls_in({0, size});
    if (nulls != 0) buffers_.validity = pack_bits(flags_.data(), size, true, *memory_);
    if (as_.type.kind == kind::boolean) buffers_.values = pack_bits(truths_.data(), size, false, *memory_);
    if (has_offsets(as_.type.kind)) {
      buffers_.values = buffers_.values.first(static_cast<std::size_t>(buffers_.offsets.as<std::int32_t>()[size]));
    }
    return {as_.type, size, nulls, std::move(buffers_)};
  }

  column built() {
    column_builder builder(as_.type);
    for (std::size_t i = 0; i < cells_.size; ++i) {
      builder.append(convert_cell(cells_.value(i, scratch_), cells_.kind(i), as_, *rules_));
    }
    return builder.finish();
  }

  cells cells_;
  candidate as_;
  const cell_rules* rules_;
  arena* memory_;
  method method_ = method::nothing;
  known_values held_;
  column_buffers buffers_;
  std::vector<std::uint8_t> flags_;
  std::vector<std::uint8_t> truths_;
  std::string scratch_;
};

}  // namespace firn::detail
