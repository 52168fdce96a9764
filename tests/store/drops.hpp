#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <string>

#include <firn/store/disk/disk_store.hpp>

#include <firn/firn.hpp>

#include "files.hpp"
#include "support.hpp"

namespace store_support {

inline firn::database open_unsynced(const std::string& path) {
  return firn::database(firn::detail::open_disk_store(path, true, std::make_shared<unsynced_disk>()));
}

/// Loads into the table `t`, in blocks so small that a file makes several segments.
inline void load_files(const firn::database& db, const std::string& path, bool replaces = false) {
  firn::options opts;
  if (replaces) opts.on_changed_file = firn::on_changed_file::replace;
  firn::load(db, "t", path, opts, {.threads = 1, .block_size = 64});
}

/// Writes a CSV file with ids from `first` on and one more column.
inline void write_drop(const std::string& path, int first, int rows, const std::string& column = "note") {
  std::string text = fmt::format("id,{}\n", column);
  for (int id = first; id < first + rows; ++id) text += fmt::format("{},text {}\n", id, id);
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  write_file(path, text);
}

/// All that a load changes in the table `t`: its schema, rows and history.
inline std::string state_of(const firn::database& db) {
  const auto table = db.find("t");
  if (!table) return "no table";
  const firn::snapshot now = table->snapshot();
  std::string text = to_string(now.schema());
  for (const std::string& row : rows_of(now)) text += row + '\n';
  for (const auto& change : now.changes()) text += to_string(change) + '\n';
  for (const auto& load : now.loads()) text += fmt::format("{} {}\n", load.file, load.rows_loaded);
  return text;
}

}  // namespace store_support
