#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/assemble.hpp>
#include <firn/convert/convert_cell.hpp>
#include <firn/convert/copy_text.hpp>
#include <firn/lattice/declared_state.hpp>
#include <firn/lattice/missing_words.hpp>
#include <firn/lattice/run_reader.hpp>

namespace firn::detail {

/// How the cells of a column are to be converted.
struct cell_reading {
  candidate as;
  const cell_rules* rules;
  /// A state that holds all the cells' values, and its lattice's maker of readers. Without them no kernel runs.
  const column_state* state = nullptr;
  reader_maker make_reader = nullptr;
};

/// Converts one column of a block, a range of cells at a time, so that all columns can share the cache.
class column_converter final : column_room {
 public:
  /// With `needs_kernel`, one that has none takes no memory and must not be used.
  column_converter(const cells& from, const cell_reading& how, arena& memory, bool needs_kernel = false)
      : cells_(from), as_(how.as), result_type_(how.as.type), rules_(how.rules), memory_(&memory) {
    if (as_.type.kind == kind::unknown || from.size == 0) return;
    if (how.state != nullptr && rules_->value_kernels() && !is_nested(as_.type.kind)) choose_reader(how);
    if (needs_kernel && !reader_) return;
    flags_.resize(from.size + 8);
    nulls = flags_.data();
    if (has_offsets(as_.type.kind)) {
      prepare_bytes();
    } else if (as_.type.kind == kind::boolean) {
      buffers_.values = zeroed(from.size + 8);  // A byte for each, until `finish`.
    } else {
      buffers_.values = memory.allocate(from.size * value_width(as_.type));
    }
    values = writable<char>(buffers_.values);
    if (as_.type.kind == kind::timestamp_tz) buffers_.zones = zeroed(from.size * 2);
  }
  column_converter(const column_converter&) = delete;
  column_converter& operator=(const column_converter&) = delete;
  ~column_converter() = default;

  /// Ranges must follow each other from 0.
  void convert(cell_range range) {
    if (nulls == nullptr) return;
    while ((range.from = convert_usual(range)) < range.to) convert_one(range.from++);
  }

  /// Whether the two calls below may stand in for `convert`, so that one loop can check and convert.
  [[nodiscard]] bool has_kernel() const { return reader_ != nullptr; }

  /// Converts cells from the one at `at` on, for as long as they are empty or leave their rule's state as it is.
  /// Returns where it stopped.
  std::size_t read(const cell_run& run, std::size_t at) { return at + reader_->read(run, *this, at); }

  void convert_one(std::size_t i) {
    const std::string_view text = cells_.value(i, scratch_);
    if (copies_text_) {
      flags_[i] = rules_->content_of(text, cells_.kind(i)) == cell_content::null ? 1 : 0;
      return store(i, flags_[i] != 0 ? std::string_view() : text);
    }
    store_value(i, convert_cell(text, cells_.kind(i), as_, *rules_));
    if (flags_[i] != 0 && reader_) missing_.learn(text, cells_, *rules_);
  }

  /// The NULLs among cells that have been converted.
  [[nodiscard]] std::size_t nulls_in(cell_range range) const {
    return count_flags(flags_.data() + range.from, range.to - range.from);
  }

  /// `rows` counts those that have no cell too.
  [[nodiscard]] column finish(std::size_t rows) {
    if (nulls == nullptr) return column::nulls(rows);
    const column dense = as_.type == result_type_ ? packed() : widened(packed(), result_type_);
    return dense.size() == rows ? dense : spread(dense, {cells_.rows, cells_.size}, rows);
  }

 private:
  /// A kernel stores one of its state's own types, which `finish` then widens if the column's has more digits.
  void choose_reader(const cell_reading& how) {
    for (const candidate& own : how.state->candidates()) {
      const bool spelled = as_.spelling == spelling::none || reads_with(own, as_.spelling);
      if (!spelled || own.type.kind != as_.type.kind || !lattice::widens_to(own.type, as_.type)) continue;
      if (how.state->rules_left() != 0) {
        reader_ = how.make_reader(*how.state, own, rules_->spelled);
      } else if (!takes_anything(own.type)) {
        static_cast<const declared_state*>(how.state)->visit_kernel(
            own.spelling, rules_->spelled, [&](const auto& kernel) { reader_ = reader_with(kernel, own.type); });
      }
      if (reader_) as_.type = own.type;
      return;
    }
  }

  /// Cells that already are the bytes to store are copied. Others take as much room at first, which may grow.
  void prepare_bytes() {
    std::size_t total = 0;
    cell_kinds kinds = cells_.kinds == nullptr ? bit_of(cell_kind::bare) : 0;
    for (std::size_t i = 0; i < cells_.size; ++i) total += cells_.raw(i).size();
    for (std::size_t i = 0; i < cells_.size && cells_.kinds != nullptr; ++i) kinds |= bit_of(cells_.kind(i));
    const bool nested_type = is_nested(as_.type.kind);
    const unsigned nested_kinds = bit_of(cell_kind::object) | bit_of(cell_kind::array);
    copies_text_ = as_.convert == nullptr && (nested_type || keeps_markers(as_.type)) &&
                   (kinds & (nested_type ? ~(nested_kinds | bit_of(cell_kind::null)) : nested_kinds)) == 0;
    buffers_.values = memory_->allocate(static_cast<std::size_t>(checked_offset(total)) + 32);
    buffers_.offsets = memory_->allocate((cells_.size + 1) * 4);
    *writable<std::int32_t>(buffers_.offsets) = 0;
  }

  std::size_t convert_usual(cell_range range) {
    if (copies_text_ && rules_->text_kernels()) {
      return copy_text(cells_, range, rules_->null_words(), nulls, static_cast<char*>(values),
                       writable<std::int32_t>(buffers_.offsets));
    }
    if (!reader_) return range.from;
    missing_words::hidden blanked;
    const cell_run run = run_of(cells_, range);
    return read(rules_->before_typed_nulls(missing_.empty() ? run : missing_.hide(run, blanked)), range.from);
  }

  std::size_t put(std::size_t at, std::span<const decimal> items) override {
    const bool big = as_.type.kind == kind::bigint;
    const int precision = big ? 18 : as_.type.precision;
    const int128 limit = power_of_ten(precision);
    const int scale = as_.type.scale;
    auto* const narrow = value_width(as_.type) == 8 ? static_cast<std::int64_t*>(values) + at : nullptr;
    for (std::size_t i = 0; i < items.size(); ++i) {
      const decimal& item = items[i];
      if (narrow != nullptr && item.scale == scale && item.unscaled < limit && item.unscaled > -limit) {
        narrow[i] = static_cast<std::int64_t>(item.unscaled);
        continue;
      }
      const auto scaled = item.scale >= 0 && item.scale <= type::max_precision
                              ? rescaled(item, precision, as_.type.scale)
                              : std::nullopt;
      if (!scaled) return i;
      store(at + i, *scaled);
    }
    return items.size();
  }
  std::size_t put(std::size_t at, std::span<const timestamp> items) override { return store_all(at, items); }
  std::size_t put(std::size_t at, std::span<const zoned_timestamp> items) override { return store_all(at, items); }
  std::size_t put(std::size_t at, std::span<const std::string_view> items) override { return store_all(at, items); }
  std::size_t put(std::size_t at, std::span<const value> items) override {
    for (std::size_t i = 0; i < items.size(); ++i) {
      const value cast = cast_value(items[i], as_.type).value_or(value());
      if (is_null(cast) && flags_[at + i] == 0) return i;
      store_value(at + i, cast);
    }
    return items.size();
  }

  template <class T>
  std::size_t store_all(std::size_t at, std::span<const T> items) {
    for (const T& item : items) store(at++, item);
    return items.size();
  }

  void store_value(std::size_t i, const value& item) {
    flags_[i] = is_null(item) ? 1 : 0;
    std::visit([&](const auto& held) { this->store(i, held); }, item);
  }

  template <class T>
  void store(std::size_t i, const T& item) {
    if constexpr (std::is_same_v<T, decimal>) {
      value_width(as_.type) == 8 ? store(i, static_cast<std::int64_t>(item.unscaled)) : store(i, item.unscaled);
    } else if constexpr (std::is_same_v<T, timestamp>) {
      store(i, item.micros);
      if (item.nanos != 0 && buffers_.nanos.empty()) buffers_.nanos = zeroed(cells_.size * 2);
      if (item.nanos != 0) writable<std::uint16_t>(buffers_.nanos)[i] = item.nanos;
    } else if constexpr (std::is_same_v<T, zoned_timestamp>) {
      store(i, item.utc);
      writable<std::int16_t>(buffers_.zones)[i] = item.offset_minutes;
    } else if constexpr (std::is_same_v<T, std::monostate>) {
      if (has_offsets(as_.type.kind)) return append(i, {});
      const std::size_t width = std::max<std::size_t>(value_width(as_.type), 1);
      std::fill_n(static_cast<char*>(values) + (i * width), width, '\0');  // Not stale memory.
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      append(i, item);
    } else if constexpr (std::is_same_v<T, binary> || std::is_same_v<T, nested>) {
      append(i, item.bytes);
    } else {
      static_cast<T*>(values)[i] = item;
    }
  }

  void append(std::size_t i, std::string_view bytes) {
    auto* offsets = writable<std::int32_t>(buffers_.offsets) + i;
    const auto used = static_cast<std::size_t>(offsets[0]);
    offsets[1] = checked_offset(used + bytes.size());
    if (used + bytes.size() > buffers_.values.size()) {
      const buffer more = memory_->allocate(2 * (used + bytes.size()));
      std::copy_n(buffers_.values.data(), used, writable<char>(more));
      buffers_.values = more;
      values = writable<char>(more);
    }
    bytes.copy(static_cast<char*>(values) + used, bytes.size());
  }

  column packed() {
    const std::size_t size = cells_.size;
    // A reader may call any text NULL, even one that a kernel took for a value.
    for (std::size_t i = 0; i < size && cells_.kinds != nullptr; ++i) {
      flags_[i] |= static_cast<std::uint8_t>(cells_.kind(i) == cell_kind::null);
    }
    const std::size_t null_count = nulls_in({0, size});
    if (null_count != 0) buffers_.validity = pack_bits(flags_.data(), size, true, *memory_);
    if (as_.type.kind == kind::boolean) {
      buffers_.values = pack_bits(static_cast<const std::uint8_t*>(values), size, false, *memory_);
    }
    if (has_offsets(as_.type.kind)) {
      buffers_.values = buffers_.values.first(static_cast<std::size_t>(buffers_.offsets.as<std::int32_t>()[size]));
    }
    return {as_.type, size, null_count, std::move(buffers_)};
  }

  cells cells_;
  candidate as_;
  type result_type_;
  const cell_rules* rules_;
  arena* memory_;
  reader_ptr reader_;
  missing_words missing_;
  bool copies_text_ = false;
  column_buffers buffers_;
  std::vector<std::uint8_t> flags_;
  std::string scratch_;
};

}  // namespace firn::detail
