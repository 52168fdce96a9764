#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/unicode.hpp>
#include <firn/infer/profile.hpp>
#include <firn/plan/target_table.hpp>
#include <firn/scan/nested_shape.hpp>

namespace firn {

enum class drift : std::uint8_t { add_column, missing, drop_not_null, widen, add_field, mismatch };

/// `ADD_COLUMN`, `MISSING`, `DROP_NOT_NULL`, `WIDEN`, `ADD_FIELD` or `MISMATCH`.
inline std::string to_string(drift what) {
  constexpr std::array<std::string_view, 6> names{"ADD_COLUMN", "MISSING",   "DROP_NOT_NULL",
                                                  "WIDEN",      "ADD_FIELD", "MISMATCH"};
  return std::string(names.at(static_cast<std::size_t>(what)));
}

/// One way in which new data differs from a table.
struct difference {
  firn::drift drift = firn::drift::add_column;
  std::optional<field> before{};  ///< Nothing for a new column.
  /// The column as a load would leave it, or for a mismatch as the new data has it. Nothing if that lacks it.
  std::optional<field> after{};
  std::string refused{};  ///< Why a load would refuse it, or "".

  friend bool operator==(const difference&, const difference&) = default;
};

/// One line that is safe for a terminal: `WIDEN price: NUMBER(4,2) to NUMBER(6,2)`.
inline std::string to_string(const difference& d) {
  std::string text = to_string(d.drift) + ' ' + (d.before ? d.before->name : d.after.value_or(field{}).name) + ": ";
  if (d.before) text += type_name(*d.before);
  if (d.after && d.drift != drift::drop_not_null) text += (d.before ? " to " : "") + type_name(*d.after);
  if (!d.refused.empty()) text += " (refused: " + d.refused + ')';
  return detail::printable(text);
}

struct schema_diff {
  std::vector<difference> differences{};

  /// Whether a load would take the new data.
  [[nodiscard]] bool fits() const {
    return std::all_of(differences.begin(), differences.end(), [](const difference& d) { return d.refused.empty(); });
  }
};

namespace detail {

class differ {
 public:
  differ(const schema& before, const options& opts)
      : opts_(opts),
        matcher_(matching::dynamic::named(opts.matching.empty() ? "ignore_case" : opts.matching)),
        policy_name_(opts.evolution.empty() ? "widening" : opts.evolution) {
    for (target_table* table : {&table_, &free_table_}) {
      table->opts = &defaults_;
      table->columns = before;
      table->is_new = false;
      table->has_rows = true;
      // A schema does not show the values, so REAL is taken to hold only what it holds for certain.
      table->read_numbers = [](std::size_t) { return number_extent{type::max_precision, as_real::refused}; };
    }
    table_.policy = evolution::dynamic::named(policy_name_);
    for (field& column : free_table_.columns.fields) column.declared = false;
    table_.match_with(matcher_);
  }

  schema_diff compare(const schema& after) && {
    std::vector<keyed_name> names;
    for (const field& f : after) names.push_back({f.name, matcher_.key(f.name, names.size())});
    const auto columns = table_.index.match(names);
    std::vector<const field*> incoming(table_.columns.size());
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (columns[i]) incoming[*columns[i]] = &after[i];
    }
    for (std::size_t column = 0; column < incoming.size(); ++column) compare_column(column, incoming[column]);
    const auto added = static_cast<std::uint64_t>(std::count(columns.begin(), columns.end(), std::nullopt));
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (!columns[i]) add(drift::add_column, {}, after[i], why_not_added(added));
    }
    return std::move(result_);
  }

 private:
  void add(drift what, std::optional<field> before, std::optional<field> after, std::string refused) {
    if (table_.policy.rescues && what != drift::drop_not_null) refused.clear();
    result_.differences.push_back({what, std::move(before), std::move(after), std::move(refused)});
  }

  [[nodiscard]] std::string unless(bool allowed) const { return allowed ? "" : "EVOLUTION is " + policy_name_; }
  [[nodiscard]] bool takes_other_widths() const { return table_.policy.adds || !opts_.error_on_column_count_mismatch; }

  [[nodiscard]] std::string why_not_added(std::uint64_t added) const {
    const std::uint64_t limit = opts_.max_new_columns.value_or(table_.policy.max_new_columns);
    if (table_.policy.adds && added > limit) return fmt::format("{} are new, and MAX_NEW_COLUMNS is {}", added, limit);
    return unless(takes_other_widths());
  }

  void compare_column(std::size_t column, const field* incoming) {
    const field& old = table_.columns[column];
    if (incoming == nullptr) {
      add(drift::missing, old, {}, unless(takes_other_widths()));
    } else if (!is_unknown(incoming->type) && !takes_anything(old.type)) {
      compare_types(column, *incoming);
    }
    if (!old.nullable && (incoming == nullptr || incoming->nullable)) {
      field relaxed = old;
      relaxed.nullable = true;
      add(drift::drop_not_null, old, relaxed, unless(table_.allows_nulls(column)));
    }
  }

  void compare_types(std::size_t column, const field& incoming) {
    const field& old = table_.columns[column];
    const bool unknown = is_unknown(old.type);
    if (unknown && !table_.policy.widens) return;  // The column stays TEXT, which takes anything.
    field changed = old;
    if (const auto needed = unknown ? incoming.type : type_for_both(column, incoming.type); !needed) {
      add(drift::mismatch, old, incoming, "a load cannot change the type to that");
    } else if (*needed != old.type) {
      changed.type = *needed;
      add(drift::widen, old, changed,
          old.declared ? "its type was declared" : unless(table_.allows_field(column, changed)));
    } else if (!old.children.empty() && !incoming.children.empty() && table_.policy.adds) {
      nested_shape both(old.children);
      both.merge(nested_shape(incoming.children));
      changed.children = both.children();
      if (type_name(changed) != type_name(old)) add(drift::add_field, old, changed, "");
    }
  }

  [[nodiscard]] std::optional<type> type_for_both(std::size_t column, const type& incoming) const {
    const auto both = free_table_.admit(column, {table_.columns[column].type}, candidates_of(incoming), spelling::none);
    return both ? std::optional(both->type) : std::nullopt;
  }

  const options& opts_;
  const options defaults_{};
  matching::dynamic matcher_;
  std::string policy_name_;
  target_table table_;
  target_table free_table_;  // The same columns under the policy that allows most.
  schema_diff result_;
};

}  // namespace detail

/// What loading data of the schema `after` would do to a table of the schema `before`, under `EVOLUTION`,
/// `MAX_NEW_COLUMNS`, `MATCHING` and `ERROR_ON_COLUMN_COUNT_MISMATCH`. It sees types and not values, so it refuses
/// what only some values of a type would allow, such as REAL for numbers of over 15 digits. A dry run is exact.
inline schema_diff diff(const schema& before, const schema& after, const options& opts = {}) {
  return detail::differ(before, opts).compare(after);
}

inline schema_diff diff(const profile& before, const profile& after, const options& opts = {}) {
  return diff(before.schema(), after.schema(), opts);
}

}  // namespace firn

template <>
struct fmt::formatter<firn::difference> : firn::detail::string_formatter<firn::difference> {};
