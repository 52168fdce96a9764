#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <string>
#include <vector>

#include <firn/core/ascii.hpp>

#include "support/csv_file.hpp"

// What the CSV reader makes of a text, in one line.
namespace firn::testing {

/// The names, then each row: fields between `|`, `~` for NULL and `!` for a refused row.
inline std::string shown(const csv_file& file) {
  std::string text = detail::joined(file.layout().names, "|");
  for (const auto& record : file.records()) {
    std::vector<std::string> fields;
    for (const auto& field : record.fields) fields.push_back(field.value_or("~"));
    text += " / " + (record.problem.empty() ? detail::joined(fields, "|") : "!");
  }
  return text;
}

/// Also checks that the detected options can be passed back, and that it does not matter where blocks end.
inline std::string read_csv(const std::string& text, const options& opts = {}) {
  const csv_file file(text, opts);
  CHECK(shown(csv_file(text, file.passed_back())) == shown(file));
  for (std::size_t step = 1; step < text.size() && text.size() < 1000; ++step) {
    if (file.records(step) != file.records()) FAIL("blocks of ", step, " bytes give other rows for ", text);
  }
  return shown(file);
}

/// The options that the notes on the top of the file name.
inline std::string noted(const std::string& text, const options& opts = {}) {
  const csv_file file(text, opts);
  std::vector<std::string> names;
  for (const auto& note : file.layout().notes) names.push_back(note.option);
  return detail::joined(names, " ");
}

}  // namespace firn::testing
