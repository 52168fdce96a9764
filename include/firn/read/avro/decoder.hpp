#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/typed_values.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/read/avro/columns.hpp>
#include <firn/read/avro/cursor.hpp>

namespace firn::detail {

/// Decodes records into columns.
class avro_decoder {
 public:
  avro_decoder(const avro_columns& columns, const options& opts) : columns_(&columns), opts_(&opts) {
    for (std::size_t i = 0; i < columns.types.size(); ++i) {
      if (columns.types[i]->kind != avro_kind::null) stored_.push_back({i, column_builder(columns.schema[i].type), {}});
    }
  }

  /// `records` must outlive the calls that read them.
  void start_block(std::string_view records) {
    in_ = avro_cursor(records);
    allowance_ += records.size() * allowance_per_byte;
  }
  void end_block() const {
    if (in_.left() != 0) throw_damaged_avro("a block goes on after its last record");
  }

  /// `number` counts from 1, and is for messages.
  void read_row(std::uint64_t number) {
    spend(0);
    for (stored_column& to : stored_) {
      try {
        read_cell(*columns_->types[to.index], to);
      } catch (const error& thrown) {
        throw_placed(thrown, columns_->schema[to.index].name, number);
      }
    }
    ++rows_;
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] bool is_full() const { return spent_ - spent_before_batch_ > batch_size; }

  batch take() {
    batch result{rows_, std::vector(columns_->types.size(), column::nulls(rows_))};
    for (stored_column& from : stored_) {
      result.columns[from.index] = std::exchange(from.rows, column_builder(from.rows.type())).finish();
    }
    rows_ = 0;
    spent_before_batch_ = spent_;
    return result;
  }

 private:
  struct stored_column {
    std::size_t index;
    column_builder rows;
    variant_builder nested;
  };

  static constexpr std::uint64_t batch_size = std::uint64_t{4} << 20U;
  static constexpr std::uint64_t allowance_per_byte = 4096;

  /// Counts about the bytes that a value will take. Nulls, empty records and names take none in the file, so a count
  /// of a few bytes could otherwise ask for any amount of time and memory.
  void spend(std::size_t bytes) {
    spent_ += 8 + bytes;
    if (spent_ <= allowance_) return;
    throw error({.fault = fault::limit,
                 .cause = fmt::format("a block's values take over {} times its size", allowance_per_byte),
                 .remedy = "get the file again, as a count in it is most likely damaged"});
  }

  const avro_type& resolved(avro_type&& temporary) = delete;
  const avro_type& resolved(const avro_type& declared) {
    spend(0);
    return declared.kind == avro_kind::choice ? *declared.children[in_.index(declared.children.size())] : declared;
  }

  void read_cell(const avro_type& declared, stored_column& to) {
    const avro_type& from = resolved(declared);
    if (from.kind == avro_kind::null) return to.rows.append_null();
    if (is_nested(to.rows.type().kind)) {
      value_limit_ = spent_ + max_block_size(*opts_);
      read_nested(from, to.nested, 1);
      return to.rows.append(to.nested.finish());
    }
    column_output out{to.rows};
    read_scalar(from, out);
  }

  std::string_view read_bytes(const avro_type& from) {
    const std::string_view bytes = from.kind == avro_kind::fixed ? in_.fixed(from.size) : in_.bytes();
    spend(bytes.size());
    return bytes;
  }

  std::int64_t read_number(const avro_type& from) { return from.kind == avro_kind::int32 ? in_.int32() : in_.number(); }

  /// Its bytes hold the unscaled value, as bytes, and then its own scale.
  template <class Output>
  void read_big_decimal(std::string_view bytes, Output& out) {
    avro_cursor parts(bytes);
    const std::string_view unscaled = parts.bytes();
    const std::int32_t scale = parts.int32();
    constexpr int most = declared_decimal::max_digits;
    if (parts.left() != 0) throw_damaged_avro("a big-decimal goes on after its scale");
    if (scale < -most || scale > most || unscaled.size() > std::size_t{most}) {
      throw error({.fault = fault::limit,
                   .cause = fmt::format("a decimal has over {} digits", most),
                   .remedy = "have it written as a string"});
    }
    spend(static_cast<std::size_t>(scale < 0 ? -scale : scale));
    declared_decimal{most, scale}.add(out, unscaled);
  }

  template <class Output>
  void read_scalar(const avro_type& from, Output& out) {
    switch (from.meaning) {
      case avro_meaning::decimal: return from.digits.add(out, read_bytes(from));
      case avro_meaning::big_decimal: return read_big_decimal(read_bytes(from), out);
      case avro_meaning::date: return out.add(date{in_.int32()});
      case avro_meaning::time: return out.add(time_from(read_number(from), from.per_second));
      case avro_meaning::timestamp: return add_timestamp(out, timestamp_from(in_.number(), from.per_second), from.utc);
      case avro_meaning::uuid: return out.add(std::string_view(variant_uuid(read_bytes(from))));
      default: break;
    }
    switch (from.kind) {
      case avro_kind::boolean: return out.add(in_.boolean());
      case avro_kind::int32:
      case avro_kind::int64: return out.add(decimal{read_number(from)});
      case avro_kind::float32: return out.add(double{in_.raw<float>()});
      case avro_kind::float64: return out.add(in_.raw<double>());
      case avro_kind::bytes:
      case avro_kind::fixed: return out.add_binary(read_bytes(from));
      case avro_kind::string: return add_text(out, read_bytes(from), *opts_);
      case avro_kind::symbol: {
        const std::string_view symbol = from.names[in_.index(from.names.size())];
        spend(symbol.size());
        return out.add(symbol);
      }
      default: return out.add_null();
    }
  }

  void read_nested(const avro_type& from, variant_builder& out, std::size_t depth) {
    if (spent_ > value_limit_) throw_block_too_large(max_block_size(*opts_));
    if (from.meaning == avro_meaning::duration) return add_calendar_duration(out, read_bytes(from));
    if (from.kind < avro_kind::record) return read_scalar(from, out);
    check_nesting(depth, *opts_);
    from.kind == avro_kind::array ? out.begin_array() : out.begin_object();
    from.kind == avro_kind::record ? read_members(from, out, depth) : read_items(from, out, depth);
    from.kind == avro_kind::array ? out.end_array() : end_map(out, *opts_);
  }

  void read_members(const avro_type& from, variant_builder& out, std::size_t depth) {
    for (std::size_t i = 0; i < from.children.size(); ++i) {
      spend(from.names[i].size());
      out.key(from.names[i]);
      read_nested(resolved(*from.children[i]), out, depth + 1);
    }
  }

  void read_items(const avro_type& from, variant_builder& out, std::size_t depth) {
    while (std::uint64_t count = in_.item_count()) {
      for (; count > 0; --count) {
        if (from.kind == avro_kind::map)
          with_text(read_bytes(from), *opts_, [&](std::string_view key) { out.key(key); });
        read_nested(resolved(*from.children.front()), out, depth + 1);
      }
    }
  }

  const avro_columns* columns_;
  const options* opts_;
  std::vector<stored_column> stored_;  ///< Without those of the type null, which take no work.
  avro_cursor in_{""};
  std::size_t rows_ = 0;
  std::uint64_t spent_ = 0;
  std::uint64_t spent_before_batch_ = 0;
  std::uint64_t value_limit_ = 0;
  std::uint64_t allowance_ = 4 * batch_size;
};

}  // namespace firn::detail
