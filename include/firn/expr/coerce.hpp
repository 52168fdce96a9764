#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <firn/core/binary_io.hpp>
#include <firn/expr/evaluate.hpp>
#include <firn/expr/functions/arithmetic.hpp>
#include <firn/expr/parameters.hpp>
#include <firn/expr/sql_text.hpp>

// The casts that are made without being asked for. Text becomes a number or a date only if it is a constant.
namespace firn::detail {

/// Marks a node as bound, and computes it now if it is constant.
inline term finished(expr_node node) {
  node.bound = true;
  node.alias.reset();
  const bool constant =
      std::all_of(node.arguments.begin(), node.arguments.end(), [](const term& t) { return t->folded; });
  if (node.form == expr_form::literal) {
    node.folded = std::make_shared<const column>(one_row(node.type, node.constant));
  } else if (constant && !node.user && node.form != expr_form::aggregate && !node.over) {
    try {
      node.folded = std::make_shared<const column>(evaluate_lazily(node, {batch{.rows = 1}}));
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): it fails again if a row ever comes to it.
    }
  }
  return make_term(std::move(node));
}

inline term constant_term(const value& item, const type& of) { return finished({.type = of, .constant = item}); }

inline term cast_term(const term& from, const type& to, expr_form form = expr_form::cast) {
  if (from->type == to) return from;
  if (!is_well_formed(to) || to.kind == kind::unknown)
    throw_usage("there is no such type", "NUMBER(p,s) needs s <= p <= 38");
  if (!is_castable(from->type.kind, to.kind)) {
    throw_usage(fmt::format("{} is {}, which cannot be cast to {}", brief_text(from), from->type, to));
  }
  return finished({.form = form, .arguments = {from}, .type = to, .inferred = from->inferred});
}

/// One that the user wrote, whose type is therefore not inferred.
inline term written_cast(const term& from, const type& to, expr_form form) {
  term cast = cast_term(from, to, form);
  if (!cast->inferred) return cast;
  auto copy = std::make_shared<expr_node>(*cast);
  copy->inferred = false;
  return copy;
}

inline bool is_text_constant(const term& t) { return t->folded && t->type.kind == kind::text; }

/// A constant text as a value of the kind `to`, with all its digits.
inline term read_constant(const term& text, type to) {
  if (is_exact_number(to.kind) && !text->folded->is_null(0)) {
    const auto number = split_plain_number(trimmed(text->folded->get<std::string_view>(0)));
    const bool plain = number && !number->has_exponent && number->fraction.size() <= type::max_precision;
    to = plain ? capped_number(number->whole_digits, static_cast<int>(number->fraction.size())) : type::real();
  }
  if (to.kind == kind::date) {
    const auto moment = moment_of(text->folded->at(0));
    if (moment && time_of(local_time(*moment)).nanos != 0) to = type::timestamp_ntz();
  }
  const column read = convert(*text->folded, to, true);
  if (read.is_null(0) && !text->folded->is_null(0)) throw_usage(fmt::format("{} is no {}", brief_text(text), to));
  return constant_term(read.at(0), to);
}

/// The type that holds the values of both.
inline std::optional<type> common_type(const type& a, const type& b) {
  if (a == b || b.kind == kind::unknown) return a;
  if (a.kind == kind::unknown) return b;
  if (is_exact_number(a.kind) && is_exact_number(b.kind)) {
    return capped_number(std::max(whole_digits(a), whole_digits(b)), std::max(a.scale, b.scale));
  }
  if (a.kind == b.kind) return type{a.kind};
  if (is_numeric(a.kind) && is_numeric(b.kind)) return type::real();
  if (is_moment(a.kind) && is_moment(b.kind)) return type{std::max(a.kind, b.kind)};
  if (a.kind == kind::variant || b.kind == kind::variant || (is_nested(a.kind) && is_nested(b.kind)))
    return type::variant();
  return std::nullopt;
}

[[noreturn]] inline void throw_mismatch(std::string_view what, const term& a, const term& b) {
  throw_usage(fmt::format("{} cannot mix {}, which is {}, with {}, which is {}", what, brief_text(a), a->type,
                          brief_text(b), b->type),
              "cast one of them");
}

/// Casts all to one type. A VARIANT takes the type of any text, date or truth beside it.
inline void unify(std::string_view what, const std::vector<term*>& items) {
  type common;
  const term* reason = items.front();
  const auto rank = [](const term& t) { return is_text_constant(t) ? 1 : (t->type.kind == kind::variant ? 2 : 0); };
  for (const int turn : {0, 1, 2}) {
    for (term* item : items) {
      if (rank(*item) != turn) continue;
      const bool adapts = common.kind != kind::unknown && common.kind != kind::text && !is_nested(common.kind);
      if (turn == 1 && adapts) *item = read_constant(*item, common);
      if (turn == 2 && (common.kind == kind::text || (adapts && !is_numeric(common.kind)))) continue;
      const auto both_types = common_type(common, (*item)->type);
      if (!both_types) throw_mismatch(what, *reason, *item);
      if (common.kind == kind::unknown) reason = item;
      common = *both_types;
    }
  }
  for (term* item : items) *item = cast_term(*item, common);
}

/// Exact numbers are compared as they are, with each other and with a VARIANT.
inline void make_comparable(std::string_view what, term& a, term& b) {
  if (is_text_constant(a) && is_exact_number(b->type.kind)) a = read_constant(a, b->type);
  if (is_text_constant(b) && is_exact_number(a->type.kind)) b = read_constant(b, a->type);
  const auto stays = [](kind x, kind y) {
    return (is_exact_number(x) && is_exact_number(y)) || (x == kind::variant && is_numeric(y));
  };
  if (!stays(a->type.kind, b->type.kind) && !stays(b->type.kind, a->type.kind)) unify(what, {&a, &b});
}

/// The argument as a parameter of `builtin::parameters` takes it.
inline term coerced(const term& argument, arg parameter, std::string_view what) {
  const kind given = argument->type.kind;
  if (parameter == arg::any || (parameter == arg::text && given == kind::text) ||
      (parameter == arg::number && is_numeric(given)) ||
      (parameter == arg::moment && (is_moment(given) || given == kind::time))) {
    return argument;
  }
  if (parameter == arg::text && given == kind::binary)
    throw_usage(fmt::format("{} needs text, but {} is BINARY", what, brief_text(argument)),
                "cast it to get its digits");
  if (parameter == arg::text_or_binary && given == kind::binary) return argument;
  if (parameter == arg::text || parameter == arg::text_or_binary) return cast_term(argument, type::text());
  if (parameter == arg::variant) return is_nested(given) ? argument : cast_term(argument, type::variant());
  type to = parameter == arg::whole ? type::bigint() : type::real();
  if (parameter == arg::boolean) to = type::boolean();
  if (parameter == arg::moment) to = type::timestamp_ntz();
  if (parameter == arg::number && given == kind::unknown) return cast_term(argument, type::number(1));
  if (is_text_constant(argument)) {
    const type narrowest = parameter == arg::number ? type::bigint() : (parameter == arg::moment ? type::date() : to);
    return coerced(read_constant(argument, narrowest), parameter, what);
  }
  if (given == to.kind || given == kind::unknown || given == kind::variant ||
      (is_numeric(given) && is_numeric(to.kind))) {
    return cast_term(argument, to);
  }
  const std::string_view wanted =
      parameter == arg::boolean ? "a BOOLEAN" : (parameter == arg::moment ? "a date or time" : "a number");
  throw_usage(fmt::format("{} needs {}, but {} is {}", what, wanted, brief_text(argument), argument->type), "cast it");
}

inline void check_argument_count(std::string_view name, std::size_t given, std::size_t least, std::size_t most) {
  if (given >= least && given <= most) return;
  const std::string_view bound = least == most ? "" : (given < least ? "at least " : "at most ");
  const std::size_t count = given < least ? least : most;
  throw_usage(fmt::format("{} takes {}{}, not {}", name, bound, counted(count, "argument"), given));
}

}  // namespace firn::detail
