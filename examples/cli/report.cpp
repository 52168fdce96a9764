#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <variant>

#include <firn/column/builder.hpp>
#include <firn/column/variant.hpp>
#include <firn/write/jsonl.hpp>
#include <firn/write/screen_table.hpp>
#include <firn/write/text_table.hpp>

#include "text.hpp"

namespace cli {
namespace {

/// Counts stay numbers, so that they align on the right.
firn::column column_at(const std::vector<named_values>& rows, std::size_t index) {
  const auto is_absent = [](const firn::value& v) { return v == firn::value{} || v == firn::value{std::string()}; };
  const bool counts = std::all_of(rows.begin(), rows.end(), [&](const named_values& row) {
    return row[index].second == firn::value{} || std::holds_alternative<std::int64_t>(row[index].second);
  });
  firn::column_builder builder(counts ? firn::type::bigint() : firn::type::text());
  for (const named_values& row : rows) {
    const firn::value& item = row[index].second;
    if (is_absent(item)) {
      builder.append_null();
    } else {
      builder.append(counts ? item : firn::value{firn::to_string(item)});
    }
  }
  return builder.finish();
}

}  // namespace

std::string json_object(const named_values& members) {
  std::string text;
  for (const auto& [name, item] : members) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", firn::to_json(name), firn::to_json(item));
  }
  return '{' + text + '}';
}

std::string report::json() const {
  std::string text = "[";
  for (const named_values& row : rows) text += (text.size() == 1 ? "\n  " : ",\n  ") + json_object(row);
  return text + (rows.empty() ? "]" : "\n]");
}

std::string report::table(std::string_view names, std::optional<std::size_t> most_rows) const {
  if (rows.empty()) return {};
  const auto shown = words_of(names);
  firn::schema columns;
  firn::batch cells{.rows = rows.size()};
  for (std::size_t i = 0; i < rows.front().size(); ++i) {
    const std::string& name = rows.front()[i].first;
    if (!shown.empty() && std::find(shown.begin(), shown.end(), name) == shown.end()) continue;
    cells.columns.push_back(column_at(rows, i));
    columns.fields.push_back({name, cells.columns.back().type()});
  }
  std::string text;
  const auto fill = [&](auto writer) {
    writer.begin(columns);
    writer.write(cells);
    writer.commit();
  };
  auto target = std::make_unique<firn::string_sink>(text);
  if (most_rows) {
    fill(firn::screen_table_writer(
        std::move(target), {.width = std::string::npos, .rows = *most_rows, .null_text = "", .show_types = false}));
  } else {
    fill(firn::text_table_writer(std::move(target), {.null_text = "", .show_types = false}));
  }
  return text;
}

named_values described(const firn::load_record& load) {
  const firn::diagnostic first = load.errors.empty() ? firn::diagnostic{} : load.errors.front();
  return {{"file", load.file},
          {"status", to_string(load.status)},
          {"rows_parsed", count_value(load.rows_parsed)},
          {"rows_loaded", count_value(load.rows_loaded)},
          {"errors_seen", count_value(load.errors_seen)},
          {"first_error", unless_empty(first.cause)},
          {"first_error_line", unless_zero(first.line)},
          {"first_error_column_name", unless_empty(first.column)},
          {"time", load.time == firn::timestamp{} ? firn::value{} : firn::zoned_timestamp{load.time}}};
}

named_values described(const firn::schema_change& change) {
  constexpr std::array kinds{"ADD_COLUMN",  "DROP_NOT_NULL", "WIDEN", "ADD_FIELD",
                             "DROP_COLUMN", "RENAME_COLUMN", "RETYPE"};
  const bool adds = change.kind == firn::change_kind::add_column;
  const bool drops = change.kind == firn::change_kind::drop_column;
  const bool renames = change.kind == firn::change_kind::rename_column;
  return {{"change", std::string(kinds.at(static_cast<std::size_t>(change.kind)))},
          {"column_name", drops ? change.before.name : change.after.name},
          {"old_name", renames ? change.before.name : firn::value{}},
          {"old_type", adds ? firn::value{} : type_name(change.before)},
          {"type", drops ? firn::value{} : type_name(change.after)},
          {"file", unless_empty(change.file)},
          {"time", change.time == firn::timestamp{} ? firn::value{} : firn::zoned_timestamp{change.time}}};
}

named_values described(const firn::diagnostic& problem) {
  return {{"file", unless_empty(problem.file)},
          {"line", unless_zero(problem.line)},
          {"row", unless_zero(problem.row)},
          {"byte_offset", problem.byte_offset ? count_value(*problem.byte_offset) : firn::value{}},
          {"column_name", unless_empty(problem.column)},
          {"error", problem.cause},
          {"remedy", unless_empty(problem.remedy)},
          {"rejected_record", unless_empty(problem.record)}};
}

}  // namespace cli
