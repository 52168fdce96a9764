#pragma once

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/file.hpp>
#include <firn/io/source.hpp>
#include <firn/os/paths.hpp>

namespace firn::detail {

/// Hidden files, and what other tools leave beside data: `_SUCCESS`, `_temporary`, `_metadata`. `_2024.csv` and the
/// partition `_day=1` are data.
inline bool is_hidden_or_marker(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find_first_of(".=") == std::string_view::npos);
}

inline input regular_file(const std::string& path, std::string identity, const file_status& status) {
  const auto open = [path, status]() -> std::shared_ptr<byte_source> {
    file opened(path, O_RDONLY);
    const file_status now = opened.status();
    if (now.size != status.size || now.modified != status.modified) throw file_source::changed(path);
    return std::make_shared<file_source>(std::move(opened));
  };
  const auto remove = [path] { remove_file(path); };
  return {.name = path,
          .identity = std::move(identity),
          .size = status.size,
          .modified = status.modified,
          .open = open,
          .remove = remove};
}

/// The data files in a folder and below. `above` holds the real paths of its parents, as links can form a loop.
inline void list_folder(const std::string& path, std::vector<input>& found, std::vector<std::string> above = {}) {
  std::string real = real_path(path.empty() ? "." : path);
  if (std::find(above.begin(), above.end(), real) != above.end()) return;
  above.push_back(std::move(real));
  for (const std::string& name : folder_entries(path)) {
    if (is_hidden_or_marker(name)) continue;
    const std::string child = child_path(path, name);
    auto status = link_status_of(child);
    if (!status) continue;  // Removed since it was listed.
    const bool linked = status->is_link();
    if (linked) status = try_status(child);
    if (!status) throw_system("cannot open", child, errno);
    if (status->is_folder()) list_folder(child, found, above);
    if (status->is_file()) {
      found.push_back(regular_file(child, linked ? real_path(child) : child_path(above.back(), name), *status));
    }
  }
}

inline input standard_input() { return stream(std::make_unique<file_stream>(standard_input_file()), "<stdin>"); }

/// A file, a pipe, or the data files in a folder.
inline void list_path(const std::string& path, std::vector<input>& found) {
  const auto status = try_status(path);
  if (!status) {
    throw error({.fault = fault::system,
                 .cause = "cannot open: " + std::generic_category().message(errno),
                 .file = path,
                 .remedy = "give a file, a folder or a glob that exists"});
  }
  if (status->is_folder()) {
    list_folder(path, found);
  } else if (status->is_file()) {
    found.push_back(regular_file(path, real_path(path), *status));
  } else {
    found.push_back(stream(std::make_unique<file_stream>(file(path, O_RDONLY)), path));
  }
}

inline void list_glob(const std::string& pattern, std::vector<input>& found) {
  for (const std::string& path : paths_matching(pattern)) {
    if (!is_hidden_or_marker(last_part(path))) list_path(path, found);
  }
}

}  // namespace firn::detail
