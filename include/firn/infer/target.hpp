#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/evolution/models.hpp>
#include <firn/infer/column_demand.hpp>
#include <firn/lattice/join.hpp>
#include <firn/matching/column_index.hpp>
#include <firn/matching/models.hpp>

namespace firn::detail {

inline constexpr std::string_view rescue_column = "_rescued";

/// A typed column as the files so far would leave it.
struct held_type {
  firn::type type{};
  bool real_holds = true;  ///< Whether REAL holds what those files brought.
  friend bool operator==(const held_type&, const held_type&) = default;
};

/// The table that files go into. Plain inference has one with no columns.
struct target_table {
  schema columns{};
  bool is_new = true;  ///< Then it takes any columns, whatever the policy.
  bool has_rows = false;
  evolution::dynamic policy{};
  column_index index{};
  /// Whether REAL holds every stored value of a NUMBER column. It may read them, and any thread may ask.
  std::function<bool(std::size_t column)> real_holds{};
  /// What gave a column its type, or "".
  std::function<std::string(std::size_t column)> why{};
  std::vector<column_demand> demands{};  ///< For each column, or none.
  /// For a store that cannot make every change in place: whether it can make this one, and why not.
  std::function<bool(const schema_change&)> can_make{};
  std::string_view limits{};

  /// Calls for an index of the columns. With a `listed` order, fields go by position to those columns.
  void match_with(const matching::dynamic& matcher, std::span<const std::string> listed = {}) {
    std::vector<bool> taken(columns.size());
    for (std::size_t i = 0; i < (listed.empty() ? columns.size() : listed.size()); ++i) {
      const std::size_t at = listed.empty() ? i : columns.index_of(listed[i]);
      if (taken[at]) {
        refuse_option("COLUMN_LIST", fmt::format("COLUMN_LIST has \"{}\" twice", listed[i]), "list each column once");
      }
      taken[at] = true;
      index.add({columns[at].name, matcher.key(columns[at].name, i)}, at);
    }
  }

  [[nodiscard]] bool allows(change_kind what, const field& before, const field& after) const {
    if (is_new) return true;
    const schema_change change{.kind = what, .before = before, .after = after};
    return policy.allows(change) && (!can_make || can_make(change));
  }

  [[nodiscard]] bool allows_nulls(std::size_t column) const {
    if (!demands.empty() && demands[column].keeps_not_null) return columns[column].nullable;
    field relaxed = columns[column];
    relaxed.nullable = true;
    return columns[column].nullable || allows(change_kind::drop_not_null, columns[column], relaxed);
  }

  [[nodiscard]] bool allows_type(std::size_t column, const type& wider) const {
    field changed = columns[column];
    changed.type = wider;
    return !changed.declared && policy.widens && allows(change_kind::widen, columns[column], changed);
  }

  /// The first of a spelling's candidates that a typed column can widen to hold, with the type that this gives the
  /// column. Nothing if there is none or the policy refuses it: a refused NUMBER must not come back as REAL.
  [[nodiscard]] std::optional<candidate> admit(std::size_t column, const held_type& held,
                                               std::span<const candidate> candidates, spelling how) const {
    for (candidate item : candidates) {
      if (!reads_with(item, how)) continue;
      const bool to_timestamp = held.type == type::date() && item.type == type::timestamp_ntz();
      const bool to_real =
          is_exact_number(held.type.kind) && held.type.extension().empty() && item.type == type::real();
      const std::optional<type> both = to_timestamp || to_real ? item.type : joined_type(held.type, item.type);
      if (!both) continue;
      item.type = *both;
      const bool allowed = item.type == held.type || allows_type(column, item.type);
      return allowed && (!to_real || (held.real_holds && stored_fit_real(column))) ? std::optional(item) : std::nullopt;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool stored_fit_real(std::size_t column) const {
    const type& stored = columns[column].type;
    return !has_rows || (stored.kind == kind::number && stored.precision <= 15) || (real_holds && real_holds(column));
  }
};

inline error too_many_columns(const options& opts, bool keys_in_records) {
  return error({.fault = fault::limit,
                .cause = fmt::format("there are over {} columns", opts.max_columns),
                .reason = keys_in_records ? "the keys may be data" : "",
                .option = "MAX_COLUMNS",
                .remedy = keys_in_records ? "load each record as one value with RECORD_COLUMN, or raise MAX_COLUMNS"
                                          : "check the file's line ends, or raise MAX_COLUMNS"});
}

/// Whether a column takes every value as it is written, and so needs no check.
constexpr bool takes_anything(const type& t) { return t == type::text() || t == type::variant(); }

}  // namespace firn::detail
