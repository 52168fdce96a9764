#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/os/paths.hpp>
#include <firn/store/disk/disk_turn.hpp>

namespace firn::detail {

[[noreturn]] inline void throw_no_store(const std::string& path, std::string reason, std::string remedy) {
  throw error(
      {.cause = "this is not a firn store", .file = path, .reason = std::move(reason), .remedy = std::move(remedy)});
}

/// Throws unless the folder is missing, empty or a store.
inline void require_room_for_store(const store_folder& folder) {
  disk& io = *folder.io;
  constexpr const char* remedy = "name a store, or a folder that is new or empty";
  const auto found = io.status(folder.path);
  if (!found) return;
  if (!found->is_folder()) throw_no_store(folder.path, "it is a file", remedy);
  for (const std::string& name : io.list(folder.path)) {
    if (name == store_folder::draft_name || name == "lost+found") continue;
    if (io.status(folder.log())) return;
    throw_no_store(folder.path, fmt::format("it has other files and no {}", store_folder::log_name), remedy);
  }
}

inline void create_store(const store_folder& folder) {
  disk& io = *folder.io;
  require_room_for_store(folder);
  make_folders(io, folder.path);
  const file opened = io.open(folder.path, O_RDONLY | O_DIRECTORY);
  const file_lock turn(io, opened, LOCK_EX);
  if (!io.status(folder.log())) replace_log(folder, encode_checkpoint({}));  // Else another process was first.
}

class disk_store final : public store {
 public:
  /// Without `is_made`, it is empty until this or another process first writes.
  explicit disk_store(const store_folder& folder, bool is_made = true)
      : folder_(folder), log_(folder), is_made_(is_made) {}

  void inspect(const std::function<void(const catalog&)>& look) override {
    if (!is_made()) return look({});
    log_.newest([&](const log_reader& log) { look(log.state()); });
  }

  /// Opens all of the table's files, which keeps them readable when a writer removes them.
  std::optional<pinned_table> pin(std::string_view table) override {
    auto files = std::make_shared<open_files>();
    std::shared_ptr<const table_state> state;
    std::optional<std::uint64_t> failed_at;
    // A file may go between reading the log and opening it, but only after a newer commit.
    for (bool settled = false; !settled;) {
      inspect([&](const catalog& now) {
        state = now.find(table);
        settled = !state || open_all(*state, *files) || failed_at == now.last_commit;
        failed_at = now.last_commit;
      });
    }
    if (!state) return std::nullopt;
    return pinned_table{std::move(state), [files, io = folder_.io](const stored_rows& rows) {
                          const open_file& from = files->at(rows.place.file);
                          if (!from.opened) std::rethrow_exception(from.failure);
                          return open_encoded(io, from.opened, rows);
                        }};
  }

  std::unique_ptr<store_turn> take_turn(const std::string& table) override {
    if (!is_made()) create_store(folder_);
    auto turn = std::make_unique<disk_turn>(folder_, log_, encoders_, table, !has_swept_);
    has_swept_ = true;
    return turn;
  }

  std::string folder(bool makes) override {
    if (makes && !is_made()) create_store(folder_);
    return folder_.path;
  }

  /// One diagnostic for each file that is damaged.
  std::vector<diagnostic> check() override {
    std::vector<diagnostic> found;
    std::set<std::string> files;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const error& failure) {
        if (files.insert(failure.details().file).second) found.push_back(failure.details());
      }
    };
    disk_store fresh(folder_, is_made());
    catalog state;
    attempt([&] { fresh.inspect([&](const catalog& now) { state = now; }); });
    for (const auto& entry : state.tables) {
      const auto table = fresh.pin(entry.first);
      if (!table) continue;
      std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
      for_each_kept_segment(*table->state, [&](const segment& each) {
        if (seen.emplace(each.data.place.file, each.data.place.offset).second) attempt([&] { verify(*table, each); });
      });
    }
    return found;
  }

 private:
  /// A file that cannot be opened fails only the reads that need it, so that its table can still be dropped.
  struct open_file {
    std::shared_ptr<const file> opened;
    std::exception_ptr failure;
  };
  using open_files = std::map<std::uint64_t, open_file>;

  bool is_made() {
    if (!is_made_ && folder_.io->status(folder_.log())) is_made_ = true;
    return is_made_;
  }

  static void verify(const pinned_table& table, const segment& part) {
    const auto source = table.open(part.data);
    for (std::size_t position = 0; position < source->width(); ++position) static_cast<void>(source->summary(position));
    static_cast<void>(source->read_all());
  }

  /// Runs under the log's mutex, which also guards `shared_files_`.
  bool open_all(const table_state& table, open_files& files) {
    std::erase_if(shared_files_, [](const auto& entry) { return entry.second.expired(); });
    files.clear();
    bool complete = true;
    for (const auto& entry : table.files) {
      open_file& slot = files[entry.first] = {shared_files_[entry.first].lock(), nullptr};
      if (slot.opened) continue;
      try {
        slot.opened = std::make_shared<const file>(folder_.io->open(folder_.segments(entry.first), O_RDONLY));
        shared_files_[entry.first] = slot.opened;
      } catch (const error&) {
        slot.failure = std::current_exception();
        complete = false;
      }
    }
    return complete;
  }

  store_folder folder_;
  shared_log log_;
  std::atomic<bool> is_made_;
  std::map<std::uint64_t, std::weak_ptr<const file>> shared_files_;
  // Only the writer whose turn it is uses these.
  idle_encoders encoders_;
  bool has_swept_ = false;
};

inline store_folder store_folder_at(const std::string& path, std::shared_ptr<disk> io) {
  if (path.empty() || path.find('\0') != std::string::npos) throw_usage("the store's folder needs a name");
  return {std::move(io), path};
}

inline std::shared_ptr<store> open_disk_store(const std::string& path, bool creates,
                                              std::shared_ptr<disk> io = std::make_shared<disk>()) {
  store_folder folder = store_folder_at(path, std::move(io));
  if (!folder.io->status(folder.log())) {
    if (!creates) {
      throw_no_store(
          path,
          folder.io->status(path) ? fmt::format("it has no {}", store_folder::log_name) : "there is no such folder",
          "load a file to make one");
    }
    create_store(folder);
  }
  folder.path = real_path(path);  // The program may change its working folder later.
  auto opened = std::make_shared<disk_store>(folder);
  opened->inspect([](const catalog&) {});
  return opened;
}

inline std::shared_ptr<store> open_disk_store_lazily(const std::string& path) {
  store_folder folder = store_folder_at(path, std::make_shared<disk>());
  if (folder.io->status(folder.log())) return open_disk_store(path, false);
  require_room_for_store(folder);
  folder.path = resolved_path(path);
  return std::make_shared<disk_store>(folder, false);
}

}  // namespace firn::detail
