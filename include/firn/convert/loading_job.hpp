#pragma once

#include <algorithm>
#include <any>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/convert/added_columns.hpp>
#include <firn/convert/block_convert.hpp>
#include <firn/convert/constraint_checks.hpp>
#include <firn/io/partitions.hpp>
#include <firn/plan/table_rules.hpp>
#include <firn/scan/block_job.hpp>
#include <firn/scan/sparse_blocks.hpp>

namespace firn::detail {

/// Stores a batch somewhere and returns a receipt. Any thread may call it.
using batch_stager = std::function<std::any(const batch&)>;

/// What a load does with a block in the first pass: it checks the table's constraints and the values, and converts and
/// stages the rows in the types known by then.
class loading_job final : public block_job {
 public:
  /// Without `stage` it only checks.
  loading_job(job& call, const table_rules& table, batch_stager stage, timestamp started)
      : call_(&call), table_(&table), stage_(std::move(stage)), started_(started) {}

  [[nodiscard]] bool converts() const override { return static_cast<bool>(stage_); }

  void check(const scanned_file& file, workspace& space, block_findings& found) const override {
    block_state& block = space.block;
    const auto absent = block.typed ? absent_required(file, found.columns) : std::nullopt;
    if (auto rows = rows_with_refused_nulls(block, found.columns, absent); !rows.empty()) {
      refuse_rows(block, found, std::move(rows));
    }
    if (auto rows = rows_with_long_values(block, found.columns); !rows.empty())
      refuse_rows(block, found, std::move(rows));
    auto pass = check_block(block, found, conversion_job{this, stage_ ? &space.memory : nullptr});
    for (std::size_t i = 0; i < found.columns.size(); ++i) {
      if (!found.columns[i].rescued.empty()) found.part.rescued.emplace_back(i, found.columns[i].rescued);
    }
    if (stage_ && block.rows() != 0 && found.part.rescued.empty() && !needs_defaults(block, found.columns))
      stage(file, space, pass, found);
  }

 private:
  struct conversion_job {
    static constexpr bool converts = true;
    using converter = std::unique_ptr<column_converter>;

    const loading_job* load;
    arena* memory;

    [[nodiscard]] converter start(const cells& column, const checked_column& own) const {
      if (memory == nullptr) return nullptr;
      const cell_reading how = load->reading_of(own, *own.before, false);
      if (is_nested(how.as.type.kind) || takes_anything(how.as.type)) return nullptr;
      converter made = std::make_unique<column_converter>(column, how, *memory, true);
      return made->has_kernel() ? std::move(made) : nullptr;
    }
  };

  [[nodiscard]] cell_reading reading_of(const checked_column& own, const column_state& state, bool has_markers) const {
    const auto as = own.goal->place.is_inferred_text ? candidate{type::text()} : own.goal->reading(state, has_markers);
    return {as.value_or(candidate{}), &own.goal->rules, &state, call_->rules.lattice.make_reader};
  }

  /// A key or NOT NULL column that no record of the block has, and that the file's path does not give either.
  [[nodiscard]] std::optional<diagnostic> absent_required(const scanned_file& file,
                                                          std::span<const checked_column> columns) const {
    for (std::size_t i = 0; i < table_->columns.size(); ++i) {
      if (table_->columns[i].nullable || table_->allows_nulls(i) || table_->has_default(i) || is_added(file, i))
        continue;
      const auto fills = [&](const checked_column& own) { return own.goal->place.column == i; };
      if (std::none_of(columns.begin(), columns.end(), fills)) return null_refused(table_->columns[i].name);
    }
    for (const key_column& key : table_->key) {
      const auto fills = [&](const checked_column& own) { return own.goal->place.key == &key; };
      const auto gives = [&](const auto& entry) { return case_folded(entry.first) == key.folded_name; };
      if (std::none_of(columns.begin(), columns.end(), fills) && !adds_any(file, gives))
        return null_key_refused(key.name);
    }
    return {};
  }

  /// Such a block waits for the second pass.
  [[nodiscard]] bool needs_defaults(const block_state& block, std::span<const checked_column> columns) const {
    for (std::size_t i = 0; i < table_->constraints.size(); ++i) {
      bool is_filled = !table_->has_default(i);
      for (std::size_t own = 0; own < columns.size() && !is_filled; ++own) {
        is_filled = columns[own].goal->place.column == i && block.column(own).size == block.rows();
      }
      if (!is_filled) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_added(const scanned_file& file, std::size_t column) const {
    return adds_any(file, [&](const auto& entry) { return table_->columns.find(entry.first) == column; });
  }

  template <class Gives>
  [[nodiscard]] bool adds_any(const scanned_file& file, const Gives& gives) const {
    const options& opts = file.call_or(*call_).opts;
    const auto folders = partitions_of(file.source.name, opts);
    return std::any_of(folders.begin(), folders.end(), gives) ||
           std::any_of(opts.include_metadata.begin(), opts.include_metadata.end(), gives);
  }

  /// A block that is nearly all NULL waits for the second pass: its keys may be data, and the file be refused.
  /// So does one with a field that goes to `_rescued`.
  void stage(const scanned_file& file, workspace& space, block_check<conversion_job>& pass,
             block_findings& found) const {
    const block_state& block = space.block;
    const job& call = file.call_or(*call_);
    if (is_too_sparse(block, call.spaces.memory_per_thread())) return;
    if (file.own_call != nullptr && !knows_added_columns(call.opts, table_->columns)) return;
    std::vector<conversion> wanted;
    for (std::size_t i = 0; i < found.columns.size(); ++i) {
      const checked_column& own = found.columns[i];
      if (own.cells == 0) continue;
      conversion& task =
          wanted.emplace_back(conversion{block.column(i), reading_of(own, *own.after, own.markers != 0)});
      const bool withheld =
          !own.goal->place.column && !table_->adds({.name = own.goal->name, .type = task.how.as.type});
      if (withheld && table_->policy.rescues) return found.part.columns.clear();
      if (withheld) task.how.as = {};
      if (!withheld) task.done = std::move(pass.converter_of(i));
      found.part.columns.push_back({i, task.how.as, withheld});
    }
    placed_rows made{{block.rows(), convert_block(wanted, block.rows(), space.memory)},
                     std::exchange(found.part.columns, {})};
    const bool has_added = call.opts.partitions != partitions::none || !call.opts.include_metadata.empty();
    if (has_added && !append_early_added_columns(made, call, *table_, file, found.columns, started_)) return;
    found.part.receipt = as_output([&] { return stage_(made.rows); });
    found.part.columns = std::move(made.columns);
  }

  job* call_;
  const table_rules* table_;
  batch_stager stage_;
  timestamp started_;
};

}  // namespace firn::detail
