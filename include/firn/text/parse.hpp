#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/text/number.hpp>
#include <firn/text/real.hpp>
#include <firn/text/rule_options.hpp>
#include <firn/text/typed_text.hpp>

// From text to a value of a known type. Each function returns NULL for a text that the type does not take.
namespace firn::detail {

template <class T>
value value_or_null(const std::optional<T>& item) {
  return item ? value(*item) : value();
}

inline value parse_number(std::string_view text, const type& as, spelling how, const rule_options& opts) {
  if (as.kind == kind::real && is_non_finite(text)) return nearest_double(text);
  const auto amount = read_amount(text, mark_of(how), opts);
  if (!amount) return {};
  const written_number& number = amount->number;
  if (as.kind == kind::real) return real_holds(number) ? value(nearest_double(number)) : value();
  if (as.kind == kind::bigint) return value_or_null(to_bigint(number));
  const auto unscaled = to_unscaled(number, as.precision, as.scale);
  return unscaled ? value(decimal{*unscaled, as.scale}) : value();
}

inline value parse_moment(std::string_view text, kind as, spelling how, const rule_options& opts) {
  const auto moment = read_moment_for(text, as, opts);
  const auto local = moment ? local_time_as(*moment, as, how) : std::nullopt;
  if (!local) return {};
  if (as == kind::date) return date_of(*local);
  return moment->offset_minutes ? value(to_zoned(*local, *moment->offset_minutes)) : value(*local);
}

inline value parse_binary(std::string_view text, binary_format format) {
  binary result;
  return read_binary(text, format, [&](char byte) { result.bytes += byte; }) ? value(std::move(result)) : value();
}

/// For any type but the nested ones.
inline value parse_as(std::string_view text, const type& as, spelling how = spelling::none,
                      const rule_options& opts = {}) {
  switch (as.kind) {
    case kind::boolean: return value_or_null(read_any_boolean(trimmed(text), opts));
    case kind::number:
    case kind::bigint:
    case kind::real: return parse_number(trimmed(text), as, how, opts);
    case kind::date:
    case kind::timestamp_ntz:
    case kind::timestamp_tz: return parse_moment(trimmed(text), as.kind, how, opts);
    case kind::time: return value_or_null(read_time(trimmed(text), opts));
    case kind::text: return std::string(text);
    case kind::binary: return parse_binary(text, opts.binary_format);
    default: return {};
  }
}

}  // namespace firn::detail
