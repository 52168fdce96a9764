#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/checksum.hpp>
#include <firn/io/listing.hpp>
#include <firn/store/disk/folder.hpp>

// Where files arrive, as a watcher sees it.
namespace firn::detail {

/// A file as it was at one moment.
struct sighting {
  input file{};
  std::uint64_t stamp = 0;  ///< Differs between files, and after any change to one.
};

using stamp_parts = std::array<std::int64_t, 4>;

inline sighting sighting_of(input file, const stamp_parts& more = {}) {
  const std::uint64_t stamp =
      checksum_of(fmt::format("{}/{}/{}/{}/{}/{}/{}/{}", file.name, file.size.value_or(0), file.modified.micros,
                              file.modified.nanos, more[0], more[1], more[2], more[3]));
  return {std::move(file), stamp};
}

inline bool is_store_file(std::string_view name) {
  return name == store_folder::log_name || name == store_folder::draft_name || store_folder::number_in(name);
}

/// Names that never hold finished data: what a load passes over, and the files of a store that is being made.
inline bool is_never_watched(std::string_view name) {
  return is_hidden_or_marker(name) || is_draft_name(name) || name == store_folder::draft_name;
}

class watched_place : public interface {
 public:
  struct listener {
    /// `written` is set if the file was just changed, whatever its stamp says.
    std::function<void(const sighting&, bool written)> on_file;
    std::function<void(const diagnostic&)> on_problem;
  };

  /// Tells of the files that have changed since the last call. Returns false if only `tell_all` can know them.
  virtual bool tell_news(const listener& to) = 0;
  virtual void tell_all(const listener& to) = 0;
  /// Nothing if the file has gone.
  [[nodiscard]] virtual std::optional<sighting> look(const std::string& name) const = 0;
  /// Whether a program has the file open for writing, as far as that can be told.
  [[nodiscard]] virtual bool has_writer(const std::string& /*name*/) const { return false; }
  /// Whether the file belongs to a table that has come since its folder was listed. `tell_news` renews the answers.
  [[nodiscard]] virtual bool is_in_table(const input& /*file*/) { return false; }
  /// How long to wait between two calls of `tell_all`, at least.
  [[nodiscard]] virtual double seconds_between_listings() const = 0;
};

/// A prefix of a file system that gives no notice, so it is listed again and again.
class polled_prefix final : public watched_place {
 public:
  polled_prefix(const file_system& remote, std::string url, double settle_seconds)
      : remote_(&remote), url_(std::move(url)), pause_(std::max(settle_seconds, 1.0)) {}

  bool tell_news(const listener& /*to*/) override { return true; }

  /// A first listing that fails shows a wrong name or key. After that, the service may be down for a while.
  void tell_all(const listener& to) override {
    try {
      std::vector<input> files = remote_->list_prefix(url_);
      for (const found_table& table : take_out_tables(files)) {
        if (lies_in(url_, table.folder)) refuse_table_as_source(url_, table);
      }
      for (input& file : files) {
        if (!has_part(path_below(file.name, url_), is_never_watched)) to.on_file(sighting_of(std::move(file)), false);
      }
      has_listed_ = true;
    } catch (const error& failure) {
      if (!has_listed_ || failure.details().fault != fault::system) throw;
      to.on_problem(failure.details());
    }
  }

  [[nodiscard]] std::optional<sighting> look(const std::string& name) const override {
    try {
      for (input& file : remote_->list(name)) {
        if (file.name == name) return sighting_of(std::move(file));
      }
    } catch (const error& failure) {
      if (failure.details().fault != fault::system) throw;
    }
    return std::nullopt;
  }

  [[nodiscard]] double seconds_between_listings() const override { return pause_; }

 private:
  const file_system* remote_;
  std::string url_;
  double pause_;
  bool has_listed_ = false;
};

}  // namespace firn::detail
