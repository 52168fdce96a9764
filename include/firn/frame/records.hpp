#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/frame/load_transformed.hpp>
#include <firn/infer/calls.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/scan/target.hpp>

namespace firn::detail {

/// Files before any typing, as Snowflake shows a stage: a CSV row is the texts `$1`, `$2` and so on, and any other
/// record is the VARIANT `$1`. Then come the columns `METADATA$...`, the row's number last.
class file_records {
 public:
  /// `format` names a TYPE. A CSV row is cut or padded to `width` fields.
  file_records(policies rules, options format, std::size_t width)
      : rules_(std::move(rules)), format_(std::move(format)) {
    const bool is_csv = format_.type == "CSV";
    width_ = is_csv ? std::max<std::size_t>(width, 1) : 1;
    if (width_ > format_.max_columns) throw too_many_columns(format_, false);
    rules_.lattice = any_lattice::for_converting<lattice::text>();
    rules_.open_all();  // Nothing is matched with a table here.
    format_ = without_fields(std::move(format_));
    format_.column_list.clear();
    format_.match_by_column_name = match_by_column_name::none;
    format_.column_count = width_;
    format_.error_on_column_count_mismatch = false;
    if (!is_csv) format_.record_column = "$1";
    for (std::size_t i = 1; i <= width_; ++i) {
      columns_.fields.push_back({fmt::format("${}", i), is_csv ? type::text() : type::variant()});
    }
    for (const fact& each : facts) columns_.fields.push_back({std::string(each.name), each.type});
  }

  /// The fields in the widest first row of these CSV files.
  static std::size_t width_of(policies rules, std::vector<input> files, options format, const context& ctx) {
    if (format.type != "CSV") return 1;
    format.match_by_column_name = match_by_column_name::none;
    format.error_on_column_count_mismatch = false;
    format.max_records_per_file = 1;
    rules.open_all();
    return infer_files(rules, std::move(files), format, ctx).schema().size();
  }

  [[nodiscard]] const schema& columns() const { return columns_; }

  /// The metadata that `reads` do not use is NULL.
  profile read(const input& file, const terms& reads, const batch_taker& take, const context& ctx) const {
    options reading = format_;
    std::vector<std::size_t> places = first_positions(width_);
    for (std::size_t i = 0; i < facts.size(); ++i) {
      if (!is_read_by(reads, width_ + i)) continue;
      reading.include_metadata.emplace_back(facts[i].name, facts[i].what);
      places.push_back(width_ + i);
    }
    return convert_files(rules_, file, reading, ctx, [&](const schema& /*found*/, const auto& produce) {
      produce([&](const batch& rows) { return take(in_columns(rows, places)); });
    });
  }

  /// Each action reads the files again.
  [[nodiscard]] frame rows_of(std::vector<input> files, const context& ctx) const {
    auto read_all = [records = *this, files = std::move(files)](const terms& reads, const batch_taker& take,
                                                                const context& lent) {
      bool wanted = true;
      for (auto file = files.begin(); file != files.end() && wanted; ++file) {
        records.read(*file, reads, [&](const batch& rows) { return wanted = take(rows); }, lent);
      }
    };
    return frame(std::make_shared<files_plan>(columns_, std::move(read_all))).with_context(ctx);
  }

  /// For a load of `items`, which are bound to `columns()`. This must outlive it.
  [[nodiscard]] load_transform transform(const terms& items, const scope& made, context ctx) const {
    ctx.on_progress = nullptr;
    terms reads = items;
    reads.push_back(scope::of(columns_).at(columns_.size() - 1));
    return {format_, [this](const input&) { return std::pair(columns_, std::vector<diagnostic>()); },
            [=](const schema&) { return std::pair(items, made); },
            [this, reads, ctx](const input& file, const schema&, const batch_taker& take) {
              return read(file, reads, take, ctx);
            }};
  }

 private:
  struct fact {
    std::string_view name;
    metadata what;
    firn::type type;
  };
  static constexpr std::array<fact, 5> facts{{
      {"METADATA$FILENAME", metadata::filename, type::text()},
      {"METADATA$FILE_CONTENT_KEY", metadata::file_content_key, type::text()},
      {"METADATA$FILE_LAST_MODIFIED", metadata::file_last_modified, type::timestamp_ntz()},
      {"METADATA$START_SCAN_TIME", metadata::start_scan_time, type::timestamp_tz()},
      {"METADATA$FILE_ROW_NUMBER", metadata::file_row_number, type::number(18)},
  }};

  static bool is_read_by(const terms& reads, std::size_t index) {
    return std::any_of(reads.begin(), reads.end(), [&](const term& item) {
      return !all_parts(item, [&](const expr_node& part) { return part.index != index; });
    });
  }

  [[nodiscard]] batch in_columns(const batch& rows, const std::vector<std::size_t>& places) const {
    batch all{rows.rows, std::vector(columns_.size(), column::nulls(rows.rows))};
    for (std::size_t i = 0; i < places.size(); ++i) all.columns[places[i]] = rows.columns.at(i);
    for (std::size_t i = 0; i < columns_.size(); ++i) all.columns[i] = widened(all.columns[i], columns_[i].type);
    return all;
  }

  policies rules_;
  options format_;
  std::size_t width_ = 1;
  schema columns_;
};

}  // namespace firn::detail
