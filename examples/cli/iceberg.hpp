#pragma once

#include <memory>
#include <optional>
#include <string>

#include <firn/store/database.hpp>
#include <firn/write/any_sink.hpp>

#include "session.hpp"

// The command's side of Iceberg tables.
namespace cli {

struct table_place {
  firn::database db;
  std::string table;
};

/// All tables of the operand DB, if it is `iceberg:FOLDER`.
std::optional<firn::database> iceberg_lake(const session& job);

/// The table of the operands DB and TABLE, if DB is `iceberg:FOLDER`. It must exist, unless this is for a load.
std::optional<table_place> iceberg_table(const session& job, bool for_load);

std::unique_ptr<firn::any_sink> iceberg_sink(const std::string& location, const firn::options& opts,
                                             const firn::context& ctx);

}  // namespace cli
