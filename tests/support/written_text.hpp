#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/sink.hpp>
#include <firn/io/bytes.hpp>

namespace support {

using firn::string_sink;
using value_rows = std::vector<std::vector<firn::value>>;

inline firn::batch batch_of(const firn::schema& columns, const value_rows& rows) {
  firn::batch result{.rows = rows.size()};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    firn::column_builder builder(columns[i].type);
    for (const auto& row : rows) builder.append(row[i]);
    result.columns.push_back(builder.finish());
  }
  return result;
}

/// What a sink makes of some rows. `more` follows the byte sink in its constructor.
template <firn::sink Writer, class... More>
std::string written_text(const firn::schema& columns, const value_rows& rows, const More&... more) {
  std::string text;
  Writer writer(std::make_unique<string_sink>(text), more...);
  writer.begin(columns);
  writer.write(batch_of(columns, rows));
  writer.commit();
  return text;
}

}  // namespace support
