#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/convert/write_rows.hpp>
#include <firn/load/key/changed_files.hpp>
#include <firn/load/key/merge.hpp>
#include <firn/load/report.hpp>
#include <firn/plan/ingest.hpp>
#include <firn/store/table_change.hpp>
#include <firn/store/table_key.hpp>

namespace firn::detail {

/// What a key adds to one load.
class keyed_load {
 public:
  /// Both must outlive it.
  keyed_load(const std::optional<snapshot>& base, job& call) : base_(&base), call_(&call) {}

  /// A text such as `NA` is a key in a TEXT column, and NULL in any other. The files must be read again if this returns
  /// true, as only now the types are known.
  static bool refuses_markers(const ingest& run, target& table) {
    bool again = false;
    for (key_column& own : table.key) {
      for (const joined_column& column : run.plan.columns) {
        if (case_folded(column.field.name) != own.folded_name || column.field.type.kind == kind::text ||
            is_unknown(column.field.type))
          continue;
        for (const member_field member : column.members) {
          if (run.files[member.file].profile.fields[member.field].markers != 0) again = own.refuses_markers = true;
        }
      }
    }
    return again;
  }

  /// Makes the request replace rows by key. This must outlive its commit.
  void add_to(commit_request& request, const schema& columns) {
    if (!settle_key(columns)) return;
    if (is_new_) request.table_properties.push_back(key_edit(key_));
    if (request.rows.empty() && request.replaced.empty() && !is_new_) return;
    request.displace = [this, changed = request.replaced](const pinned_table& earlier, const pinned_table& added,
                                                          std::span<load_record> loads) {
      std::vector<load_record*> files;
      for (const segment_ptr& each : added.state->segments) {
        const std::uint64_t load = each->origins.front().load;
        files.push_back(load != 0 ? &loads[load - 1 - earlier.state->loads.size()] : &no_file_);
      }
      displaced_rows gone = merge(earlier, added.state->rows, changed, files, [&](key_merge& m) { m.add_all(added); });
      for (const load_record& file : loads) replaced_by_[file.file] += file.rows_replaced;
      return gone;
    };
  }

  /// Counts what a commit would do, by converting the files once more.
  void try_out(const ingest& run, const std::vector<std::string>& changed, load_report& report) {
    if (!settle_key(report.schema)) return;
    table_state shape = *base_ ? *pinned(**base_).state : table_state{};
    for (const std::size_t index : key_columns(report.schema, key_)) {
      if (index < shape.columns->size() &&
          !checked_values_read_as((*shape.columns)[index].type, report.schema[index].type)) {
        key_.clear();
        return report.notes.push_back({.cause = "the key's type would change, so replaced rows were not counted"});
      }
    }
    shape.columns = std::make_shared<const schema>(report.schema);
    const pinned_table earlier{std::make_shared<const table_state>(std::move(shape)),
                               *base_ ? pinned(**base_).open : nullptr};
    std::vector<load_record*> files;
    merge(earlier, report.rows_loaded(), changed, files, [&](key_merge& m) {
      ingest copy = run;
      for (std::size_t f = 0; f < copy.files.size(); ++f) {
        write_file_rows(*call_, copy, f, now(), [&](const batch& rows) {
          batch keys{rows.rows};
          for (const std::size_t index : m.columns()) keys.columns.push_back(rows.columns[index]);
          files.push_back(&report.files[f]);
          m.add(keys);
          return true;
        });
      }
    });
  }

  /// The rows, old and new, that gave way to others.
  [[nodiscard]] std::uint64_t rows_displaced() const { return counts_.replaced + counts_.repeated; }

  void complete(load_report& report) const {
    if (key_.empty()) return;
    report.key = key_;
    report.rows_inserted = counts_.inserted;
    report.rows_replaced = counts_.replaced;
    for (load_record& file : report.files) {
      if (const auto found = replaced_by_.find(file.file); found != replaced_by_.end())
        file.rows_replaced = found->second;
    }
    if (counts_.repeated == 0) return;
    report.notes.push_back(
        {.cause = counted(counts_.repeated, "row") + " gave way to a later row of this load with the same key",
         .option = "KEY"});
  }

 private:
  /// Returns whether there is one.
  bool settle_key(const schema& columns) {
    std::vector<std::string> names;
    for (const key_column& own : call_->table->key) names.push_back(own.name);
    if (names.empty() || columns.size() == 0) return false;
    for (const std::size_t index : key_columns(columns, names)) key_.push_back(columns[index].name);
    // Two texts may be one date or number.
    for (std::size_t i = 0; *base_ && i < (*base_)->schema().size(); ++i) {
      const bool is_retyped =
          (*base_)->schema()[i].type == type::text() && i < columns.size() && columns[i].type != type::text();
      is_retyped_ = is_retyped_ || (is_retyped && std::find(key_.begin(), key_.end(), columns[i].name) != key_.end());
    }
    is_new_ = !*base_ || (*base_)->key() != key_;
    return true;
  }

  /// `files` tells the file of each batch, by the time that `add_rows` has given it.
  template <class AddRows>
  displaced_rows merge(const pinned_table& earlier, std::uint64_t new_rows, const std::vector<std::string>& identities,
                       const std::vector<load_record*>& files, const AddRows& add_rows) {
    changed_files changed(*earlier.state, identities);
    key_merge rows(earlier, {key_, is_new_ || is_retyped_, new_rows, call_->opts.memory_limit, call_->ctx});
    rows.on_replace = [&](row_place row, std::size_t by) {
      if (changed.note_replaced(row, *files[by])) ++files[by]->rows_replaced;
    };
    rows.on_repeat = [&](std::size_t first, std::size_t by) {
      if (files[first] != files[by]) ++files[by]->rows_replaced;
    };
    add_rows(rows);
    displaced_rows gone = rows.finish();
    changed.require_no_loss(gone.earlier);
    counts_ = rows.counts();
    return gone;
  }

  const std::optional<snapshot>* base_;
  job* call_;
  std::vector<std::string> key_;
  bool is_new_ = false;
  bool is_retyped_ = false;
  key_counts counts_;
  std::map<std::string, std::uint64_t> replaced_by_;
  load_record no_file_;
};

}  // namespace firn::detail
