#include "store.hpp"

#include <utility>

#include <firn/sql/table_name.hpp>

namespace cli {

namespace {

void refuse_iceberg(const std::string& place) {
  if (!place.starts_with("iceberg:")) return;
  refuse_usage("this command takes no Iceberg folder for its DB", "for a folder of this name, write ./" + place);
}

}  // namespace

firn::database open_database(const std::string& place) {
  refuse_iceberg(place);
  return place == ":memory:" ? firn::database::in_memory() : firn::database::open_lazily(place);
}

firn::database made_database(const std::string& place) {
  refuse_iceberg(place);
  return place == ":memory:" ? firn::database::in_memory() : firn::database::open(place);
}

firn::database existing_database(const std::string& place) {
  refuse_iceberg(place);
  return place == ":memory:" ? firn::database::in_memory() : firn::database::open_existing(place);
}

firn::database database_of(const session& job, const database_opener& open) {
  if (auto lake = iceberg_lake(job)) return std::move(*lake);
  return open(job.given.operands[0]);
}

std::string table_meant(const firn::database& db, const std::string& word) { return firn::stored_table_name(db, word); }

table_place table_place_of(const session& job, bool for_load, const database_opener& open) {
  if (auto iceberg = iceberg_table(job, for_load)) return std::move(*iceberg);
  const firn::database db = open(job.given.operands[0]);
  return {db, table_meant(db, job.given.operands[1])};
}

firn::table existing_table(const session& job) {
  const auto [db, name] = table_place_of(job, false, existing_database);
  return db.table(name);
}

void write_table(const firn::snapshot& rows, firn::any_sink& target, const firn::context& ctx) {
  pipeline_for("rich").write(rows, target, ctx);  // Its rules print every type that the command can make.
}

}  // namespace cli
