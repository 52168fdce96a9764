#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/abi.hpp>
#include <firn/column/arrow_c/narrow_types.hpp>
#include <firn/column/arrow_c/shape.hpp>
#include <firn/column/builder.hpp>
#include <firn/column/cast.hpp>
#include <firn/column/column.hpp>
#include <firn/column/variant.hpp>
#include <firn/column/variant/json_text.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>

namespace firn::detail {

/// What an exported struct points to. Children are released with it, unless a consumer has moved them out.
template <class Struct>
struct arrow_parts {
  std::vector<arrow_handle<Struct>> children;
  std::vector<Struct*> child_pointers;
  std::array<std::string, 3> texts;
  std::array<buffer, 3> buffers;
  std::array<const void*, 3> buffer_pointers{};

  /// Completes `made`, which then owns the parts.
  static arrow_handle<Struct> attach(std::unique_ptr<arrow_parts> parts, Struct made) {
    for (auto& child : parts->children) parts->child_pointers.push_back(child.get());
    made.n_children = static_cast<std::int64_t>(parts->children.size());
    made.children = parts->child_pointers.data();
    made.private_data = parts.release();
    made.release = [](Struct* done) {
      delete static_cast<arrow_parts*>(done->private_data);
      done->release = nullptr;
    };
    return arrow_handle<Struct>(&made);
  }
};

inline arrow_handle<ArrowSchema> make_arrow_schema(std::string format, const field& about,
                                                   std::vector<arrow_handle<ArrowSchema>> children = {}) {
  auto parts = std::make_unique<arrow_parts<ArrowSchema>>();
  parts->children = std::move(children);
  parts->texts = {std::move(format), about.name, ""};
  std::string& metadata = parts->texts[2];
  const auto put_count = [&](std::size_t count) {
    const auto narrow = static_cast<std::int32_t>(count);
    metadata.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  };
  if (about.id != 0) {
    put_count(1);
    for (const std::string& text : {std::string("PARQUET:field_id"), std::to_string(about.id)}) {
      put_count(text.size());
      metadata += text;
    }
  }
  ArrowSchema made{};
  made.format = parts->texts[0].c_str();
  made.name = parts->texts[1].c_str();
  made.metadata = metadata.empty() ? nullptr : metadata.data();
  made.flags = about.nullable ? ARROW_FLAG_NULLABLE : 0;
  return arrow_parts<ArrowSchema>::attach(std::move(parts), made);
}

inline arrow_handle<ArrowArray> make_arrow_array(std::size_t rows, std::size_t nulls,
                                                 const std::vector<buffer>& buffers,
                                                 std::vector<arrow_handle<ArrowArray>> children = {}) {
  auto parts = std::make_unique<arrow_parts<ArrowArray>>();
  parts->children = std::move(children);
  for (std::size_t i = nulls == 0 ? 1 : 0; i < buffers.size(); ++i) {
    parts->buffers.at(i) = buffers[i].data() != nullptr ? buffers[i] : zeroed(0);
    parts->buffer_pointers.at(i) = parts->buffers.at(i).data();
  }
  ArrowArray made{};
  made.length = static_cast<std::int64_t>(rows);
  made.null_count = static_cast<std::int64_t>(nulls);
  made.n_buffers = static_cast<std::int64_t>(buffers.size());
  made.buffers = parts->buffer_pointers.data();
  return arrow_parts<ArrowArray>::attach(std::move(parts), made);
}

/// Gives one column the type that Arrow's consumers expect.
class arrow_column_export {
 public:
  /// A nested column whose `children` have ids is taken to be of that shape, whatever `nesting` says.
  arrow_column_export(field about, timestamp_export mode, nested_export nesting = nested_export::text)
      : about_(std::move(about)), mode_(mode) {
    if (!about_.children.empty() && about_.children.front().id != 0) {
      shape_ = about_;
    } else if (is_nested(about_.type.kind) && nesting == nested_export::automatic) {
      seen_.emplace();
    }
    if (about_.name.find('\0') != std::string::npos) {
      throw error({.cause = "Arrow's names cannot hold a NUL", .column = about_.name, .remedy = "rename the column"});
    }
  }

  /// Whether a value that is yet to come could change the type.
  [[nodiscard]] bool undecided() const { return has_clock(about_.type.kind) && mode_ == timestamp_export::automatic; }

  /// Whether it has to see all its rows to know its type.
  [[nodiscard]] bool needs_all_rows() const { return seen_ && !seen_->is_mixed(); }

  void foresee(const column& rows) {
    if (undecided() && first_with_nanos(rows) < rows.size()) mode_ = timestamp_export::nanoseconds;
    if (seen_) seen_->observe(rows);
  }

  [[nodiscard]] arrow_handle<ArrowSchema> schema() const {
    const std::optional<field> nesting = shape();
    return nesting ? shaped_schema(*nesting) : make_arrow_schema(format(), about_);
  }

  arrow_handle<ArrowArray> array(const column& rows) {
    if (const std::optional<field> nesting = shape()) return shaped_array(*nesting, views_of(rows));
    const type& t = about_.type;
    const std::size_t count = rows.size();
    const bool text = becomes_text();
    if (rows.null_count() == count) {
      const buffer zeros = zeroed((count + 1) * (text || has_offsets(t.kind) ? 4 : 16));
      return make_arrow_array(count, count, std::vector(text || has_offsets(t.kind) ? 3 : 2, zeros));
    }
    const column_buffers parts = text ? as_texts(rows).buffers() : rows.buffers();
    if (text || has_offsets(t.kind)) {
      return make_arrow_array(count, rows.null_count(), {parts.validity, parts.offsets, parts.values});
    }
    return make_arrow_array(count, rows.null_count(), {parts.validity, fixed_values(rows)});
  }

  void add_notes(std::vector<diagnostic>& notes) const {
    const auto add = [&](const char* cause) {
      notes.push_back({.cause = cause,
                       .column = about_.name,
                       .option = "TIMESTAMP_EXPORT",
                       .remedy = "set TIMESTAMP_EXPORT=TEXT to keep them"});
    };
    if (lost_offsets_) add("its values were written as instants in UTC, without their offsets");
    if (lost_nanos_) add("its values were rounded down to microseconds, without their nanoseconds");
  }

 private:
  /// The values at one path of a nested column. Nothing is NULL.
  using views = std::vector<std::optional<nested_view>>;

  [[nodiscard]] std::optional<field> shape() const { return seen_ ? seen_->applied_to(about_) : shape_; }

  static views views_of(const column& rows) {
    views items(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (!rows.is_null(row)) items[row].emplace(rows.get<std::string_view>(row));
    }
    return items;
  }

  static arrow_handle<ArrowSchema> shaped_schema(const field& at) {
    if (at.children.empty()) return arrow_column_export(at, timestamp_export::microseconds).schema();
    std::vector<arrow_handle<ArrowSchema>> children;
    for (const field& member : at.children) children.push_back(shaped_schema(member));
    return make_arrow_schema(at.type.kind == kind::array ? "+l" : "+s", at, std::move(children));
  }

  static arrow_handle<ArrowArray> shaped_array(const field& at, views items) {
    const buffer validity = zeroed(bitmap_size(items.size()));
    std::size_t nulls = 0;
    for (std::size_t row = 0; row < items.size(); ++row) {
      if (items[row] && items[row]->is_null()) items[row].reset();
      items[row] ? set_bit(writable<char>(validity), row) : static_cast<void>(++nulls);
    }
    if (at.children.empty()) return arrow_column_export(at, timestamp_export::microseconds).array(scalars(at, items));
    std::vector<arrow_handle<ArrowArray>> children;
    if (at.type.kind == kind::array) {
      const buffer offsets = zeroed((items.size() + 1) * sizeof(std::int32_t));
      children.push_back(shaped_array(at.children.front(), elements(items, writable<std::int32_t>(offsets) + 1)));
      return make_arrow_array(items.size(), nulls, {validity, offsets}, std::move(children));
    }
    for (const field& member : at.children) {
      views own;
      for (const auto& item : items) own.push_back(item ? item->find(member.name) : std::nullopt);
      children.push_back(shaped_array(member, std::move(own)));
    }
    return make_arrow_array(items.size(), nulls, {validity}, std::move(children));
  }

  static views elements(const views& arrays, std::int32_t* ends) {
    views all;
    for (const auto& item : arrays) {
      for (std::size_t i = 0, size = item ? item->size() : 0; i < size; ++i) all.push_back(item->element(i));
      *ends++ = checked_offset(all.size());
    }
    return all;
  }

  static column scalars(const field& at, const views& items) {
    column_builder built(at.type);
    for (const auto& item : items) {
      if (!item) {
        built.append_null();
      } else if (const auto text = item->text()) {
        built.append(*text);
      } else if (at.type.kind == kind::bigint) {
        built.append(static_cast<std::int64_t>(exact_number_of(item->scalar()).unscaled));
      } else if (at.type.kind == kind::number) {
        built.append(rescaled(exact_number_of(item->scalar()), at.type.precision, at.type.scale).value());
      } else if (at.type.kind == kind::real && item->kind() != kind::real) {
        built.append(nearest_double(exact_number_of(item->scalar())));
      } else {
        built.append(item->scalar());
      }
    }
    return built.finish();
  }

  [[nodiscard]] bool becomes_text() const {
    const kind k = about_.type.kind;
    return k == kind::unknown || is_nested(k) || (has_clock(k) && mode_ == timestamp_export::text);
  }
  [[nodiscard]] bool in_nanos() const { return mode_ == timestamp_export::nanoseconds; }
  [[nodiscard]] bool is_int64() const {
    return about_.type.scale == 0 && value_width(about_.type) == 8 && about_.type.extension() != arrow_decimal_name;
  }

  [[nodiscard]] std::string format() const {
    if (becomes_text()) return "u";
    const type& t = about_.type;
    if (t == arrow_int32) return "i";
    if (t == arrow_float32) return "f";
    switch (t.kind) {
      case kind::boolean: return "b";
      case kind::bigint:
      case kind::number: return is_int64() ? "l" : fmt::format("d:{},{}", t.precision, t.scale);
      case kind::real: return "g";
      case kind::date: return "tdD";
      case kind::time: return in_nanos() ? "ttn" : "ttu";
      case kind::timestamp_ntz: return in_nanos() ? "tsn:" : "tsu:";
      case kind::timestamp_tz: return in_nanos() ? "tsn:UTC" : "tsu:UTC";
      case kind::binary: return "z";
      default: return "u";
    }
  }

  template <class T, class Test>
  static std::size_t first_row(const column& rows, const buffer& part, const Test& test) {
    const auto items = part.as<T>();
    for (std::size_t row = 0; row < std::min(items.size(), rows.size()); ++row) {
      if (test(items[row]) && !rows.is_null(row)) return row;
    }
    return rows.size();
  }

  static std::size_t first_with_nanos(const column& rows) {
    if (rows.type().kind == kind::time) {
      return first_row<std::int64_t>(rows, rows.buffers().values, [](std::int64_t nanos) { return nanos % 1000 != 0; });
    }
    return first_row<std::uint16_t>(rows, rows.buffers().nanos, [](std::uint16_t nanos) { return nanos != 0; });
  }

  static column as_texts(const column& rows) {
    column_builder texts(type::text());
    std::string text;
    for (std::size_t row = 0; row < rows.size(); ++row, text.clear()) {
      if (rows.is_null(row)) {
        texts.append_null();
      } else if (is_nested(rows.type().kind)) {
        append_json(text, nested_view(rows.get<std::string_view>(row)));
        texts.append(text);
      } else {
        texts.append(to_string(rows.at(row)));
      }
    }
    return texts.finish();
  }

  template <class To, class Convert>
  static buffer converted(const column& rows, const Convert& convert) {
    buffer result = allocate(rows.size() * sizeof(To));
    To* to = writable<To>(result);
    for (std::size_t row = 0; row < rows.size(); ++row) to[row] = rows.is_null(row) ? 0 : convert(row);
    return result;
  }

  buffer fixed_values(const column& rows) {
    if (has_clock(about_.type.kind)) return clock_values(rows);
    if (about_.type == arrow_int32) {
      return converted<std::int32_t>(
          rows, [&](std::size_t row) { return static_cast<std::int32_t>(rows.get<std::int64_t>(row)); });
    }
    if (about_.type == arrow_float32) {
      return converted<float>(rows, [&](std::size_t row) { return static_cast<float>(rows.get<double>(row)); });
    }
    if (about_.type.kind != kind::number || is_int64() || value_width(about_.type) == 16) return rows.buffers().values;
    return converted<int128>(rows, [&](std::size_t row) { return rows.get<std::int64_t>(row); });
  }

  buffer clock_values(const column& rows) {
    const auto has_offset = [](std::int16_t minutes) { return minutes != 0; };
    lost_offsets_ |= first_row<std::int16_t>(rows, rows.buffers().zones, has_offset) < rows.size();
    if (const std::size_t row = in_nanos() ? rows.size() : first_with_nanos(rows); row < rows.size()) {
      if (mode_ != timestamp_export::round) {
        refuse(rows, row, "has nanoseconds, and the column is being written in microseconds",
               "NANOSECONDS, ROUND or TEXT");
      }
      lost_nanos_ = true;
    }
    if (in_nanos() == (about_.type.kind == kind::time)) return rows.buffers().values;
    return converted<std::int64_t>(rows, [&](std::size_t row) {
      if (!in_nanos()) return rows.get<std::int64_t>(row) / 1000;
      const auto nanos = total_nanos(rows.get<timestamp>(row));
      if (!nanos) refuse(rows, row, "is outside the years 1677 to 2262 that nanoseconds reach", "ROUND or TEXT");
      return *nanos;
    });
  }

  [[noreturn]] void refuse(const column& rows, std::size_t row, std::string_view why, std::string_view ways) const {
    const std::string text = to_string(rows.at(row));
    throw error({.cause = fmt::format("{} {}", text, why),
                 .column = about_.name,
                 .value = text,
                 .option = "TIMESTAMP_EXPORT",
                 .remedy = fmt::format("set TIMESTAMP_EXPORT to {}", ways)});
  }

  field about_;
  timestamp_export mode_;
  std::optional<field> shape_;       // If the caller gave it.
  std::optional<value_shape> seen_;  // If the values decide.
  bool lost_offsets_ = false;
  bool lost_nanos_ = false;
};

/// Turns batches into Arrow's record batches. Before `schema`, show `foresee` as many rows as can be had,
/// and all of them while `needs_all_rows`.
class arrow_exporter {
 public:
  arrow_exporter(const firn::schema& columns, const options& opts) {
    for (const field& about : columns) columns_.emplace_back(about, opts.timestamp_export, opts.nested_export);
  }

  arrow_column_export& operator[](std::size_t index) { return columns_[index]; }

  [[nodiscard]] bool undecided() const {
    return std::any_of(columns_.begin(), columns_.end(), [](const auto& one) { return one.undecided(); });
  }
  [[nodiscard]] bool needs_all_rows() const {
    return std::any_of(columns_.begin(), columns_.end(), [](const auto& one) { return one.needs_all_rows(); });
  }

  void foresee(const batch& rows) {
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].foresee(rows.columns.at(i));
  }

  [[nodiscard]] arrow_handle<ArrowSchema> schema() const {
    std::vector<arrow_handle<ArrowSchema>> children;
    for (const auto& one : columns_) children.push_back(one.schema());
    return make_arrow_schema("+s", {.nullable = false}, std::move(children));
  }

  arrow_handle<ArrowArray> array(const batch& rows) {
    std::vector<arrow_handle<ArrowArray>> children;
    for (std::size_t i = 0; i < columns_.size(); ++i) children.push_back(columns_[i].array(rows.columns.at(i)));
    return make_arrow_array(rows.rows, 0, {buffer{}}, std::move(children));
  }

  /// What the arrays so far have lost.
  [[nodiscard]] std::vector<diagnostic> notes() const {
    std::vector<diagnostic> result;
    for (const auto& one : columns_) one.add_notes(result);
    return result;
  }

 private:
  std::vector<arrow_column_export> columns_;
};

}  // namespace firn::detail
