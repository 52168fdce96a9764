#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include <firn/core/option_table.hpp>
#include <firn/firn.hpp>

#include "support/refusals.hpp"

// Results as short strings, so that a test's expectation is one literal.
namespace firn::testing {

/// `a NUMBER(1,0), b TEXT`
inline std::string columns_text(const schema& columns) {
  std::vector<std::string> parts;
  for (const field& f : columns)
    parts.push_back(fmt::format("{} {}{}", f.name, type_name(f), f.nullable ? "" : " NOT NULL"));
  return detail::joined(parts, ", ");
}

/// `1|x;2|NULL;`
inline std::string rows_text(const batch& rows) {
  std::string text;
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t i = 0; i < rows.columns.size(); ++i)
      text += (i == 0 ? "" : "|") + to_string(rows.columns[i].at(row));
    text += ';';
  }
  return text;
}

inline std::string rows_text(const snapshot& table) {
  std::string text;
  for (const batch& rows : table.batches()) text += rows_text(rows);
  return text;
}

inline std::string table_text(const snapshot& table) { return columns_text(table.schema()) + ": " + rows_text(table); }

inline std::string lines_of(const auto& items) {
  std::string text;
  for (const auto& item : items) text += to_string(item) + '\n';
  return text;
}

/// From `KEY=VALUE` words, as on the command line.
inline options with(const std::vector<std::string_view>& settings) {
  options opts;
  for (const std::string_view setting : settings) {
    set_option(opts, setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
  }
  return opts;
}

struct text_sink {
  void begin(const schema& columns) { text = columns_text(columns) + ": "; }
  void write(const batch& rows) { text += rows_text(rows); }
  void commit() { committed = true; }
  void abort() { text.clear(); }

  std::string text;
  bool committed = false;
};

}  // namespace firn::testing
