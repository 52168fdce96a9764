#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/io/listing.hpp>
#include <firn/io/remote_tables.hpp>
#include <firn/os/writers.hpp>

namespace firn::detail {

/// `PURGE`: it is told of files before a commit, and removes them once that is durable.
class purger {
 public:
  /// The context must outlive it. `remote` holds the files that have URLs, if the context's file systems do not.
  purger(const context& ctx, const file_system* remote) : ctx_(&ctx), remote_(remote) {}

  /// Takes a file whose rows are stored or about to be, and which must outlive this. It stays if there is an
  /// `objection`, or if this finds one. Returns whether the file will be gone, rather than only a link to it.
  bool add(const input& file, std::string objection) {
    if (!file.remove) return false;
    try {
      if (objection.empty()) objection = objection_to(file);
      const auto own = file.path.empty() ? std::nullopt : link_status_of(file.path);
      files_.emplace_back(&file, objection);
      return objection.empty() && !(own && own->is_link());
    } catch (const error& failure) {
      files_.emplace_back(&file, failure.details().cause);
      return false;
    }
  }

  /// Adds a note for each file that stays.
  void remove_all(std::vector<diagnostic>& notes) {
    for (auto& [file, objection] : std::exchange(files_, {})) {
      if (objection.empty()) objection = try_to_remove(*file);
      if (objection.empty()) continue;
      notes.push_back({.cause = "the file's rows are stored, but it was not purged",
                       .file = file->name,
                       .reason = objection,
                       .option = "PURGE"});
    }
  }

 private:
  static constexpr const char* being_written = "a program has it open for writing";

  static std::string try_to_remove(const input& file) {
    try {
      // In this order, a writer that has come and gone is seen too.
      if (!file.path.empty() && is_open_for_writing(file.path) == true) return being_written;
      file.open();
      file.remove();
      return {};
    } catch (const error& failure) {
      return failure.details().cause;
    }
  }

  std::string objection_to(const input& file) {
    if (!file.path.empty() && is_open_for_writing(file.path) == true) return being_written;
    const std::string folder = parent_path(file.path.empty() ? file.identity : file.path);
    const auto key = std::pair(folder, file.found_in);
    const auto known = by_folder_.find(key);
    if (known != by_folder_.end()) return known->second;
    return by_folder_[key] = objection_to_folder(file, folder);
  }

  [[nodiscard]] std::string objection_to_folder(const input& file, const std::string& folder) const {
    std::optional<found_table> table;
    if (!file.path.empty()) {
      const std::string real = real_path(folder);
      if (!file.found_in.empty() && !lies_in(real, real_path(file.found_in)))
        return "it lies outside the source, behind a link to a folder";
      if (!may_write(real)) return "its folder is read-only";
      if (!is_in_internal_stage(file.identity)) table = table_around(real);
    } else if (const file_system* remote = remote_ != nullptr ? remote_ : lent_file_system(file.identity, *ctx_)) {
      table = remote_table_around(*remote, file.identity);
    }
    return table ? fmt::format("it belongs to {}, {}", table->folder, table->kind) : std::string();
  }

  static bool is_in_internal_stage(const std::string& identity) { return identity.starts_with('@'); }

  const context* ctx_;
  const file_system* remote_;
  std::vector<std::pair<const input*, std::string>> files_;
  std::map<std::pair<std::string, std::string>, std::string> by_folder_;
};

}  // namespace firn::detail
