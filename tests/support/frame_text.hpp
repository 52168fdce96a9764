#pragma once

#include <string>
#include <vector>

#include <firn/frame.hpp>

namespace frame_text {

/// A line for each row, with `|` between its values.
inline std::vector<std::string> text_of(const firn::frame& rows) {
  std::vector<std::string> result;
  for (const firn::frame::row& row : rows.collect()) {
    std::vector<std::string> values;
    for (const firn::value& item : row) values.push_back(firn::to_string(item));
    result.push_back(firn::detail::joined(values, "|"));
  }
  return result;
}

}  // namespace frame_text
