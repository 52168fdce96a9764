#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/infer/column_goal.hpp>
#include <firn/infer/nested_shape.hpp>
#include <firn/infer/spellings.hpp>

// From the profiles of files, and the table that they go into, to one list of columns.
namespace firn::detail {

/// Where a file's field goes, and how its values are read.
struct placed_field {
  std::optional<std::size_t> column{};  ///< Nothing if it is left out.
  candidate reading{};
  bool foreign = false;  ///< A typed field of another family than its column: only its NULLs fit.
};

struct placed_file {
  std::vector<placed_field> fields{};
  /// Not empty if some of its values do not fit after all. Reading it again under these finds the rows.
  field_pins pins{};
  std::optional<diagnostic> refusal{};
};

struct member_field {
  std::size_t file;
  std::size_t field;
};

struct united_column {
  firn::field field{};
  std::vector<member_field> members{};
  std::optional<witness> forced_by{};
  std::optional<witness> earlier{};
  std::string retyped_by{};  ///< The last file that changed its type.
};

struct united_files {
  std::vector<united_column> columns{};  ///< The table's come first, in their order.
  std::vector<placed_file> files{};
  std::vector<diagnostic> notes{};

  [[nodiscard]] firn::schema schema() const {
    firn::schema result;
    for (const united_column& column : columns) result.fields.push_back(column.field);
    return result;
  }
};

class uniter {
 public:
  /// The files are in path order. Those that failed are passed over.
  uniter(std::span<const file_profile* const> files, const target_table& table) : files_(files), table_(&table) {}

  united_files run() && {
    match_fields();
    for (std::size_t i = 0; i < result_.columns.size(); ++i) {
      settle_spellings(result_.columns[i]);
      join_types(i);
      join_children(i);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] const field_profile& profile_of(member_field member) const {
    return files_[member.file]->fields[member.field];
  }
  placed_field& placement_of(member_field member) { return result_.files[member.file].fields[member.field]; }

  void match_fields() {
    column_index index = table_->index;
    unique_names names;
    for (const field& column : table_->columns) {
      result_.columns.push_back({column});
      names.reserve(column.name);
    }
    result_.files.resize(files_.size());
    sibling_votes_.resize(files_.size());
    for (std::size_t f = 0; f < files_.size(); ++f) {
      if (files_[f]->failed) continue;
      const std::vector<field_profile>& fields = files_[f]->fields;
      const auto columns = columns_for(fields, index);
      result_.files[f].fields.resize(fields.size());
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (!fields[i].spelling_imposed && is_settled(shown_spelling(fields[i].candidates))) {
          sibling_votes_[f].add(shown_spelling(fields[i].candidates));
        }
        if (is_overruled(fields, i)) continue;
        const std::size_t column = columns[i].value_or(result_.columns.size());
        if (!columns[i]) {
          const std::string name = names.claim(files_[f]->in_capitals ? in_capitals(fields[i].name) : fields[i].name);
          result_.columns.push_back({{.name = name}});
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

  static std::vector<std::optional<std::size_t>> columns_for(std::span<const field_profile> fields,
                                                             const column_index& index) {
    std::vector<keyed_name> keyed;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      keyed.push_back({fields[i].name, is_overruled(fields, i) ? std::string(1, '\0') : fields[i].key});
    }
    return index.match(keyed);
  }

  void add_note(member_field member, spelling how, std::string_view because) {
    if (auto note = spelling_note(*files_[member.file], profile_of(member), how, because))
      result_.notes.push_back(std::move(*note));
  }

  void settle_spellings(united_column& column) {
    spelling_vote others;
    others.add(column.field.spelling);
    std::vector<member_field> open;
    for (const member_field member : column.members) {
      const field_profile& own = profile_of(member);
      spelling& how = placement_of(member).reading.spelling;
      how = shown_spelling(own.candidates);
      if (how == spelling::undecided) {
        how = sibling_votes_[member.file].on(differ_in_mark(own.candidates));
        is_settled(how) ? add_note(member, how, "as in the file's other columns") : open.push_back(member);
      }
      if (is_settled(how)) others.add(how);
    }
    for (const member_field member : open) {
      const field_profile& own = profile_of(member);
      const spelling agreed = others.on(differ_in_mark(own.candidates));
      const spelling how =
          is_settled(agreed) ? agreed : usual_spelling(own.candidates, files_[member.file]->semicolons);
      placement_of(member).reading.spelling = how;
      add_note(member, how, is_settled(agreed) ? "as in this column of other files" : "");
    }
    column.field.spelling = others.on(true) != spelling::none ? others.on(true) : others.on(false);
  }

  std::vector<candidate> settled_candidates(member_field member) {
    std::vector<candidate> result = profile_of(member).candidates;
    std::erase_if(result,
                  [how = placement_of(member).reading.spelling](const candidate& c) { return !reads_with(c, how); });
    return result;
  }

  void set_type(united_column& column, const type& now, member_field by) {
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

  void join_types(std::size_t index) {
    united_column& column = result_.columns[index];
    if (column.members.empty()) return;
    const bool in_table = index < table_->columns.size();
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
      if (in_table && !is_unknown(column.field.type) && !table_->allows_type(index, column.field.type))
        column.field.type = type::text();
    }
    if (!is_numeric(column.field.type.kind) && column.field.type.kind != kind::date &&
        !is_timestamp(column.field.type.kind)) {
      column.field.spelling = spelling::none;
    }
    for (const member_field member : column.members) set_reading(column.field, member);
  }

  void join_freely(united_column& column) {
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
      set_type(column, both.empty() ? last_resort(kinds, files_[member.file]->mixed_as_text) : both.front().type,
               member);
    }
  }

  /// Into a column that has a type, which files widen in turn as far as they may.
  void fit_into(std::size_t index) {
    united_column& column = result_.columns[index];
    if (takes_anything(column.field.type)) return;
    held_type held{column.field.type};
    for (const member_field member : column.members) {
      const field_profile& own = profile_of(member);
      if (own.kinds == 0) continue;
      const std::vector<candidate> candidates = settled_candidates(member);
      const bool fixed = column.field.declared || own.declared;
      const spelling how = placement_of(member).reading.spelling;
      if (const auto wider =
              fixed ? first_candidate(candidates, how, held.type) : table_->admit(index, held, candidates, how)) {
        held = {wider->type, held.real_holds && candidates.back().type == type::real()};
        set_type(column, wider->type, member);
      } else if (own.origin == field_origin::typed || own.origin == field_origin::metadata) {
        const kind from = candidates.empty() ? kind::text : candidates.front().type.kind;
        const bool related = (is_numeric(from) && is_numeric(held.type.kind)) ||
                             (from == kind::timestamp_ntz && held.type.kind == kind::date);
        placement_of(member).foreign = !fixed && !related;
        held.real_holds = false;  // Its values are not known yet.
      } else {
        result_.files[member.file].pins[own.own_name] = {.held = held, .spelling = how};
      }
    }
  }

  void set_reading(const field& column, member_field member) {
    candidate& reading = placement_of(member).reading;
    reading.type = column.type;
    for (const candidate& own : settled_candidates(member)) {
      if (joined_type(own.type, column.type) != column.type) continue;
      reading.convert = own.convert;
      reading.approximate = own.approximate;
      break;
    }
  }

  void join_children(std::size_t index) {
    united_column& column = result_.columns[index];
    const bool in_table = index < table_->columns.size() && !is_unknown(table_->columns[index].type);
    if (column.field.type.kind != kind::object && column.field.type.kind != kind::array) return;
    if (in_table && (column.field.children.empty() || column.field.declared)) return;
    field wider = column.field;
    nested_shape shape(wider.children);
    for (const member_field member : column.members) {
      if (profile_of(member).children.empty()) continue;
      shape.merge(nested_shape(profile_of(member).children));
      if (shape.children() != wider.children) column.retyped_by = files_[member.file]->name;
      wider.children = shape.children();
    }
    if (!in_table || (wider != column.field && table_->allows(change_kind::add_field, column.field, wider)))
      column.field = std::move(wider);
  }

  std::span<const file_profile* const> files_;
  const target_table* table_;
  std::vector<spelling_vote> sibling_votes_;
  united_files result_;
};

}  // namespace firn::detail
