#pragma once

#include <functional>
#include <string>

#include <firn/store/database.hpp>
#include <firn/write/any_sink.hpp>

#include "iceberg.hpp"
#include "session.hpp"

// The calls that compile the store, so that only store.cpp does.
namespace cli {

/// `place` is a folder, which the first write makes if it is missing, or `:memory:`.
firn::database open_database(const std::string& place);
/// The same, but the folder is made at once.
firn::database made_database(const std::string& place);
firn::database existing_database(const std::string& place);

using database_opener = std::function<firn::database(const std::string& place)>;

/// What the operand DB names. `open` is for one that is no Iceberg folder.
firn::database database_of(const session& job, const database_opener& open);
/// What the operands DB and TABLE name. `open` is for a DB that is no Iceberg folder.
table_place table_place_of(const session& job, bool for_load, const database_opener& open);
firn::table existing_table(const session& job);

/// The table that a word of the command line means, which may be as SQL names it.
std::string table_meant(const firn::database& db, const std::string& word);

/// Writes rows until the sink is full.
void write_table(const firn::snapshot& rows, firn::any_sink& target, const firn::context& ctx);

}  // namespace cli
