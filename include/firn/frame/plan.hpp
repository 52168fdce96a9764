#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <firn/expr/bind.hpp>
#include <firn/frame/stream.hpp>
#include <firn/infer/ddl/names.hpp>

// The one plan. A step is asked for expressions over its columns, and passes down what it can of the asking.
namespace firn::detail {

struct row_request {
  terms outputs{};
  terms conditions{};  ///< Applied in order, before the outputs are computed.
};

/// Collects distinct expressions, and stands a column in for each.
class term_slots {
 public:
  term slot(const term& item) {
    const auto [found, added] = places_.try_emplace(fingerprint(item), items_.size());
    if (added) items_.push_back(item);
    return column_term(found->second, plain_text(item), item->type, item->inferred);
  }
  [[nodiscard]] bool has(const term& item) const { return places_.contains(fingerprint(item)); }
  [[nodiscard]] const terms& items() const { return items_; }

 private:
  terms items_;
  std::unordered_map<std::string, std::size_t> places_;
};

inline bool is_column(const term& t) { return t->form == expr_form::column; }
/// A column, or a path into one.
inline bool is_read(const term& t) {
  return is_column(t) || (t->form == expr_form::path && is_column(t->arguments[0]));
}
inline std::size_t column_read_by(const term& read) { return *(is_column(read) ? read : read->arguments[0])->index; }

inline terms rewritten(terms trees, const std::function<term(const term&)>& replace) {
  for (term& tree : trees) tree = rewritten(tree, replace);
  return trees;
}

/// With each column replaced by the item at its index, counted from `first`.
inline term substituted(const term& tree, const terms& items, std::size_t first = 0) {
  return rewritten(tree, [&](const term& part) { return is_column(part) ? items[*part->index - first] : nullptr; });
}

/// The request over a batch of `reads`, which gets each part that `is_leaf` picks.
inline row_request split_request(const row_request& whole, term_slots& reads,
                                 const std::function<bool(const term&)>& is_leaf) {
  const auto replace = [&](const term& part) { return is_leaf(part) ? reads.slot(part) : nullptr; };
  return {rewritten(whole.outputs, replace), rewritten(whole.conditions, replace)};
}

inline bool answer(const row_request& request, const batch& reads, const batch_taker& take) {
  const auto selected = rows_passing(request.conditions, reads);
  return (selected && selected->empty()) || take(evaluate(request.outputs, {reads, selected ? &*selected : nullptr}));
}

inline std::vector<type> types_of(const terms& items) {
  std::vector<type> types;
  for (const term& item : items) types.push_back(item->type);
  return types;
}

inline std::string listed(const terms& items, std::string_view separator = ", ") {
  std::vector<std::string> texts;
  for (const term& item : items) texts.push_back(plain_text(item));
  return joined(texts, separator);
}

/// The steps of one query, each as a named subquery.
struct sql_steps {
  sql_dialect dialect;
  std::vector<std::string> queries{};

  std::string add(std::string query) {
    queries.push_back(std::move(query));
    return fmt::format("step_{}", queries.size());
  }
  [[nodiscard]] sql_printer printer(std::vector<std::string> names) const {
    return {dialect, [held = std::move(names)](const expr_node& c) { return held[*c.index]; }};
  }
};

inline std::vector<std::string> quoted_columns(const scope& columns, const std::string& prefix = {}) {
  std::vector<std::string> names;
  for (const scope_column& c : columns) names.push_back(c.name);
  names = distinct_names(std::move(names), {.ignores_case = true, .max_bytes = 255});
  for (std::string& name : names) name = prefix + double_quoted(name);
  return names;
}

inline std::string sql_select(std::vector<std::string> items, const scope& columns) {
  const std::vector<std::string> names = quoted_columns(columns);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i] != names[i]) items[i] += " AS " + names[i];
  }
  return "SELECT " + (items.empty() ? "1" : joined(items, ", "));
}

inline std::vector<std::string> sql_texts(const terms& items, const sql_printer& print) {
  std::vector<std::string> texts;
  for (const term& item : items) texts.push_back(print(item));
  return texts;
}

class plan;
using plan_ptr = std::shared_ptr<const plan>;

class plan : public interface {
 public:
  /// Plans are walked by recursion, and a shared step is walked each time that it is used.
  static constexpr std::size_t max_depth = 300;
  static constexpr std::size_t max_size = 10'000;

  explicit plan(std::vector<plan_ptr> inputs) : inputs_(std::move(inputs)) {
    for (const plan_ptr& input : inputs_) {
      depth_ = std::max(depth_, input->depth_ + 1);
      size_ += input->size_;
    }
    if (depth_ <= max_depth && size_ <= max_size) return;
    throw error({.fault = fault::limit,
                 .cause = fmt::format("a frame has more than {} steps in a row or {} in all", max_depth, max_size),
                 .remedy = "make several columns in one select, or save a table on the way"});
  }

  [[nodiscard]] const scope& columns() const { return columns_; }
  [[nodiscard]] const std::vector<plan_ptr>& inputs() const { return inputs_; }

  /// A step that needs all its input reads it here.
  [[nodiscard]] row_stream open(const row_request& request, query_run& run) const {
    ++run.depth;
    row_stream rows = start(request, run);
    --run.depth;
    return rows;
  }
  [[nodiscard]] virtual std::string sql(sql_steps& steps) const = 0;

 protected:
  [[nodiscard]] virtual row_stream start(const row_request& request, query_run& run) const = 0;
  [[nodiscard]] const plan& input(std::size_t index = 0) const { return *inputs_[index]; }
  [[nodiscard]] std::string from(sql_steps& steps, std::size_t index = 0) const {
    return steps.add(input(index).sql(steps));
  }
  void set_columns(scope columns) { columns_ = std::move(columns); }

  /// Answers a request from a stream of the columns or paths that it uses.
  static row_stream answered(const row_request& request, const query_run& run, bool (*is_leaf)(const term&),
                             const std::function<row_stream(const terms& reads)>& produce) {
    if (!request.conditions.empty()) run.note("filter " + listed(request.conditions, " AND "));
    term_slots reads;
    row_request rest = split_request(request, reads, is_leaf);
    row_stream below = produce(reads.items());
    return {below.parts,
            [read = std::move(below.read), rest = std::move(rest)](std::size_t part, const batch_taker& take) {
              return read(part, [&](const batch& rows) { return answer(rest, rows, take); });
            }};
  }

 private:
  std::vector<plan_ptr> inputs_;
  scope columns_;
  std::size_t depth_ = 1;
  std::size_t size_ = 1;
};

inline void run_to_end(const plan& whole, query_run& run, const std::function<void(const batch&)>& write) {
  drain(whole.open({whole.columns().star()}, run), run, [&](const batch& rows) {
    write(rows);
    return true;
  });
}

inline std::string explained(const plan& whole) {
  std::string text;
  query_run run(context{});
  run.explanation = &text;
  run_to_end(whole, run, {});
  return text;
}

inline std::string sql_of(const plan& whole, sql_dialect dialect) {
  sql_steps steps{dialect};
  const std::string last = whole.sql(steps);
  std::string text;
  for (std::size_t i = 0; i < steps.queries.size(); ++i) {
    text += fmt::format("{} step_{} AS ({})", i == 0 ? "WITH" : ",\n    ", i + 1, steps.queries[i]);
  }
  return text + (text.empty() ? "" : "\n") + last;
}

}  // namespace firn::detail
