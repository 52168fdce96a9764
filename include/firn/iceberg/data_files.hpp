#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <firn/column/cast.hpp>
#include <firn/iceberg/manifest.hpp>
#include <firn/iceberg/shapes.hpp>
#include <firn/iceberg/types.hpp>
#include <firn/io/output.hpp>
#include <firn/read/json.hpp>
#include <firn/write/file_format.hpp>

// Parquet data files: writing one with its statistics, and reading one as a segment.
namespace firn::detail::iceberg {

class data_file_writer : interface {
 public:
  data_file_writer(const table_folder& folder, std::string url, const stored_columns& columns, const options& opts)
      : columns_(&columns), tallies_(columns.size()), file_{std::move(url)} {
    const bool rounds = opts.timestamp_export == timestamp_export::round;
    const options format{.compression = "ZSTD",
                         .memory_limit = opts.memory_limit,
                         .timestamp_export = rounds ? timestamp_export::round : timestamp_export::microseconds};
    for (const stored_column& each : columns) physical_.fields.push_back(written_field(each).value());
    const file_format& parquet = lent_parquet(folder.ctx());
    sink_ = parquet.create(std::make_unique<counting_sink>(folder.create(file_.url), file_.size), format);
    sink_->begin(physical_);
  }

  /// The rows have the types that firn shows.
  void write(batch rows) {
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      if ((*columns_)[i].is_shaped()) continue;
      column& values = rows.columns[i];
      values = (*columns_)[i].is_spelled_out() ? spelled_out(values) : widened(values, physical_[i].type);
      tallies_[i].add(values);
    }
    file_.rows += rows.rows;
    try {
      sink_->write(rows);
    } catch (const error& failure) {
      throw error(for_iceberg(failure.details()));
    }
  }

  data_file finish() {
    sink_->commit();
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      if (!(*columns_)[i].is_shaped())
        file_.columns.push_back(tallies_[i].result(physical_[i].id, (*columns_)[i].stored));
    }
    return file_;
  }

  [[nodiscard]] std::vector<diagnostic> notes() const {
    std::vector<diagnostic> found = sink_->notes();
    for (diagnostic& note : found) note.remedy = "to keep them, make the column with TIMESTAMP_EXPORT=TEXT";
    return found;
  }

 private:
  static diagnostic for_iceberg(diagnostic problem) {
    if (problem.option != "TIMESTAMP_EXPORT") return problem;
    problem.cause = fmt::format("{} has nanoseconds, and Iceberg has microseconds", problem.value);
    problem.remedy = "set TIMESTAMP_EXPORT=ROUND, or make the column with TIMESTAMP_EXPORT=TEXT";
    return problem;
  }

  static column spelled_out(const column& values) {
    column_builder texts(type::text());
    for (std::size_t row = 0; row < values.size(); ++row) {
      values.is_null(row) ? texts.append_null() : texts.append(to_string(values.at(row)));
    }
    return texts.finish();
  }

  const stored_columns* columns_;
  schema physical_;
  std::vector<column_tally> tallies_;
  data_file file_;
  std::unique_ptr<any_sink> sink_;
};

/// A data file under the table's present columns, which it finds by their ids.
class data_file_segment final : public segment_source {
 public:
  data_file_segment(std::shared_ptr<const table_folder> folder, std::shared_ptr<const stored_columns> columns,
                    std::shared_ptr<const data_file> file)
      : folder_(std::move(folder)), columns_(std::move(columns)), file_(std::move(file)) {}

  [[nodiscard]] std::size_t width() const override { return columns_->size(); }

  [[nodiscard]] column_summary summary(std::size_t position) const override {
    const stored_column& wanted = (*columns_)[position];
    const auto known = std::find_if(file_->columns.begin(), file_->columns.end(),
                                    [&](const column_statistics& c) { return c.id == wanted.shown.id; });
    if (known == file_->columns.end() || !known->nulls) {
      return {wanted.shown.type, read({&position, 1}).front().null_count()};
    }
    return {wanted.shown.type, *known->nulls, bounds_in(*known, wanted)};
  }

  [[nodiscard]] std::vector<column> read(std::span<const std::size_t> positions) const override {
    if (positions.empty()) return {};
    if (file_->rows > max_segment_rows) {
      throw error({.fault = fault::limit,
                   .cause = fmt::format("the data file has over {} rows", max_segment_rows),
                   .file = file_->url});
    }
    std::vector<std::uint32_t> ids;
    for (const std::size_t position : positions) ids.push_back((*columns_)[position].shown.id);
    const std::vector<std::vector<column>> parts = read_parts(positions, ids);
    std::vector<column> whole;
    for (const std::vector<column>& own : parts) {
      if (own.empty()) {
        whole.push_back(column::nulls(file_->rows));
      } else {
        whole.push_back(own.size() == 1 ? own.front() : concatenate(own.front().type(), own));
      }
      if (whole.back().size() != file_->rows) throw_damaged(file_->url, "its manifest gives it other rows");
    }
    return whole;
  }

  [[nodiscard]] std::optional<shredded_path> shredded(std::size_t /*position*/,
                                                      std::span<const std::string> /*keys*/) const override {
    return std::nullopt;
  }

  /// The same file, with its columns of JSON as TEXT.
  [[nodiscard]] std::shared_ptr<const segment_source> with_json_as_text() const {
    auto plain = std::make_shared<stored_columns>(*columns_);
    for (stored_column& each : *plain) {
      if (each.is_json()) each.shown.type = type::text();
    }
    return std::make_shared<const data_file_segment>(folder_, std::move(plain), file_);
  }

 private:
  [[nodiscard]] std::vector<std::vector<column>> read_parts(std::span<const std::size_t> positions,
                                                            const std::vector<std::uint32_t>& ids) const {
    const options defaults;
    const context& ctx = folder_->ctx();
    std::vector<std::vector<column>> parts(ids.size());
    std::unordered_multimap<std::uint32_t, std::size_t> uses;
    for (std::size_t i = 0; i < ids.size(); ++i) uses.emplace(ids[i], i);
    read_batches(
        file_->url, folder_->existing(file_->url).open(),
        [&](const opened_file& file) { return lent_parquet(ctx).open(file, defaults, ctx, ids); },
        [&](const schema& found, const batch& rows) {
          for (std::size_t at = 0; at < found.size(); ++at) {
            if (found[at].id == 0) refuse_feature(file_->url, "data files without field ids");
            for (auto [use, end] = uses.equal_range(found[at].id); use != end; ++use) {
              parts[use->second].push_back(as_shown(rows.columns[at], (*columns_)[positions[use->second]]));
            }
          }
        });
    return parts;
  }

  /// Another engine may have written any string, which a VARIANT holds as one.
  static value nested_from(std::string_view text, const type& to) {
    if (to.kind != kind::variant) return parse_json(text);
    value parsed = json::nested_or_null(text);
    return is_null(parsed) ? cast_value(std::string(text), to).value() : parsed;
  }

  static column as_shown(const column& stored, const stored_column& wanted) {
    const type& to = wanted.shown.type;
    const bool is_json = wanted.is_json() && stored.type().kind == kind::text;
    // Parquet's 64 bits come as NUMBER(19,0), from which a cast would go through text.
    const bool is_whole = to.kind == kind::bigint && wanted.stored == "long" && stored.type() == type::number(19);
    if (to.kind == kind::unknown) return column::nulls(stored.size());
    if (!is_json && !is_whole) return widened(stored, to);
    column_builder values(to);
    for (std::size_t row = 0; row < stored.size(); ++row) {
      if (stored.is_null(row)) {
        values.append_null();
      } else if (is_json) {
        values.append(nested_from(stored.get<std::string_view>(row), to));
      } else {
        values.append(static_cast<std::int64_t>(stored.get<decimal>(row).unscaled));
      }
    }
    return values.finish();
  }

  static value_range bounds_in(const column_statistics& known, const stored_column& of) {
    const type held = physical_type(of);
    const bool may_have_nan = held.kind == kind::real && known.nans != 0;
    if (!known.lower || !known.upper || may_have_nan || of.stored == "int" || held.kind != of.shown.type.kind)
      return {};
    value_range bounds{value_of_bound(*known.lower, held), value_of_bound(*known.upper, held)};
    return bounds.min.index() == bounds.max.index() ? bounds : value_range{};
  }

  std::shared_ptr<const table_folder> folder_;
  std::shared_ptr<const stored_columns> columns_;
  std::shared_ptr<const data_file> file_;
};

}  // namespace firn::detail::iceberg
