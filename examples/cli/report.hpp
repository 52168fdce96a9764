#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/change.hpp>
#include <firn/core/error.hpp>
#include <firn/core/value.hpp>
#include <firn/store/records.hpp>

namespace cli {

using named_values = std::vector<std::pair<std::string, firn::value>>;

/// A small result, whose rows all have the same names.
struct report {
  std::vector<named_values> rows{};

  /// An array of objects, one on each line.
  [[nodiscard]] std::string json() const;
  /// An aligned table of the columns with these names, or of all. Nothing if there are no rows. Of more than
  /// `most_rows`, the first and the last.
  [[nodiscard]] std::string table(std::string_view names = {}, std::optional<std::size_t> most_rows = {}) const;
};

std::string json_object(const named_values& members);

inline firn::value count_value(std::uint64_t count) { return static_cast<std::int64_t>(count); }
/// NULL for what does not apply.
inline firn::value unless_zero(std::uint64_t count) { return count == 0 ? firn::value{} : count_value(count); }
inline firn::value unless_empty(const std::string& text) { return text.empty() ? firn::value{} : text; }

named_values described(const firn::load_record& load);
named_values described(const firn::schema_change& change);
named_values described(const firn::diagnostic& problem);

template <class Range>
report report_of(const Range& items) {
  report result;
  for (const auto& item : items) result.rows.push_back(described(item));
  return result;
}

}  // namespace cli
