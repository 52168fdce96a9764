#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <firn/infer/block_check.hpp>
#include <firn/lattice/convert.hpp>

namespace firn::detail {

/// One column of a block, and how it is to be read.
struct conversion {
  cells from;
  candidate as;
  const cell_rules* rules;
};

inline std::vector<column> convert_block(std::span<const conversion> wanted, std::size_t rows, arena& memory) {
  std::vector<column_converter> converters;
  converters.reserve(wanted.size());
  for (const conversion& own : wanted) converters.emplace_back(own.from, own.as, *own.rules, memory);
  std::vector<std::size_t> cursors(wanted.size());
  for (std::size_t row = 0; row < rows;) {
    row += tile_rows;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::size_t from = cursors[i];
      cursors[i] = cells_before_row(wanted[i].from, from, row);
      converters[i].convert({from, cursors[i]});
    }
  }
  std::vector<column> columns;
  columns.reserve(wanted.size());
  for (column_converter& converter : converters) columns.push_back(converter.finish(rows));
  return columns;
}

/// Whether values converted as `used` are what `wanted` would have made of them, once they are widened.
inline bool stands_for(const candidate& used, const candidate& wanted) {
  if (is_unknown(used.type)) return used.type == type::unknown() || wanted.type.kind != kind::variant;
  if (used.spelling != spelling::none && used.spelling != wanted.spelling) return false;
  if (used.type == type::date() && wanted.type == type::timestamp_ntz()) return true;
  if (is_nested(used.type.kind) && wanted.type == type::variant()) return true;
  return used.type.kind == wanted.type.kind && joined_type(used.type, wanted.type) == wanted.type;
}

}  // namespace firn::detail
