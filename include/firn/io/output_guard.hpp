#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/listing.hpp>
#include <firn/io/remote_tables.hpp>

// What no output may replace.
namespace firn {
namespace detail {

/// `/dev/stdout` and its like stand for something that is open already, even if that is a file.
inline bool is_only_written_to(const std::string& path) {
  const auto status = try_status(path);
  if (status && status->is_folder()) return false;
  return status && (!status->is_file() || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
                    path.starts_with("/proc/self/fd/"));
}

/// The one of `inputs` that a path or URL leads to, under any name or link, or null.
inline const input* input_at(const std::string& place, const std::vector<input>& inputs) {
  const auto target = try_status(place);
  for (const input& file : inputs) {
    if (file.identity == place && file.path.empty()) return &file;
    const auto own = target && target->is_file() && !file.path.empty() ? try_status(file.path) : std::nullopt;
    if (own && own->is_same_file(*target)) return &file;
  }
  return nullptr;
}

[[noreturn]] inline void refuse_output(const std::string& place, std::string cause) {
  throw error({.cause = std::move(cause), .file = place, .remedy = "write the output to another place"});
}

inline void require_no_input(const std::string& place, const std::vector<input>& inputs) {
  const input* file = input_at(place, inputs);
  if (file == nullptr) return;
  refuse_output(place, "the output would replace one of the inputs" + (file->name == place ? "" : ", " + file->name));
}

/// `remote` is null for a path.
inline std::optional<found_table> table_holding(const std::string& place, const file_system* remote) {
  return remote != nullptr ? remote_table_around(*remote, place) : table_around(resolved_path(place));
}

inline void require_outside_tables(const std::string& place, const file_system* remote) {
  const auto table = table_holding(place, remote);
  if (table) refuse_output(place, fmt::format("the output would lie inside {}, {}", table->folder, table->kind));
}

/// A rename would replace the file whatever its rights, and so would any call of the superuser's.
inline void require_not_read_only(const std::string& path) {
  const auto status = try_status(path);
  if (!status || !status->is_file() || (status->has_right_to_write() && may_write(path))) return;
  throw error({.cause = "the file is read-only, so it is not replaced",
               .file = path,
               .remedy = "make it writable, or write the output to another place"});
}

}  // namespace detail

/// Throws if a file at this path or URL would replace one of `inputs` or a read-only file, or would lie inside a store
/// or a table.
inline void require_safe_output(std::string_view location, const std::vector<input>& inputs, const context& ctx = {}) {
  if (location == "-") return;
  const std::string place = detail::local_path(location);
  const file_system* remote = detail::file_system_for(place, ctx);
  detail::require_no_input(place, inputs);
  if (remote == nullptr && detail::is_only_written_to(place)) return;
  detail::require_outside_tables(place, remote);
  if (remote == nullptr) detail::require_not_read_only(place);
}

}  // namespace firn
