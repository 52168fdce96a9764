#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/lattice/spellings.hpp>
#include <firn/plan/join_files.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/plan/table_rules.hpp>
#include <firn/scan/file_profile.hpp>

// A column whose values could mean two things is TEXT. The table keeps what each file showed of it, so that a later
// load can join all files as one load of them would have, and give the column its type once they agree on one.
namespace firn::detail {

class doubt_settler {
 public:
  doubt_settler(table_plan& plan, std::span<const file_profile* const> files, const table_rules& table)
      : plan_(plan), files_(files), table_(&table) {}

  [[FIRN_SMALL]] void run() && {
    for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
      joined_column& column = plan_.columns[i];
      if (const auto earlier = table_->doubts.find(i); earlier != table_->doubts.end()) {
        column.doubts = earlier->second;
        if (!column.members.empty()) join_again(i);
      } else if (column.doubted && column.field.type == type::text() && !column.field.declared &&
                 (i >= table_->columns.size() || is_unknown(table_->columns[i].type))) {
        keep_members(column);
      }
    }
  }

 private:
  placed_field& placement_of(member_field member) { return plan_.files[member.file].fields[member.field]; }

  /// A spelling that the file's other columns have settled counts as the field's own.
  doubted_field shown_by(member_field member) {
    const field_profile& own = files_[member.file]->fields[member.field];
    doubted_field shown{own.kinds, own.candidates, files_[member.file]->semicolons};
    const placed_field& placed = placement_of(member);
    if (!placed.spelling_shown || shown_spelling(own.candidates) != spelling::undecided) return shown;
    std::erase_if(shown.candidates, [&](const candidate& item) { return !reads_with(item, placed.reading.spelling); });
    for (candidate& item : shown.candidates) item.doubtful = item.doubtful && item.spelling == spelling::none;
    return shown;
  }

  /// Files that showed the same count once. One that has plain text ends the doubt.
  void keep_members(joined_column& column) {
    for (const member_field member : column.members) {
      doubted_field shown = shown_by(member);
      if (shown.kinds == 0) continue;
      if (shown.candidates.empty()) return column.doubts.clear();
      if (std::find(column.doubts.begin(), column.doubts.end(), shown) == column.doubts.end())
        column.doubts.push_back(std::move(shown));
    }
  }

  /// The plan for this column alone, of the earlier files and then those of the load.
  table_plan joined_with_earlier(const joined_column& column) {
    std::vector<file_profile> all;
    const auto add = [&](const std::string& file, doubted_field shown) {
      all.push_back({.name = file, .semicolons = shown.semicolons, .mixed_as_text = true});
      all.back().fields.push_back(
          {.name = column.field.name, .kinds = shown.kinds, .candidates = std::move(shown.candidates)});
    };
    for (const doubted_field& earlier : column.doubts) add("", earlier);
    for (const member_field member : column.members) add(files_[member.file]->name, shown_by(member));
    std::vector<const file_profile*> pointers;
    for (const file_profile& file : all) pointers.push_back(&file);
    return column_joiner(pointers, nullptr, nullptr).run();
  }

  void join_again(std::size_t index) {
    joined_column& column = plan_.columns[index];
    const table_plan whole = joined_with_earlier(column);
    const joined_column& joined = whole.columns[0];
    const std::size_t earlier = column.doubts.size();
    if (!takes_anything(joined.field.type)) {
      column.doubts.clear();
      if (!take_type(index, whole, earlier)) return;
    } else if (joined.doubted) {
      keep_members(column);
    } else {
      column.doubts.clear();
    }
    for (const diagnostic& note : whole.notes) {
      if (!note.file.empty()) plan_.notes.push_back(note);
    }
  }

  /// Returns false, and changes nothing, if the stored values do not all read so.
  bool take_type(std::size_t index, const table_plan& whole, std::size_t earlier) {
    joined_column& column = plan_.columns[index];
    const joined_column& joined = whole.columns[0];
    field after = column.field;
    after.type = joined.field.type;
    after.spelling = joined.field.spelling;
    candidate stored{after.type};
    for (std::size_t f = 0; f < earlier; ++f) {
      const spelling how = whole.files[f].fields[0].reading.spelling;
      if (how == spelling::none) continue;
      if (stored.spelling != spelling::none && stored.spelling != how) return false;
      stored.spelling = how;
    }
    const schema_change change{.kind = change_kind::widen, .before = column.field, .after = after};
    if (!table_->policy.allows(change)) return false;
    column.stored_text_as = table_->reading_of_stored(index, stored);
    if (!column.stored_text_as) return false;
    column.field = std::move(after);
    column.borrows_spelling = joined.borrows_spelling;
    column.rounds_stored = column.stored_text_as->approximate;
    for (std::size_t m = 0; m < column.members.size(); ++m) {
      const placed_field& placed = whole.files[earlier + m].fields[0];
      placement_of(column.members[m]).reading = placed.reading;
      const bool settles = placed.spelling_shown && placed.reading.spelling == stored.spelling;
      if (settles && column.retyped_by.empty()) column.retyped_by = files_[column.members[m].file]->name;
    }
    if (column.retyped_by.empty()) column.retyped_by = files_[column.members.back().file]->name;
    return true;
  }

  table_plan& plan_;
  std::span<const file_profile* const> files_;
  const table_rules* table_;
};

}  // namespace firn::detail
