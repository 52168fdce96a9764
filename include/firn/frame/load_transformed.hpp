#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/files.hpp>
#include <firn/frame/steps.hpp>
#include <firn/infer/profile_facts.hpp>
#include <firn/io/listing.hpp>
#include <firn/load/target.hpp>

// Loads that compute the table's columns from the fields of each file.
namespace firn {
namespace detail {

inline constexpr const char* row_number_field = "firn: row number";

/// What the readers of one load share.
struct load_transform {
  options reading;
  /// A file's fields, the last of which is the number of the row, and the notes on them.
  std::function<std::pair<schema, std::vector<diagnostic>>(const input&)> fields;
  /// The items over those fields, and the columns that they make.
  std::function<std::pair<terms, scope>(const schema&)> bind;
  std::function<profile(const input&, const schema& fields, const batch_taker&)> convert;
};

inline profile require_read(profile found) {
  if (files_of(found).front().failed) throw error(files_of(found).front().errors.back());
  return found;
}

/// One file's rows as the expressions make them.
class transforming_reader final : public batch_reader {
 public:
  transforming_reader(const load_transform& job, input file, firn::schema fields, std::vector<diagnostic> notes)
      : job_(job), file_(std::move(file)), fields_(std::move(fields)), notes_(std::move(notes)) {
    if (fields_.size() == 0) return;
    try {
      const auto [items, columns] = job.bind(fields_);
      items_ = items;
      schema_ = columns.shown();
    } catch (const error& failure) {
      // The next file may well have the field or the type, so `ON_ERROR` applies.
      diagnostic details = failure.details();
      details.fault = fault::data;
      throw error(std::move(details));
    }
  }

  [[nodiscard]] const firn::schema& schema() const override { return schema_; }
  [[nodiscard]] std::vector<diagnostic> notes() const override { return notes_; }

  void read(std::size_t /*part*/, const std::function<void(batch)>& deliver) override {
    found_ = require_read(job_.convert(file_, fields_, [&](const batch& rows) {
      std::vector<batch> good;
      compute(rows, 0, rows.rows, good);
      if (!good.empty()) deliver(stacked(good, types_of(items_)));
      return true;
    }));
  }

  std::uint64_t report_skipped(std::vector<diagnostic>& errors) override {
    for (diagnostic& later : errors) {
      const auto run = std::prev(std::upper_bound(runs_.begin(), runs_.end(), std::pair(later.row, UINT64_MAX)));
      later.row += run->second - run->first;
    }
    const file_profile& read = files_of(found_).front();
    errors.insert(errors.end(), read.errors.begin(), read.errors.end());
    errors.insert(errors.end(), failures_.begin(), failures_.end());
    std::stable_sort(errors.begin(), errors.end(),
                     [](const diagnostic& a, const diagnostic& b) { return a.row < b.row; });
    return read.bad_rows + failed_rows_;
  }

 private:
  static std::uint64_t number_of(const batch& rows, std::size_t row) {
    return static_cast<std::uint64_t>(whole_at(rows.columns.back(), row));
  }

  /// Halves the rows until those that fail stand alone.
  void compute(const batch& rows, std::size_t first, std::size_t count, std::vector<batch>& good) {
    if (count == 0) return;
    try {
      good.push_back(evaluate(items_, {slice(rows, first, count)}));
      for (std::size_t row = first; row < first + count; ++row) {
        const std::pair numbers(++emitted_, number_of(rows, row));
        if (numbers.second - numbers.first != runs_.back().second - runs_.back().first) runs_.push_back(numbers);
      }
      return;
    } catch (const error& failure) {
      if (failure.details().fault != fault::data) throw;
      if (count == 1) return reject(rows, first, failure.details());
    }
    compute(rows, first, count / 2, good);
    compute(rows, first + (count / 2), count - (count / 2), good);
  }

  void reject(const batch& rows, std::size_t row, diagnostic problem) {
    if (++failed_rows_ > std::max<std::uint64_t>(job_.reading.max_errors_kept, 1)) return;
    variant_builder record;
    record.begin_object();
    for (std::size_t i = 0; i + 1 < fields_.size(); ++i) {
      if (fields_[i].name.starts_with("METADATA$")) continue;
      record.key(fields_[i].name);
      record.add(rows.columns[i].at(row));
    }
    record.end_object();
    problem.record = to_string(nested_view(record.finish()));
    problem.file = file_.name;
    problem.row = number_of(rows, row);
    if (job_.reading.on_error == on_error::abort) throw_bad_row(std::move(problem));
    failures_.push_back(std::move(problem));
  }

  const load_transform& job_;
  input file_;
  profile found_;
  firn::schema fields_;
  std::vector<diagnostic> notes_;
  firn::schema schema_;
  terms items_;
  std::uint64_t failed_rows_ = 0;
  std::vector<diagnostic> failures_;
  std::uint64_t emitted_ = 0;
  /// A row's number among those emitted and in the file, for each row after a gap.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> runs_{{0, 0}};
};

/// The options that concern the table.
inline options without_fields(options opts) {
  opts.columns.clear();
  opts.include_metadata.clear();
  opts.partitions = partitions::none;
  opts.record_column.clear();
  return opts;
}

/// The options that concern a file's fields. The load itself decides when a file has too many bad rows.
inline options without_table(const options& opts) {
  options reading = options_for_load(opts, {}, commit_settings_of(opts));
  if (reading.on_error != on_error::abort) reading.on_error = on_error::skip_row;
  return reading;
}

inline std::vector<input> transformed(std::vector<input> files, const load_transform& job) {
  for (input& file : files) {
    using survey = std::optional<decltype(job.fields(file))>;
    file.open_batches = [&job, plain = file, found = std::make_shared<survey>()](const options&) {
      if (!*found) found->emplace(job.fields(plain));
      return std::make_unique<transforming_reader>(job, plain, (*found)->first, (*found)->second);
    };
  }
  return files;
}

}  // namespace detail

/// As `load`, but the rows are `items`, computed from each file's fields as that file alone types them. A row for which
/// an item fails is a bad row, and a file that lacks a field is a bad file.
template <class Pipeline = decltype(pipeline{})>
load_report load_transformed(const database& target, const std::string& table, const source& from,
                             const std::vector<expr>& items, const options& opts = {}, const context& ctx = {},
                             const Pipeline& policies = Pipeline()) {
  context quiet = ctx;
  quiet.on_progress = nullptr;
  options for_fields = opts;
  for_fields.column_list.clear();
  options reading = detail::without_table(for_fields);
  reading.include_metadata.emplace_back(detail::row_number_field, metadata::file_row_number);
  const detail::terms unbound = detail::nodes_of(items);
  const auto fields = [&](const input& file) {
    const profile found = detail::require_read(policies.infer(file, reading, quiet));
    return std::pair(found.schema(), found.notes());
  };
  const auto bind = [&](const schema& found) {
    detail::scope named = detail::scope::of(found);
    named.pop_back();
    return detail::bind_items(unbound, named);
  };
  const auto convert = [&](const input& file, const schema& found, const detail::batch_taker& take) {
    return policies.convert(file, detail::query_feed{found, take}, reading, quiet);
  };
  const detail::load_transform job{reading, fields, bind, convert};
  for (const detail::term& item : unbound) {
    if (item->has_aggregate)
      detail::throw_usage("a load cannot hold an aggregate", "load first, and then group a frame");
    if (item->has_window)
      detail::throw_usage("a load cannot hold a window function", "load first, and then use a frame");
  }
  return policies.load(target, table, detail::transformed(list_files(from, opts, ctx), job),
                       detail::without_fields(opts), ctx);
}

}  // namespace firn
