#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/evolution/models.hpp>
#include <firn/load/doubts.hpp>
#include <firn/load/target.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/plan/table_rules.hpp>
#include <firn/scan/policies.hpp>
#include <firn/store/column_rules.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/lookups.hpp>

// A reload is a load into the table as it would be with no rows: its columns keep their names, order and ids, and
// those whose types were inferred have none yet.
namespace firn::detail {

class reload_columns {
 public:
  /// Without `infers`, all columns stay as they are. The table must outlive it.
  reload_columns(const snapshot& table, const policies& rules, const options& opts, bool infers)
      : table_(&table), infers_(infers), columns_(table.schema()) {
    if (!infers) return;
    for (field& column : columns_.fields) {
      // A type of another lattice stays, so that its values are refused rather than turned into text.
      const bool has_rule = column.type.extension().empty() || rules.lattice.start->only_for(column.type);
      if (has_rule && !column.declared && table.settings().evolves && column.name != rescue_column) forget_type(column);
    }
    for (const column_options& own : opts.columns) {
      const auto index = own.type ? columns_.find(own.rename_to.empty() ? own.name : own.rename_to) : std::nullopt;
      if (index) forget_type(columns_.fields[*index]);
    }
  }

  [[nodiscard]] snapshot empty_table() const {
    const table_state& full = *pinned(*table_).state;
    auto properties = std::make_shared<property_map>(*full.properties);
    edit_properties(*properties, forgotten_properties());
    auto state = std::make_shared<table_state>();
    state->name = full.name;
    state->columns = std::make_shared<const schema>(columns_);
    state->last_column_id = full.last_column_id;
    state->settings = full.settings;
    state->changes = full.changes;
    state->properties = std::move(properties);
    return snapshot({std::move(state), pinned(*table_).open});
  }

  /// It must outlive the load that `target` is of.
  void prepare(table_rules& target) {
    target.doubts.clear();
    target.finish_plan = [this](table_plan& plan) { finish(plan); };
    reload_policy policy{target.policy, dropped_names(), infers_ && table_->settings().evolves};
    evolution::dynamic wrapped(policy);
    wrapped.max_new_columns = target.policy.max_new_columns;
    wrapped.adds = target.policy.adds;
    wrapped.widens = target.policy.widens || policy.gives_types;
    wrapped.rescues = target.policy.rescues;
    target.policy = std::move(wrapped);
  }

  void complete(commit_request& request) const {
    request.overwrites = true;
    const std::vector<property_edit> forgotten = forgotten_properties();
    request.table_properties.insert(request.table_properties.begin(), forgotten.begin(), forgotten.end());
    if (unused_.empty()) return;
    drop_unused(*request.columns);
    for (added_rows& rows : request.rows) {
      for (std::uint32_t& position : rows.positions) {
        const auto before = std::lower_bound(unused_.begin(), unused_.end(), position) - unused_.begin();
        if (position != ignored_column) position -= static_cast<std::uint32_t>(before);
      }
    }
  }

  /// From the columns of the last plan.
  void drop_unused(schema& columns) const {
    for (std::size_t gone = 0; gone < unused_.size(); ++gone)
      columns.fields.erase(columns.fields.begin() + static_cast<std::ptrdiff_t>(unused_[gone] - gone));
  }

 private:
  /// As `schema_change::file`, it tells such a drop from one that the user asked for.
  static constexpr std::string_view reload_label = "<reload>";

  struct reload_policy {
    evolution::dynamic usual;
    std::set<std::string> dropped;
    bool gives_types;

    [[nodiscard]] bool allows(const schema_change& change) const {
      if (change.kind == change_kind::add_column && dropped.contains(case_folded(change.after.name))) return false;
      return (gives_types && change.kind == change_kind::widen) || usual.allows(change);
    }
  };

  static void forget_type(field& column) {
    column = {.name = column.name, .type = type::unknown(), .nullable = column.nullable, .id = column.id};
  }

  /// What earlier files showed, which the reload finds out again.
  [[nodiscard]] std::vector<property_edit> forgotten_properties() const {
    std::vector<property_edit> edits;
    for (const auto& [key, text] : properties_of(*table_)) {
      const bool is_of_files = key.starts_with(doubt_key_prefix) || key.starts_with(borrowed_key_prefix) ||
                               key.starts_with(origin_key_prefix);
      if (infers_ && is_of_files) edits.push_back({key});
    }
    return edits;
  }

  /// A column that the user has dropped must not come back.
  [[nodiscard]] std::set<std::string> dropped_names() const {
    std::set<std::string> names;
    for (const schema_change& change : table_->changes()) {
      if (change.kind == change_kind::drop_column && change.file.empty()) names.insert(case_folded(change.before.name));
      if (change.kind == change_kind::add_column) names.erase(case_folded(change.after.name));
    }
    return names;
  }

  /// Whether a load made the column, and nobody has made it part of the table's definition since.
  [[nodiscard]] bool came_with_files(const field& column) const {
    const property_map& known = properties_of(*table_);
    const std::vector<std::string> key = table_->key();
    if (column.declared || known.contains(rule_key(column.id)) || !table_->settings().evolves ||
        std::find(key.begin(), key.end(), column.name) != key.end())
      return false;
    for (const schema_change& change : table_->changes()) {
      if (change.kind == change_kind::add_column && change.after.id == column.id) return !change.file.empty();
    }
    return known.contains(origin_key(column));
  }

  /// Tells the plan's changes from the table as it is, rather than from the empty one.
  void finish(table_plan& plan) {
    if (!infers_) return;
    unused_.clear();
    std::vector<schema_change> changes;
    const bool has_fields = std::any_of(plan.columns.begin(), plan.columns.end(),
                                        [](const joined_column& column) { return !column.members.empty(); });
    for (std::size_t i = 0; i < table_->schema().size(); ++i) {
      const field& before = table_->schema()[i];
      field& after = plan.columns[i].field;
      if (plan.columns[i].members.empty()) {
        const bool nullable = after.nullable;
        after = before;
        after.nullable = nullable;
        if (!has_fields || i == plan.rescued || !came_with_files(before)) continue;
        unused_.push_back(i);
        changes.push_back({change_kind::drop_column, before, {}, std::string(reload_label)});
        continue;
      }
      // A format that cannot widen in place has given the column room to grow.
      if (pinned(*table_).state->limits.allow && !after.declared && same_kind(after.type, before.type) &&
          lattice::widens_to(after.type, before.type) && after.type.scale == before.type.scale)
        after.type = before.type;
      if (type_name(after) == type_name(before) &&
          (after.type == before.type || is_unknown(after.type) || is_unknown(before.type)))
        continue;
      const bool widens = lattice::widens_to(before.type, after.type) && !takes_anything(after.type);
      changes.push_back({widens ? change_kind::widen : change_kind::retype, before, after, plan.columns[i].retyped_by});
    }
    for (const schema_change& change : plan.changes) {
      if (change.kind == change_kind::add_column || change.kind == change_kind::drop_not_null)
        changes.push_back(change);
    }
    plan.changes = std::move(changes);
  }

  const snapshot* table_;
  bool infers_;
  schema columns_;
  std::vector<std::size_t> unused_;  // The columns that no file has any more.
};

}  // namespace firn::detail
