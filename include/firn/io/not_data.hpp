#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/small.hpp>
#include <firn/io/bytes.hpp>
#include <firn/os/file.hpp>
#include <firn/os/paths.hpp>

// What lies among data files and is none: hidden files, markers, drafts, and the folders of tables.
namespace firn::detail {

/// Hidden files, and what other tools leave beside data: `_SUCCESS`, `_temporary`, `_metadata`. `_2024.csv` and the
/// partition `_day=1` are data.
inline bool is_hidden_or_marker(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find_first_of(".=") == std::string_view::npos);
}

/// What downloads, copies and editors call a file that is not finished, or that is a spare copy.
inline bool is_draft_name(std::string_view name) {
  constexpr std::array<std::string_view, 9> endings{".tmp",        ".temp", ".part",      ".partial", ".filepart",
                                                    ".crdownload", ".swp",  "._COPYING_", "~"};
  for (const std::string_view ending : endings) {
    if (ends_ignoring_case(name, ending)) return true;
  }
  return name.starts_with("~$");
}

/// Whether `test` holds for the name of the file, or of any folder on the path.
inline bool has_part(std::string_view path, bool (*test)(std::string_view)) {
  for (;;) {
    const std::size_t slash = path.find('/');
    if (test(path.substr(0, slash))) return true;
    if (slash == std::string_view::npos) return false;
    path.remove_prefix(slash + 1);
  }
}

/// The folder of a table, or of a store of tables. It also holds replaced rows and files of its own.
struct found_table {
  std::string folder{};
  std::string_view kind{};  ///< `an Iceberg table`
};

/// The folders that only a table has, and the kinds of table. firn makes `_firn` before an Iceberg table's first rows.
inline constexpr std::array<std::array<std::string_view, 2>, 4> table_signs{{{"_delta_log/", "a Delta table"},
                                                                             {".hoodie/", "a Hudi table"},
                                                                             {"_firn/", "an Iceberg table"},
                                                                             {"metadata/", "an Iceberg table"}}};

/// `v3.metadata.json`, or a catalog's `00003-UUID.metadata.json`. Data comes with folders named `metadata` too.
inline bool is_iceberg_metadata(std::string_view name) {
  constexpr std::size_t number_and_uuid = 42;
  const std::string_view stem = name.substr(0, name.find('.'));
  const std::size_t digits_end = stem.find_first_not_of("0123456789", stem.starts_with('v') ? 1 : 0);
  const bool is_numbered = stem.starts_with('v') ? stem.size() > 1 && digits_end == std::string_view::npos
                                                 : digits_end == 5 && stem.size() == number_and_uuid;
  return is_numbered && (name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz"));
}

/// The kind of table that has a file at this path below its folder, or nothing.
inline std::string_view table_that_has(std::string_view path) {
  for (const auto& [sign, kind] : table_signs) {
    if (path.starts_with(sign) && (sign != "metadata/" || is_iceberg_metadata(path.substr(sign.size())))) return kind;
  }
  return {};
}

/// The kind of table whose folder this is, or nothing. One that cannot be looked into is none.
[[FIRN_SMALL]] inline std::string_view table_in(const std::string& folder) {
  try {
    for (const auto& [sign, kind] : table_signs) {
      if (!exists(child_path(folder, sign))) continue;
      if (sign != "metadata/") return kind;
      for (const std::string& name : folder_entries(child_path(folder, sign))) {
        if (is_iceberg_metadata(name)) return kind;
      }
    }
    // People give this name to the command's messages too.
    const std::string log = child_path(folder, "firn.log");
    const auto status = try_status(log);
    std::array<char, 8> head{};
    if (!status || !status->is_file()) return {};
    return std::string_view(head.data(), file(log, O_RDONLY).read_at(0, head)) == "firn log" ? "a firn store" : "";
  } catch (const error&) {
    return {};
  }
}

/// The table that a resolved path is or lies in. No folder is looked at that `known_clear` is or lies in.
[[FIRN_SMALL]] inline std::optional<found_table> table_around(std::string path, const std::string& known_clear = "/") {
  for (; !lies_in(known_clear, path); path = parent_path(path)) {
    if (const std::string_view kind = table_in(path); !kind.empty()) return found_table{path, kind};
  }
  return std::nullopt;
}

/// The table that shows by the URL of one of its files.
[[FIRN_SMALL]] inline std::optional<found_table> table_shown_by(const std::string& url) {
  for (std::size_t slash = url.find('/', url.find("://") + 3); slash != std::string::npos;
       slash = url.find('/', slash + 1)) {
    const std::string_view kind = table_that_has(std::string_view(url).substr(slash + 1));
    if (!kind.empty()) return found_table{url.substr(0, slash), kind};
  }
  return std::nullopt;
}

/// For a source that is a table's folder, or lies in one.
[[noreturn, gnu::cold]] inline void refuse_table_as_source(const std::string& source, const found_table& table) {
  const bool is_firns = table.kind == "a firn store" || table.kind == "an Iceberg table";
  throw error({.cause = "this is " + std::string(table.kind) + " or a part of one, not a folder of data files",
               .file = source,
               .reason = table.folder + " also holds rows that were replaced",
               .remedy = std::string(is_firns ? "read the table with firn export" : "export it with its own engine") +
                         ", or name the files that you mean"});
}

[[FIRN_SMALL]] inline diagnostic passed_over_note(const found_table& table) {
  return {.cause = "this is " + std::string(table.kind) + ", so it was passed over", .file = table.folder};
}

/// One note for all.
[[FIRN_SMALL]] inline diagnostic passed_over_note(const std::vector<input>& drafts) {
  const std::string* first = &drafts.front().name;
  for (const input& draft : drafts) first = draft.name < *first ? &draft.name : first;
  return {.cause = drafts.size() == 1 ? "this is a draft by its name, so it was passed over"
                                      : "this and " + std::to_string(drafts.size() - 1) +
                                            " more are drafts by their names, so they were passed over",
          .file = *first,
          .remedy = "to read one, give its own path"};
}

}  // namespace firn::detail
