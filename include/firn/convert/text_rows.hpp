#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/convert/block_convert.hpp>
#include <firn/convert/placed_rows.hpp>
#include <firn/io/file.hpp>

namespace firn::detail {

/// The second pass over a text file: converts chunks that the first has checked, now that the types are final.
class text_rows {
 public:
  text_rows(const file_view& view, const chunk_reader& reader) : view_(&view), reader_(&reader) {
    const std::vector<field_profile>& fields = view.file->profile.fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].origin == field_origin::text) fields_.emplace(fields[i].own_name, i);
    }
  }

  /// On any thread. The columns of `kept` stay, and only the others are made.
  [[nodiscard]] placed_rows convert(const checked_chunk& part, placed_rows kept, workspace& space) const {
    block_state& block = parsed(part, space.block);
    std::vector<std::uint64_t> numbers;
    if (view_->has_added_fields()) numbers = record_numbers(part, block);
    const rescued_list rescued = keep_own_rows(part, block);
    std::vector<bool> have(view_->file->profile.fields.size());
    for (const staged_column& own : kept.columns) {
      if (own.field < have.size()) have[own.field] = true;
    }
    std::vector<conversion> wanted;
    std::vector<std::size_t> fields;
    rescue saved;
    for (std::size_t i = 0; i < block.width(); ++i) {
      cells column = block.column(i);
      if (column.size == 0) continue;
      const std::size_t field = field_of(block, i);
      if (view_->plan->rescued) column = rescue_from(column, field, rescued_cells(rescued, i), saved);
      if (have[field] || !view_->column_of(field)) continue;
      wanted.push_back({column,
                        {view_->placed->fields[field].reading, &view_->file->goals[field].rules,
                         view_->file->states[field].get(), view_->call->rules.lattice.make_reader}});
      fields.push_back(field);
    }
    kept.rows.rows = block.rows();
    std::vector<column> made = convert_block(wanted, block.rows(), space.memory);
    for (std::size_t i = 0; i < made.size(); ++i) {
      made[i] = with_defaults(made[i], wanted[i], fields[i]);
      kept.add(fields[i], wanted[i].how.as, view_->file->goals[fields[i]].place.constraints.cut(made[i]));
    }
    if (!saved.values.empty())
      kept.add(rescued_field, {type::variant()},
               rescued_values(std::move(saved.values), view_->file->goals, block.rows()));
    if (view_->has_added_fields()) view_->append_added_columns(kept, numbers);
    view_->add_defaults(kept);
    return kept;
  }

 private:
  using rescued_list = decltype(checked_chunk::rescued);

  struct rescue {
    std::vector<rescued_value> values;
    std::deque<std::vector<std::uint32_t>> bounds;
    std::deque<std::vector<cell_kind>> kinds;
  };

  /// The column's default goes to the rows that have no cell for it. A NULL that was written stays.
  [[nodiscard]] column with_defaults(const column& values, const conversion& made_by, std::size_t field) const {
    const column_goal& goal = view_->file->goals[field];
    const cells& given = made_by.from;
    if (!goal.place.constraints.has_default() || given.size == values.size()) return values;
    const firn::field& to = view_->call->table->columns[view_->column_of(field).value()];
    const value& fallback = goal.place.constraints.default_for(to);
    const column own = widened(values, to.type);
    column_builder filled(to.type);
    for (std::size_t row = 0, next = 0; row < own.size(); ++row) {
      const bool has_cell = next < given.size && given.row(next) == row;
      filled.append(has_cell ? own.at(row) : fallback);
      next += has_cell ? 1 : 0;
    }
    return filled.finish();
  }

  block_state& parsed(const checked_chunk& part, block_state& block) const {
    block.want_values(true);
    reader_->parse(block, part.place);
    for (const std::vector<std::uint32_t>& round : part.refused) {
      if (round.back() >= block.rows()) throw file_source::changed({});
      std::vector<bad_row> rows;
      for (const std::uint32_t row : round) rows.push_back({row});
      reject_rows(block, std::move(rows));
    }
    if (block.rows() != part.rows) throw file_source::changed({});
    return block;
  }

  /// Leaves the block with the rows of one batch. Returns the chunk's rescued cells as they are numbered then.
  static rescued_list keep_own_rows(const checked_chunk& part, block_state& block) {
    if (part.end_row - part.first_row == part.rows) return part.rescued;
    rescued_list own;
    for (const auto& [index, misfits] : part.rescued) {
      const cells column = block.column(index);
      const std::size_t first = cells_before_row(column, 0, part.first_row);
      const std::size_t end = cells_before_row(column, first, part.end_row);
      std::vector<std::uint32_t>& kept = own.emplace_back(index, 0).second;
      for (const std::uint32_t cell : misfits) {
        if (cell >= first && cell < end) kept.push_back(static_cast<std::uint32_t>(cell - first));
      }
    }
    std::vector<bool> dropped(part.rows, true);
    for (std::size_t row = part.first_row; row < part.end_row; ++row) dropped[row] = false;
    block.drop_rows(dropped);
    return own;
  }

  [[nodiscard]] std::size_t field_of(const block_state& block, std::size_t index) const {
    if (!block.typed) return index;
    const auto found = fields_.find(block.names()[index]);
    if (found == fields_.end()) throw file_source::changed({});
    return found->second;
  }

  static std::span<const std::uint32_t> rescued_cells(const rescued_list& rescued, std::size_t index) {
    for (const auto& [column, cells] : rescued) {
      if (column == index) return cells;
    }
    return {};
  }

  /// Saves the cells that have no place in the table, and returns the column with NULL for them.
  cells rescue_from(const cells& column, std::size_t field, std::span<const std::uint32_t> misfits,
                    rescue& saved) const {
    const column_goal& goal = view_->file->goals[field];
    std::string scratch;
    const auto save = [&](std::size_t i) {
      const std::string_view text = column.value(i, scratch);
      if (goal.rules.content_of(text, column.kind(i)) == cell_content::null) return;
      saved.values.push_back({static_cast<std::uint32_t>(column.row(i)), field, nested_from(text, column.kind(i))});
    };
    for (std::size_t i = 0; i < column.size && !view_->column_of(field); ++i) save(i);
    if (misfits.empty() || !view_->column_of(field)) return column;
    std::vector<std::uint32_t>& bounds = saved.bounds.emplace_back();
    std::vector<cell_kind>& kinds = saved.kinds.emplace_back();
    for (std::size_t i = 0; i < column.size; ++i) {
      bounds.insert(bounds.end(), {column.bounds[i * column.stride], column.bounds[(i * column.stride) + 1]});
      kinds.insert(kinds.end(), 2, column.kind(i));
    }
    for (const std::size_t i : misfits) {
      save(i);
      kinds[2 * i] = cell_kind::null;
    }
    cells result = column;
    result.bounds = bounds.data();
    result.kinds = kinds.data();
    result.stride = 2;
    return result;
  }

  static std::vector<std::uint64_t> record_numbers(const checked_chunk& part, block_state& block) {
    std::vector<std::uint64_t> numbers;
    const std::vector<bad_record>& bad = block.bad_records();
    for (std::size_t row = part.first_row, skipped = 0; row < part.end_row; ++row) {
      while (skipped < bad.size() && bad[skipped].rows_before <= row) ++skipped;
      numbers.push_back(part.records_before + skipped + row + 1);
    }
    return numbers;
  }

  const file_view* view_;
  const chunk_reader* reader_;
  string_map<std::size_t> fields_;
};

}  // namespace firn::detail
