#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/convert/block_convert.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/scan/added_fields.hpp>

// What text and typed files share in the second pass: rows on their way to the columns of a plan.
namespace firn::detail {

/// As `staged_column::field`: the column `_rescued`.
inline constexpr std::size_t rescued_field = SIZE_MAX;

/// As `staged_column::field`: this plus the index of a column that holds only its default.
inline constexpr std::size_t first_default_field = SIZE_MAX / 2;

/// For the metadata that is known before a file is read, in its own type.
inline value constant_metadata(metadata what, const input& file, timestamp started) {
  if (what == metadata::filename) return is_utf8(file.name) ? file.name : printable(file.name);
  if (what == metadata::start_scan_time) return zoned_timestamp{started};
  return file.identity.empty() ? value() : value(file.modified);
}

/// Some rows of a file, with the field that each column holds.
struct placed_rows {
  batch rows{};
  std::vector<staged_column> columns{};

  void add(std::size_t field, const candidate& used, column values) {
    columns.push_back({field, used});
    rows.columns.push_back(std::move(values));
  }
};

struct rescued_value {
  std::uint32_t row;
  std::size_t field;
  value item;
};

/// For each row an object of the values that were rescued from it, in the order of the file's fields, or NULL.
inline column rescued_values(std::vector<rescued_value> values, std::span<const column_goal> goals, std::size_t rows) {
  std::sort(values.begin(), values.end(), [](const rescued_value& a, const rescued_value& b) {
    return std::pair(a.row, a.field) < std::pair(b.row, b.field);
  });
  column_builder objects(type::variant());
  variant_builder object;
  for (auto next = values.begin(); objects.size() < rows;) {
    if (next == values.end() || next->row != objects.size()) {
      objects.append_null();
      continue;
    }
    object.clear();
    object.begin_object();
    for (; next != values.end() && next->row == objects.size(); ++next) {
      object.key(goals[next->field].own_name);
      object.add(next->item);
    }
    object.end_object();
    objects.append(object.finish());
  }
  return objects.finish();
}

/// One file under a plan.
struct file_view {
  job* call;
  scanned_file* file;
  const table_plan* plan;
  const placed_file* placed;
  timestamp started;

  [[nodiscard]] std::optional<std::size_t> column_of(std::size_t field) const {
    if (field == rescued_field) return plan->rescued;
    return field >= first_default_field ? field - first_default_field : placed->fields[in_profile(field)].column;
  }

  /// Whether a chunk that the first pass gave partition and metadata columns got the right ones. A later record of a
  /// file may bring a field of a partition's name.
  [[nodiscard]] bool has_right_added_fields(const checked_chunk& part) const {
    const auto is_early = [](const staged_column& own) { return is_early_added(own.field); };
    const auto early = static_cast<std::size_t>(std::count_if(part.columns.begin(), part.columns.end(), is_early));
    return early == 0 ||
           (!file->profile.fields.empty() && early == file->partitions.size() + call->opts.include_metadata.size());
  }

  [[nodiscard]] bool has_added_fields() const {
    return !file->partitions.empty() || !call->opts.include_metadata.empty();
  }

  /// Whether a column that was kept can stand as it is.
  [[nodiscard]] bool stands(const staged_column& kept) const {
    if (kept.field >= first_default_field) return true;
    // What the table does not take must not stay in its files either: it may be a secret.
    if (kept.withheld || !column_of(kept.field)) return kept.withheld && !column_of(kept.field);
    const std::size_t field = in_profile(kept.field);
    const candidate& wanted = placed->fields[field].reading;
    if (file->profile.fields[field].origin == field_origin::metadata && is_early_added(kept.field))
      return kept.used.type == wanted.type;
    return stands_for(kept.used, wanted);
  }

  /// Adds the partition and metadata columns. `numbers` are the rows' places among the file's records.
  void append_added_columns(placed_rows& out, std::span<const std::uint64_t> numbers) const {
    const std::vector<field_profile>& fields = file->profile.fields;
    const std::size_t first_metadata = fields.size() - call->opts.include_metadata.size();
    for (std::size_t i = first_metadata - file->partitions.size(); i < fields.size(); ++i) {
      const candidate& as = placed->fields[i].reading;
      if (!column_of(i)) continue;
      if (i >= first_metadata) {
        out.add(i, as,
                widened(metadata_column(call->opts.include_metadata[i - first_metadata].second, as.type, numbers),
                        as.type));
        continue;
      }
      const std::string& text = file->partitions[i + file->partitions.size() - first_metadata];
      out.add(i, as, repeated(convert_cell(text, cell_kind::bare, as, file->goals[i].rules), as.type, numbers.size()));
    }
  }

  /// Adds the table's columns that have a default and that the rows lack.
  void add_defaults(placed_rows& out) const {
    for (std::size_t i = 0; call->table != nullptr && i < call->table->constraints.size(); ++i) {
      const auto fills = [&](const staged_column& own) { return column_of(own.field) == i; };
      if (!call->table->has_default(i) || call->table->constraints[i].is_numbered || out.rows.rows == 0 ||
          std::any_of(out.columns.begin(), out.columns.end(), fills))
        continue;
      const field& to = call->table->columns[i];
      out.add(first_default_field + i, {to.type},
              repeated(call->table->constraints[i].default_for(to), to.type, out.rows.rows));
    }
  }

  /// The rows in exactly the plan's columns.
  [[nodiscard]] batch in_schema(const placed_rows& from) const {
    batch result{from.rows.rows, std::vector(plan->columns.size(), column::nulls(from.rows.rows))};
    for (std::size_t i = 0; i < from.columns.size(); ++i) {
      if (const auto index = column_of(from.columns[i].field)) result.columns[*index] = from.rows.columns[i];
    }
    for (std::size_t i = 0; i < result.columns.size(); ++i)
      result.columns[i] = widened(result.columns[i], plan->columns[i].field.type);
    return result;
  }

 private:
  [[nodiscard]] std::size_t in_profile(std::size_t field) const {
    return is_early_added(field) ? file->profile.fields.size() - (field - early_added_field) : field;
  }

  [[nodiscard]] column metadata_column(metadata what, const type& to, std::span<const std::uint64_t> numbers) const {
    const uint128 hash = file->hash.value_or(0);
    const auto constant = [&](const value& item) { return repeated(item, type_of_metadata(what), numbers.size()); };
    const auto in_utc = [&](const timestamp& moment) {
      return to.kind == kind::timestamp_tz ? repeated(zoned_timestamp{moment}, to, numbers.size())
                                           : repeated(moment, type::timestamp_ntz(), numbers.size());
    };
    switch (what) {
      case metadata::filename: return constant(constant_metadata(what, file->source, started));
      case metadata::file_content_key: return constant(fmt::format("{:032x}", hash));
      case metadata::file_last_modified:
        return file->source.identity.empty() ? constant({}) : in_utc(file->source.modified);
      case metadata::start_scan_time:
        return is_timestamp(to.kind) ? in_utc(started) : constant(zoned_timestamp{started});
      default: break;
    }
    column_builder builder(type_of_metadata(what));
    for (const std::uint64_t number : numbers) builder.append(decimal{number});
    return builder.finish();
  }
};

}  // namespace firn::detail
