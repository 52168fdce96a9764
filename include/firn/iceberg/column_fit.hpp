#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include <firn/column/arrow_c/shape.hpp>
#include <firn/column/cast.hpp>
#include <firn/iceberg/draft.hpp>
#include <firn/iceberg/shapes.hpp>
#include <firn/store/segment_view.hpp>

// The Iceberg types that depend on a commit's values, and not only on firn's types.
namespace firn::detail::iceberg {

/// Whether an `int` or a `float` holds each value as it is.
inline bool fits_32_bits(const column& values) {
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values.is_null(row)) continue;
    if (values.type().kind == kind::real) {
      const auto real = values.get<double>(row);
      if (!std::isfinite(real)) continue;
      if (std::abs(real) > double{std::numeric_limits<float>::max()} || double{static_cast<float>(real)} != real)
        return false;
    } else if (const auto whole = values.get<std::int64_t>(row); whole != static_cast<std::int32_t>(whole)) {
      return false;
    }
  }
  return true;
}

/// Whether the statistics show that a NUMBER column's values have at most 18 digits.
inline bool fits_18_digits(const pinned_table& table, std::size_t index) {
  const auto is_short = [](const value& bound) {
    const auto* number = std::get_if<decimal>(&bound);
    return number != nullptr && rescaled(*number, max_narrow_precision, number->scale).has_value();
  };
  for (std::size_t part = 0; part < table.state->segments.size(); ++part) {
    const segment_view rows(table, part);
    const column_summary known = rows.summary(index);
    if (known.null_count != rows.rows() && !(is_short(known.bounds.min) && is_short(known.bounds.max))) return false;
  }
  return true;
}

/// A column that gains decimals is planned as if its values had used all their room. As it is written again anyway, it
/// takes the type that one load of all its values would have given it.
inline void take_back_unused_room(const table_version& base, const pinned_table& whole, draft& change) {
  const columns_by_id earlier(*base.stored);
  for (std::size_t i = 0; i < change.columns.size(); ++i) {
    field& shown = change.columns[i].shown;
    const stored_column* old = earlier[(*whole.state->columns)[i].id];
    const bool was_narrow =
        old != nullptr && is_exact_number(old->shown.type.kind) && value_width(old->shown.type) == 8;
    if (!was_narrow || shown.declared || shown.type.kind != kind::number || shown.type.scale <= old->shown.type.scale ||
        shown.type.scale > max_narrow_precision || !fits_18_digits(whole, i)) {
      continue;
    }
    shown.type.precision = max_narrow_precision;
    change.columns[i].stored = decimal_name(shown.type);
    for (schema_change& each : change.changes) {
      if (each.after.name == shown.name) each.after.type = shown.type;
    }
  }
}

/// Changes the types of a draft's columns as its new rows need it.
class column_fit {
 public:
  column_fit(const table_version& base, const pinned_table& rows, draft& change)
      : base_(&base), rows_(&rows), change_(&change) {}

  /// With `makes_shapes`, nested columns become structs and lists where their values have one shape. Returns notes.
  std::vector<diagnostic> run(bool makes_shapes) && {
    for (std::size_t i = 0; i < change_->columns.size(); ++i) {
      stored_column& each = change_->columns[i];
      if (each.stored == "int" || each.stored == "float") {
        promote_if_needed(each, i);
      } else if (each.is_shaped()) {
        spell_out_if_needed(each, i);
      } else if (makes_shapes && is_nested(each.shown.type.kind)) {
        if (const auto found = shape_of(i).applied_to({})) each.stored = shape_json(*found, change_->last_column_id);
      }
    }
    return std::move(notes_);
  }

 private:
  [[nodiscard]] std::size_t parts() const { return rows_->state->segments.size(); }
  [[nodiscard]] column part_of(std::size_t part, std::size_t index) const {
    return segment_view(*rows_, part).read(std::array{index}).columns[0];
  }

  [[nodiscard]] value_shape shape_of(std::size_t index) const {
    value_shape seen;
    for (std::size_t part = 0; part < parts() && !seen.is_mixed(); ++part) seen.observe(part_of(part, index));
    return seen;
  }

  void promote_if_needed(stored_column& narrow, std::size_t index) {
    for (std::size_t part = 0; part < parts(); ++part) {
      if (fits_32_bits(part_of(part, index))) continue;
      const std::string wide = narrow.stored == "int" ? "long" : "double";
      notes_.push_back(
          {.cause = fmt::format("Iceberg's {} does not hold a value exactly, so it is now {}", narrow.stored, wide),
           .column = narrow.shown.name});
      narrow.stored = wide;
      return;
    }
  }

  void spell_out_if_needed(stored_column& shaped, std::size_t index) {
    if (shape_of(index).fits(written_field(shaped).value())) return;
    if (base_->has_foreign_files) {
      throw error({.cause = "a value does not have the members and types of the Iceberg column",
                   .column = shaped.shown.name,
                   .reason = "firn rewrites no files of another engine to change a type",
                   .remedy = "give each value exactly those members, or load into a new table"});
    }
    notes_.push_back({.cause = "its values no longer have one shape, so Iceberg now holds them as JSON text",
                      .column = shaped.shown.name});
    shaped.stored = "string";
    shaped.shown.id = ++change_->last_column_id;
  }

  const table_version* base_;
  const pinned_table* rows_;
  draft* change_;
  std::vector<diagnostic> notes_;
};

}  // namespace firn::detail::iceberg
