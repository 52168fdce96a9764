#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <firn/core/options.hpp>
#include <firn/expr/functions/moment.hpp>
#include <firn/expr/functions/text.hpp>

// Casts that need more than a type. Only SQL calls them, by names that no query can write.
namespace firn::detail {

/// Of a value, the `n` of `VARCHAR(n)`, `BINARY(n)`, `TIME(n)` or `TIMESTAMP(n)`, and whether a misfit gives NULL.
inline value within_size(const call_row& in) {
  const kind of = in.kind_of(0);
  if (has_offsets(of)) {
    const auto length = of == kind::text ? letter_count(in.text(0)) : static_cast<std::int64_t>(in.text(0).size());
    if (length <= in.whole(1)) return in.at(0);
    if (in.at(2) == value(true)) return {};
    throw_data(fmt::format("'{}' is longer than the cast's length of {}", shortened(to_string(in.at(0))), in.whole(1)),
               "LEFT cuts a text, and TRY_CAST gives NULL for such values");
  }
  const zoned_timestamp moment = moment_argument(in, 0);
  const time_unit step{{}, 0, static_cast<std::int64_t>(power_of_ten(9 - static_cast<int>(in.whole(1))))};
  return moment_as({truncated(moment.utc, step), moment.offset_minutes}, of);
}

/// Of a text, a NULL of the wanted type, and a `spelling`: reads it as inference does.
inline value parse_as_inferred(const call_row& in) {
  if (in.is_null(0) || is_marker(in.text(0), default_markers)) return {};
  const auto how = static_cast<spelling>(in.whole(2));
  value read = parse_as(in.text(0), in.call.type, how == spelling::assumed_comma ? spelling::decimal_comma : how,
                        {.epochs = true});
  if (!is_null(read)) return read;
  throw error({.cause = fmt::format("'{}' does not fit {}", shortened(in.text(0)), in.call.type),
               .value = std::string(in.text(0)),
               .remedy = "convert it with a function such as TO_DATE or TO_NUMBER"});
}

inline std::span<const builtin> cast_functions() {
  static constexpr auto table = std::to_array<builtin>({
      {"WITHIN SIZE", takes(arg::any, arg::whole, arg::boolean), gives_first, within_size},
      {"AS INFERRED", takes(arg::text, arg::any, arg::whole), [](const terms& a) { return a[1]->type; },
       parse_as_inferred, "", true},
  });
  return table;
}

}  // namespace firn::detail
