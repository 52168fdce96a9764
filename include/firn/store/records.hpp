#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/value.hpp>

namespace firn {

/// What loads may do to a table, and how far it can go back.
struct table_settings {
  bool evolves = true;
  /// The most columns that one load may add. Nothing leaves it to the load.
  std::optional<std::uint64_t> max_new_columns{};
  /// A value of the option `EVOLUTION`. Empty leaves it to the load.
  std::string evolution{};
  /// How many of the last commits can be undone. Rows that they removed take room for that long.
  std::uint32_t undo_commits = 10;
  static constexpr std::uint32_t max_undo_commits = 1000;

  friend bool operator==(const table_settings&, const table_settings&) = default;
};

/// Stored data holds these numbers.
enum class load_status : std::uint8_t { loaded = 0, partially_loaded = 1, failed = 2, skipped = 3 };

/// As Snowflake's COPY spells it: `LOADED`, `PARTIALLY_LOADED`, `LOAD_FAILED`, `LOAD_SKIPPED`.
inline std::string to_string(load_status status) {
  constexpr std::array<std::string_view, 4> names{"LOADED", "PARTIALLY_LOADED", "LOAD_FAILED", "LOAD_SKIPPED"};
  return std::string(names.at(static_cast<std::size_t>(status)));
}

/// 128 bits that stand for a file's bytes.
struct content_hash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  friend bool operator==(const content_hash&, const content_hash&) = default;
};

/// What one load did with one file.
struct load_record {
  std::string file{};      ///< As the load named it.
  std::string identity{};  ///< An absolute path or a URL. Empty for buffers and streams.
  content_hash hash{};
  std::uint64_t size = 0;
  load_status status = load_status::loaded;
  std::uint64_t rows_parsed = 0;
  std::uint64_t rows_loaded = 0;
  std::uint64_t errors_seen = 0;
  std::vector<diagnostic> errors{};  ///< Those that were kept, with their records.
  timestamp time{};                  ///< When it was committed, in UTC.
  std::uint64_t commit = 0;          ///< The same for all files of one load, and greater for a later load.
  /// The file's modification time, in UTC. Streams have none, and neither have records of format version 1.
  std::optional<timestamp> modified{};
  bool purged = false;       ///< Whether `PURGE` was to remove the file after the commit.
  std::string moved_from{};  ///< The identity that a skipped file had when it was loaded.
  /// In a table with a key: the rows, of the table or of other files, whose place its rows took.
  std::uint64_t rows_replaced = 0;
  std::uint64_t rows_before = 0;  ///< Of a file that had grown: the records at its top, which earlier loads had read.
  std::string read_with{};        ///< The options that said how to read it, in a form that is for `reload` alone.

  friend bool operator==(const load_record&, const load_record&) = default;
};

}  // namespace firn

template <>
struct fmt::formatter<firn::load_status> : firn::detail::string_formatter<firn::load_status> {};
