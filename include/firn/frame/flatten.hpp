#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/choices.hpp>
#include <firn/frame/plan.hpp>

namespace firn::detail {

/// Flattens one batch, whose last column is the input.
class flattener {
 public:
  static scope added_columns(const std::string& alias) {
    const type whole = type::number(max_narrow_precision);
    return scope::of({{{"SEQ", whole},
                       {"KEY", type::text()},
                       {"PATH", type::text()},
                       {"INDEX", whole},
                       {"VALUE", type::variant()},
                       {"THIS", type::variant()}}},
                     alias);
  }

  /// `reads` are over the step's columns, of which the first `width` are the input's and lead `rows`.
  flattener(const flatten_options& how, const terms& reads, std::size_t width, const batch& rows,
            const batch_taker& take)
      : how_(how), reads_(reads), width_(width), rows_(rows), take_(take) {}

  bool run(std::int64_t first_sequence) {
    first_sequence_ = first_sequence;
    const column& input = rows_.columns.back();
    for (std::uint32_t row = 0; row < rows_.rows; ++row) {
      std::optional<nested_view> whole;
      if (!input.is_null(row)) whole.emplace(input.get<std::string_view>(row));
      std::vector<item> pending;
      if (whole) push_children({.row = row, .path = how_.path, .value = whole}, pending);
      if (pending.empty() && how_.outer) pending.push_back({.row = row, .path = how_.path, .container = whole});
      while (!pending.empty()) {
        items_.push_back(std::move(pending.back()));
        pending.pop_back();
        if (how_.recursive && items_.back().value) push_children(items_.back(), pending);
        if (items_.size() == chunk_rows && !flush()) return false;
      }
    }
    return items_.empty() || flush();
  }

 private:
  struct item {
    std::uint32_t row = 0;
    std::optional<expr_step> step{};
    std::string path{};
    std::optional<nested_view> value{};
    std::optional<nested_view> container{};
  };

  /// The last goes first, as they are taken from the back.
  void push_children(const item& parent, std::vector<item>& pending) const {
    const auto push = [&](const expr_step& step, const nested_view& child) {
      pending.push_back({parent.row, step, parent.path, child, parent.value});
      append_step(pending.back().path, step);
    };
    if (parent.value->kind() == kind::array && how_.mode != flatten_mode::object) {
      for (std::size_t i = parent.value->size(); i-- > 0;) {
        if (const nested_view element = *parent.value->element(i); !element.is_undefined()) push(i, element);
      }
    } else if (how_.mode != flatten_mode::array) {
      const auto members = parent.value->members();
      for (std::size_t i = members.size(); i-- > 0;) push(std::string(members[i].first), members[i].second);
    }
  }

  [[nodiscard]] value label(const item& each, const std::string& name) const {
    if (name == "SEQ") return decimal{first_sequence_ + each.row};
    if (name == "PATH") return each.path;
    if (!each.step || (name == "KEY") != (each.step->index() == 0)) return {};
    return std::visit([](const auto& step) { return to_value(step); }, *each.step);
  }

  [[nodiscard]] column added_column(const term& read) const {
    const scope_column source = added_columns({})[column_read_by(read) - width_];
    converter out(source.type, false);
    for (const item& each : items_) {
      const auto& whole = source.name == "VALUE" ? each.value : each.container;
      const auto part = whole && is_nested(source.type.kind) ? follow(*whole, read->path) : std::nullopt;
      part ? out.add(*part) : out.add(is_nested(source.type.kind) ? value() : label(each, source.name));
    }
    return out.finish();
  }

  bool flush() {
    row_list origins;
    for (const item& each : items_) origins.push_back(each.row);
    batch result{.rows = items_.size()};
    std::size_t next = 0;
    for (const term& read : reads_) {
      result.columns.push_back(column_read_by(read) < width_ ? gather(rows_.columns[next++], origins)
                                                             : added_column(read));
    }
    items_.clear();
    return take_(result);
  }

  const flatten_options& how_;
  const terms& reads_;
  std::size_t width_;
  const batch& rows_;
  const batch_taker& take_;
  std::int64_t first_sequence_ = 0;
  std::vector<item> items_;
};

class flatten_plan final : public plan {
 public:
  flatten_plan(const plan_ptr& source, const term& nested_input, flatten_options how)
      : plan({source}), how_(std::move(how)), width_(source->columns().size()) {
    whole_ = bind_scalar(nested_input, source->columns(), "flatten");
    if (!is_nested(whole_->type.kind) && !is_unknown(whole_->type)) {
      throw_usage(fmt::format("flatten needs a nested value, but {} is {}", brief_text(whole_), whole_->type),
                  "PARSE_JSON or SPLIT makes one of text");
    }
    whole_ = cast_term(whole_, type::variant());
    input_ = path_term(whole_, parse_expr_path(how_.path));
    scope all = source->columns();
    for (scope_column& added : flattener::added_columns(how_.alias)) all.push_back(std::move(added));
    set_columns(std::move(all));
  }

  std::string sql(sql_steps& steps) const override {
    std::vector<std::string> items = quoted_columns(input().columns(), "l.");
    const sql_printer print = steps.printer(items);
    const std::string source = from(steps);
    const auto mode = static_cast<std::size_t>(how_.mode);
    if (steps.dialect == sql_dialect::snowflake) {
      for (const std::string& name : quoted_columns(flattener::added_columns({}), "f.")) items.push_back(name);
      return fmt::format(
          "{} FROM {} AS l, LATERAL FLATTEN(INPUT => {}, PATH => {}, OUTER => {}, RECURSIVE => {}, MODE => '{}') AS f",
          sql_select(items, columns()), source, print(whole_), print.quoted(how_.path), how_.outer, how_.recursive,
          std::array{"BOTH", "OBJECT", "ARRAY"}[mode]);
    }
    if (how_.recursive) sql_printer::throw_no_form("a recursive flatten");
    const std::string of = print(input_);
    const std::string path =
        fmt::format("coalesce(ltrim({0} || substr(f.fullkey, 2), '.'), {0})", print.quoted(how_.path));
    items.insert(items.end(),
                 {"l.\"flatten seq\"", fmt::format("CASE WHEN json_type({}) = 'OBJECT' THEN f.key END", of), path,
                  fmt::format("CASE WHEN json_type({}) = 'ARRAY' THEN CAST(f.key AS BIGINT) END", of), "f.value", of});
    return fmt::format(
        "{} FROM (SELECT *, row_number() OVER () AS \"flatten seq\" FROM {}) AS l {}JOIN json_each(CASE WHEN "
        "json_type({}) IN ({}) THEN {} END) AS f ON TRUE",
        sql_select(items, columns()), source, how_.outer ? "LEFT " : "", of,
        std::array{"'OBJECT', 'ARRAY'", "'OBJECT'", "'ARRAY'"}[mode], of);
  }

 private:
  row_stream start(const row_request& request, query_run& run) const override {
    row_request below;
    row_request rest{request.outputs};
    for (const term& each : request.conditions)
      (reads_only(each, 0, width_) && !can_fail(each) ? below : rest).conditions.push_back(each);
    return answered(rest, run, is_read, [&](const terms& reads) -> row_stream {
      run.note("flatten " + plain_text(input_));
      for (const term& read : reads) {
        if (column_read_by(read) < width_) below.outputs.push_back(read);
      }
      below.outputs.push_back(input_);
      row_stream rows = input().open(below, run);
      return {rows.parts, [this, reads, read = std::move(rows.read)](std::size_t part, const batch_taker& take) {
                // Unique without counting the rows of earlier parts.
                auto sequence = static_cast<std::int64_t>((std::uint64_t{part} << 36U) + 1);
                return read(part, [&](const batch& chunk) {
                  return flattener(how_, reads, width_, chunk, take)
                      .run(std::exchange(sequence, sequence + static_cast<std::int64_t>(chunk.rows)));
                });
              }};
    });
  }

  flatten_options how_;
  std::size_t width_;  // Of the input.
  term whole_;
  term input_;  // `whole_` at the path.
};

}  // namespace firn::detail
