#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <firn/column/arrow_c/narrow_types.hpp>
#include <firn/core/binary_io.hpp>
#include <firn/core/options.hpp>
#include <firn/store/segment_view.hpp>

// firn's types as Iceberg's, and which changes Iceberg makes in place.
namespace firn::detail::iceberg {

/// A column as firn shows it, and its type in Iceberg. A `string` also holds the types that Iceberg lacks, as text.
struct stored_column {
  field shown{};
  std::string stored{};  ///< The type's name, or the JSON of a struct or list.

  [[nodiscard]] bool is_shaped() const { return stored.starts_with('{'); }
  [[nodiscard]] bool is_spelled_out() const {
    return stored == "string" && shown.type.kind != kind::text && shown.type.kind != kind::unknown;
  }
  [[nodiscard]] bool is_json() const { return is_spelled_out() && is_nested(shown.type.kind); }
  friend bool operator==(const stored_column&, const stored_column&) = default;
};
using stored_columns = std::vector<stored_column>;

void transfer(auto& io, form_of<stored_column> auto& c) { io(c.shown, c.stored); }

/// Finds columns, which it borrows, by their ids.
class columns_by_id {
 public:
  explicit columns_by_id(const stored_columns& columns) {
    for (const stored_column& column : columns) index_.emplace(column.shown.id, &column);
  }
  /// Null if there is none.
  const stored_column* operator[](std::uint32_t id) const {
    const auto found = index_.find(id);
    return found == index_.end() ? nullptr : found->second;
  }

 private:
  std::unordered_map<std::uint32_t, const stored_column*> index_;
};

inline schema schema_of(const stored_columns& columns) {
  schema result;
  for (const stored_column& column : columns) result.fields.push_back(column.shown);
  return result;
}

/// firn writes the first name that a type has.
inline constexpr std::array<std::pair<std::string_view, type>, 11> plain_types{{{"boolean", type::boolean()},
                                                                                {"long", type::bigint()},
                                                                                {"double", type::real()},
                                                                                {"date", type::date()},
                                                                                {"time", type::time()},
                                                                                {"timestamp", type::timestamp_ntz()},
                                                                                {"timestamptz", type::timestamp_tz()},
                                                                                {"string", type::text()},
                                                                                {"binary", type::binary()},
                                                                                {"int", type::number(10)},
                                                                                {"float", type::real()}}};

/// 0 if there is none.
inline std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

inline std::string decimal_name(const type& of) { return fmt::format("decimal({},{})", of.precision, of.scale); }

/// The type that holds all values of an Iceberg type other than a struct or list, if firn has one.
inline std::optional<type> type_named(std::string name) {
  for (const auto& [known, held] : plain_types) {
    if (name == known) return held;
  }
  std::erase(name, ' ');
  const auto digits_after = [&](char mark) {
    return static_cast<int>(
        std::min<std::uint64_t>(leading_number(std::string_view(name).substr(name.find(mark) + 1)), 99));
  };
  const type exact = type::number(digits_after('('), digits_after(','));
  return is_well_formed(exact) && name == decimal_name(exact) ? std::optional(exact) : std::nullopt;
}

inline type physical_type(const stored_column& column) {
  return column.is_shaped() ? type::variant() : type_named(column.stored).value();
}

constexpr bool is_long(const type& t) { return t.kind == kind::number && t.scale == 0 && value_width(t) == 8; }

/// The Iceberg type for a new column.
inline std::string stored_type(const type& of, const options& opts) {
  if (has_clock(of.kind) && opts.timestamp_export == timestamp_export::text) return "string";
  if (is_long(of)) return "long";
  if (of.kind == kind::number) return decimal_name(of);
  for (const auto& [name, held] : plain_types) {
    if (held.kind == of.kind) return std::string(name);
  }
  return "string";
}

/// An inferred number gets room to grow.
inline field with_room(field column, const options& opts) {
  type& held = column.type;
  if (column.declared || held.kind != kind::number) return column;
  if (is_long(held)) {
    held = type::bigint().named(held.extension());
  } else if (opts.headroom) {
    held.precision =
        static_cast<std::uint8_t>(held.precision <= max_narrow_precision ? max_narrow_precision : type::max_precision);
  }
  return column;
}

/// The type in which the Parquet writer gives exactly this Iceberg type.
inline std::optional<type> written_type(const std::string& name) {
  if (name == "int") return arrow_int32;
  if (name == "float") return arrow_float32;
  const std::optional<type> held = type_named(name);
  return held && is_long(*held) ? held->named(arrow_decimal_name) : held;
}

/// The Iceberg type of a column that becomes `wanted` under the same id. Nothing if Iceberg has no such promotion.
inline std::optional<std::string> promoted_type(const stored_column& before, const type& wanted) {
  if (before.shown.type.physical() == wanted.physical()) return before.stored;
  const type held = before.stored == "int" ? type::bigint() : physical_type(before);
  if (held.kind == kind::text || before.is_shaped()) {
    const bool is_plain_text = !before.is_shaped() && !before.is_spelled_out();
    const bool stays =
        is_plain_text ? wanted.kind == kind::text : is_nested(before.shown.type.kind) && is_nested(wanted.kind);
    return stays ? std::optional(before.stored) : std::nullopt;
  }
  if (!is_exact_number(held.kind) || !is_exact_number(wanted.kind) || wanted.scale != held.scale) return std::nullopt;
  if (reads_as(wanted, held)) return before.stored == "int" ? "long" : before.stored;
  if (held.kind != kind::number) return std::nullopt;
  return decimal_name(wanted.kind == kind::bigint ? type::number(type::max_precision) : wanted);
}

}  // namespace firn::detail::iceberg
