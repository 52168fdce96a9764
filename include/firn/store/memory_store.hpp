#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/range.hpp>
#include <firn/store/logged_turn.hpp>
#include <firn/store/shred/cut.hpp>

namespace firn::detail {

/// Holds a batch as it came. Bounds and paths are found when first asked for, so that a load does not pay for them.
class memory_segment final : public segment_source {
 public:
  explicit memory_segment(std::vector<column> columns) : columns_(std::move(columns)) {}

  [[nodiscard]] std::size_t width() const override { return columns_.size(); }

  [[nodiscard]] column_summary summary(std::size_t position) const override {
    const column& c = columns_[position];
    const std::scoped_lock lock(mutex_);
    auto found = bounds_.find(position);
    if (found == bounds_.end()) found = bounds_.emplace(position, bounds_of(c)).first;
    return {c.type(), c.null_count(), found->second};
  }

  [[nodiscard]] std::vector<column> read(std::span<const std::size_t> positions) const override {
    std::vector<column> selected;
    for (const std::size_t position : positions) selected.push_back(columns_[position]);
    return selected;
  }

  [[nodiscard]] std::optional<shredded_path> shredded(std::size_t position,
                                                      std::span<const std::string> keys) const override {
    const std::pair wanted(position, key_path(keys.begin(), keys.end()));
    const std::scoped_lock lock(mutex_);
    if (const auto known = paths_.find(wanted); known != paths_.end()) return known->second;
    if (paths_.size() == max_shredded_paths) paths_.clear();
    return paths_[wanted] = shredded_now(columns_[position], wanted.second);
  }

 private:
  static std::optional<shredded_path> shredded_now(const column& from, const key_path& keys) {
    if (!is_nested(from.type().kind)) return std::nullopt;
    const std::vector<cut_path> paths = shred(from, {keys}).paths;
    if (paths.empty() || !paths.front().is_complete) return std::nullopt;
    const column& c = paths.front().values;
    return shredded_path{{c.type(), c.null_count(), bounds_of(c)}, paths.front().as_written, [c] { return c; }};
  }

  static value_range bounds_of(const column& c) { return has_nan(c) ? value_range{} : range_of(c); }

  static bool has_nan(const column& c) {
    for (std::size_t row = 0; c.type().kind == kind::real && row < c.size(); ++row) {
      if (!c.is_null(row) && std::isnan(c.get<double>(row))) return true;
    }
    return false;
  }

  std::vector<column> columns_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, value_range> bounds_;
  mutable std::map<std::pair<std::size_t, key_path>, std::optional<shredded_path>> paths_;
};

class memory_store final : public store {
 public:
  void inspect(const std::function<void(const catalog&)>& look) override {
    const std::scoped_lock lock(mutex_);
    look(catalog_);
  }

  std::optional<pinned_table> pin(std::string_view table) override {
    const std::scoped_lock lock(mutex_);
    auto state = catalog_.find(table);
    if (!state) return std::nullopt;
    return pinned_table{std::move(state), [](const stored_rows& rows) { return rows.in_memory; }};
  }

  std::unique_ptr<store_turn> take_turn(const std::string& /*table*/) override { return std::make_unique<turn>(*this); }
  std::vector<diagnostic> check() override { return {}; }

 private:
  class turn final : public logged_turn {
   public:
    explicit turn(memory_store& of) : store_(of) {}

    stored_rows put(const batch& rows) override {
      return {rows.rows, weight_of(rows), {}, std::make_shared<const memory_segment>(rows.columns)};
    }
    std::shared_ptr<const segment_source> open(const stored_rows& rows) override { return rows.in_memory; }
    void commit(commit_record record) override {
      const std::scoped_lock lock(store_.mutex_);
      store_.catalog_.apply(std::move(record));
    }
    void reclaim(bool /*everything*/) override {}  // A segment is freed with the last snapshot that has it.

   private:
    memory_store& store_;
  };

  std::mutex mutex_;
  catalog catalog_;
};

}  // namespace firn::detail
