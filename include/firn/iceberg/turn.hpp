#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/core/parallel.hpp>
#include <firn/iceberg/column_fit.hpp>
#include <firn/iceberg/draft.hpp>
#include <firn/iceberg/undo.hpp>
#include <firn/io/spool.hpp>
#include <firn/load/target.hpp>
#include <firn/store/column_rules.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/disk/segment_format.hpp>
#include <firn/store/memory_store.hpp>
#include <firn/store/table_change.hpp>

namespace firn::detail::iceberg {

/// Gives the columns that are new or changed room to grow, also in the records of those changes.
inline void give_room(schema& columns, std::vector<schema_change>& changes, const stored_columns& before,
                      const options& opts) {
  const columns_by_id earlier(before);
  std::unordered_map<std::string, type> roomy;
  for (field& f : columns.fields) {
    const stored_column* old = earlier[f.id];
    if (old == nullptr || old->shown.type != f.type) roomy.emplace(f.name, (f = with_room(f, opts)).type);
  }
  for (schema_change& change : changes) {
    if (const auto found = roomy.find(change.after.name); found != roomy.end()) change.after.type = found->second;
  }
}

/// A draft with these columns. One whose type Iceberg cannot promote gets a new id, under which it has no old values.
inline draft draft_for(const table_version& base, const schema& columns, const options& opts) {
  draft change{.location = base.name, .uuid = base.uuid, .base = base.number, .last_column_id = base.last_column_id};
  for (const field& f : columns) change.last_column_id = std::max(change.last_column_id, f.id);
  const columns_by_id earlier(*base.stored);
  for (field f : columns) {
    const stored_column* old = earlier[f.id];
    const auto promoted = old != nullptr ? promoted_type(*old, f.type) : std::nullopt;
    if (old != nullptr && !promoted) f.id = ++change.last_column_id;
    change.columns.push_back({f, promoted.value_or(stored_type(f.type, opts))});
  }
  return change;
}

/// Rows wait here, as their types are settled only by the commit: the first in memory, the rest under `TMPDIR`.
class staging_area {
 public:
  stored_rows put(const batch& rows) {
    stored_rows staged{rows.rows, weight_of(rows)};
    std::unique_lock lock(mutex_);
    weight_ += staged.weight;
    if (weight_ <= memory_size) {
      staged.in_memory = std::make_shared<const memory_segment>(rows.columns);
      return staged;
    }
    lock.unlock();
    segment_encoder encoder;
    const std::string_view bytes = encoder.encode(rows, staged.place);
    lock.lock();
    staged.place.offset = spilled_->size().value_or(0);
    spilled_->append(bytes);
    return staged;
  }

  [[nodiscard]] std::shared_ptr<const segment_source> open(const stored_rows& rows) const {
    if (rows.in_memory) return rows.in_memory;
    return std::make_shared<const encoded_segment>(
        rows, "<staged rows>", [this, start = rows.place.offset](std::uint64_t offset, std::uint64_t size) {
          const std::scoped_lock lock(mutex_);
          return read_range(*spilled_, start + offset, size);
        });
  }

 private:
  static constexpr std::uint64_t memory_size = std::uint64_t{32} << 20U;

  mutable std::mutex mutex_;
  std::uint64_t weight_ = 0;
  std::unique_ptr<spool> spilled_ = std::make_unique<spool>(nullptr, 0);
};

/// Writers do not wait for each other. The turn ends in data files and a draft, which `deliver` takes.
class iceberg_turn final : public store_turn {
 public:
  /// Returns the number of the version that has the draft.
  using delivery = std::function<std::uint64_t(const version_ptr& base, const draft&, const options&)>;

  iceberg_turn(std::shared_ptr<const table_folder> folder, delivery deliver)
      : folder_(std::move(folder)), deliver_(std::move(deliver)), ctx_(folder_->ctx()) {}

  stored_rows put(const batch& rows) override { return staged_.put(rows); }
  std::shared_ptr<const segment_source> open(const stored_rows& rows) override { return staged_.open(rows); }

  commit_result change_table(store& in, table_change change) override {
    if (!change.request.database_properties.empty()) refuse_upkeep();
    const pinned_table base = change.base.value();
    base_ = std::static_pointer_cast<const table_version>(base.state);
    fit_to_iceberg(change.request);
    const timestamp time = now();
    table_edit edit = edit_for(std::move(change), *this, base_->number + 1, time);
    if (changes_nothing(edit)) return {base_->number, time, {}, snapshot(base)};
    const std::uint64_t number = commit(std::move(edit));
    return {number, time, std::move(changes_), snapshot(in.pin(base_->name).value()), std::move(notes_)};
  }

  void change_catalog(commit_record /*record*/) override { refuse_upkeep(); }
  void compact(store& /*in*/, const std::string& /*table*/) override { refuse_upkeep(); }
  void undo(store& /*in*/, const pinned_table& table) override {
    roll_back(folder_, static_cast<const table_version&>(*table.state));
  }

 private:
  struct planned_file {
    std::size_t first;  ///< Of the segments.
    std::size_t end;
    std::string url;
  };

  [[noreturn]] static void refuse_upkeep() {
    throw_usage("firn does not drop or compact an Iceberg table", "use the engine that maintains it");
  }

  void fit_to_iceberg(commit_request& request) {
    if (request.opts != nullptr) opts_ = *request.opts;
    if (request.ctx != nullptr) ctx_ = *request.ctx;
    if (opts_.timestamp_export == timestamp_export::nanoseconds) {
      refuse_option("TIMESTAMP_EXPORT", "Iceberg's format version 2 has no nanoseconds", "set TIMESTAMP_EXPORT=TEXT");
    }
    if (!request.replaced.empty() && base_->has_foreign_files) {
      throw error(
          {.cause = "another engine has written to the table, so firn cannot tell which rows came from the file",
           .file = request.replaced.front(),
           .option = "ON_CHANGED_FILE",
           .remedy = "delete its rows with that engine, and set ON_CHANGED_FILE=append"});
    }
    if (!request.forgotten_loads.empty() && base_->has_foreign_files) {
      throw error({.cause = "another engine has written to the table, so firn cannot tell which rows came from a file",
                   .file = base_->name,
                   .remedy = "delete the rows with SQL or with that engine"});
    }
    depends_on_rows_ = request.displace != nullptr || !request.removed.empty();
    replaces_ = std::exchange(request.replaces, false);
    request.overwrites = request.overwrites || replaces_;
    // What gave a column its first type says nothing of one with room to grow.
    std::erase_if(request.table_properties,
                  [](const property_edit& e) { return e.key.starts_with(origin_key_prefix); });
    if (!request.columns) return;
    if (replaces_) number_anew(request);
    give_room(*request.columns, request.changes, *base_->stored, opts_);
  }

  /// A table that replaces another counts its columns from 1, and Iceberg never gives an id twice.
  void number_anew(commit_request& request) const {
    std::unordered_map<std::string, std::string> keys;
    std::uint32_t id = 0;
    for (field& f : request.columns->fields) {
      f.id = 0;
      ++id;
      keys.emplace(rule_key(id), rule_key(base_->last_column_id + id));
    }
    for (property_edit& edit : request.table_properties) {
      if (const auto found = keys.find(edit.key); found != keys.end()) edit.key = found->second;
    }
  }

  /// Returns the number of the version that has the edit.
  std::uint64_t commit(table_edit edit) {
    const auto columns = edit.columns ? std::make_shared<const schema>(*edit.columns) : base_->columns;
    table_state after{.segments = edit.clears ? shared_list<segment_ptr>() : base_->segments};
    splice_segments(after, edit.splices);
    std::unordered_set<segment_ptr> kept = kept_files(after);

    draft change = draft_for(*base_, *columns, opts_);
    // Files that are loaded day by day may change their shape, so only a table that is made at once gets structs.
    const bool makes_shapes =
        base_->number == 0 && edit.loads.empty() && opts_.nested_export == nested_export::automatic;
    const pinned_table new_rows = rows_to_write(after, kept, columns);
    notes_ = column_fit(*base_, new_rows, change).run(makes_shapes);
    give_up_outdated(kept, after, *columns, change);
    for (std::size_t i = 0; i < base_->segments.size(); ++i) {
      if (!kept.contains(base_->segments[i])) change.removed.push_back(base_->data_files[i]->url);
    }
    change.changes = std::move(edit.changes);
    if (edit.columns) take_back_unused_room(*base_, rows_to_write(after, {}, columns), change);
    changes_ = change.changes;
    change.loads = std::move(edit.loads);
    change.settings = std::move(edit.settings);
    change.properties = std::move(edit.properties);
    carry_column_rules(*columns, change);
    change.clears = edit.clears;
    change.replaces = replaces_;
    change.forgotten_loads = std::move(edit.forgotten_loads);
    change.depends_on_rows = depends_on_rows_;
    return write_and_deliver(rows_to_write(after, kept, columns), change);
  }

  /// The segments of the base that the table still has, each of which is a data file.
  [[nodiscard]] std::unordered_set<segment_ptr> kept_files(const table_state& after) const {
    const std::unordered_set<segment_ptr> before(base_->segments.begin(), base_->segments.end());
    std::unordered_set<segment_ptr> kept;
    for (const segment_ptr& each : after.segments) {
      if (before.contains(each)) kept.insert(each);
    }
    return kept;
  }

  pinned_table rows_to_write(const table_state& after, const std::unordered_set<segment_ptr>& kept,
                             const std::shared_ptr<const schema>& columns) {
    auto fresh = std::make_shared<table_state>(table_state{.columns = columns});
    for (const segment_ptr& each : after.segments) {
      if (!kept.contains(each)) add_segment(*fresh, each);
    }
    return {fresh, [this](const stored_rows& rows) { return open(rows); }};
  }

  /// A column that gets a new id needs its values written again. So the first data file that has one is not kept, and
  /// neither is any later one, which keeps the rows in their order.
  void give_up_outdated(std::unordered_set<segment_ptr>& kept, const table_state& after, const schema& columns,
                        const draft& change) {
    const columns_by_id earlier(*base_->stored);
    std::vector<std::size_t> moved;  // By their place in the base.
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const stored_column* old = earlier[columns[i].id];
      if (old == nullptr || is_unknown(old->shown.type) || change.columns[i].shown.id == columns[i].id) continue;
      moved.push_back(static_cast<std::size_t>(old - base_->stored->data()));
    }
    std::size_t count = 0;
    for (const segment_ptr& each : after.segments) {
      const auto has_values = [&](std::size_t at) {
        return each->data.in_memory->summary(at).null_count != each->data.rows;
      };
      if (kept.contains(each) && (count != 0 || std::any_of(moved.begin(), moved.end(), has_values)))
        count += kept.erase(each);
    }
    if (count == 0) return;
    notes_.push_back({.cause = fmt::format("Iceberg cannot change this type in place, so {} data file{} written again",
                                           count, count == 1 ? " was" : "s were"),
                      .column = (*base_->columns)[moved.front()].name});
  }

  /// They are kept by the column's id, which a retype may have changed.
  void carry_column_rules(const schema& before, draft& change) const {
    property_map rules = replaces_ ? property_map() : *base_->properties;
    edit_properties(rules, change.properties);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const auto rule = rules.find(rule_key(before[i].id));
      if (rule == rules.end() || change.columns[i].shown.id == before[i].id) continue;
      change.properties.push_back({rule->first});
      change.properties.push_back({rule_key(change.columns[i].shown.id), rule->second});
    }
  }

  /// A reader holds a whole data file in memory.
  [[nodiscard]] std::vector<planned_file> plan_files(const table_state& fresh) const {
    const std::uint64_t max_weight = std::min(opts_.memory_limit / 8, std::uint64_t{1} << 30U);
    std::vector<planned_file> files;
    std::uint64_t weight = 0;
    std::uint64_t rows = 0;
    for (std::size_t i = 0; i < fresh.segments.size(); ++i) {
      const stored_rows& next = fresh.segments[i]->data;
      const std::uint64_t own_weight = std::max<std::uint64_t>(next.weight, next.rows * fresh.columns->size());
      if (files.empty() || weight + own_weight > max_weight || rows + next.rows > max_segment_rows) {
        files.push_back({i, i, folder_->url(fmt::format("data/{}.parquet", random_uuid()))});
        weight = rows = 0;
      }
      ++files.back().end;
      weight += own_weight;
      rows += next.rows;
    }
    return files;
  }

  /// JSON text goes from one data file to the next as it is, since another engine may have written any string.
  [[nodiscard]] batch rows_to_copy(const pinned_table& fresh, std::size_t index) const {
    segment part = *fresh.state->segments[index];
    const auto* file = dynamic_cast<const data_file_segment*>(part.data.in_memory.get());
    if (file == nullptr) return segment_view(fresh, index).read();
    part.data.in_memory = file->with_json_as_text();
    auto columns = std::make_shared<schema>(*fresh.state->columns);
    const columns_by_id earlier(*base_->stored);
    for (field& f : columns->fields) {
      if (earlier[f.id] != nullptr && earlier[f.id]->is_json()) f.type = type::text();
    }
    return segment_view(
               table_with({std::make_shared<const segment>(std::move(part))}, {.columns = columns}, fresh.open), 0)
        .read();
  }

  ordered_step write_file(const pinned_table& fresh, const planned_file& planned, draft& change) {
    data_file_writer writer(*folder_, planned.url, change.columns, opts_);
    new_file made;
    for (std::size_t i = planned.first; i < planned.end; ++i) {
      throw_if_stopped(ctx_);
      writer.write(rows_to_copy(fresh, i));
      for (const origin& from : origins_of(*fresh.state->segments[i])) {
        if (made.origins.empty() || made.origins.back().load != from.load) made.origins.push_back({from.load, 0});
        made.origins.back().rows += from.rows;
      }
    }
    made.file = writer.finish();
    // Rows that another engine may have moved stay of unknown origin in their new file.
    if (base_->has_foreign_files && !change.clears && !change.removed.empty()) made.origins.clear();
    return [this, &change, made = std::move(made), notes = writer.notes()] {
      change.added.push_back(made);
      for (const diagnostic& note : notes) {
        if (std::find(notes_.begin(), notes_.end(), note) == notes_.end()) notes_.push_back(note);
      }
      return true;
    };
  }

  std::uint64_t write_and_deliver(const pinned_table& fresh, draft& change) {
    folder_->require_exclusive_creation();
    const std::vector<planned_file> files = plan_files(*fresh.state);
    std::vector<std::string> urls;
    for (const planned_file& file : files) urls.push_back(file.url);
    bool may_be_published = false;
    try {
      for_each_ordered(files.size(), thread_count(ctx_),
                       [&](std::size_t i, std::size_t) { return write_file(fresh, files[i], change); });
      may_be_published = true;
      return deliver_(base_, change, opts_);
    } catch (const commit_conflict&) {
      folder_->discard(urls);
      throw;
    } catch (...) {
      if (!may_be_published) folder_->discard(urls);
      throw;
    }
  }

  std::shared_ptr<const table_folder> folder_;
  delivery deliver_;
  context ctx_;
  options opts_;
  version_ptr base_;
  bool replaces_ = false;
  bool depends_on_rows_ = false;
  staging_area staged_;
  std::vector<schema_change> changes_;
  std::vector<diagnostic> notes_;
};

}  // namespace firn::detail::iceberg
