#pragma once

#include <array>
#include <span>

#include <firn/core/entry_point.hpp>
#include <firn/expr/builtin.hpp>

#ifdef FIRN_DEFINES_QUERIES
#include <firn/expr/functions/cast.hpp>
#include <firn/expr/functions/container.hpp>
#include <firn/expr/functions/letters.hpp>
#include <firn/expr/functions/moment.hpp>
#include <firn/expr/functions/nested.hpp>
#include <firn/expr/functions/number.hpp>
#include <firn/expr/functions/pattern.hpp>
#include <firn/expr/functions/text.hpp>
#endif

namespace firn::detail {

/// The scalar functions, in one table for each area.
FIRN_QUERY_ENTRY_POINT std::span<const std::span<const builtin>> builtin_tables();

#ifdef FIRN_DEFINES_QUERIES

std::span<const std::span<const builtin>> builtin_tables() {
  static const std::array tables{number_functions(), text_functions(),    moment_functions(),    nested_functions(),
                                 letter_functions(), pattern_functions(), container_functions(), cast_functions()};
  return tables;
}

#endif

}  // namespace firn::detail
