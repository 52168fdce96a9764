#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <firn/core/error.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/witness.hpp>
#include <firn/lattice/candidate.hpp>

// What one file showed. It is plain data that needs no lattice or policy, so it can be saved, sent and merged.
namespace firn::detail {

/// Where a file's column gets its values.
enum class field_origin : std::uint8_t { text, typed, partition, metadata };

struct field_profile {
  std::string name{};      ///< After renaming.
  std::string key{};       ///< From the matching policy.
  std::string own_name{};  ///< In the file.
  field_origin origin = field_origin::text;
  std::optional<type> declared{};       ///< By the user.
  cell_kinds kinds = 0;                 ///< 0 if there was no value.
  std::vector<candidate> candidates{};  ///< The ways to read all values, the best first.
  bool spelling_imposed = false;        ///< By an option or by firn, so it says nothing of other columns.
  bool nullable = true;                 ///< As a typed format declares it.
  std::uint64_t values = 0;             ///< Not counted for typed formats.
  std::uint64_t markers = 0;
  std::optional<witness> forced_by{};  ///< Its `file` is left empty.
  std::optional<witness> earlier{};    ///< What had given another type before.
  std::vector<field> children{};

  friend bool operator==(const field_profile&, const field_profile&) = default;
};

struct file_profile {
  std::string name{};
  std::string format{};
  bool named_fields = true;  ///< False for text with no header.
  bool fixed_width = false;  ///< Whether all records have the same fields in order, as in CSV.
  bool semicolons = false;
  bool mixed_as_text = false;  ///< The lattice's trait.
  bool in_capitals = false;    ///< `IGNORE_CASE`
  bool flattened = false;      ///< `FLATTEN_OBJECTS`
  bool sampled = false;
  bool failed = false;     ///< Skipped under `ON_ERROR`, so it adds nothing.
  std::uint64_t rows = 0;  ///< The good ones that were read.
  std::uint64_t bytes_read = 0;
  std::optional<std::uint64_t> bytes{};
  std::uint64_t bad_rows = 0;
  std::vector<diagnostic> errors{};  ///< What made the file fail, and the first bad rows.
  std::vector<diagnostic> notes{};
  std::vector<field_profile> fields{};

  friend bool operator==(const file_profile&, const file_profile&) = default;
};

}  // namespace firn::detail
