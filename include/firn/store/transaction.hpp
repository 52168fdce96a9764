#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/clock.hpp>
#include <firn/store/commit_request.hpp>
#include <firn/store/lookups.hpp>
#include <firn/store/numbering.hpp>
#include <firn/store/rewrite.hpp>
#include <firn/store/snapshot.hpp>
#include <firn/store/store.hpp>
#include <firn/store/table_change.hpp>

namespace firn::detail {

/// The one way to change a table. It holds the database's turn to write, across threads and processes, until it has
/// committed or is destroyed. Without a commit nothing changes.
class transaction {
 public:
  /// The table need not exist. Waits for other writers.
  transaction(std::shared_ptr<store> target, std::string table)
      : store_(std::move(target)), name_(std::move(table)), thread_turn_(std::in_place, *store_) {
    turn_ = store_->take_turn(name_);
    if (auto found = store_->pin(name_)) base_.emplace(std::move(*found));
  }
  /// On a `database`.
  transaction(const auto& database, std::string table)
    requires requires { store_of(database); }
      : transaction(store_of(database), std::move(table)) {}
  /// On a `table`, which must still exist.
  explicit transaction(const auto& table)
    requires requires { store_of(table); }
      : transaction(store_of(table), table.name()) {
    if (!base_) throw_no_table(*store_, name_);
  }

  /// The table when the turn began, if it existed.
  [[nodiscard]] const std::optional<snapshot>& base() const { return base_; }

  /// Encodes and writes the rows at once. Many threads may call this and `read_back` at the same time.
  [[nodiscard]] staged_segment stage(const batch& rows) {
    if (rows.rows > max_segment_rows) {
      throw error({.fault = fault::limit, .cause = fmt::format("one batch has over {} rows", max_segment_rows)});
    }
    staged_segment staged;
    staged.columns.reserve(rows.columns.size());
    for (const column& c : rows.columns) {
      if (c.size() != rows.rows) throw_usage("the columns of a batch differ in length");
      const type held = c.null_count() == c.size() ? type::unknown() : c.type();
      staged.columns.push_back({held.kind, held.precision, held.scale, c.null_count() != 0});
    }
    staged.data = turn().put(rows);
    return staged;
  }

  [[nodiscard]] batch read_back(const staged_segment& staged) {
    return {staged.rows(), turn().open(staged.data)->read_all()};
  }

  /// Makes the whole request durable, or throws. One that changes nothing writes nothing.
  commit_result commit(commit_request request) { return commit(std::move(request), {}); }

  /// Replaces each segment by what `change(rows)` makes of it, under the request's schema.
  template <class Change>
  commit_result commit_rewritten(commit_request request, const Change& change) {
    const pinned_table& table = pinned(*base_);
    schema columns = request.columns.value_or(base_->schema());
    settle_ids(columns, *table.state, false);
    const segment_rewriter reader(turn(), table);
    const table_state shape{.columns = std::make_shared<const schema>(std::move(columns))};
    segment_rewriter writer(turn(), {std::make_shared<const table_state>(shape)});
    std::vector<segment_ptr> all;
    for (const segment_ptr& each : table.state->segments) {
      all.push_back(writer.write(change(reader.read(all.size())), origins_of(*each)));
    }
    return commit(std::move(request), std::move(all));
  }

  /// Changes the database's properties alone, or drops the table with them. See `commit_record` for `others`.
  void commit_properties(std::vector<property_edit> edits, bool drops_table = false,
                         std::vector<table_edit> others = {}, std::vector<table_rename> renames = {}) {
    commit_record record{.id = next_commit_of(*store_), .properties = std::move(edits), .others = std::move(others)};
    record.renames = std::move(renames);
    if (drops_table) record.table = table_edit{.name = name_, .drops = true};
    turn().change_catalog(std::move(record));
    end();
  }

  /// Takes back the commit that `store::undo_target_of` names for `base`.
  void undo() {
    turn().undo(*store_, pinned(*base_));
    end();
  }

  /// Merges small segments and gives back all unused room, with that which undo needs. No row changes.
  void compact() {
    turn().compact(*store_, name_);
    end();
  }

 private:
  store_turn& turn() {
    if (!turn_) throw_usage("the transaction has ended");
    return *turn_;
  }

  commit_result commit(commit_request request, std::optional<std::vector<segment_ptr>> rewritten) {
    if (!base_ && !request.columns) throw_no_table(*store_, name_);
    if (base_) number_rows(request, *base_, *this);
    commit_result done = turn().change_table(*store_, {name_, base_ ? std::optional(pinned(*base_)) : std::nullopt,
                                                       std::move(request), std::move(rewritten)});
    end();
    return done;
  }

  void end() {
    turn_.reset();
    thread_turn_.reset();
  }

  std::shared_ptr<store> store_;
  std::string name_;
  std::optional<store::thread_turn> thread_turn_;
  std::unique_ptr<store_turn> turn_;
  std::optional<snapshot> base_;
};

}  // namespace firn::detail
