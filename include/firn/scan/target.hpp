#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/constraints.hpp>
#include <firn/core/change.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/io/bytes.hpp>
#include <firn/lattice/candidate.hpp>
#include <firn/matching/column_index.hpp>

namespace firn::detail {

struct column_goal;
struct file_profile;
struct table_plan;

/// Ends a remedy. A load puts in its place what its caller has to do for that.
inline constexpr std::string_view or_reload = ", or reload the table";

/// A typed column as the files so far would leave it.
struct held_type {
  firn::type type{};
  bool real_holds = true;  ///< Whether REAL holds what those files brought.
  int whole_digits = 0;    ///< The most that their numbers may have before the point.
  friend bool operator==(const held_type&, const held_type&) = default;
};

/// A column of the key by which a load replaces rows. The table may not have it yet.
struct key_column {
  std::string name{};
  std::string folded_name{};
  std::string matching_key{};
  bool refuses_markers = false;  ///< Whether it is known to be no TEXT, so that a text such as `NA` is NULL.
};

/// What scanning and planning ask of the table that files go into. Plain inference has none, so a program that only
/// infers compiles nothing about tables. Any thread may ask.
class target : public interface {
 public:
  schema columns;
  column_index index;
  std::vector<column_constraints> constraints;  ///< For each column, or none.
  std::vector<key_column> key;
  std::map<std::string, std::string> renames;  ///< From earlier loads: a column's name, by its field's in folded case.

  [[nodiscard]] bool has_default(std::size_t column) const {
    return column < constraints.size() && constraints[column].has_default();
  }

  /// Whether what the table cannot take goes to `_rescued`.
  [[nodiscard]] virtual bool rescues() const = 0;
  /// Gives the goal of a field that goes to a column what that column asks of it.
  virtual void aim(column_goal& goal, std::size_t column) const = 0;

  /// Makes a field's NULLs bad rows if it is part of the key.
  virtual void aim_at_key(column_goal& goal) const = 0;

  /// The first of a spelling's candidates that a typed column can widen to hold, with the type that this gives the
  /// column. Nothing if there is none or the policy refuses it: a refused NUMBER must not come back as REAL.
  [[nodiscard]] virtual std::optional<candidate> admit(std::size_t column, const held_type& held,
                                                       std::span<const candidate> candidates, spelling how) const = 0;

  /// Whether a load may give a column another type, or other members.
  [[nodiscard]] virtual bool allows_field(std::size_t column, const field& after) const = 0;

  /// Why a column has its type and cannot take a value, or "".
  [[nodiscard]] virtual std::string why_refused(std::size_t column) const = 0;

  /// Decides which new columns the table takes, refuses the files that it cannot, and lists the changes.
  virtual void complete(table_plan& plan, std::span<const file_profile* const> files) const = 0;

  /// Throws if a final plan adds more columns than one load may.
  virtual void check_size(const table_plan& plan) const = 0;
};

[[FIRN_SMALL]] inline error too_many_columns(const options& opts, bool keys_in_records) {
  return error({.fault = fault::limit,
                .cause = fmt::format("there are over {} columns", opts.max_columns),
                .reason = keys_in_records ? "the keys may be data" : "",
                .option = "MAX_COLUMNS",
                .remedy = keys_in_records ? "load each record as one value with RECORD_COLUMN, or raise MAX_COLUMNS"
                                          : "check the file's line ends, or raise MAX_COLUMNS"});
}

}  // namespace firn::detail
