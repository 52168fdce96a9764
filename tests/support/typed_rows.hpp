#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/read/reader.hpp>

namespace support {

inline std::vector<firn::batch> batches_of(firn::batch_reader& reader) {
  std::vector<firn::batch> result;
  for (std::size_t part = 0; part < reader.parts(); ++part) {
    reader.read(part, [&](const firn::batch& rows) { result.push_back(rows); });
  }
  return result;
}

/// One line a row, with `|` between its values.
inline std::string printed_rows(firn::batch_reader& reader) {
  std::string text;
  for (const firn::batch& rows : batches_of(reader)) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (const firn::column& values : rows.columns) text += firn::to_string(values.at(row)) + '|';
      text.back() = '\n';
    }
  }
  return text;
}

}  // namespace support
