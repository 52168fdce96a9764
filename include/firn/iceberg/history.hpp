#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/checksum.hpp>
#include <firn/iceberg/folder.hpp>
#include <firn/store/disk/log_format.hpp>

// What firn keeps beside Iceberg's own metadata. docs/iceberg.md has the layout. A change to the forms needs a new
// version, and the old one must still be read.
namespace firn::detail::iceberg {

inline constexpr std::uint32_t own_format_version = 2;

/// A signature, the version, the item in the forms of binary_io.hpp, and the checksum of all that.
template <class T>
std::string sealed(const T& item) {
  binary_writer out;
  out.raw(T::signature);
  out.fixed(own_format_version);
  out(item);
  out.fixed(checksum_of(out.bytes()));
  return std::move(out.bytes());
}

inline std::string_view sealed_content(std::string_view bytes, std::string_view signature, std::string_view file) {
  if (!bytes.starts_with(signature)) {
    throw error(
        {.cause = fmt::format("this is no {}", signature.substr(0, signature.size() - 1)), .file = std::string(file)});
  }
  binary_reader in(bytes.substr(signature.size()), file);
  std::uint32_t version = 0;
  in.fixed(version);
  if (version > own_format_version) {
    throw error({.cause = fmt::format("it has firn's format version {}, and this firn reads up to {}", version,
                                      own_format_version),
                 .file = std::string(file),
                 .remedy = "use a newer firn"});
  }
  std::uint64_t checksum = 0;
  const std::string_view content = in.raw(in.rest().size() - sizeof checksum);
  in.fixed(checksum);
  in.require(checksum == checksum_of(bytes.substr(0, bytes.size() - sizeof checksum)), "its checksum is wrong");
  return content;
}

template <class T>
T unsealed(std::string_view bytes, std::string_view file) {
  binary_reader in(sealed_content(bytes, T::signature, file), file);
  T item = in.read<T>();
  in.require_end();
  return item;
}

/// Which loads a data file's rows came from, for `ON_CHANGED_FILE=replace`.
struct file_origins {
  std::string url{};
  std::vector<origin> origins{};
};

/// What some consecutive commits added to the history.
struct history_part {
  static constexpr std::string_view signature = "firn Iceberg history\n";

  std::vector<load_record> loads{};
  std::vector<schema_change> changes{};
  std::vector<file_origins> files{};

  [[nodiscard]] std::size_t size() const { return loads.size() + changes.size() + files.size(); }
  void append(const history_part& later) {
    loads.insert(loads.end(), later.loads.begin(), later.loads.end());
    changes.insert(changes.end(), later.changes.begin(), later.changes.end());
    files.insert(files.end(), later.files.begin(), later.files.end());
  }

  /// Takes the loads at these ascending positions out of a whole history, and numbers the others anew.
  void forget(const std::vector<std::uint64_t>& positions) {
    std::vector<load_record> all = std::exchange(loads, {});
    std::vector<std::uint64_t> new_number(all.size() + 1);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (std::binary_search(positions.begin(), positions.end(), i)) continue;
      loads.push_back(std::move(all[i]));
      new_number[i + 1] = loads.size();
    }
    for (file_origins& file : files) {
      for (origin& from : file.origins) from.load = from.load < new_number.size() ? new_number[from.load] : 0;
    }
  }
};

struct history_file {
  std::string name{};
  std::shared_ptr<const history_part> content{};
};

/// What Iceberg's metadata has no place for. It is one table property.
struct own_state {
  static constexpr std::string_view signature = "firn Iceberg state\n";

  schema columns{};
  table_settings settings{};
  std::vector<property_edit> properties{};
  std::vector<std::string> history{};
  std::int64_t snapshot = 0;  ///< The one that was current after firn's last commit, or 0.
};

void transfer(auto& io, form_of<file_origins> auto& f) { io(f.url, f.origins); }
void transfer(auto& io, form_of<history_part> auto& h) { io(h.loads, h.changes, h.files); }
void transfer(auto& io, form_of<own_state> auto& s) { io(s.columns, s.settings, s.properties, s.history, s.snapshot); }

inline constexpr std::string_view state_property = "firn.state";
inline constexpr std::string_view history_property = "firn.history";

/// Iceberg's removal of orphan files passes over folders that begin with `_`.
inline std::string history_url(const table_folder& folder, std::string_view name) {
  return folder.url(fmt::format("_firn/{}.history", name));
}

/// Of parts with these sizes, the first that is due to be merged with all after it. A part is merged only into one of
/// at least four times its size, so an item is rewritten a logarithmic number of times.
inline std::size_t first_to_merge(const std::vector<std::size_t>& sizes, std::size_t max_size) {
  constexpr std::size_t min_parts = 16;
  std::size_t first = sizes.size() - 1;
  std::size_t total = 0;
  for (std::size_t i = sizes.size(); i-- > 0;) {
    total += sizes[i];
    if (total > max_size) break;
    if (sizes.size() - i >= min_parts && 4 * sizes[i] <= total) first = i;
  }
  return first;
}

}  // namespace firn::detail::iceberg
