#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/lattice/spellings.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/plan/type_notes.hpp>
#include <firn/scan/file_profile.hpp>
#include <firn/scan/nested_support.hpp>

namespace firn::detail {

/// From the profiles of files, and the table that they go into, to one list of columns.
class column_joiner {
 public:
  /// The files are in path order. Those that failed are passed over. `table` and `nested` may be null.
  column_joiner(std::span<const file_profile* const> files, const target* table, const nested_support* nested)
      : files_(files), table_(table), nested_(nested), sibling_votes_(files.size()) {}

  [[FIRN_SMALL]] table_plan run() && {
    match_fields();
    for (std::size_t i = 0; i < result_.columns.size(); ++i) {
      settle_spellings(result_.columns[i]);
      join_types(i);
      join_children(i);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool in_table(std::size_t column) const { return table_ != nullptr && column < table_->columns.size(); }
  [[nodiscard]] const field_profile& profile_of(member_field member) const {
    return files_[member.file]->fields[member.field];
  }
  placed_field& placement_of(member_field member) { return result_.files[member.file].fields[member.field]; }

  [[FIRN_SMALL]] void match_fields() {
    column_index index;
    unique_names names;
    if (table_ != nullptr) index = table_->index;
    for (std::size_t i = 0; in_table(i); ++i) {
      result_.columns.emplace_back().field = table_->columns[i];
      names.reserve(table_->columns[i].name);
    }
    result_.files = std::vector<placed_file>(files_.size());
    for (std::size_t f = 0; f < files_.size(); ++f) {
      if (files_[f]->failed) continue;
      const std::vector<field_profile>& fields = files_[f]->fields;
      const auto columns = columns_for(fields, index);
      result_.files[f].fields = std::vector<placed_field>(fields.size());
      for (std::size_t i = 0; i < fields.size(); ++i) {
        const spelling shown = shown_spelling(fields[i].candidates);
        if (!fields[i].spelling_imposed && is_settled(shown) && !has_doubtful_spelling(fields[i].candidates)) {
          sibling_votes_[f].add(shown);
        }
        if (is_overruled(fields, i)) continue;
        const std::size_t column = columns[i].value_or(result_.columns.size());
        if (!columns[i]) {
          result_.columns.emplace_back().field.name =
              names.claim(files_[f]->in_capitals ? in_capitals(fields[i].name) : fields[i].name);
          index.add({fields[i].name, fields[i].key}, column);
        }
        result_.columns[column].members.push_back({f, i});
        placement_of({f, i}).column = column;
      }
    }
  }

  /// Metadata, which comes last, beats a field of the same name.
  static bool is_overruled(std::span<const field_profile> fields, std::size_t i) {
    for (auto other = fields.rbegin(); other != fields.rend() && other->origin == field_origin::metadata; ++other) {
      if (fields[i].origin != field_origin::metadata && other->key == fields[i].key) return true;
    }
    return false;
  }

  [[FIRN_SMALL]] static std::vector<std::optional<std::size_t>> columns_for(std::span<const field_profile> fields,
                                                                            const column_index& index) {
    std::vector<keyed_name> keyed(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      keyed[i].name = fields[i].name;
      keyed[i].key = is_overruled(fields, i) ? std::string_view("\0", 1) : fields[i].key;
    }
    return index.match(keyed);
  }

  [[FIRN_SMALL]] void settle_spellings(joined_column& column) {
    const spelling before = column.field.spelling;
    std::vector<diagnostic> unused;  // A table's TEXT column reads no value in either way.
    std::vector<diagnostic>& notes = takes_anything(column.field.type) ? unused : result_.notes;
    spelling_vote others;
    others.add(before);
    for (const member_field member : column.members) {
      const field_profile& own = profile_of(member);
      placed_field& placed = placement_of(member);
      spelling& how = placed.reading.spelling;
      how = shown_spelling(own.candidates);
      if (how == spelling::undecided) {
        how = sibling_votes_[member.file].on(differ_in_mark(own.candidates));
        if (!is_settled(how)) continue;
        add_spelling_note(notes, *files_[member.file], own, how, "as in the file's other columns");
      }
      placed.spelling_shown = true;
      others.add(how);
    }
    spelling assumed = is_assumed(before) ? before : spelling::none;
    for (const member_field member : column.members) {
      if (placement_of(member).spelling_shown) continue;
      const field_profile& own = profile_of(member);
      const spelling agreed = others.on(differ_in_mark(own.candidates));
      const spelling usual = usual_spelling(own.candidates, files_[member.file]->semicolons);
      const spelling how = is_settled(agreed) ? agreed : usual;
      column.borrows_spelling = column.borrows_spelling || how != usual;
      placement_of(member).reading.spelling = how;
      add_spelling_note(notes, *files_[member.file], own, how,
                        is_settled(agreed) ? "as in this column of other files" : "");
      column.doubted = column.doubted || how == spelling::undecided;
      if (is_settled(agreed) || !is_decimal_mark(how)) continue;
      assumed = assumed == spelling::none || assumed == as_assumed(how) ? as_assumed(how) : spelling::undecided;
    }
    const spelling shown = others.on(true) != spelling::none ? others.on(true) : others.on(false);
    column.field.spelling = shown != spelling::none ? shown : assumed;
  }

  [[FIRN_SMALL]] std::vector<candidate> settled_candidates(member_field member) {
    const std::vector<candidate>& all = profile_of(member).candidates;
    const bool was_open = shown_spelling(all) == spelling::undecided;
    std::vector<candidate> result;
    for (candidate item : all) {
      if (was_open && item.spelling != spelling::none) item.doubtful = false;  // The doubt was about its spelling.
      if (reads_with(item, placement_of(member).reading.spelling)) result.push_back(item);
    }
    return result;
  }

  [[FIRN_SMALL]] void set_type(joined_column& column, const type& now, member_field by) {
    if (now == column.field.type) return;
    const field_profile& own = profile_of(by);
    const bool other_kind = now.kind != column.field.type.kind && !is_unknown(column.field.type);
    if (other_kind || !column.forced_by) column.earlier = other_kind ? column.forced_by : own.earlier;
    column.forced_by = own.forced_by;
    if (column.forced_by) column.forced_by->type = now;
    column.retyped_by = files_[by.file]->name;
    for (std::optional<witness>* seen : {&column.forced_by, &column.earlier}) {
      if (*seen && (*seen)->file.empty()) (*seen)->file = column.retyped_by;
    }
    column.field.type = now;
  }

  [[FIRN_SMALL]] void join_types(std::size_t index) {
    joined_column& column = result_.columns[index];
    if (column.members.empty()) return;
    for (const member_field member : column.members) {
      const std::optional<type>& declared = profile_of(member).declared;
      if (!declared || !is_unknown(column.field.type)) continue;
      column.field.type = *declared;
      column.field.declared = true;
      column.retyped_by = files_[member.file]->name;
    }
    if (!is_unknown(column.field.type)) {
      fit_into(index);
    } else {
      join_freely(column);
      if (in_table(index) && !is_unknown(column.field.type) && !table_->allows_field(index, column.field)) {
        column.field.type = type::text();
      }
    }
    if (!is_numeric(column.field.type.kind) && column.field.type.kind != kind::date &&
        !is_timestamp(column.field.type.kind)) {
      column.field.spelling = spelling::none;
    }
    for (const member_field member : column.members) set_reading(column.field, member);
  }

  [[FIRN_SMALL]] void join_freely(joined_column& column) {
    std::vector<candidate> both;
    cell_kinds kinds = 0;
    for (const member_field member : column.members) {
      const field_profile& own = profile_of(member);
      if (own.kinds == 0) {
        if (kinds == 0 && own.markers != 0) column.field.type = type::markers();
        continue;
      }
      both = kinds == 0 ? settled_candidates(member) : joined_candidates(both, settled_candidates(member));
      kinds |= own.kinds;
      auto best = both.begin();
      while (best != both.end() && best->doubtful) ++best;
      set_type(column, best == both.end() ? last_resort(kinds, files_[member.file]->mixed_as_text) : best->type,
               member);
    }
    if (both.empty() && takes_anything(column.field.type)) add_clash_note(result_.notes, files_, column);
    if (both.empty() || !takes_anything(column.field.type) || !both.front().doubtful) return;
    column.doubted = true;
    const member_field first = column.members.front();
    if (is_numeric(both.front().type.kind)) add_doubt_note(result_.notes, *files_[first.file], column);
  }

  /// Into a column that has a type, which files widen in turn as far as they may.
  [[FIRN_SMALL]] void fit_into(std::size_t index) {
    joined_column& column = result_.columns[index];
    if (takes_anything(column.field.type)) return;
    held_type held{column.field.type};
    for (const member_field member : column.members) {
      const field_profile& own = profile_of(member);
      if (own.kinds == 0) continue;
      const std::vector<candidate> candidates = settled_candidates(member);
      const bool fixed = column.field.declared || own.declared || !in_table(index);
      const spelling how = placement_of(member).reading.spelling;
      if (const auto wider =
              fixed ? first_candidate(candidates, how, &held.type) : table_->admit(index, held, candidates, how)) {
        held = {wider->type, held.real_holds && candidates.back().type == type::real(),
                std::max(held.whole_digits, whole_digits_of(candidates.front().type))};
        set_type(column, wider->type, member);
      } else if (own.origin == field_origin::typed || own.origin == field_origin::metadata) {
        const type from = candidates.empty() ? type::text() : candidates.front().type.physical();
        const bool related = (is_numeric(from.kind) && is_numeric(held.type.kind)) ||
                             (from.kind == kind::timestamp_ntz && lattice::widens_to(held.type.physical(), from));
        placement_of(member).foreign = !fixed && !related;
        held.real_holds = false;  // Its values are not known yet.
        held.whole_digits = whole_digits_of(held.type);
      } else {
        result_.files[member.file].overrides.push_back({.own_name = own.own_name, .held = held, .spelling = how});
      }
    }
  }

  [[FIRN_SMALL]] void set_reading(const field& column, member_field member) {
    candidate& reading = placement_of(member).reading;
    reading.type = column.type;
    for (const candidate& own : settled_candidates(member)) {
      if (!same_kind(own.type, column.type) ||
          !(lattice::widens_to(own.type, column.type) || suits(own, column.type))) {
        continue;
      }
      reading.convert = own.convert;
      reading.approximate = own.approximate;
      break;
    }
  }

  [[FIRN_SMALL]] void join_children(std::size_t index) {
    joined_column& column = result_.columns[index];
    const bool typed_in_table = in_table(index) && !is_unknown(table_->columns[index].type);
    if (nested_ == nullptr || (column.field.type.kind != kind::object && column.field.type.kind != kind::array)) return;
    if (column.members.empty() || (typed_in_table && (column.field.children.empty() || column.field.declared))) return;
    std::vector<const std::vector<field>*> lists(column.members.size());
    for (std::size_t i = 0; i < lists.size(); ++i) lists[i] = &profile_of(column.members[i]).children;
    field wider = column.field;
    const std::size_t last =
        nested_->join_children(wider.children, lists, files_[column.members[0].file]->mixed_as_text);
    if (last == lists.size()) return;
    column.retyped_by = files_[column.members[last].file]->name;
    if (!typed_in_table || table_->allows_field(index, wider)) column.field = std::move(wider);
  }

  std::span<const file_profile* const> files_;
  const target* table_;
  const nested_support* nested_;
  std::vector<spelling_vote> sibling_votes_;
  table_plan result_;
};

}  // namespace firn::detail
