#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/sink.hpp>
#include <firn/stream/file_streams.hpp>

namespace firn::detail {

/// `convert` in one pass, where the options declare the type of every column.
class declared_rows {
 public:
  /// Nothing if a type or a column could only be known from all rows.
  static std::optional<declared_rows> of(const job& call, const std::vector<input>& inputs) {
    const options& opts = call.opts;
    const bool declares =
        std::any_of(opts.columns.begin(), opts.columns.end(), [](const auto& own) { return own.type; });
    if (!declares || inputs.empty() || opts.partitions != partitions::none || !opts.include_metadata.empty() ||
        !opts.record_column.empty() || opts.infer_nested_types || loads_by_position(opts)) {
      return std::nullopt;
    }
    declared_rows made(call);
    try {
      for (const input& from : inputs) {
        const std::vector<field_profile> fields = made.fields_in(from);
        if (fields.empty() || (!made.fields_.empty() && fields != made.fields_)) return std::nullopt;
        made.fields_ = fields;
      }
    } catch (const error&) {
      return std::nullopt;  // The two passes meet it too, and apply ON_ERROR.
    }
    return made.uses_each_declaration() ? std::optional(std::move(made)) : std::nullopt;
  }

  [[nodiscard]] file_profile with_fields(file_profile file) const {
    file.fields = fields_;
    file.in_capitals = call_->opts.ignore_case;
    return file;
  }

  /// Returns the files that it began.
  [[nodiscard]] std::vector<file_profile> write(std::vector<input> inputs, const batch_writer& take) const {
    std::vector<wanted_column> wanted;
    for (const field_profile& own : fields_) wanted.push_back({own.name, own.declared.value_or(type{})});
    file_streams stream(call_->rules, {std::move(inputs)}, call_->opts, call_->ctx, std::move(wanted));
    std::vector<std::vector<std::uint64_t>> values;
    for (const streamed_rows* rows = stream.next(); rows != nullptr; rows = stream.next()) {
      const batch whole = as_batch(*rows);
      values.resize(stream.files().size(), std::vector<std::uint64_t>(fields_.size()));
      for (std::size_t i = 0; i < fields_.size(); ++i) values.back()[i] += whole.rows - whole.columns[i].null_count();
      if (!take(whole)) break;
    }
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (stream.is_missing(i)) refuse_selected(fields_[i].own_name);
    }
    std::vector<file_profile> files;
    for (const file_profile& file : stream.files()) {
      files.push_back(with_fields(file));
      for (std::size_t i = 0; i < fields_.size() && files.size() <= values.size(); ++i) {
        files.back().fields[i].values = values[files.size() - 1][i];
      }
    }
    return files;
  }

 private:
  explicit declared_rows(const job& call) : call_(&call) {}

  /// None unless it is text and all are declared. Records that name their fields could bring any, but for `COLUMNS`.
  [[nodiscard]] std::vector<field_profile> fields_in(const input& from) const {
    std::vector<field_profile> fields;
    const file_top top(*call_, from, [&](const file_top& seen) {
      const record_layout& layout = seen.chunks().layout();
      fields.clear();
      call_->goals.make(
          layout.self_describing ? call_->opts.selected_columns : seen.chunks().names(), 0, layout, {},
          [](const std::string&) { return true; },
          [&](column_goal&& goal) { fields.push_back(field_tally(goal).profile(field_origin::text)); });
      for (const field_profile& own : fields) {
        if (!own.declared) throw error({.cause = "a type is not declared"});
      }
    });
    return fields;
  }

  /// If not, a name is misspelt, which the two passes report.
  [[nodiscard]] bool uses_each_declaration() const {
    const auto is_used = [&](const std::string& name) {
      return std::any_of(fields_.begin(), fields_.end(), [folded = case_folded(name)](const field_profile& own) {
        return case_folded(own.name) == folded || case_folded(own.own_name) == folded;
      });
    };
    const options& opts = call_->opts;
    return std::all_of(opts.selected_columns.begin(), opts.selected_columns.end(), is_used) &&
           (!opts.selected_columns.empty() ||
            std::all_of(opts.columns.begin(), opts.columns.end(),
                        [&](const column_options& own) { return !own.type || is_used(own.name); }));
  }

  static batch as_batch(const streamed_rows& rows) {
    batch whole{rows.rows};
    for (const placed_column& own : rows.columns) whole.columns.push_back(own.values);
    if (whole.columns.front().size() == rows.rows) return whole;
    std::vector<std::uint32_t> first(rows.rows);
    std::iota(first.begin(), first.end(), 0);
    return take(whole, first);
  }

  const job* call_;
  std::vector<field_profile> fields_;
};

}  // namespace firn::detail
