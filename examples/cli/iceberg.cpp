#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include <firn/iceberg.hpp>
#include <firn/infer/profile.hpp>
#include <firn/io/listing.hpp>
#include <firn/io/output.hpp>

#include "iceberg.hpp"
#include "load.hpp"
#include "profiles.hpp"
#include "text.hpp"

namespace cli {
namespace {

constexpr std::string_view iceberg_prefix = "iceberg:";

std::string location_of(const std::string& db, const std::string& table) {
  if (!db.starts_with(iceberg_prefix) || db == iceberg_prefix || table.empty()) {
    refuse_usage(fmt::format("\"{}\" \"{}\" names no Iceberg table", db, table), "write iceberg:FOLDER TABLE");
  }
  if (const std::string parts = '/' + table + '/';
      parts.find("/../") != std::string::npos || parts.find("/./") != std::string::npos || table.starts_with('/')) {
    refuse_usage(fmt::format("the table's name \"{}\" does not stay within its lake", table),
                 "write it with no . or .. for a folder and no leading /, and put the path in iceberg:FOLDER");
  }
  return fmt::format("{}{}{}", db.substr(iceberg_prefix.size()), db.ends_with('/') ? "" : "/", table);
}

/// A table that SQL made has its name in capitals.
std::string location_meant(const session& job) {
  const std::vector<std::string>& operands = job.given.operands;
  const std::string exact = location_of(operands[0], operands[1]);
  const std::string other = location_of(operands[0], upper_case(operands[1]));
  return !firn::iceberg::exists(exact, job.ctx) && firn::iceberg::exists(other, job.ctx) ? other : exact;
}

std::unique_ptr<firn::byte_sink> create_output(session& job) {
  const auto path = job.given.value("output");
  if (!path || *path == "-") refuse_usage("the result needs a file", "add -o FILE");
  job.stop_on_signals();
  return firn::create_file(*path, {.compression = "NONE"}, job.ctx);
}

void save(firn::byte_sink& file, std::string_view bytes) {
  file.write(bytes);
  file.finish();
}

}  // namespace

std::optional<firn::database> iceberg_lake(const session& job) {
  const std::string& db = job.given.operands[0];
  if (!db.starts_with(iceberg_prefix)) return std::nullopt;
  return firn::iceberg::open_lake(db.substr(iceberg_prefix.size()), job.ctx);
}

std::optional<table_place> iceberg_table(const session& job, bool for_load) {
  const std::vector<std::string>& operands = job.given.operands;
  if (!operands[0].starts_with(iceberg_prefix)) return std::nullopt;
  if (operands.size() < 2) refuse_usage("TABLE is missing");
  const auto open = for_load ? firn::iceberg::open : firn::iceberg::open_existing;
  const firn::table found = open(location_meant(job), job.ctx);
  return table_place{firn::iceberg::database_of(found), found.name()};
}

std::unique_ptr<firn::any_sink> iceberg_sink(const std::string& location, const firn::options& opts,
                                             const firn::context& ctx) {
  if (location == "-") refuse_usage("--to iceberg needs a place for the table", "add -o DIR");
  // The writer has its own words for a table that is there already.
  if (!firn::iceberg::exists(location, ctx)) firn::require_safe_output(location, {}, ctx);
  return firn::make_sink<firn::iceberg::writer>(location, opts, ctx);
}

int run_plan(session& job) {
  const std::vector<std::string>& operands = job.given.operands;
  const std::string location = location_meant(job);
  const auto result = create_output(job);
  const firn::profile found = profile_of(job, {operands.begin() + 2, operands.end()});
  save(*result, firn::iceberg::plan(location, found, job.options, job.ctx));
  return exit_done;
}

int run_write(session& job) {
  const std::vector<std::string>& operands = job.given.operands;
  const auto result = create_output(job);
  const std::vector<firn::input> plans = firn::list_files(operands[0], {}, job.ctx);
  if (plans.size() != 1) refuse_usage(fmt::format("\"{}\" is not one file", operands[0]), "give what firn plan wrote");
  const firn::table share = firn::iceberg::open_share(plans.front(), job.ctx);
  firn::require_safe_output(*job.given.value("output"), plans, job.ctx);
  const std::vector<firn::input> files = job.list_inputs({operands.begin() + 1, operands.end()});
  const firn::load_report done =
      job.lattice().load(firn::iceberg::database_of(share), share.name(), files, job.options, job.ctx);
  save(*result, firn::iceberg::part_of(share));
  print_load(job, done);
  return exit_done;
}

int run_commit(session& job) {
  firn::file_listing parts = firn::list_source(job.given.operands, {}, job.ctx);
  // Here `.part` is the natural ending of a finished file.
  for (const firn::input& draft : parts.drafts) {
    if (draft.name.ends_with(".part")) parts.files.push_back(draft);
  }
  print_load(job, firn::iceberg::commit(firn::list_files(parts.files), job.ctx));
  return exit_done;
}

}  // namespace cli
