#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/records.hpp>
#include <firn/load/copy.hpp>
#include <firn/read/json.hpp>
#include <firn/sql/catalog/insert.hpp>
#include <firn/sql/catalog/tables.hpp>
#include <firn/sql/loading/copy_statement.hpp>
#include <firn/sql/loading/field_readers.hpp>

namespace firn::detail::sql {

/// A COPY whose names have been looked up and whose options fit each other. Pipes run theirs through it too.
class table_load {
 public:
  /// The session must outlive it.
  table_load(session_state& session, const copy_statement& copy, on_error unless_given = on_error::abort)
      : target(require_relation(session, copy.table)),
        where(locate(session, copy.from, copy.given)),
        session_(&session),
        table_(at_place(copy.table.at(), [&] { return open_table(session, target); })),
        before_(table_.snapshot()) {
    session.require(target, "INSERT");
    read_options(copy, unless_given);
    for (const identifier& name : copy.columns) list_column(name);
    for (auto& entry : opts.include_metadata) entry.first = columns()[column_named(entry.first, copy)].name;
    refuse_conflicts(copy);
    if (!by_name()) {
      go_by_position(copy);
    } else if (opts.type == "CSV" && opts.error_on_column_count_mismatch && !opts.column_count) {
      opts.column_count = columns().size();
    } else if (opts.type == "PARQUET" && !opts.use_logical_type) {
      declare_timestamps();
    }
  }

  const catalog_object target;
  const location where;
  options opts;

  [[nodiscard]] const table& stored() const { return table_; }

  [[nodiscard]] load_report run(std::vector<input> files, copy_extras extras = {}) const {
    extras.constraints = [this](const snapshot& now) { return constraints_for(now); };
    extras.before_commit = [this, more = std::move(extras.before_commit)](commit_request& request) {
      require_may_commit(session_->db, session_->role, target, request);
      if (more) more(request);
    };
    extras.is_sql = true;
    extras.remote = where.folder.remote.get();
    options loading = opts;
    load_transform job;
    if (records_) {
      job = records_->transform(items_, made_, session_->ctx);
      files = transformed(std::move(files), job);
      loading = without_fields(std::move(loading));
      loading.columns = types_for_text();
    }
    return copy_files(session_->rules, store_of(table_), table_.name(), false, std::move(files), loading, session_->ctx,
                      extras);
  }

 private:
  /// More than a table keeps, so that VALIDATE and VALIDATION_MODE can list all that anyone would read.
  static constexpr std::uint64_t errors_kept = 100'000;

  [[nodiscard]] const schema& columns() const { return before_.schema(); }
  [[nodiscard]] bool by_name() const { return opts.match_by_column_name != match_by_column_name::none; }

  void read_options(const copy_statement& copy, on_error unless_given) {
    opts = format_options(where.format(*session_, copy.given));
    if (!before_.settings().max_new_columns && session_->rules.evolution_choice.choose != nullptr)
      opts.max_new_columns = usual_max_new_columns;
    opts.on_changed_file = on_changed_file::append;
    opts.on_error = unless_given;
    opts.require_matching_column = false;
    opts.max_errors_kept = errors_kept;
    const setting* usual = find_setting(where.defaults, "COPY_OPTIONS");
    setting_list all = usual != nullptr ? usual->items : setting_list();
    all.insert(all.end(), copy.given.begin(), copy.given.end());
    for (const setting& one : all) {
      if (is_among(one.key, " LOAD_MODE CLUSTER_AT_INGEST_TIME ")) throw_unsupported(one.at, one.key, "leave it out");
      const bool is_for_location =
          is_among(one.key, " FILE_FORMAT CREDENTIALS ENCRYPTION STORAGE_INTEGRATION ENDPOINT ");
      if (is_for_location || (one.key == "SIZE_LIMIT" && one.text == "NULL")) continue;
      apply(one, opts);
    }
    cuts_ = flag_of(all, "TRUNCATECOLUMNS", false) || !flag_of(all, "ENFORCE_LENGTH", true);
    const bool is_open = session_->rules.matching_choice.choose != nullptr;
    if (is_open && !opts.match_by_column_name && opts.matching.empty() && opts.record_column.empty()) {
      opts.match_by_column_name = match_by_column_name::none;
    }
    for (const std::string& name : std::exchange(opts.column_list, {})) list_column({name});
  }

  [[nodiscard]] std::size_t column_named(const std::string& name, const copy_statement& copy) const {
    const setting* given = find_setting(copy.given, "INCLUDE_METADATA");
    return at_place(given != nullptr ? given->at : place(), [&] { return columns().index_of(name); });
  }

  void list_column(const identifier& name) {
    const std::size_t index = at_place(name.at, [&] { return columns().index_of(name.text); });
    if (std::find(listed_.begin(), listed_.end(), index) != listed_.end()) {
      throw_at(name.at, fmt::format("the column {} is listed twice", to_string(name)));
    }
    listed_.push_back(index);
  }

  void refuse_conflicts(const copy_statement& copy) const {
    const auto refuse_if = [&](bool conflicts, std::string_view key, std::string_view cause, const char* remedy) {
      const setting* given = find_setting(copy.given, key);
      if (conflicts) throw_at(given != nullptr ? given->at : copy.table.at(), fmt::format("{} {}", key, cause), remedy);
    };
    const bool is_csv = opts.type == "CSV";
    const bool selects = copy.select != nullptr;
    const bool has_metadata = !opts.include_metadata.empty();
    refuse_if(selects && by_name(), "MATCH_BY_COLUMN_NAME", "cannot be used with a SELECT", "leave one of them out");
    refuse_if(selects && opts.infer_nested_types, "INFER_NESTED_TYPES", "cannot be used with a SELECT", "leave it out");
    refuse_if(selects && opts.validation_mode != validation_mode{}, "VALIDATION_MODE", "cannot be used with a SELECT",
              "run the SELECT by itself");
    refuse_if(!listed_.empty() && by_name(), "MATCH_BY_COLUMN_NAME", "cannot be used with a column list",
              "leave one of them out");
    refuse_if(is_csv && by_name() && opts.parse_header != true, "MATCH_BY_COLUMN_NAME", "needs a CSV file's header",
              "set PARSE_HEADER = TRUE in the file format");
    refuse_if(has_metadata && !by_name(), "INCLUDE_METADATA", "needs MATCH_BY_COLUMN_NAME",
              "or select METADATA$FILENAME and the like");
    refuse_if(has_metadata && is_csv && opts.error_on_column_count_mismatch, "INCLUDE_METADATA",
              "cannot be used while the number of columns is checked",
              "set ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE in the file format");
  }

  /// So that nanoseconds which go to a timestamp column are not read as numbers.
  void declare_timestamps() {
    for (const field& column : columns()) {
      if (column.declared && is_timestamp(column.type.kind))
        opts.columns.push_back({.name = column.name, .type = column.type});
    }
  }

  void go_by_position(const copy_statement& copy) {
    if (!listed_.empty()) opts.error_on_column_count_mismatch = false;
    if (listed_.empty()) listed_ = first_positions(columns().size());
    const bool is_csv = opts.type == "CSV";
    const bool takes_records = listed_.size() == 1 && is_nested(columns()[listed_.front()].type.kind);
    if (!copy.select && !is_csv && !takes_records) {
      throw_at(copy.table.at(),
               fmt::format("{} files give one VARIANT, OBJECT or ARRAY column, and no other", opts.type),
               "add MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE, or load from a SELECT");
    }
    const std::vector<column_rule> rules = column_rules(before_);
    std::vector<std::size_t> defaulted;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (!rules[i].default_value.empty() && std::find(listed_.begin(), listed_.end(), i) == listed_.end())
        defaulted.push_back(i);
    }
    if (copy.select || !defaulted.empty() || (!is_csv && columns()[listed_.front()].type != type::variant())) {
      bind_items(copy);
      for (const std::size_t index : defaulted) {
        items_.push_back(node_of(default_of(*session_, rules[index])));
        listed_.push_back(index);
      }
      for (std::size_t i = 0; i < items_.size(); ++i) made_.push_back({columns()[listed_[i]].name, items_[i]->type});
    }
    if (!opts.column_count) opts.column_count = listed_.size();
    if (!records_ && copy.columns.empty() && listed_.size() == columns().size()) return;
    for (const std::size_t index : listed_) opts.column_list.push_back(columns()[index].name);
  }

  void bind_items(const copy_statement& copy) {
    const select_block* block = copy.select ? &checked_transformation(*copy.select) : nullptr;
    const std::size_t width = block != nullptr && block->last_position != 0 ? block->last_position : listed_.size();
    const schema& fields = records_.emplace(session_->rules, without_table(opts), width).columns();
    const scope named = scope::of(fields);
    if (block != nullptr) {
      const std::string alias = block->from->alias ? block->from->alias->text : "";
      items_ = bind_select_list(block->items, fields, alias, session_environment(*session_)).first;
    } else {
      for (std::size_t i = 0; i < listed_.size(); ++i) items_.push_back(named.at(i));
    }
    if (items_.size() != listed_.size()) {
      throw_at(copy.select->at, fmt::format("the SELECT gives {} values for {} columns", items_.size(), listed_.size()),
               "list the columns that it fills after the table's name");
    }
    for (std::size_t i = 0; i < items_.size(); ++i) items_[i] = read_for_column(items_[i], columns()[listed_[i]], opts);
  }

  /// Text and VARIANT say nothing of a type, so they are cast even to a column whose type was inferred.
  [[nodiscard]] std::vector<column_options> types_for_text() const {
    std::vector<column_options> declared;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const field& to = columns()[listed_[i]];
      const bool is_untyped = items_[i]->type.kind == kind::text || items_[i]->type.kind == kind::variant;
      if (is_untyped && !to.declared && !is_unknown(to.type)) declared.push_back({.name = to.name, .type = to.type});
    }
    return declared;
  }

  [[nodiscard]] std::vector<column_constraints> constraints_for(const snapshot& now) const {
    std::vector<column_constraints> constraints;
    for (const column_rule& rule : column_rules(now)) {
      const field& column = now.schema()[constraints.size()];
      constraints.push_back({.length = rule.length,
                             .cuts = cuts_ && rule.length != 0,
                             .parse_json = is_nested(column.type.kind) ? json::nested_or_null : nullptr,
                             .in_utc = column.declared,
                             .keeps_not_null = !by_name() || rule.counter.has_value(),
                             .could_cut = true,
                             .is_numbered = rule.counter.has_value()});
    }
    return constraints;
  }

  session_state* session_;
  table table_;
  snapshot before_;
  std::vector<std::size_t> listed_;  ///< By position, the columns that are filled.
  bool cuts_ = false;
  std::optional<file_records> records_;  ///< Set if the rows are computed, as `items_`.
  terms items_;
  scope made_;
};

}  // namespace firn::detail::sql
