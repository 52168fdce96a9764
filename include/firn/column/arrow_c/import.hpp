#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/abi.hpp>
#include <firn/column/arrow_c/nested.hpp>
#include <firn/column/arrow_c/type.hpp>
#include <firn/column/arrow_c/values.hpp>
#include <firn/column/builder.hpp>
#include <firn/column/column.hpp>
#include <firn/simd/bytes.hpp>

namespace firn::detail {

/// An arena that threads share.
class shared_arena {
 public:
  buffer allocate(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    return arena_.allocate(size);
  }

 private:
  std::mutex mutex_;
  arena arena_;
};

/// Takes a whole array at once: as it is where the layouts agree, and else in one tight loop. It declines rare types,
/// and any array in which a value (even one under a NULL) looks wrong; `arrow_importer` then goes value by value.
class arrow_bulk_import {
 public:
  arrow_bulk_import(const arrow_view& in, std::shared_ptr<const void> owner, shared_arena& memory)
      : in_(in), rows_(static_cast<std::size_t>(in.array->length)), owner_(std::move(owner)), memory_(&memory) {}

  std::optional<column> run(const type& target) {
    if (!take_values(target)) return std::nullopt;
    std::size_t nulls = 0;
    if (in_.has_validity()) {
      out_.validity = bitmap(0);
      nulls = in_.array->null_count > 0 ? static_cast<std::size_t>(in_.array->null_count) : count_nulls();
    }
    if (nulls == 0) out_.validity = {};
    return column(target, rows_, nulls, std::move(out_));
  }

 private:
  bool take_values(const type& target) {
    const std::int64_t width = in_.type->width;
    switch (in_.type->kind) {
      case arrow_kind::boolean: out_.values = bitmap(1); return true;
      case arrow_kind::integer: return widen<std::int8_t, std::int16_t, std::int32_t, std::int64_t>();
      case arrow_kind::natural: return widen<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>();
      case arrow_kind::real: return width != 2 && (width == 8 ? take<double, double>() : take<float, double>());
      case arrow_kind::date: return width == 4 && take<std::int32_t, std::int32_t>();
      case arrow_kind::decimal: return take_decimals(target);
      case arrow_kind::time: return width == 8 ? take_times<std::int64_t>() : take_times<std::int32_t>();
      case arrow_kind::timestamp: return take_timestamps();
      case arrow_kind::text:
      case arrow_kind::binary:
        if (in_.type->extent != arrow_extent::offsets) return false;
        return width == 4 ? take_bytes<std::int32_t>(target) : take_bytes<std::int64_t>(target);
      default: return false;
    }
  }

  [[nodiscard]] buffer bitmap(std::int64_t index) const {
    if (in_.array->offset % 8 == 0) return {owner_, in_.buffer_at(index) + (in_.array->offset / 8), bitmap_size(rows_)};
    buffer shifted = zeroed(bitmap_size(rows_));
    for (std::size_t row = 0; row < rows_; ++row) {
      if (in_.bit(index, static_cast<std::int64_t>(row))) set_bit(writable<char>(shifted), row);
    }
    return shifted;
  }

  [[nodiscard]] std::size_t count_nulls() const {
    std::size_t nulls = 0;
    for (std::size_t row = 0; row < rows_; ++row) nulls += test_bit(out_.validity.data(), row) ? 0 : 1;
    return nulls;
  }

  template <class From, class Test>
  [[nodiscard]] bool all_of(const Test& test) const {
    const char* from = in_.slot(0);
    bool all = true;
    for (std::size_t i = 0; i < rows_; ++i) all &= test(load<From>(from + (i * sizeof(From))));
    return all;
  }

  template <class From, class To, class Convert>
  [[nodiscard]] buffer converted(std::size_t count, const Convert& convert) const {
    buffer result = memory_->allocate(count * sizeof(To));
    const char* from = in_.slot(0);
    To* to = writable<To>(result);
    for (std::size_t i = 0; i < count; ++i) {
      to[i] = static_cast<To>(convert(load<From>(from + (i * sizeof(From)))));
    }
    return result;
  }

  template <class From, class To>
  [[nodiscard]] bool agrees() const {
    return std::is_same_v<From, To> && reinterpret_cast<std::uintptr_t>(in_.slot(0)) % alignof(To) == 0;
  }

  template <class From, class To>
  bool take() {
    out_.values = agrees<From, To>() ? buffer(owner_, in_.slot(0), rows_ * sizeof(To))
                                     : converted<From, To>(rows_, [](From item) { return item; });
    return true;
  }

  template <class One, class Two, class Four, class Eight>
  bool widen() {
    if (in_.type->width >= 4) return in_.type->width == 8 ? take<Eight, int128>() : take<Four, std::int64_t>();
    return in_.type->width == 2 ? take<Two, std::int64_t>() : take<One, std::int64_t>();
  }

  template <class From, class To>
  bool take_decimals() {
    const int128 bound = power_of_ten(in_.type->digits.precision);
    return all_of<From>([bound](From item) { return item < bound && item > -bound; }) && take<From, To>();
  }

  bool take_decimals(const type& target) {
    const std::int64_t width = in_.type->width;
    if (target.kind != kind::number || in_.type->digits.scale < 0 || width > 16) return false;
    if (value_width(target) == 16) return width == 16 && take_decimals<int128, int128>();
    if (width == 16) return take_decimals<int128, std::int64_t>();
    return width == 8 ? take_decimals<std::int64_t, std::int64_t>() : take_decimals<std::int32_t, std::int64_t>();
  }

  template <class From>
  bool take_scaled(std::int64_t factor) {
    if (factor == 1) return take<From, std::int64_t>();
    out_.values = converted<From, std::int64_t>(rows_, [factor](From item) { return item * factor; });
    return true;
  }

  template <class From>
  bool take_times() {
    const std::int64_t per_day = seconds_per_day * in_.type->per_second;
    return all_of<From>([per_day](From item) { return item >= 0 && item < per_day; }) &&
           take_scaled<From>(nanos_per_second / in_.type->per_second);
  }

  bool take_timestamps() {
    using std::int64_t;
    if (in_.type->nanos_in_twin) return false;
    if (in_.type->per_second == micros_per_second) return take<int64_t, int64_t>();
    if (in_.type->per_second < micros_per_second) {
      const int64_t factor = micros_per_second / in_.type->per_second;
      const int64_t bound = std::numeric_limits<int64_t>::max() / factor;
      return all_of<int64_t>([bound](int64_t item) { return item <= bound && item >= -bound; }) &&
             take_scaled<int64_t>(factor);
    }
    out_.values = converted<int64_t, int64_t>(rows_, [](int64_t item) { return floor_divide(item, 1000); });
    if (all_of<int64_t>([](int64_t item) { return item % 1000 == 0; })) return true;
    out_.nanos = converted<int64_t, std::uint16_t>(
        rows_, [](int64_t item) { return timestamp_from(item, nanos_per_second).nanos; });
    return true;
  }

  template <class Offset>
  bool take_bytes(const type& target) {
    const std::int64_t begin = in_.integer(0);
    const std::int64_t size = in_.integer(in_.array->length) - begin;
    if (size == 0) return false;
    const std::string_view bytes(in_.buffer_at(2) + begin, static_cast<std::size_t>(size));
    checked_offset(bytes.size());
    out_.values = {owner_, bytes.data(), bytes.size()};
    out_.offsets = begin == 0 && agrees<Offset, std::int32_t>()
                       ? buffer(owner_, in_.slot(0), (rows_ + 1) * sizeof(Offset))
                       : converted<Offset, std::int32_t>(rows_ + 1, [begin](Offset item) { return item - begin; });
    if (target.kind != kind::text) return true;
    const auto starts_a_character = [&](Offset at) {
      return at - begin == size || starts_code_point(bytes.data()[at - begin]);
    };
    return is_utf8(bytes) && all_of<Offset>(starts_a_character);
  }

  arrow_view in_;
  std::size_t rows_;
  std::shared_ptr<const void> owner_;
  shared_arena* memory_;
  column_buffers out_;
};

/// Turns Arrow's record batches into firn's. Threads may share it.
class arrow_importer {
 public:
  arrow_importer(std::vector<arrow_type> columns, options opts) : columns_(std::move(columns)), opts_(std::move(opts)) {
    for (const arrow_type& from : columns_) schema_.fields.push_back(field_for(from, opts_));
  }

  [[nodiscard]] const firn::schema& schema() const { return schema_; }

  /// For batches that have only these columns from now on.
  void keep_columns(std::span<const std::size_t> indexes) {
    const std::vector<arrow_type> all = std::exchange(columns_, {});
    const firn::schema whole = std::exchange(schema_, {});
    for (const std::size_t index : indexes) {
      columns_.push_back(all[index]);
      schema_.fields.push_back(whole[index]);
    }
  }

  [[nodiscard]] std::vector<diagnostic> notes() const {
    std::vector<diagnostic> result;
    for (const arrow_type& from : columns_) {
      if (decoded(from).digits.is_text()) result.push_back(decoded(from).digits.text_note(from.name));
    }
    return result;
  }

  /// The result may borrow from `rows`, and then keeps `allocator` alive too. `twins` is empty or has an entry for each
  /// column. `rows_before` is for messages.
  batch import(arrow_handle<ArrowArray> rows, std::uint64_t rows_before,
               const std::shared_ptr<const void>& allocator = {}, const std::vector<const ArrowArray*>& twins = {}) {
    if (rows->n_children != static_cast<std::int64_t>(columns_.size()) || rows->null_count > 0) {
      throw_usage("Arrow's array is not a record batch of its schema");
    }
    batch result{.rows = static_cast<std::size_t>(rows->length)};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      // Each column has an owner of its own, so that one that is borrowed does not keep those that were converted.
      const auto owner = std::make_shared<borrowed>(allocator, rows->children[i]);
      ArrowArray slice = *owner->array;
      if (slice.length != rows->length && slice.null_count != 0) slice.null_count = -1;
      slice.offset += rows->offset;
      slice.length = rows->length;
      const arrow_view in{&columns_[i], &slice, twins.empty() ? nullptr : twins[i]};
      result.columns.push_back(import_column(in, schema_[i], owner, rows_before));
    }
    return result;
  }

 private:
  struct borrowed {
    borrowed(std::shared_ptr<const void> from, ArrowArray* taken) : allocator(std::move(from)), array(taken) {}
    std::shared_ptr<const void> allocator;
    arrow_handle<ArrowArray> array;
  };

  column import_column(const arrow_view& in, const field& target, const std::shared_ptr<const void>& owner,
                       std::uint64_t rows_before) {
    if (target.type.kind == kind::unknown) return column::nulls(static_cast<std::size_t>(in.array->length));
    if (in.array->length != 0) {
      auto whole = arrow_bulk_import(in, owner, memory_).run(target.type);
      if (whole && (target.nullable || whole->null_count() == 0)) return *std::move(whole);
    }
    column_builder built(target.type);
    try {
      append_each(built, in, target);
    } catch (const error& thrown) {
      throw_placed(thrown, target.name, rows_before + built.size() + 1);
    }
    return built.finish();
  }

  void append_each(column_builder& built, const arrow_view& in, const field& target) const {
    column_output out{built};
    arrow_nested_encoder encoder(opts_);
    for (std::int64_t row = 0; row < in.array->length; ++row) {
      const arrow_cell cell = arrow_cell{in, row}.resolved();
      if (cell.is_null()) {
        if (!target.nullable) throw_bad_value("it has a NULL, though it is declared NOT NULL");
        built.append_null();
      } else if (is_nested(target.type.kind)) {
        built.append(encoder.encode(cell));
      } else {
        add_arrow_scalar(out, cell, opts_);
      }
    }
  }

  std::vector<arrow_type> columns_;
  options opts_;
  firn::schema schema_;
  shared_arena memory_;
};

}  // namespace firn::detail
