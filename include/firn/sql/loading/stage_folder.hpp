#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/output.hpp>
#include <firn/os/disk.hpp>

// A folder or a bucket's prefix that no path leads out of.
namespace firn::detail {

inline void require_plain_path(const std::string& path) {
  const std::vector<std::string> parts = split(path, '/');
  const bool has_dots = std::any_of(parts.begin(), parts.end(), [](const auto& part) { return part == ".."; });
  if (!has_dots && !path.starts_with('/') && path.find('\0') == std::string::npos) return;
  throw_usage(fmt::format("the path '{}' could lead out of its stage", shortened(path, 200)),
              "write it from the stage's top, with no leading / and no ..");
}

/// Paths are relative to the stage, and are prefixes: `a` stands for `a`, `a.csv` and `a/b.csv`.
struct stage_folder {
  std::string root;  ///< A resolved path or a URL, which ends in a slash.
  std::shared_ptr<const file_system> remote{};
  std::string only{};                  ///< If set, the stage is this one file.
  std::vector<std::string> blocked{};  ///< Places below the root that are not part of the stage.
  bool is_internal = false;            ///< Then it lies in a store, and holds nothing but what was put there.

  /// In path order, named by their paths. A note tells of each that is left out as it does not belong to the stage.
  [[nodiscard]] std::vector<input> list(const std::string& prefix, std::vector<diagnostic>& notes) const {
    require_inside(prefix);
    const std::string& start = prefix.empty() ? only : prefix;
    std::vector<input> found;
    if (remote) {
      found = remote->list_prefix(root + start);
      if (found.size() != 1 || found[0].name != root + start) leave_out_tables(found, start, notes);
      for (input& file : found) file.name.erase(0, root.size());
    } else if (exists(root)) {
      const std::optional<input> named = file_in_table(start);
      named ? found.push_back(*named) : walk("", start, found, notes);
    }
    std::erase_if(
        found, [&](const input& file) { return (!only.empty() && file.name != only) || leaves_out(file.name, notes); });
    std::sort(found.begin(), found.end(), [](const input& a, const input& b) { return a.name < b.name; });
    return found;
  }

  /// Whether a file that was found below the root by other means, under its full name, belongs to the stage.
  [[nodiscard]] bool holds(const input& file) const {
    const bool is_inside = file.name.starts_with(root) && lies_in(file.identity, root) && !is_blocked(file.identity);
    return is_inside && !is_blocked(file.name) && (only.empty() || file.name == root + only);
  }

  /// The store or table that a path lies in, other than an internal stage's own.
  [[nodiscard]] std::optional<found_table> table_at(const std::string& path) const {
    return is_internal ? std::nullopt : table_holding(root + path, remote.get());
  }

  /// Throws if the path lies inside a store or a table. In a bucket that takes requests, so `create` leaves it to this.
  void require_outside_tables(const std::string& path) const {
    require_inside(path);
    if (!is_internal) detail::require_outside_tables(root + path, remote.get());
  }

  /// Throws if `create` would. `inputs` are the files that the statement reads.
  void require_may_create(const std::string& path, const std::vector<input>& inputs) const {
    require_inside(path);
    if (!only.empty() && path != only) throw_usage(fmt::format("the stage is the one file {}", only));
    if (is_internal) return;
    require_no_input(root + path, inputs);
    if (remote) return;
    require_outside_tables(path);
    require_not_read_only(root + path);
  }

  /// A file that appears whole on `finish`, in the place of any other.
  [[nodiscard]] std::unique_ptr<byte_sink> create(const std::string& path, const std::vector<input>& inputs) const {
    require_may_create(path, inputs);
    if (remote) return remote->create(root + path);
    disk io;
    make_folders(io, (root + path).substr(0, (root + path).rfind('/')));
    return std::make_unique<replacing_sink>(root + path);
  }

 private:
  [[nodiscard]] bool is_blocked(const std::string& full) const {
    return std::any_of(blocked.begin(), blocked.end(), [&](const std::string& place) { return lies_in(full, place); });
  }

  void leave_out_tables(std::vector<input>& found, const std::string& prefix, std::vector<diagnostic>& notes) const {
    for (const found_table& table : take_out_tables(found)) {
      if (lies_in(root + prefix, table.folder)) refuse_table_as_source(root + prefix, table);
      notes.push_back(passed_over_note(table));
    }
  }

  /// Of a table, only a file that is named in full may be read. Nothing if the prefix lies in no table.
  [[nodiscard]] std::optional<input> file_in_table(const std::string& prefix) const {
    const std::string full = resolved_path(root + prefix);
    const auto table = table_at(prefix);
    if (!table) return std::nullopt;
    const auto status = status_of(full);
    if (!status || !status->is_file()) refuse_table_as_source(root + prefix, *table);
    input named = regular_file(root + prefix, full, *status);
    named.name = prefix;
    return named;
  }

  bool passes_over_table(const std::string& folder, std::vector<diagnostic>& notes) const {
    const std::string_view kind = is_internal ? "" : table_in(folder);
    if (!kind.empty()) notes.push_back(passed_over_note(found_table{folder, kind}));
    return !kind.empty();
  }

  bool leaves_out(const std::string& path, std::vector<diagnostic>& notes) const {
    if (!is_blocked(root + path)) return false;
    notes.push_back({.cause = "it is in a blocked location, so it is left out", .file = path});
    return true;
  }

  void require_inside(const std::string& path) const {
    require_plain_path(path);
    const std::string full = remote ? root + path : resolved_path(root + path);
    if (!lies_in(full, root)) {
      throw_usage(fmt::format("the path '{}' leads out of its stage through a link", shortened(path, 200)),
                  "put the files themselves there, or make a stage where they are");
    }
    if (is_blocked(full)) {
      throw_usage(fmt::format("the path '{}' is in a blocked location", shortened(path, 200)),
                  "stay out of the database's folder and of STORAGE_BLOCKED_LOCATIONS");
    }
  }

  /// A link counts only if it is to a file of the stage.
  [[nodiscard]] bool follow(std::string& full, std::optional<file_status>& status) const {
    status = try_status(full);
    if (!status || !status->is_file()) return false;
    full = real_path(full);
    return lies_in(full, root) && !is_blocked(full) && (is_internal || !table_around(full, root));
  }

  void walk(const std::string& folder, const std::string& prefix, std::vector<input>& found,
            std::vector<diagnostic>& notes) const {
    for (const std::string& name : folder_entries(root + folder)) {
      const std::string path = folder + name;
      if (is_own_draft(name)) continue;
      if (!path.starts_with(prefix) && !prefix.starts_with(path + '/')) continue;
      std::string real = root + path;
      auto status = link_status_of(real);
      if (!status) continue;  // Removed since it was listed.
      if (status->is_link() && !follow(real, status)) {
        notes.push_back({.cause = "it is a link, and not to a file of the stage, so it is left out", .file = path});
      } else if (status->is_folder()) {
        if (!leaves_out(path, notes) && !passes_over_table(real, notes)) walk(path + '/', prefix, found, notes);
      } else if (status->is_file() && path.starts_with(prefix)) {
        found.push_back(regular_file(root + path, std::move(real), *status));
        found.back().name = path;
      }
    }
  }
};

/// Shows a file's bytes to `take`, piece by piece.
inline void each_piece(const input& from, const context& ctx, const std::function<void(std::string_view)>& take) {
  source_stream bytes(from.open());
  std::string piece(std::min<std::uint64_t>(from.size.value_or(UINT32_MAX) + 1, std::size_t{1} << 20U), '\0');
  while (const std::size_t count = bytes.read(piece)) {
    throw_if_stopped(ctx);
    take(std::string_view(piece).substr(0, count));
  }
}

inline void copy_bytes(const input& from, byte_sink& to, const context& ctx) {
  each_piece(from, ctx, [&](std::string_view piece) { to.write(piece); });
  to.finish();
}

}  // namespace firn::detail
