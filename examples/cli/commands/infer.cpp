#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <firn/infer/ddl.hpp>
#include <firn/infer/profile_file.hpp>
#include <firn/io/output.hpp>

#include "../profiles.hpp"
#include "../report.hpp"
#include "../session.hpp"

namespace cli {
namespace {

/// `orders` for `in/orders.csv.gz` and for `orders/`, and `t` where a path has no such name.
std::string name_after(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  path = path.substr(path.rfind('/') + 1);
  path = path.substr(0, path.find_first_of(".*?["));
  return path.empty() || path == "-" ? "t" : std::string(path);
}

std::string definition(const session& job, const firn::profile& found, std::string_view kind) {
  firn::ddl_options opts{.headroom = job.options.headroom,
                         .name = job.given.value("name").value_or(name_after(job.given.operands.front()))};
  for (const firn::column_profile& column : found.columns()) opts.expressions.push_back(column.expression);
  const std::string text = firn::ddl(found.schema(), firn::parse_ddl_kind(kind), opts);
  return text.ends_with('\n') ? text : text + '\n';
}

std::string why(const firn::column_profile& column) {
  if (column.field.declared) return "it was declared";
  if (!column.forced_by) return column.values == 0 ? "no value was looked at" : "all its values";
  const std::string forced = to_string(*column.forced_by);
  return column.earlier ? fmt::format("{}, after {} had made it {}", forced, *column.earlier, column.earlier->type)
                        : forced;
}

report explanation(const firn::profile& found) {
  report all;
  for (const firn::column_profile& column : found.columns()) {
    all.rows.push_back({{"column", column.field.name},
                        {"type", type_name(column.field)},
                        {"values", count_value(column.values)},
                        {"nulls", count_value(column.nulls)},
                        {"markers", count_value(column.markers)},
                        {"because of", why(column)}});
  }
  return all;
}

report as_infer_schema(const firn::profile& found, bool explain) {
  report all;
  for (const firn::column_profile& column : found.columns()) {
    named_values row{{"COLUMN_NAME", column.field.name},
                     {"TYPE", type_name(column.field)},
                     {"NULLABLE", column.field.nullable},
                     {"EXPRESSION", column.expression},
                     {"FILENAMES", fmt::format("{}", fmt::join(column.files, ", "))},
                     {"ORDER_ID", count_value(all.rows.size())}};
    if (const firn::witness forced = column.forced_by.value_or(firn::witness{}); explain) {
      row.insert(row.end(), {{"VALUES", count_value(column.values)},
                             {"NULLS", count_value(column.nulls)},
                             {"MARKERS", count_value(column.markers)},
                             {"FORCED_BY", column.forced_by ? forced.value : firn::value{}},
                             {"FORCED_IN", unless_empty(forced.file)},
                             {"FORCED_AT_LINE", unless_zero(forced.line)}});
    }
    all.rows.push_back(std::move(row));
  }
  return all;
}

std::string result_text(const session& job, const firn::profile& found) {
  if (const auto kind = job.given.value("ddl")) return definition(job, found, *kind);
  if (job.wants_json()) return as_infer_schema(found, job.given.has("explain")).json() + '\n';
  return job.given.has("explain") ? explanation(found).table() : to_string(found.schema());
}

}  // namespace

int run_infer(session& job) {
  if (job.given.has("ddl") && (job.given.has("explain") || job.wants_json())) {
    refuse_usage("--ddl goes with neither --explain nor --json");
  }
  const auto saved_path = job.given.value("profile");
  if (saved_path == "-" && terminal_width(STDOUT_FILENO))
    refuse_usage("a profile is not for a terminal", "name a file, or pipe it");
  if (saved_path) job.stop_on_signals();
  // Uncompressed whatever its name, or it would not be recognised.
  const auto saved = saved_path ? firn::create_file(*saved_path, {.compression = "NONE"}, job.ctx) : nullptr;
  const firn::profile found = profile_of(job, job.given.operands, !job.given.has("lattice"));
  if (saved) {
    saved->write(firn::save_profile(found));
    saved->finish();
  }
  if (saved_path != "-") job.out.print(result_text(job, found));
  return exit_done;
}

}  // namespace cli
