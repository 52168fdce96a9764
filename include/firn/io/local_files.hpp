#pragma once

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/io/file.hpp>
#include <firn/io/not_data.hpp>
#include <firn/io/source.hpp>
#include <firn/os/paths.hpp>

namespace firn::detail {

inline input regular_file(const std::string& path, std::string identity, const file_status& status) {
  return {
      .name = path,
      .identity = std::move(identity),
      .size = status.size,
      .modified = status.modified,
      .open = [path, status]() -> std::shared_ptr<byte_source> { return std::make_shared<file_source>(path, status); },
      .remove =
          [path, status] {
            if (const auto now = status_of(path); now && now->differs_from(status)) throw file_source::changed(path);
            remove_file(path);
          },
      .path = path};
}

inline input standard_input() {
  input given = stream(std::make_unique<file_stream>(standard_input_file()), "<stdin>");
  given.path = "/dev/stdin";  // It may lead to a file, which no output must replace.
  return given;
}

/// Finds files on this machine, and passes over hidden ones, markers and tables.
class local_lister {
 public:
  std::vector<input> files;
  std::vector<found_table> tables;

  /// A file, a pipe, or all below a folder.
  [[FIRN_SMALL]] void add_path(const std::string& path) {
    const auto status = try_status(path);
    if (!status) {
      throw error({.fault = fault::system,
                   .cause = "cannot open: " + std::generic_category().message(errno),
                   .file = path,
                   .remedy = "give a file, a folder or a glob that exists"});
    }
    if (status->is_folder()) {
      add_folder(path);
    } else if (status->is_file()) {
      files.push_back(regular_file(path, real_path(path), *status));
    } else {
      files.push_back(stream(std::make_unique<file_stream>(file(path, O_RDONLY)), path));
    }
  }

  /// `top` is the real path of the folder before the first wildcard.
  [[FIRN_SMALL]] void add_matches(const std::string& glob, const std::string& top) {
    std::string last_clear = top;
    for (const std::string& path : paths_matching(glob)) {
      if (is_hidden_or_marker(last_part(path))) continue;
      if (const auto status = try_status(path); status && (status->is_folder() || status->is_file())) {
        const std::string folder = status->is_folder() ? real_path(path) : parent_path(real_path(path));
        if (folder != last_clear && passes_over(folder, top)) continue;
        last_clear = folder;
      }
      add_path(path);
    }
  }

  /// The folder itself is not checked for being a table's.
  [[FIRN_SMALL]] void add_folder(const std::string& path) {
    std::string real = real_path(path.empty() ? "." : path);
    if (std::find(above_.begin(), above_.end(), real) != above_.end()) return;
    above_.push_back(std::move(real));
    for (const std::string& name : folder_entries(path)) {
      if (!is_hidden_or_marker(name)) add_entry(child_path(path, name), child_path(above_.back(), name));
    }
    above_.pop_back();
  }

 private:
  [[FIRN_SMALL]] void add_entry(const std::string& path, std::string real) {
    auto status = link_status_of(path);
    if (!status) return;  // Removed since it was listed.
    const bool linked = status->is_link();
    if (linked) {
      status = try_status(path);
      if (!status) throw_system("cannot open", path, errno);
      real = real_path(path);
    }
    if ((linked || status->is_folder()) && passes_over(real, above_.back())) return;
    if (status->is_folder()) add_folder(path);
    if (status->is_file()) files.push_back(regular_file(path, std::move(real), *status));
  }

  bool passes_over(const std::string& real, const std::string& known_clear) {
    const auto table = table_around(real, known_clear);
    if (table && (tables.empty() || tables.back().folder != table->folder)) tables.push_back(*table);
    return table.has_value();
  }

  std::vector<std::string> above_;  // The real paths of the folders that are being listed, as links can form a loop.
};

}  // namespace firn::detail
