#pragma once

#include <firn/lattice/lattice.hpp>
#include <firn/lattice/rules/boolean.hpp>
#include <firn/lattice/rules/date_time.hpp>
#include <firn/lattice/rules/number.hpp>
#include <firn/lattice/rules/time.hpp>

namespace firn::lattice {

/// The default: each column gets the narrowest type that holds every one of its values unchanged.
/// Numbers come last, so that a given `DATE_FORMAT` such as `YYYYMMDD` wins.
struct lossless : of<rule::boolean, rule::date_time, rule::time, rule::number> {};

/// What data frames want: BIGINT and REAL in place of NUMBER.
struct machine : of<rule::boolean, rule::date_time, rule::time, rule::machine_number> {};

/// No rules: every value stays as written.
struct text : with_traits<lattice_traits{.forgiving = false, .mixed_as_text = true}> {};

}  // namespace firn::lattice
