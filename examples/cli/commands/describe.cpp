#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstddef>
#include <string>

#include <firn/infer/ddl.hpp>

#include "../report.hpp"
#include "../session.hpp"
#include "../store.hpp"

namespace cli {
namespace {

std::string list_tables(const firn::database& db, bool json) {
  report tables;
  for (const firn::table& each : db.tables()) {
    const firn::snapshot now = each.snapshot();
    tables.rows.push_back(
        {{"name", each.name()}, {"columns", count_value(now.schema().size())}, {"rows", count_value(now.size())}});
  }
  return json ? tables.json() + '\n' : tables.table();
}

std::string list_columns(const firn::schema& columns, bool json) {
  if (!json) return to_string(columns);
  report all;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    all.rows.push_back({{"COLUMN_NAME", columns[i].name},
                        {"TYPE", type_name(columns[i])},
                        {"NULLABLE", columns[i].nullable},
                        {"ORDER_ID", count_value(i)}});
  }
  return all.json() + '\n';
}

std::string list_history(const firn::snapshot& now, bool json) {
  const report loads = report_of(now.loads());
  const report changes = report_of(now.changes());
  if (json) return fmt::format("{{\"loads\": {}, \"changes\": {}}}\n", loads.json(), changes.json());
  return loads.table("file status rows_parsed rows_loaded errors_seen time") + (changes.rows.empty() ? "" : "\n") +
         changes.table();
}

std::string table_definition(const session& job, firn::ddl_kind kind) {
  if (job.given.operands.size() < 2) refuse_usage("--ddl needs a TABLE");
  if (job.given.has("history") || job.wants_json()) refuse_usage("--ddl goes with neither --history nor --json");
  const firn::ddl_options opts{.headroom = job.options.headroom,
                               .name = job.given.value("name").value_or(job.given.operands[1])};
  const std::string text = firn::ddl(existing_table(job).snapshot().schema(), kind, opts);
  return text.ends_with('\n') ? text : text + '\n';
}

}  // namespace

int run_describe(session& job) {
  const auto& operands = job.given.operands;
  if (job.given.has("history") && operands.size() < 2) refuse_usage("--history needs a TABLE");
  if (const auto kind = job.given.value("ddl")) {
    job.out.print(table_definition(job, firn::parse_ddl_kind(*kind)));
  } else if (job.given.has("name")) {
    refuse_usage("--name goes only with --ddl");
  } else if (operands.size() == 1) {
    job.out.print(list_tables(database_of(job, existing_database), job.wants_json()));
  } else if (const firn::snapshot now = existing_table(job).snapshot(); job.given.has("history")) {
    job.out.print(list_history(now, job.wants_json()));
  } else {
    job.out.print(list_columns(now.schema(), job.wants_json()));
    if (const auto key = now.key(); !key.empty()) job.out.remark(fmt::format("key: {}", fmt::join(key, ",")));
  }
  return exit_done;
}

}  // namespace cli
