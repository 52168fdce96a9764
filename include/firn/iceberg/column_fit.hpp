#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <firn/column/arrow_c/shape.hpp>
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
