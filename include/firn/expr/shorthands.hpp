#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numbers>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/clock.hpp>
#include <firn/expr/coerce.hpp>
#include <firn/expr/expr.hpp>
#include <firn/expr/functions/moment.hpp>

// Functions that are other functions in disguise. Each turns bound arguments into an expression that is bound next.
namespace firn::detail {

struct shorthand {
  std::string_view names;  ///< Each between spaces.
  std::size_t least;
  std::size_t most;
  /// Null leaves the call as it is.
  term (*expand)(const std::string& name, const terms& arguments);
};

inline std::string own_function_name(const std::string& name) {
  static constexpr auto synonyms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"!=", "<>"},
       {"MOD", "%"},
       {"POW", "POWER"},
       {"CEILING", "CEIL"},
       {"TRUNCATE", "TRUNC"},
       {"LEN", "LENGTH"},
       {"SUBSTRING", "SUBSTR"},
       {"CHARINDEX", "POSITION"},
       {"NVL", "COALESCE"},
       {"IFNULL", "COALESCE"},
       {"TIMEADD", "DATEADD"},
       {"TIMESTAMPADD", "DATEADD"},
       {"TIMEDIFF", "DATEDIFF"},
       {"TIMESTAMPDIFF", "DATEDIFF"},
       {"EXTRACT", "DATE_PART"},
       {"TO_VARCHAR", "TO_CHAR"},
       {"DATE", "TO_DATE"},
       {"TO_TIMESTAMP", "TO_TIMESTAMP_NTZ"},
       {"TRY_TO_TIMESTAMP", "TRY_TO_TIMESTAMP_NTZ"},
       {"TO_TIMESTAMP_LTZ", "TO_TIMESTAMP_TZ"},
       {"TRY_TO_TIMESTAMP_LTZ", "TRY_TO_TIMESTAMP_TZ"},
       {"TIME", "TO_TIME"},
       {"CHAR", "CHR"},
       {"RLIKE", "REGEXP_LIKE"},
       {"REGEXP", "REGEXP_LIKE"},
       {"WEEKOFYEAR", "WEEK"},
       {"GETDATE", "CURRENT_TIMESTAMP"},
       {"SYSTIMESTAMP", "CURRENT_TIMESTAMP"},
       {"LOCALTIMESTAMP", "CURRENT_TIMESTAMP"},
       {"LOCALTIME", "CURRENT_TIME"},
       {"DATEFROMPARTS", "DATE_FROM_PARTS"},
       {"TIMEFROMPARTS", "TIME_FROM_PARTS"},
       {"TIMESTAMP_NTZ_FROM_PARTS", "TIMESTAMP_FROM_PARTS"},
       {"TIMESTAMPFROMPARTS", "TIMESTAMP_FROM_PARTS"},
       {"TIMESTAMPNTZFROMPARTS", "TIMESTAMP_FROM_PARTS"},
       {"EQUAL_NULL", "IS NOT DISTINCT FROM"}});
  const auto found =
      std::find_if(synonyms.begin(), synonyms.end(), [&](const auto& pair) { return pair.first == name; });
  return found != synonyms.end() ? std::string(found->second) : name;
}

inline term whole_term(int number) { return literal_term(decimal{number}); }
inline term text_term(std::string_view text) { return literal_term(std::string(text)); }
inline term if_term(const term& condition, const term& a, const term& b) {
  return call_term("CASE", {condition, a, b});
}

inline int small_constant(const terms& arguments, std::size_t index, int if_left_out) {
  if (index >= arguments.size()) return if_left_out;
  const auto number = exact_of(constant_argument(arguments, index, "a precision or scale"));
  if (!number || number->scale != 0 || number->unscaled < 0 || number->unscaled > type::max_precision) {
    throw_usage("a precision or scale is a whole number from 0 to 38");
  }
  return static_cast<int>(number->unscaled);
}

/// TO_DATE, TRY_TO_NUMBER and the like, unless they are given a format.
inline term expand_conversion(const std::string& name, const terms& a) {
  const bool tries = name.starts_with("TRY_");
  const expr_form form = tries ? expr_form::try_cast : expr_form::cast;
  const std::string_view target = std::string_view(name).substr(tries ? 7 : 3);
  const bool has_format = a.size() > 1 && a[1]->type.kind == kind::text;
  const auto plain = [&] { return has_format ? call_term("WITHOUT FORMAT", {a[0], a[1], literal_term(tries)}) : a[0]; };
  if (target == "DOUBLE" && has_format) return make_term({.form = form, .arguments = {plain()}, .type = type::real()});
  if (target == "DOUBLE") check_argument_count(name, a.size(), 1, 1);
  if (target == "NUMBER" || target == "DECIMAL" || target == "NUMERIC") {
    const std::size_t sizes = has_format ? 2 : 1;
    check_argument_count(name, a.size(), 1, sizes + 2);
    return make_term(
        {.form = form,
         .arguments = {plain()},
         .type = type::number(small_constant(a, sizes, type::max_precision), small_constant(a, sizes + 1, 0))});
  }
  if (has_format && target == "CHAR" && a[0]->type.kind == kind::binary) return call_term("BINARY AS TEXT", a);
  if (has_format && target == "CHAR" && is_numeric(a[0]->type.kind))
    throw_usage(fmt::format("TO_CHAR of a {} with a format is not supported", a[0]->type),
                "use ROUND, a cast and LPAD");
  const auto named = std::find(kind_names.begin() + 1, kind_names.end(), target == "CHAR" ? "TEXT" : target);
  const type to{target == "DOUBLE" ? kind::real : static_cast<kind>(named - kind_names.begin())};
  const bool is_automatic = has_format && a[1]->folded && equals_ignoring_case(to_string(a[1]->folded->at(0)), "AUTO");
  if (a.size() == 1 || is_automatic) return cast_term(a[0], to, form);
  if (!is_timestamp(to.kind) || !is_exact_number(a[1]->type.kind) || a.size() > 2) return nullptr;
  const term seconds = call_term("*", {a[0], literal_term(decimal{1, small_constant(a, 1, 0)})});
  return make_term({.form = form, .arguments = {seconds}, .type = to});
}

/// Days are added to a date, and two dates give the days between them.
inline term expand_day_arithmetic(const std::string& name, const terms& a) {
  const bool first = a[0]->type.kind == kind::date;
  const bool second = a[1]->type.kind == kind::date;
  if (first && second && name == "-") return call_term("DATEDIFF", {text_term("DAY"), a[1], a[0]});
  if (first) return call_term("DATEADD", {text_term("DAY"), name == "+" ? a[1] : call_term("NEGATE", {a[1]}), a[0]});
  return second && name == "+" ? call_term("DATEADD", {text_term("DAY"), a[0], a[1]}) : nullptr;
}

inline term expand_in(const std::string& /*name*/, const terms& a) {
  terms tests;
  for (std::size_t i = 1; i < a.size(); ++i) tests.push_back(call_term("=", {a[0], a[i]}));
  return tests.size() > 1 ? call_term("OR", tests) : (tests.empty() ? literal_term(false) : tests.front());
}

inline term expand_same(const std::string& name, const terms& a) {
  const term both_null = call_term("AND", {call_term("IS NULL", {a[0]}), call_term("IS NULL", {a[1]})});
  const term same = call_term("COALESCE", {call_term("=", a), both_null});
  return name == "IS DISTINCT FROM" ? call_term("NOT", {same}) : same;
}

inline term expand_decode(const std::string& /*name*/, const terms& a) {
  terms branches;
  for (std::size_t i = 1; i + 1 < a.size(); i += 2)
    branches.insert(branches.end(), {expand_same("", {a[0], a[i]}), a[i + 1]});
  branches.push_back(a.size() % 2 == 0 ? a.back() : literal_term({}));
  return call_term("CASE", branches);
}

/// The time at which the expression is bound, in UTC.
inline term expand_now(const std::string& name, const terms& /*none*/) {
  const zoned_timestamp moment{now()};
  if (name == "CURRENT_TIMESTAMP") return literal_term(moment);
  return literal_term(
      moment_as(moment, name == "SYSDATE" ? kind::timestamp_ntz : (name == "CURRENT_DATE" ? kind::date : kind::time)));
}

inline term expand_get_path(const std::string& name, const terms& a) {
  const auto path = parse_expr_path(to_string(constant_argument(a, 1, "a path")));
  return path_term(coerced(a[0], arg::variant, name), path);
}

inline term expand_last_day(const std::string& /*name*/, const terms& a) {
  if (a.size() == 1) return nullptr;
  const time_unit& unit = time_unit_named(to_string(constant_argument(a, 1, "a date part")));
  if (unit.months == 0 && unit.name() != "WEEK") throw_usage("LAST_DAY takes YEAR, QUARTER, MONTH or WEEK");
  const term next = call_term("DATEADD", {a[1], whole_term(1), call_term("DATE_TRUNC", {a[1], a[0]})});
  return call_term("TO_DATE", {call_term("DATEADD", {text_term("DAY"), whole_term(-1), next})});
}

/// Of a date and a time, or of the numbers from the year to the second or nanosecond.
inline term expand_timestamp_from_parts(const std::string& name, const terms& a) {
  if (a.size() != 2) check_argument_count(name, a.size(), 6, 7);
  const term day = a.size() == 2 ? call_term("TO_DATE", {a[0]}) : call_term("DATE_FROM_PARTS", {a[0], a[1], a[2]});
  constexpr std::array<std::string_view, 4> units{"HOUR", "MINUTE", "SECOND", "NANOSECOND"};
  term moment = day;
  for (std::size_t i = 0; i < (a.size() == 6 ? 3 : 4); ++i) {
    const term count =
        a.size() == 2 ? call_term("DATE_PART", {text_term(units[i]), call_term("TO_TIME", {a[1]})}) : a[3 + i];
    moment = call_term("DATEADD", {text_term(units[i]), count, moment});
  }
  return moment;
}

inline term expand_type_test(const std::string& name, const terms& a) {
  const std::string_view wanted = std::string_view(name).substr(3);
  terms names{call_term("TYPEOF", a), text_term(wanted)};
  if (wanted == "DOUBLE") names.push_back(text_term("DECIMAL"));
  if (wanted == "DOUBLE" || wanted == "DECIMAL") names.push_back(text_term("INTEGER"));
  return call_term("IN", names);
}

inline std::span<const shorthand> shorthands() {
  using name = const std::string&;
  using in = const terms&;
  static constexpr auto table = std::to_array<shorthand>({
      {" + - ", 2, 2, expand_day_arithmetic},
      {" IN ", 1, max_expr_size, expand_in},
      {" BETWEEN ", 3, 3,
       [](name, in a) { return call_term("AND", {call_term(">=", {a[0], a[1]}), call_term("<=", {a[0], a[2]})}); }},
      {" IS_DISTINCT_FROM IS_NOT_DISTINCT_FROM ", 2, 2, expand_same},
      {" IFF ", 3, 3, [](name, in a) { return call_term("CASE", a); }},
      {" NVL2 ", 3, 3, [](name, in a) { return if_term(call_term("IS NULL", {a[0]}), a[2], a[1]); }},
      {" NULLIF ", 2, 2, [](name, in a) { return if_term(call_term("=", a), literal_term({}), a[0]); }},
      {" ZEROIFNULL ", 1, 1, [](name, in a) { return call_term("COALESCE", {a[0], whole_term(0)}); }},
      {" DIV0 ", 2, 2,
       [](name, in a) { return if_term(call_term("=", {a[1], whole_term(0)}), whole_term(0), call_term("/", a)); }},
      {" DIV0NULL ", 2, 2,
       [](name, in a) { return if_term(call_term("IS NULL", {a[1]}), whole_term(0), call_term("DIV0", a)); }},
      {" NULLIFZERO ", 1, 1, [](name, in a) { return call_term("NULLIF", {a[0], whole_term(0)}); }},
      {" SQUARE ", 1, 1, [](name, in a) { return call_term("POWER", {a[0], whole_term(2)}); }},
      {" PI ", 0, 0, [](name, in) { return literal_term(std::numbers::pi); }},
      {" SPACE ", 1, 1, [](name, in a) { return call_term("REPEAT", {text_term(" "), a[0]}); }},
      {" LENGTH ", 1, 1,
       [](name, in a) { return a[0]->type.kind == kind::binary ? call_term("OCTET_LENGTH", a) : nullptr; }},
      {" TRUNC ", 1, 2,
       [](name, in a) {
         return a.size() == 2 && is_moment(a[0]->type.kind) ? call_term("DATE_TRUNC", {a[1], a[0]}) : nullptr;
       }},
      {" LAST_DAY ", 1, 2, expand_last_day},
      {" TIMESTAMP_FROM_PARTS ", 2, 7, expand_timestamp_from_parts},
      {" IS_VARCHAR IS_BOOLEAN IS_INTEGER IS_DECIMAL IS_DOUBLE ", 1, 1, expand_type_test},
      {" JSON_EXTRACT_PATH_TEXT ", 2, 2,
       [](name, in a) {
         const term whole = is_nested(a[0]->type.kind) ? a[0] : call_term("PARSE_JSON", {a[0]});
         return call_term("TO_CHAR", {call_term("GET_PATH", {whole, a[1]})});
       }},
      {" LOG ", 2, 2, [](name, in a) { return call_term("/", {call_term("LN", {a[1]}), call_term("LN", {a[0]})}); }},
      {" DECODE ", 3, max_expr_size, expand_decode},
      {" GET_PATH ", 2, 2, expand_get_path},
      {" ADD_MONTHS ", 2, 2,
       [](name, in a) {
         const term added = call_term("DATEADD", {text_term("MONTH"), a[1], a[0]});
         const term last = call_term("LAST_DAY", {added});
         const term at_end =
             call_term("=", {call_term("DAY", {a[0]}), call_term("DAY", {call_term("LAST_DAY", {a[0]})})});
         return if_term(
             at_end,
             call_term("DATEADD", {text_term("DAY"), call_term("DATEDIFF", {text_term("DAY"), added, last}), added}),
             added);
       }},
      {" MONTHNAME ", 1, 1, [](name, in a) { return call_term("TO_CHAR", {a[0], text_term("MON")}); }},
      {" YEAR QUARTER MONTH WEEK WEEKISO DAY DAYOFMONTH DAYOFWEEK DAYOFWEEKISO DAYOFYEAR YEAROFWEEK YEAROFWEEKISO HOUR "
       "MINUTE SECOND ",
       1, 1, [](name part, in a) { return call_term("DATE_PART", {text_term(part), a[0]}); }},
      {" CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP SYSDATE ", 0, 0, expand_now},
      {" TO_BOOLEAN TO_VARIANT TO_OBJECT TRY_TO_BOOLEAN ", 1, 1, expand_conversion},
      {" TO_CHAR TO_DATE TO_TIME TO_TIMESTAMP_NTZ TO_TIMESTAMP_TZ TRY_TO_DATE TRY_TO_TIME TRY_TO_TIMESTAMP_NTZ "
       "TRY_TO_TIMESTAMP_TZ TO_BINARY TRY_TO_BINARY TO_DOUBLE TRY_TO_DOUBLE ",
       1, 2, expand_conversion},
      {" TO_NUMBER TO_DECIMAL TO_NUMERIC TRY_TO_NUMBER TRY_TO_DECIMAL TRY_TO_NUMERIC ", 1, 4, expand_conversion},
  });
  return table;
}

inline const shorthand* find_shorthand(std::string name) {
  std::replace(name.begin(), name.end(), ' ', '_');
  name = " " + name + " ";
  for (const shorthand& each : shorthands()) {
    if (each.names.find(name) != std::string_view::npos) return &each;
  }
  return nullptr;
}

/// What the call stands for, or null if it is no shorthand.
inline term expanded(const std::string& name, const terms& arguments) {
  const shorthand* found = find_shorthand(name);
  if (found == nullptr) return nullptr;
  check_argument_count(name, arguments.size(), found->least, found->most);
  return found->expand(name, arguments);
}

}  // namespace firn::detail
