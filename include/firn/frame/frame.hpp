#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/core/context.hpp>
#include <firn/core/entry_point.hpp>
#include <firn/expr/expr.hpp>
#include <firn/expr/sql_dialect.hpp>
#include <firn/frame/choices.hpp>
#include <firn/store/database.hpp>

#ifdef FIRN_DEFINES_QUERIES
#include <firn/frame/flatten.hpp>
#include <firn/frame/group.hpp>
#include <firn/frame/join.hpp>
#include <firn/frame/save.hpp>
#include <firn/frame/scan.hpp>
#include <firn/frame/sort.hpp>
#include <firn/frame/steps.hpp>
#include <firn/write/text_table.hpp>
#endif

namespace firn {
namespace detail {

class plan;
using plan_ptr = std::shared_ptr<const plan>;

}  // namespace detail

class grouped_frame;

/// Rows that are computed only when an action asks for them. Each step returns a new frame, and throws at once if a
/// name or a type is wrong. Rows keep their order, whatever the threads. Copies are cheap, and any thread may use them.
class frame {
 public:
  using row = std::vector<value>;

  /// `name` is the table's in `to_sql`, and the frame's alias.
  explicit FIRN_QUERY_ENTRY_POINT frame(snapshot rows, std::string name = "T");
  /// The table as it is now. Later loads do not show.
  explicit frame(const table& source) : frame(source.snapshot(), source.name()) {}
  /// Batches in exactly the schema's types.
  FIRN_QUERY_ENTRY_POINT frame(const firn::schema& columns, std::vector<batch> batches);
  explicit frame(detail::plan_ptr plan) : plan_(std::move(plan)) {}

  /// Each value is cast to its column's type, which must hold it unchanged.
  static FIRN_QUERY_ENTRY_POINT frame of_rows(const firn::schema& columns, const std::vector<row>& rows);

  /// The threads and the stop token of actions, and the bytes that sorts, joins, groupings and windows may hold.
  [[nodiscard]] frame with_context(context ctx, std::optional<std::uint64_t> memory_limit = {}) const {
    frame copy = *this;
    copy.ctx_ = std::move(ctx);
    if (memory_limit) copy.ctx_.query_memory = *memory_limit;
    return copy;
  }
  [[nodiscard]] const context& get_context() const { return ctx_; }

  /// Makes the columns known to `col(name, column)`.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame alias(const std::string& name) const;
  /// If an item has an aggregate, all rows form one group.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame select(const std::vector<expr>& items) const;
  /// Replaces the column of this name, or adds a last one.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame with_column(const std::string& name, const expr& item) const;
  /// A window function in the condition sees all of this frame's rows, as in SQL's QUALIFY.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame filter(const expr& condition) const;
  /// Equal rows keep their order.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame sort(const std::vector<sort_key>& keys) const;
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame limit(std::uint64_t rows, std::uint64_t offset = 0) const;
  /// The first of each set of equal rows.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame distinct() const;
  /// Groups come in the order of their first rows.
  [[nodiscard]] grouped_frame group_by(std::vector<expr> keys) const;
  /// This frame's columns, then those of `right`, which is held in memory. Equalities are found by hashing.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame join(const frame& right, const expr& condition,
                                                  join_kind kind = join_kind::inner) const;
  [[nodiscard]] frame cross_join(const frame& right) const { return join(right, lit(true)); }
  /// Matches columns by position, and gives each a type that holds both.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame union_all(const frame& more) const;
  /// A row for each element or member of `input`, with the further columns SEQ, KEY, PATH, INDEX, VALUE and THIS.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame flatten(const expr& input, flatten_options how = {}) const;

  [[nodiscard]] FIRN_QUERY_ENTRY_POINT firn::schema schema() const;
  /// The steps as they will run, with what each scan reads and skips.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT std::string explain() const;
  /// One query that gives the same rows. Throws if the dialect has no form for a part of it.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT std::string to_sql(sql_dialect dialect = sql_dialect::snowflake) const;

  [[nodiscard]] FIRN_QUERY_ENTRY_POINT std::uint64_t count() const;
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT std::vector<row> collect() const;
  [[nodiscard]] std::vector<row> take(std::uint64_t rows) const { return limit(rows).collect(); }
  /// The first rows as aligned text, safe for a terminal.
  [[nodiscard]] FIRN_QUERY_ENTRY_POINT std::string show(std::uint64_t rows = 10) const;
  template <class Sink>
    requires sink<std::remove_reference_t<Sink>>
  void write_to(Sink&& target) const {
    detail::fill_sink(target, schema(), [&](const auto& write) { each_batch(write); });
  }
  /// One commit, or no change at all. Other writers wait for it. Appending matches columns by name and never rounds.
  FIRN_QUERY_ENTRY_POINT table save_as_table(const database& db, const std::string& name,
                                             save_mode mode = save_mode::error_if_exists) const;

 private:
  friend class grouped_frame;
  friend const detail::plan_ptr& plan_of(const frame& f) { return f.plan_; }

  [[nodiscard]] FIRN_QUERY_ENTRY_POINT frame grouped(const std::vector<expr>& keys,
                                                     const std::vector<expr>& items) const;

  [[nodiscard]] frame then(detail::plan_ptr next) const {
    frame copy = *this;
    copy.plan_ = std::move(next);
    return copy;
  }

  FIRN_QUERY_ENTRY_POINT void each_batch(const std::function<void(const batch&)>& write) const;

  detail::plan_ptr plan_;
  context ctx_;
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
  [[nodiscard]] frame select(const std::vector<expr>& items) const { return rows_.grouped(keys_, items); }

 private:
  friend class frame;
  grouped_frame(frame rows, std::vector<expr> keys) : rows_(std::move(rows)), keys_(std::move(keys)) {}

  frame rows_;
  std::vector<expr> keys_;
};

inline grouped_frame frame::group_by(std::vector<expr> keys) const { return {*this, std::move(keys)}; }

#ifdef FIRN_DEFINES_QUERIES

frame::frame(snapshot rows, std::string name)
    : plan_(std::make_shared<detail::scan_plan>(std::move(rows), std::move(name))) {}

frame::frame(const firn::schema& columns, std::vector<batch> batches)
    : plan_(std::make_shared<detail::values_plan>(columns, std::move(batches))) {}

frame frame::of_rows(const firn::schema& columns, const std::vector<row>& rows) {
  return {columns, {detail::batch_of_rows(columns, rows)}};
}

frame frame::alias(const std::string& name) const { return then(detail::with_alias(plan_, name)); }

frame frame::select(const std::vector<expr>& items) const {
  const detail::terms nodes = detail::nodes_of(items);
  for (const detail::term& item : nodes) {
    if (item->has_aggregate) return then(detail::grouped(plan_, {}, nodes));
  }
  return then(detail::selected(plan_, nodes));
}

frame frame::with_column(const std::string& name, const expr& item) const {
  return then(detail::with_column(plan_, name, node_of(item)));
}

frame frame::filter(const expr& condition) const { return then(detail::filtered(plan_, node_of(condition))); }

frame frame::sort(const std::vector<sort_key>& keys) const { return then(detail::sorted(plan_, keys)); }

frame frame::limit(std::uint64_t rows, std::uint64_t offset) const {
  return then(detail::limited(plan_, rows, offset));
}

frame frame::distinct() const { return then(detail::without_repeats(plan_)); }

frame frame::join(const frame& right, const expr& condition, join_kind kind) const {
  return then(std::make_shared<detail::join_plan>(plan_, right.plan_, node_of(condition), kind));
}

frame frame::union_all(const frame& more) const { return then(detail::united(plan_, more.plan_)); }

frame frame::flatten(const expr& input, flatten_options how) const {
  return then(std::make_shared<detail::flatten_plan>(plan_, node_of(input), std::move(how)));
}

firn::schema frame::schema() const { return plan_->columns().shown(); }

std::string frame::explain() const { return detail::explained(*plan_); }

std::string frame::to_sql(sql_dialect dialect) const { return detail::sql_of(*plan_, dialect); }

std::uint64_t frame::count() const {
  std::uint64_t rows = 0;
  detail::query_run run(ctx_);
  detail::drain(plan_->open({}, run), run, [&](const batch& more) {
    rows += more.rows;
    return true;
  });
  return rows;
}

std::vector<frame::row> frame::collect() const {
  std::vector<row> rows;
  each_batch([&](const batch& more) {
    for (std::size_t i = 0; i < more.rows; ++i) {
      row& added = rows.emplace_back();
      for (const column& c : more.columns) added.push_back(c.at(i));
    }
  });
  return rows;
}

std::string frame::show(std::uint64_t rows) const {
  std::string text;
  limit(rows).write_to(text_table_writer(std::make_unique<string_sink>(text)));
  return text;
}

table frame::save_as_table(const database& db, const std::string& name, save_mode mode) const {
  detail::transaction change(db, name);
  change.commit(detail::saved_rows(change, name, mode, schema(), [&](const auto& write) { each_batch(write); }));
  return {store_of(db), name};
}

void frame::each_batch(const std::function<void(const batch&)>& write) const {
  detail::query_run run(ctx_);
  detail::run_to_end(*plan_, run, write);
}

frame frame::grouped(const std::vector<expr>& keys, const std::vector<expr>& items) const {
  return then(detail::grouped(plan_, detail::nodes_of(keys), detail::nodes_of(items)));
}

#endif

}  // namespace firn
