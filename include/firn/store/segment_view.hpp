#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/cast.hpp>
#include <firn/lattice/order.hpp>
#include <firn/store/masked_column.hpp>
#include <firn/store/store.hpp>

namespace firn::detail {

/// Whether values stored as `from` can be read as `to`. A user's name for a type is no part of what is stored.
constexpr bool reads_as(const type& from, const type& to) { return lattice::widens_to(from.physical(), to.physical()); }

/// The same for the numbers that a load has checked: a full NUMBER may have given up whole digits for decimals.
constexpr bool checked_values_read_as(const type& from, const type& to) {
  return reads_as(from, to) || (is_exact_number(from.kind) && to.kind == kind::number &&
                                to.precision == type::max_precision && to.scale > from.scale);
}

/// One segment as a snapshot's schema shows it, without its removed rows. Columns are given by their index in that
/// schema.
class segment_view {
 public:
  segment_view(const pinned_table& table, std::size_t index)
      : columns_(table.state->columns), segment_(table.state->segments[index]), source_(table.open(segment_->data)) {
    for (const column_slot& slot : *segment_->layout) require(slot.position < source_->width());
  }

  [[nodiscard]] std::size_t rows() const { return segment_->rows(); }

  /// Reads no column data from disk, unless it must count the NULLs among removed rows.
  [[nodiscard]] column_summary summary(std::size_t index) const {
    const field& wanted = columns_->fields.at(index);
    const auto position = position_of(*segment_->layout, wanted.id);
    if (!position) return {wanted.type, rows(), {}};
    column_summary stored = source_->summary(*position);
    if (stored.type == type::markers() && wanted.type.kind != kind::text) return {wanted.type, rows(), {}};
    correct_nulls(stored, [&] { return source_->read(std::array{*position}).front(); });
    if (stored.type.physical() == wanted.type.physical()) return {wanted.type, stored.null_count, stored.bounds};
    // A bound may be a removed value, which a column that gave up whole digits need not hold.
    const bool may_not_fit = segment_->removed && !reads_as(stored.type, wanted.type);
    if (is_nested(wanted.type.kind) || is_null(stored.bounds.min) || may_not_fit) {
      return {wanted.type, stored.null_count, {}};
    }
    column_builder ends(stored.type);
    ends.append(stored.bounds.min);
    ends.append(stored.bounds.max);
    const column wide = as_type(ends.finish(), wanted.type);
    return {wanted.type, stored.null_count, {wide.at(0), wide.at(1)}};
  }

  [[nodiscard]] batch read(std::span<const std::size_t> indexes) const {
    std::vector<std::size_t> positions;
    std::vector<std::size_t> targets;
    for (std::size_t i = 0; i < indexes.size(); ++i) {
      const auto position = position_of(*segment_->layout, columns_->fields.at(indexes[i]).id);
      if (!position) continue;
      positions.push_back(*position);
      targets.push_back(i);
    }
    batch result{rows(), std::vector<column>(indexes.size(), column::nulls(rows()))};
    std::vector<column> stored = source_->read(positions);
    for (std::size_t i = 0; i < stored.size(); ++i) {
      result.columns[targets[i]] =
          segment_->removed ? without_rows(stored[i], *segment_->removed) : std::move(stored[i]);
    }
    for (std::size_t i = 0; i < indexes.size(); ++i) {
      result.columns[i] = as_type(result.columns[i], (*columns_)[indexes[i]].type);
    }
    return result;
  }

  [[nodiscard]] batch read() const { return read(first_positions(columns_->size())); }

  /// The typed column for an object path of a nested column, if casting it to `target` gives what casting the nested
  /// values would. It reads as little as `summary`.
  [[nodiscard]] std::optional<shredded_path> shredded(std::size_t index, std::span<const std::string> keys,
                                                      const type& target) const {
    const auto position = position_of(*segment_->layout, columns_->fields.at(index).id);
    if (!position || keys.empty() || is_nested(target.kind)) return std::nullopt;
    auto path = source_->shredded(*position, keys);
    if (path && segment_->removed) {
      correct_nulls(path->summary, path->read);
      path->read = [all = std::move(path->read), removed = segment_->removed, of = path->summary.type] {
        return as_type(without_rows(all(), *removed), of);
      };
    }
    if (!path || path->as_written || target.kind == kind::real) return path;
    const bool by_value = target.kind == kind::number || target.kind == kind::bigint;
    return by_value && path->summary.type.kind == kind::number ? std::move(path) : std::nullopt;
  }

 private:
  template <class Read>
  void correct_nulls(column_summary& stored, const Read& read_stored) const {
    if (!segment_->removed || stored.null_count == 0) return;
    stored.null_count =
        stored.null_count == segment_->data.rows ? rows() : nulls_without(read_stored(), *segment_->removed);
  }

  static void require(bool holds) {
    if (!holds) throw error({.cause = "the store is damaged: a segment does not fit its table's columns"});
  }

  static column as_type(const column& stored, const type& wanted) {
    if (stored.type().physical() == wanted.physical()) {
      return {wanted, stored.size(), stored.null_count(), stored.buffers()};
    }
    if (stored.null_count() == stored.size()) return widened(column::nulls(stored.size()), wanted);
    require(checked_values_read_as(stored.type(), wanted));
    return widened(stored, wanted);
  }

  std::shared_ptr<const schema> columns_;
  segment_ptr segment_;
  std::shared_ptr<const segment_source> source_;
};

}  // namespace firn::detail
