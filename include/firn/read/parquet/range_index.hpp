#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <firn/column/builder.hpp>
#include <firn/core/error.hpp>
#include <firn/core/schema.hpp>
#include <firn/read/json.hpp>

namespace firn::detail {

/// An index of evenly spaced numbers, which pandas keeps in a file's metadata and not as a column.
struct range_index {
  firn::field field;
  int128 start = 0;
  int128 step = 0;

  /// Nothing if it has no name, and so only numbers the rows; or if it is not for these rows, as when a program that
  /// filtered them passed the metadata on.
  static std::optional<range_index> in(std::string_view pandas_metadata, std::uint64_t rows) {
    if (pandas_metadata.find("\"range\"") == std::string_view::npos) return std::nullopt;
    nested whole;
    try {
      whole = parse_json(pandas_metadata);
    } catch (const error&) {
      return std::nullopt;  // It is no part of Parquet, so the file is sound without it.
    }
    const auto indexes = nested_view(whole).find("index_columns");
    const auto index = indexes && indexes->size() == 1 ? indexes->element(0) : std::nullopt;
    const auto member = [&](std::string_view key) {
      const auto found = index ? index->find(key) : std::nullopt;
      return found ? found->scalar() : value();
    };
    const auto start = whole_number(member("start"));
    const auto stop = whole_number(member("stop"));
    const int128 step = whole_number(member("step")).value_or(0);
    if (member("kind") != value(std::string("range")) || is_null(member("name")) || !start || !stop || step == 0)
      return std::nullopt;
    const int128 length = (*stop - *start + step - (step > 0 ? 1 : -1)) / step;
    if ((length > 0 ? length : 0) != rows) return std::nullopt;
    return range_index{{.name = to_string(member("name")), .type = type::number(19)}, *start, step};
  }

  [[nodiscard]] column rows(std::uint64_t first, std::size_t count) const {
    column_builder numbers(field.type);
    for (std::size_t i = 0; i < count; ++i) numbers.append(decimal{start + (step * (first + i))});
    return numbers.finish();
  }

 private:
  static std::optional<int128> whole_number(const value& item) {
    const auto* number = std::get_if<decimal>(&item);
    const bool fits =
        number != nullptr && number->scale == 0 && number->unscaled == static_cast<std::int64_t>(number->unscaled);
    return fits ? std::optional(number->unscaled) : std::nullopt;
  }
};

}  // namespace firn::detail
