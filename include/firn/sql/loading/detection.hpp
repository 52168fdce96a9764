#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/records.hpp>
#include <firn/iceberg.hpp>
#include <firn/sql/catalog/columns.hpp>
#include <firn/sql/loading/transfer.hpp>

// What queries learn of staged files: INFER_SCHEMA, GENERATE_COLUMN_DESCRIPTION and `FROM @stage`.
namespace firn::detail::sql {

/// A table function's arguments. Those without a name take the `positional` ones. NULL is as if it were not given.
inline setting_list settings_of(const table_call& call, const std::vector<std::string_view>& positional = {}) {
  setting_list all;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const call_argument& given = call.arguments[i];
    if (given.name.empty() && i >= positional.size()) {
      throw_at(given.at, fmt::format("this argument of {} needs a name", call.name.last().text), "write NAME => value");
    }
    setting list{.form = setting_form::list};
    for (const value& item : given.values) {
      if (!is_null(item)) list.items.push_back({.form = setting_form::string, .text = to_string(item)});
    }
    if (list.items.empty()) continue;
    setting& added = all.emplace_back(list.items.size() == 1 ? list.items.front() : list);
    added.key = given.name.empty() ? positional[i] : given.name;
    added.at = added.value_at = given.at;
  }
  return all;
}

inline const setting& required(const setting_list& all, std::string_view key, const table_call& call) {
  if (const setting* given = find_setting(all, key)) return *given;
  throw_at(call.name.at(), fmt::format("{} needs the argument {}", call.name.last().text, key));
}

/// The format's options, and then those of `given` but the keys that the caller reads itself.
inline options reading_options(const session_state& session, const location& where, const setting_list& given,
                               std::string_view own_keys, std::string_view matching = {}) {
  options opts = format_options(where.format(session, given));
  if (session.rules.matching_choice.choose != nullptr) opts.matching = matching;
  for (const setting& one : given) {
    if (one.key != "FILE_FORMAT" && !is_among(one.key, own_keys)) apply(one, opts);
  }
  return opts;
}

/// With a space after a NUMBER's comma, as Snowflake has it here.
inline std::string inferred_type(const field& column, bool for_iceberg, const options& opts) {
  if (for_iceberg) return upper_case(firn::iceberg::type_name(column, opts));
  std::string text = type_name(column);
  if (column.type.kind == kind::number && column.type.extension().empty()) text.insert(text.find(',') + 1, " ");
  return text;
}

inline frame infer_schema(session_state& session, const table_call& call) {
  const setting_list given = settings_of(call);
  const setting& staged = required(given, "LOCATION", call);
  const place& format_at = required(given, "FILE_FORMAT", call).at;
  const std::string wanted = upper_case(text_of(given, "KIND"));
  if (!wanted.empty() && !is_among(wanted, " STANDARD ICEBERG ")) {
    throw_at(find_setting(given, "KIND")->at, "KIND is 'STANDARD' or 'ICEBERG'");
  }
  const location where = locate(session, stage_in(text_of(staged), staged.at));
  options opts = reading_options(session, where, given, " LOCATION KIND ",
                                 flag_of(given, "IGNORE_CASE", false) ? "ignore_case" : "exact");
  if (opts.type == "XML") throw_unsupported(format_at, "INFER_SCHEMA on XML", "load it into a VARIANT column");
  const std::vector<input> files = files_to_read(session, where, opts);
  const profile found = infer_files(session.rules, files, opts, session.ctx);
  for (diagnostic& note : found.notes()) session.notes.push_back(std::move(note));
  session.inferred = found.schema().fields;
  std::erase_if(session.inferred, [](const field& each) { return each.spelling == spelling::none; });
  std::vector<result_row> rows;
  for (column_profile& column :
       opts.type == "CSV" && found.rows() == 0 ? std::vector<column_profile>() : found.columns()) {
    const std::string type = inferred_type(column.field, wanted == "ICEBERG", opts);
    column.expression.replace(column.expression.size() - type_name(column.field).size(), std::string::npos, type);
    for (std::string& file : column.files) file = where.path_of(file);
    rows.push_back({column.field.name, type, column.field.nullable, column.expression,
                    path_value(joined(column.files, ", ")), number_value(rows.size())});
  }
  return result_of("COLUMN_NAME, TYPE, NULLABLE:B, EXPRESSION, FILENAMES, ORDER_ID:N", rows);
}

inline std::string column_description(const nested_view& item, std::string_view of) {
  const auto member = [&](std::string_view key) {
    const value found = template_member(item, key);
    if (is_null(found)) throw_data(fmt::format("the item {} has no {}", shortened(to_string(item)), key));
    return to_string(found);
  };
  std::string name = double_quoted(member("COLUMN_NAME"));
  if (of == "VIEW") return name;
  if (of == "EXTERNAL_TABLE") return fmt::format("{} {} AS ({})", name, member("TYPE"), member("EXPRESSION"));
  return fmt::format("{} {}{}", name, member("TYPE"),
                     equals_ignoring_case(member("NULLABLE"), "false") ? " NOT NULL" : "");
}

inline value column_descriptions_of(std::span<const value> given) {
  const auto* array = std::get_if<nested>(given.data());
  if (array == nullptr || is_null(given[1])) return {};
  const std::string of = upper_case(to_string(given[1]));
  if (of != "TABLE" && of != "EXTERNAL_TABLE" && of != "VIEW") {
    throw_usage(fmt::format("there is no column description for '{}'", shortened(to_string(given[1]))),
                "write 'table', 'external_table' or 'view'");
  }
  const nested_view items(*array);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < items.size(); ++i) texts.push_back(column_description(items.element(i).value(), of));
  return joined(texts, of == "VIEW" ? " ,\n" : ",\n");
}

inline expr generate_column_description(session_state& /*session*/, const std::vector<expr>& arguments) {
  return scalar_function("GENERATE_COLUMN_DESCRIPTION", {type::array(), type::text()}, type::text(),
                         column_descriptions_of)
      .call(arguments);
}

inline frame stage_frame(session_state& session, const stage_path& stage, const setting_list& given,
                         std::size_t last_position) {
  const location where = locate(session, stage);
  require_known(given, " FILE_FORMAT PATTERN FILES ", "a stage in a query");
  options opts = reading_options(session, where, given, {});
  std::vector<input> files = files_to_read(session, where, opts);
  if (last_position == 0) last_position = file_records::width_of(session.rules, files, opts, session.ctx);
  return file_records(session.rules, opts, last_position).rows_of(std::move(files), session.ctx);
}

}  // namespace firn::detail::sql
