#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/core/small.hpp>
#include <firn/lattice/cell_rules.hpp>
#include <firn/lattice/spellings.hpp>
#include <firn/scan/target.hpp>
#include <firn/text/amount.hpp>

namespace firn::detail {

/// What firn has learnt about a field from the other files, and imposes when it reads the file again.
struct field_override {
  std::string own_name;
  std::optional<std::optional<std::size_t>> column{};
  std::optional<held_type> held{};
  firn::spelling spelling = firn::spelling::none;
};

/// Where a name is, or belongs, among overrides that are in the order of their names.
inline std::size_t find_override(std::span<const field_override> all, const std::string& own_name) {
  const auto is_before = [&](const field_override& each) { return each.own_name < own_name; };
  return static_cast<std::size_t>(std::partition_point(all.begin(), all.end(), is_before) - all.begin());
}

struct field_names {
  std::string name;      ///< After renaming.
  std::string key;       ///< From the matching policy.
  std::string own_name;  ///< In the file.
};

/// Which types a field may end up with.
struct wanted_type {
  enum class mode : std::uint8_t { any, fixed, widening };

  mode how = mode::any;
  held_type held{};        ///< The one that is fixed, or that may widen.
  bool by_option = false;  ///< Whether an option declared it.

  static wanted_type fixed(const type& to, bool by_option = false) { return {mode::fixed, {to}, by_option}; }
  /// Null unless the type is fixed.
  [[nodiscard]] const type* fixed_type() const { return how == mode::fixed ? &held.type : nullptr; }
};

/// The column of a table that a field goes to.
struct table_place {
  const target* table = nullptr;
  std::optional<std::size_t> column{};  ///< Nothing if the table lacks it, or there is no table.
  spelling preferred = spelling::none;
  bool rejects_null = false;
  bool rescues = false;  ///< Whether a value that does not fit goes to `_rescued`, and leaves a NULL.
  column_constraints constraints{};
  /// Whether it was inferred as TEXT. Its values are still checked, as they may settle it or the file's other columns.
  bool is_inferred_text = false;
  const key_column* key = nullptr;
  bool takes_markers = false;  ///< Although it rejects NULL, as it may turn out to be TEXT.

  [[nodiscard]] diagnostic null_problem(const std::string& name) const {
    return key != nullptr ? null_key_refused(name) : null_refused(name);
  }
};

/// What is asked of one field of one file. Threads share it.
struct column_goal : field_names {
  state_ptr start;
  cell_rules rules;
  wanted_type wanted{};
  table_place place{};
  bool spelling_imposed = false;

  /// Whether every value is stored as it is written.
  [[nodiscard]] bool takes_all() const {
    return wanted.how == wanted_type::mode::fixed && takes_anything(wanted.held.type) &&
           place.constraints.parse_json == nullptr;
  }
  [[nodiscard]] bool can_refuse() const { return wanted.how != wanted_type::mode::any && !takes_all(); }

  /// How values that led to this state are converted, or nothing if the column cannot take them. Where two spellings
  /// are left it takes the likelier; a batch is converted again if that proves wrong.
  [[nodiscard, gnu::noinline]] std::optional<candidate> reading(const column_state& state, bool has_markers) const {
    if (takes_all()) return candidate{wanted.held.type};
    if (state.kinds() == 0) return candidate{has_markers && !can_refuse() ? type::markers() : type::unknown()};
    const std::vector<candidate>& candidates = state.candidates();
    const bool known = is_settled(place.preferred) && is_decimal_mark(place.preferred) == differ_in_mark(candidates);
    const spelling likely = known ? place.preferred : usual_spelling(candidates, rules.spelled.delimiter == ';');
    for (std::size_t i = 0; i <= candidates.size(); ++i) {
      if (auto found = admitted(candidates, i == 0 ? likely : candidates[i - 1].spelling)) return found;
    }
    if (can_refuse()) return std::nullopt;
    return candidate{last_resort(state.kinds(), state.traits().mixed_as_text)};
  }

  /// Why a value, whose place is for the caller to add, does not fit.
  [[nodiscard, FIRN_SMALL]] diagnostic misfit(std::string_view text, cell_kind kind) const {
    diagnostic problem{.cause = fmt::format("'{}' does not fit {}", shortened(text), wanted.held.type),
                       .column = name,
                       .value = std::string(text)};
    if (explain_spelling(trimmed(text), problem)) {
      if (place.column) problem.remedy += or_reload;
      return problem;
    }
    if (wanted.fixed_type() == nullptr && !wanted.held.type.extension().empty() && !start->only_for(wanted.held.type)) {
      problem.reason = "the lattice of this load has no rule for that type";
      problem.remedy = "load with the lattice that made the column";
      return problem;
    }
    if (wanted.fixed_type() != nullptr) {
      problem.reason = "the type was declared";
    } else if (place.column) {
      problem.reason = place.table->why_refused(*place.column);
    }
    const state_ptr alone = start->after(text, kind, rules.spelled);
    if (alone && reading(*alone, false)) {
      problem.reason = "it is spelled otherwise than earlier values, or no type holds them all";
    }
    if (place.constraints.parse_json != nullptr) problem.reason = "a field for such a column is read as JSON";
    problem.option = "ON_ERROR";
    problem.remedy = way_out();
    return problem;
  }

  /// For a value that does not fit.
  [[nodiscard, FIRN_SMALL]] std::string way_out() const {
    if (!place.column) return "correct the value, or declare another type";
    if (place.key != nullptr) return std::string("correct the value").append(or_reload);
    return std::string("correct the value; or set RESCUE=true to keep it in _rescued").append(or_reload);
  }

 private:
  [[nodiscard]] std::optional<candidate> admitted(std::span<const candidate> candidates, spelling how) const {
    if (wanted.how == wanted_type::mode::widening)
      return place.table->admit(*place.column, wanted.held, candidates, how);
    return first_candidate(candidates, how, wanted.fixed_type());
  }

  /// Returns whether the value is refused because it reads in two ways, or in another way than those before it.
  [[FIRN_SMALL]] bool explain_spelling(std::string_view text, diagnostic& problem) const {
    const kind to = wanted.held.type.kind;
    if (rules.spelled.json && !rules.spelled.snowflake) return false;
    if (is_numeric(to) && rules.spelled.decimal_mark == spelling::undecided &&
        text.find_first_of(".,") != std::string_view::npos && split_amount(text, '.') && split_amount(text, ',')) {
      problem.reason = "its mark could be the decimal mark or group thousands";
      problem.option = "DECIMAL_SEPARATOR";
      problem.remedy = "set DECIMAL_SEPARATOR to '.' or ','";
      return true;
    }
    const auto moment = to == kind::date || is_timestamp(to) ? split_moment(text) : std::nullopt;
    if (!moment || moment->day_first == moment->month_first) return false;
    problem.reason = moment->day_first && moment->month_first ? "it could be day first or month first"
                                                              : "its day and month are in another order than before";
    if (rules.spelled.snowflake && !moment->month_first) problem.reason = "with no format the month comes first";
    problem.option = "DATE_FORMAT";
    problem.remedy = "set DATE_FORMAT to DD/MM/YYYY or MM/DD/YYYY";
    return true;
  }
};

}  // namespace firn::detail
