#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/io/file.hpp>
#include <firn/lattice/number_extent.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/scan/policies.hpp>
#include <firn/scan/scanned_file.hpp>

// Typed files join by the types that they declare. Where those do not join, the values are read after all: a
// decimal(38,0) of small numbers does join a decimal(38,2), and a column of NULLs joins anything.
namespace firn::detail {

/// What the values of one typed field show.
struct value_survey {
  std::size_t field = 0;
  int scale = 0;            ///< The largest in its column.
  bool meets_text = false;  ///< Whether its column has text too.
  bool has_value = false;
  bool is_text = true;  ///< Whether its bytes are UTF-8.
  number_extent numbers{};

  /// Returns whether more values could tell more.
  bool add(const column& values) {
    has_value = has_value || values.null_count() != values.size();
    if (is_exact_number(values.type().kind)) {
      numbers.add(values);
      return true;
    }
    if (values.type().kind != kind::binary || !meets_text) return !has_value;
    for (std::size_t row = 0; row < values.size() && is_text; ++row)
      is_text = values.is_null(row) || is_utf8(values.get<std::string_view>(row));
    return is_text;
  }

  void apply(field_profile& profile) const {
    type own = profile.candidates.front().type;
    if (!has_value) {
      profile.kinds = 0;
      profile.candidates.clear();
    } else if (own.kind == kind::binary && meets_text && is_text) {
      profile.kinds = bit_of(cell_kind::bare);
      profile.candidates = candidates_of(type::text());
    } else if (is_exact_number(own.kind)) {
      const int room = type::max_precision - scale;
      if (whole_digits_of(own) > room && numbers.whole_digits <= room && room + own.scale != 0)
        own = type::number(room + own.scale, own.scale).named(own.extension());
      profile.candidates = candidates_of(own, numbers.in_real != as_real::refused);
      if (profile.candidates.size() > 1) profile.candidates.back().approximate = numbers.in_real == as_real::rounded;
    }
  }
};

class typed_value_reader {
 public:
  typed_value_reader(job& call, std::vector<scanned_file>& files) : call_(call), files_(files), wanted_(files.size()) {}

  /// Returns whether it has read a file, after which the plan is outdated.
  [[FIRN_SMALL]] bool run(const table_plan& plan) && {
    for (std::size_t i = 0; i < plan.columns.size(); ++i) {
      const bool in_table = call_.table != nullptr && i < call_.table->columns.size();
      if (!plan.columns[i].field.declared)
        choose(plan.columns[i], in_table ? call_.table->columns[i].type : type::unknown());
    }
    std::vector<scanned_file*> chosen;
    for (std::size_t f = 0; f < files_.size(); ++f) {
      if (!wanted_[f].empty()) chosen.push_back(&files_[f]);
    }
    for_each_file(call_, chosen, [&](scanned_file& file, std::span<workspace> /*spaces*/) -> ordered_step {
      file.values_read = true;
      guard_file(call_, file.profile, [&] { read(file, wanted_[static_cast<std::size_t>(&file - files_.data())]); });
      return {};
    });
    return !chosen.empty();
  }

 private:
  [[nodiscard]] const field_profile& profile_of(member_field member) const {
    return files_[member.file].profile.fields[member.field];
  }

  void choose(const joined_column& column, const type& in_table) {
    std::optional<type> all = in_table;
    bool fits_table = !is_unknown(in_table);
    value_survey survey{.scale = in_table.scale};
    for (const member_field member : column.members) {
      const field_profile& own = profile_of(member);
      if (own.kinds == 0) continue;
      const type shown = own.candidates.empty() ? last_resort(own.kinds, false) : own.candidates.front().type;
      all = all && (is_unknown(*all) || same_kind(*all, shown)) ? lattice::join(*all, shown) : std::nullopt;
      fits_table = fits_table && lattice::widens_to(shown, in_table);
      survey.scale = std::max<int>(survey.scale, shown.scale);
      survey.meets_text = survey.meets_text || shown == type::text();
    }
    if (all || fits_table || takes_anything(in_table)) return;
    for (const member_field member : column.members) {
      const scanned_file& file = files_[member.file];
      const field_profile& own = profile_of(member);
      // Rows that come from the program can be read only once.
      if (own.origin != field_origin::typed || own.kinds == 0 || file.values_read || file.source.open_batches) continue;
      survey.field = member.field;
      wanted_[member.file].push_back(survey);
    }
  }

  void read(scanned_file& file, std::vector<value_survey>& surveys) {
    struct enough {};
    file_session session(call_, file);
    if (!session.reader.batches) throw file_source::changed({});
    batch_reader& reader = *session.reader.batches;
    std::vector<std::size_t> fields;
    for (const value_survey& survey : surveys) fields.push_back(survey.field);
    reader.keep_columns(fields);  // It is a `selecting_batches`, or has but one column.
    try {
      for (std::size_t part = 0; part < reader.parts(); ++part) {
        reader.read(part, [&](const batch& rows) {
          throw_if_stopped(call_.ctx);
          bool goes_on = false;
          for (std::size_t i = 0; i < surveys.size(); ++i) goes_on = surveys[i].add(rows.columns[i]) || goes_on;
          if (!goes_on) throw enough{};
        });
      }
    } catch (const enough&) {  // NOLINT(bugprone-empty-catch): it only ends the reading.
    }
    for (const value_survey& survey : surveys) survey.apply(file.profile.fields[survey.field]);
  }

  job& call_;
  std::vector<scanned_file>& files_;
  std::vector<std::vector<value_survey>> wanted_;  // For each file.
};

#ifdef FIRN_DEFINES_ENGINE

bool survey_typed_values(job& call, std::vector<scanned_file>& files, const table_plan& plan) {
  return typed_value_reader(call, files).run(plan);
}

#endif

}  // namespace firn::detail
