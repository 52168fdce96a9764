#pragma once

#include <fcntl.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <firn/os/disk.hpp>

namespace store_support {

/// For tests that no loss of power can reach.
class unsynced_disk final : public firn::detail::disk {
  void sync(const firn::detail::file& /*of*/) override {}
  void sync_folder(const std::string& /*path*/) override {}
};

inline std::string content_of(const firn::detail::file& opened) {
  return firn::detail::disk().read_exactly(opened, 0, firn::detail::disk::size_of(opened));
}
inline std::string content_of(const std::string& path) { return content_of(firn::detail::file(path, O_RDONLY)); }

/// Cuts the file afterwards, as ext4 syncs one that was opened with `O_TRUNC`.
inline void write_file(const std::string& path, std::string_view bytes) {
  firn::detail::file(path, O_WRONLY | O_CREAT).write(bytes);
  std::filesystem::resize_file(path, bytes.size());
}

inline std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names = firn::detail::disk().list(folder);
  std::sort(names.begin(), names.end());
  return names;
}

inline std::uintmax_t size_of_folder(const std::string& folder) {
  std::uintmax_t size = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) size += entry.file_size();
  return size;
}

}  // namespace store_support
