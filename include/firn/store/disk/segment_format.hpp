#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/core/checksum.hpp>
#include <firn/store/encoding/column_decoder.hpp>
#include <firn/store/encoding/column_encoder.hpp>
#include <firn/store/segment.hpp>
#include <firn/store/shred/cut.hpp>
#include <firn/store/shred/paste.hpp>

// A segment on disk: its encoded columns, then a directory of them. docs/storage.md has the layout.
namespace firn::detail {

struct directory_entry {
  firn::type type{};
  std::uint64_t null_count = 0;
  std::uint64_t size = 0;
  std::uint32_t checksum = 0;
  std::string_view bounds{};  ///< Left encoded, as few reads need them.
  std::uint64_t offset = 0;   ///< Not stored: the sum of the sizes before.
};

void transfer(auto& io, form_of<directory_entry> auto& e) {
  io(e.type);
  if (e.type.kind == kind::unknown) return;
  io(e.null_count, e.size);
  io.fixed(e.checksum);
  io(e.bounds);
}

/// What a hidden column holds. See `cut_path`.
struct hidden_entry {
  std::size_t parent = 0;
  key_path keys{};
  bool is_complete = false;
  bool as_written = false;
};

void transfer(auto& io, form_of<hidden_entry> auto& e) { io(e.parent, e.keys, e.is_complete, e.as_written); }

/// One thread's encoder. It keeps its memory, and what it learnt of each column, between calls.
class segment_encoder {
 public:
  /// The bytes last until the next call. Sets all of `place` but the file and the offset.
  std::string_view encode(const batch& rows, segment_place& place) {
    out_.bytes().clear();
    directory_.bytes().clear();
    std::vector<column> columns = rows.columns;
    const std::vector<hidden_entry> hidden = append_hidden(columns);
    directory_(columns.size());
    symbol_memory* memories = room_in(memories_, columns.size());
    for (const column& c : columns) add(c, *memories++);
    directory_(hidden);
    out_.raw(directory_.bytes());
    place.size = out_.bytes().size();
    place.directory_size = directory_.bytes().size();
    place.directory_checksum = checksum_of(directory_.bytes());
    return out_.bytes();
  }

 private:
  static std::vector<hidden_entry> append_hidden(std::vector<column>& columns) {
    std::vector<hidden_entry> hidden;
    for (std::size_t position = 0, width = columns.size(); position < width; ++position) {
      std::vector<key_path> frequent = frequent_paths(columns[position]);
      if (frequent.empty()) continue;
      auto [rest, paths] = shred(columns[position], std::move(frequent));
      columns[position] = std::move(rest);
      for (cut_path& path : paths) {
        hidden.push_back({position, std::move(path.keys), path.is_complete, path.as_written});
        columns.push_back(std::move(path.values));
      }
    }
    return hidden;
  }

  void add(const column& c, symbol_memory& memory) {
    if (c.null_count() == c.size()) return directory_(type::unknown());
    const std::size_t start = out_.bytes().size();
    const value_range bounds = columns_.encode(c, memory, out_);
    const std::string_view bytes = std::string_view(out_.bytes()).substr(start);
    bounds_.bytes().clear();
    bounds_(bounds.min, bounds.max);
    directory_(directory_entry{c.type(), c.null_count(), bytes.size(), static_cast<std::uint32_t>(checksum_of(bytes)),
                               bounds_.bytes()});
  }

  column_encoder columns_;
  std::vector<symbol_memory> memories_;
  binary_writer out_;
  binary_writer directory_;
  binary_writer bounds_;
};

/// Verifies each part against its checksum before it looks at it.
class encoded_segment final : public segment_source {
 public:
  /// Gives exactly `size` bytes from an offset in the segment, or throws.
  using fetcher = std::function<std::string(std::uint64_t offset, std::uint64_t size)>;

  encoded_segment(const stored_rows& stored, std::string path, fetcher fetch)
      : rows_(stored.rows), path_(std::move(path)), fetch_(std::move(fetch)) {
    const segment_place& place = stored.place;
    const std::uint64_t columns_size = place.size - place.directory_size;
    directory_ = fetch_(columns_size, place.directory_size);
    binary_reader in(directory_, path_);
    in.require(checksum_of(directory_) == place.directory_checksum, "a segment's checksum is wrong");
    in(entries_, hidden_);
    in.require_end();
    in.require(are_hidden_columns_sound(), "a hidden column belongs to no nested column");
    std::uint64_t offset = 0;
    for (directory_entry& entry : entries_) {
      if (entry.type.kind == kind::unknown) entry.null_count = rows_;
      in.require(entry.null_count <= rows_ && entry.size <= columns_size - offset, "a column does not fit its segment");
      entry.offset = std::exchange(offset, offset + entry.size);
    }
    in.require(offset == columns_size, "the columns do not fill their segment");
  }

  [[nodiscard]] std::size_t width() const override { return entries_.size() - hidden_.size(); }

  [[nodiscard]] column_summary summary(std::size_t position) const override {
    const directory_entry& entry = entries_[position];
    column_summary result{entry.type, entry.null_count};
    if (entry.type.kind == kind::unknown) return result;
    binary_reader in(entry.bounds, path_);
    in(result.bounds.min, result.bounds.max);
    in.require(are_bounds_of(entry.type, result.bounds), "a column's bounds are not of its type");
    return result;
  }

  [[nodiscard]] std::vector<column> read(std::span<const std::size_t> positions) const override {
    std::vector<column> columns = read_stored(positions);
    for (std::size_t i = 0; i < columns.size(); ++i) paste_paths(positions[i], columns[i]);
    return columns;
  }

  [[nodiscard]] std::optional<shredded_path> shredded(std::size_t position,
                                                      std::span<const std::string> keys) const override {
    for (const hidden_entry& path : hidden_of(position)) {
      if (!path.is_complete || !std::equal(keys.begin(), keys.end(), path.keys.begin(), path.keys.end())) continue;
      const std::size_t own = position_of(path);
      return shredded_path{summary(own), path.as_written, [this, own] { return read_stored({&own, 1}).front(); }};
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool are_hidden_columns_sound() const {
    const auto is_sound = [&](const hidden_entry& path) {
      return path.parent < width() && is_nested(entries_[path.parent].type.kind) &&
             !is_nested(entries_[position_of(path)].type.kind) && path.keys.size() <= path_types::max_depth &&
             hidden_of(path.parent).size() <= max_shredded_paths;
    };
    return hidden_.size() <= entries_.size() && std::is_sorted(hidden_.begin(), hidden_.end(), by_parent) &&
           std::all_of(hidden_.begin(), hidden_.end(), is_sound);
  }

  static bool by_parent(const hidden_entry& a, const hidden_entry& b) { return a.parent < b.parent; }

  [[nodiscard]] std::span<const hidden_entry> hidden_of(std::size_t parent) const {
    const auto [first, end] = std::equal_range(hidden_.begin(), hidden_.end(), hidden_entry{parent}, by_parent);
    return {first, end};
  }
  [[nodiscard]] std::size_t position_of(const hidden_entry& path) const {
    return width() + static_cast<std::size_t>(&path - hidden_.data());
  }

  void paste_paths(std::size_t position, const column& rest) const {
    std::vector<key_path> paths;
    std::vector<std::size_t> positions;
    for (const hidden_entry& path : hidden_of(position)) {
      paths.push_back(path.keys);
      positions.push_back(position_of(path));
      static_cast<void>(summary(positions.back()));  // So that a check of the store sees these bounds too.
    }
    if (!paths.empty() && !paste(rest, paths, read_stored(positions))) {
      throw_damaged(path_, "a hidden column does not fit its nested column");
    }
  }

  [[nodiscard]] std::vector<column> read_stored(std::span<const std::size_t> positions) const {
    constexpr std::uint64_t worth_a_call = 4096;
    std::uint64_t first = UINT64_MAX;
    std::uint64_t end = 0;
    std::uint64_t wanted = 0;
    for (const std::size_t position : positions) {
      const directory_entry& entry = entries_[position];
      first = std::min(first, entry.offset);
      end = std::max(end, entry.offset + entry.size);
      wanted += entry.size + worth_a_call;
    }
    const bool at_once = first <= end && end - first <= wanted;
    const std::string all = at_once ? fetch_(first, end - first) : std::string();
    std::vector<column> columns;
    for (const std::size_t position : positions) {
      const directory_entry& entry = entries_[position];
      columns.push_back(at_once ? decode(entry, std::string_view(all).substr(entry.offset - first, entry.size))
                                : decode(entry, fetch_(entry.offset, entry.size)));
    }
    return columns;
  }

  static bool are_bounds_of(const type& t, const value_range& bounds) {
    const auto fits = [&](const value& bound) {
      // `value` lists its types in the order of the kinds.
      if (is_nested(t.kind) || bound.index() != static_cast<std::size_t>(t.kind)) return false;
      const auto* number = std::get_if<decimal>(&bound);
      const int128 limit = power_of_ten(t.precision);
      return number == nullptr || (number->scale == t.scale && number->unscaled > -limit && number->unscaled < limit);
    };
    return (is_null(bounds.min) && is_null(bounds.max)) || (fits(bounds.min) && fits(bounds.max));
  }

  [[nodiscard]] column decode(const directory_entry& entry, std::string_view bytes) const {
    if (entry.type.kind == kind::unknown) return column::nulls(rows_);
    binary_reader in(bytes, path_);
    in.require(static_cast<std::uint32_t>(checksum_of(bytes)) == entry.checksum, "a column's checksum is wrong");
    column result = column_decoder(in, rows_, entry.null_count).decode(entry.type);
    in.require_end();
    return result;
  }

  std::uint64_t rows_;
  std::string path_;
  fetcher fetch_;
  std::string directory_;
  std::vector<directory_entry> entries_;  // The hidden columns are the last.
  std::vector<hidden_entry> hidden_;
};

}  // namespace firn::detail
