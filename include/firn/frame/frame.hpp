#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/core/context.hpp>
#include <firn/expr/expr.hpp>
#include <firn/frame/flatten.hpp>
#include <firn/frame/group.hpp>
#include <firn/frame/join.hpp>
#include <firn/frame/save.hpp>
#include <firn/frame/scan.hpp>
#include <firn/frame/sort.hpp>
#include <firn/frame/steps.hpp>
#include <firn/store/database.hpp>
#include <firn/write/text_table.hpp>

namespace firn {

class grouped_frame;

/// Rows that are computed only when an action asks for them. Each step returns a new frame, and throws at once if a
/// name or a type is wrong. Rows keep their order, whatever the threads. Copies are cheap, and any thread may use them.
class frame {
 public:
  using row = std::vector<value>;

  /// `name` is the table's in `to_sql`, and the frame's alias.
  explicit frame(snapshot rows, std::string name = "T")
      : plan_(std::make_shared<detail::scan_plan>(std::move(rows), std::move(name))) {}
  /// The table as it is now. Later loads do not show.
  explicit frame(const table& source) : frame(source.snapshot(), source.name()) {}
  /// Batches in exactly the schema's types.
  frame(const firn::schema& columns, std::vector<batch> batches)
      : plan_(std::make_shared<detail::values_plan>(columns, std::move(batches))) {}
  explicit frame(detail::plan_ptr plan) : plan_(std::move(plan)) {}

  /// Each value is cast to its column's type, which must hold it unchanged.
  static frame of_rows(const firn::schema& columns, const std::vector<row>& rows) {
    return {columns, {detail::batch_of_rows(columns, rows)}};
  }

  /// The threads and the stop token of actions, and the bytes that sorts, joins and groupings may hold.
  [[nodiscard]] frame with_context(context host, std::uint64_t memory_limit = detail::default_query_memory) const {
    frame copy = *this;
    copy.host_ = std::move(host);
    copy.memory_limit_ = memory_limit;
    return copy;
  }

  /// Makes the columns known to `col(name, column)`.
  [[nodiscard]] frame alias(const std::string& name) const { return then(detail::with_alias(plan_, name)); }
  /// If an item has an aggregate, all rows form one group.
  [[nodiscard]] frame select(const std::vector<expr>& items) const {
    const detail::terms nodes = detail::nodes_of(items);
    for (const detail::term& item : nodes) {
      if (item->has_aggregate) return then(detail::grouped(plan_, {}, nodes));
    }
    return then(detail::selected(plan_, nodes));
  }
  /// Replaces the column of this name, or adds a last one.
  [[nodiscard]] frame with_column(const std::string& name, const expr& item) const {
    return then(detail::with_column(plan_, name, node_of(item)));
  }
  [[nodiscard]] frame filter(const expr& condition) const {
    return then(std::make_shared<detail::filter_plan>(plan_, node_of(condition)));
  }
  /// Equal rows keep their order.
  [[nodiscard]] frame sort(const std::vector<sort_key>& keys) const { return then(detail::sorted(plan_, keys)); }
  [[nodiscard]] frame limit(std::uint64_t rows, std::uint64_t offset = 0) const {
    return then(detail::limited(plan_, rows, offset));
  }
  /// The first of each set of equal rows.
  [[nodiscard]] frame distinct() const { return then(detail::without_repeats(plan_)); }
  /// Groups come in the order of their first rows.
  [[nodiscard]] grouped_frame group_by(std::vector<expr> keys) const;
  /// This frame's columns, then those of `right`, which is held in memory. Equalities are found by hashing.
  [[nodiscard]] frame join(const frame& right, const expr& condition, join_kind kind = join_kind::inner) const {
    return then(std::make_shared<detail::join_plan>(plan_, right.plan_, node_of(condition), kind));
  }
  [[nodiscard]] frame cross_join(const frame& right) const { return join(right, lit(true)); }
  /// Matches columns by position, and gives each a type that holds both.
  [[nodiscard]] frame union_all(const frame& more) const { return then(detail::united(plan_, more.plan_)); }
  /// A row for each element or member of `input`, with the further columns SEQ, KEY, PATH, INDEX, VALUE and THIS.
  [[nodiscard]] frame flatten(const expr& input, flatten_options how = {}) const {
    return then(std::make_shared<detail::flatten_plan>(plan_, node_of(input), std::move(how)));
  }

  [[nodiscard]] firn::schema schema() const { return plan_->columns().shown(); }
  /// The steps as they will run, with what each scan reads and skips.
  [[nodiscard]] std::string explain() const { return detail::explained(*plan_); }
  /// One query that gives the same rows. Throws if the dialect has no form for a part of it.
  [[nodiscard]] std::string to_sql(sql_dialect dialect = sql_dialect::snowflake) const {
    return detail::sql_of(*plan_, dialect);
  }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t rows = 0;
    detail::query_run run(host_, memory_limit_);
    detail::drain(plan_->open({}, run), run, [&](const batch& more) {
      rows += more.rows;
      return true;
    });
    return rows;
  }
  [[nodiscard]] std::vector<row> collect() const {
    std::vector<row> rows;
    each_batch([&](const batch& more) {
      for (std::size_t i = 0; i < more.rows; ++i) {
        row& added = rows.emplace_back();
        for (const column& c : more.columns) added.push_back(c.at(i));
      }
    });
    return rows;
  }
  [[nodiscard]] std::vector<row> take(std::uint64_t rows) const { return limit(rows).collect(); }
  /// The first rows as aligned text, safe for a terminal.
  [[nodiscard]] std::string show(std::uint64_t rows = 10) const {
    std::string text;
    limit(rows).write_to(text_table_writer(std::make_unique<detail::appending_sink>(text)));
    return text;
  }
  template <class Sink>
    requires sink<std::remove_reference_t<Sink>>
  void write_to(Sink&& target) const {
    detail::fill_sink(target, schema(), [&](const auto& write) { each_batch(write); });
  }
  /// One commit, or no change at all. Other writers wait for it. Appending matches columns by name and never rounds.
  table save_as_table(const database& db, const std::string& name, save_mode mode = save_mode::error_if_exists) const {
    detail::transaction change(db, name);
    change.commit(detail::saved_rows(change, name, mode, schema(), [&](const auto& write) { each_batch(write); }));
    return {store_of(db), name};
  }

 private:
  friend class grouped_frame;
  friend const detail::plan_ptr& plan_of(const frame& f) { return f.plan_; }

  [[nodiscard]] frame then(detail::plan_ptr next) const {
    frame copy = *this;
    copy.plan_ = std::move(next);
    return copy;
  }

  void each_batch(const std::function<void(const batch&)>& write) const {
    detail::query_run run(host_, memory_limit_);
    detail::run_to_end(*plan_, run, write);
  }

  detail::plan_ptr plan_;
  context host_;
  std::uint64_t memory_limit_ = detail::default_query_memory;
};

class grouped_frame {
 public:
  /// The keys, then the items, which are expressions of keys and aggregates.
  [[nodiscard]] frame agg(const std::vector<expr>& items) const {
    std::vector<expr> all = keys_;
    all.insert(all.end(), items.begin(), items.end());
    return select(all);
  }
  /// The items alone.
  [[nodiscard]] frame select(const std::vector<expr>& items) const {
    return rows_.then(detail::grouped(rows_.plan_, detail::nodes_of(keys_), detail::nodes_of(items)));
  }

 private:
  friend class frame;
  grouped_frame(frame rows, std::vector<expr> keys) : rows_(std::move(rows)), keys_(std::move(keys)) {}

  frame rows_;
  std::vector<expr> keys_;
};

inline grouped_frame frame::group_by(std::vector<expr> keys) const { return {*this, std::move(keys)}; }

}  // namespace firn
