#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <random>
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

inline void load_by_key(const firn::database& db, const std::string& path) {
  firn::load(db, "t", path, {.key = {"id"}}, {.threads = 1, .block_size = 8000});
}

/// Writes a CSV file with ids from `first` on, and notes of a kilobyte that hardly compress.
inline void write_heavy_drop(const std::string& path, int first, int rows) {
  std::mt19937 random(static_cast<unsigned>(first + rows));
  std::string text = "id,note\n";
  for (int id = first; id < first + rows; ++id) {
    text += fmt::format("{},", id);
    for (int i = 0; i < 1000; ++i) text += static_cast<char>('A' + (random() % 58));
    text += "x\n";
  }
  write_file(path, text);
}

/// Removes the first row, and adds one.
inline void replace_first_row(const firn::database& db) {
  firn::detail::transaction change(db.table("t"));
  change.commit(
      {.rows = {{change.stage({1, {column_of(firn::type::number(1), {firn::decimal{9}})}})}}, .removed = {{0, {0}}}});
}

/// Writes a CSV file with ids from `first` on and one more column.
inline void write_drop(const std::string& path, int first, int rows, const std::string& column = "note") {
  std::string text = fmt::format("id,{}\n", column);
  for (int id = first; id < first + rows; ++id) text += fmt::format("{},text {}\n", id, id);
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  write_file(path, text);
}

/// All that a load changes in the table `t`: its schema, rows and history, and what an undo would leave.
inline std::string state_of(const firn::database& db) {
  const auto table = db.find("t");
  if (!table) return "no table";
  const firn::snapshot now = table->snapshot();
  std::string text = to_string(now.schema());
  for (const std::string& row : rows_of(now)) text += row + '\n';
  for (const auto& change : now.changes()) text += to_string(change) + '\n';
  for (const auto& load : now.loads()) text += fmt::format("{} {}\n", load.file, load.rows_loaded);
  static_cast<void>(
      refusal([&] { text += fmt::format("undo leaves {}", firn::undo(*table, {.dry_run = true}).rows_after); }));
  return text;
}

}  // namespace store_support
