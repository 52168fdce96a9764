#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/unload.hpp>
#include <firn/sql/catalog/session_environment.hpp>
#include <firn/sql/loading/overwrites.hpp>
#include <firn/sql/loading/transfer.hpp>

namespace firn::detail::sql {

/// `COPY INTO @stage`
class stage_unload {
 public:
  stage_unload(session_state& session, cursor& in) : session_(&session), at_(in.here()) {
    const location_clause to = parse_location(in);
    in.expect("FROM");
    rows_ = read_rows(in);
    for (bool more = true; more; in.take(",")) more = take_clause(in);
    expect_no_clause(in, "COPY INTO");
    require_known(given_,
                  " FILE_FORMAT HEADER SINGLE OVERWRITE MAX_FILE_SIZE INCLUDE_QUERY_ID DETAILED_OUTPUT VALIDATION_MODE "
                  "STORAGE_INTEGRATION ENDPOINT CREDENTIALS ENCRYPTION ",
                  "COPY INTO a stage");
    where_ = locate(session, to, given_);
  }

  frame run() {
    if (const setting* mode = find_setting(given_, "VALIDATION_MODE")) {
      if (!equals_ignoring_case(text_of(*mode), "RETURN_ROWS"))
        throw_at(mode->value_at, "here VALIDATION_MODE takes RETURN_ROWS");
      return *rows_;
    }
    const bool detailed = flag_of(given_, "DETAILED_OUTPUT", false);
    unloader files(planned(), session_->ctx);
    prepare_to_write(*session_, where_);
    check_destination();
    try {
      shaped_rows().with_context(session_->ctx).write_to(files);
      overwrites_.replace_all();
    } catch (const error&) {
      take_back(files.files);
      throw;
    }
    session_->notes.insert(session_->notes.end(), files.notes.begin(), files.notes.end());
    return result(files.files, detailed);
  }

 private:
  [[nodiscard]] bool is(std::string_view key) const { return flag_of(given_, key, false); }

  frame read_rows(cursor& in) {
    const session_environment names(*session_);
    if (at_query(in)) return query_frame(*parse_query(in), names);
    cursor all =
        cursor_over("SELECT * FROM " + spelled(require_relation(*session_, in.full_name("a table or a query")).name));
    return query_frame(*parse_query(all), names);
  }

  bool take_clause(cursor& in) {
    if (at_setting(in)) {
      given_.push_back(parse_setting(in));
    } else if (in.take("HEADER")) {
      given_.push_back({"HEADER", setting_form::name, "TRUE"});
    } else if (in.take("PARTITION BY")) {
      partition_ =
          bind_select_list({{parse_expression(in)}}, rows_->schema(), "", session_environment(*session_)).first.at(0);
    } else {
      return false;
    }
    return true;
  }

  /// Sets the compression that AUTO stands for, and returns the ending of the files' names.
  std::string settle_format(const setting_list& format) {
    if (!is_among(format_.type, " CSV JSON PARQUET "))
      throw_unsupported(at_, "unloading to " + format_.type, "use CSV, JSON or PARQUET");
    const bool is_parquet = format_.type == "PARQUET";
    format_.nested_export = nested_export::text;  // As Snowflake unloads them, and the same in every file.
    if (format_.compression.empty())
      format_.compression = is_parquet ? (flag_of(format, "SNAPPY_COMPRESSION", true) ? "SNAPPY" : "NONE") : "GZIP";
    format_.parse_header = is("HEADER");
    std::string own = text_of(format, "FILE_EXTENSION");
    if (own.starts_with('.')) own.erase(0, 1);
    if (own.empty() || own == "NULL" || own == "NONE") own = case_folded(format_.type);
    if (format_.compression == "NONE") return '.' + own;
    if (is_parquet) return fmt::format(".{}.{}", case_folded(format_.compression), own);
    return fmt::format(".{}{}", own, codec_for({}, {}, format_, session_->ctx)->endings().front());
  }

  unload_plan planned() {
    constexpr std::uint64_t usual_size = std::uint64_t{16} << 20U;
    const setting_list format = where_.format(*session_, given_);
    format_ = format_options(format);
    const std::string ending = settle_format(format);
    const bool single = is("SINGLE");
    const bool unique = is("INCLUDE_QUERY_ID") || partition_;
    if (unique && (single || is("OVERWRITE")))
      throw_at(at_, "PARTITION BY and INCLUDE_QUERY_ID exclude SINGLE and OVERWRITE");
    const setting* size = find_setting(given_, "MAX_FILE_SIZE");
    const auto read_size = [&] { return option_value{size->key, "a size", text_of(*size)}.positive_size(); };
    const std::uint64_t most = size != nullptr ? at_place(size->value_at, read_size) : usual_size;
    stem_ = partition_ ? child_path(where_.path, "") : where_.path;
    if (last_part(stem_).empty() && !partition_) stem_ += "data";
    if (!single && !partition_) stem_ += '_';
    const std::string id = unique ? fmt::format("{:x}_", now().micros) : "";
    const auto path = [this, single, id, ending](const value& partition, std::size_t number) {
      if (single) return stem_;
      const std::string folder = is_null(partition) ? "_NULL_" : to_string(partition);
      return fmt::format("{}{}{}0_0_{}{}", stem_, partition_ ? child_path(folder, "data_") : "", id, number, ending);
    };
    return {format_, single ? UINT64_MAX : most, partition_ != nullptr, path,
            [this](const std::string& name) { return create(name); }};
  }

  std::unique_ptr<byte_sink> create(const std::string& path) {
    if (!earlier_.contains(path)) return where_.folder.create(path, session_->files_read);
    where_.folder.require_may_create(path, session_->files_read);
    return overwrites_.create(path);
  }

  void check_destination() {
    if (is("INCLUDE_QUERY_ID") || partition_) return;
    std::vector<diagnostic> unheard;
    for (const input& file : where_.folder.list(stem_, unheard)) {
      if (is("SINGLE") ? file.name == stem_ : file.name.starts_with(stem_ + "0_0_")) earlier_.insert(file.name);
    }
    if (earlier_.empty() || is("OVERWRITE")) return;
    throw_at(at_,
             fmt::format("Files already existing at the unload destination: {}", shortened(*earlier_.begin(), 200)),
             "set OVERWRITE = TRUE, or choose another path", fault::data);
  }

  /// Under DATE_FORMAT and the like.
  [[nodiscard]] expr as_written(const expr& item, kind of) const {
    const std::string format = format_.type == "CSV" ? format_for(of, format_) : "";
    return format.empty() ? item : call("TO_CHAR", {item, lit(format)});
  }

  /// Without HEADER, Snowflake does not name a Parquet file's columns either.
  [[nodiscard]] frame shaped_rows() const {
    const schema columns = rows_->schema();
    std::vector<expr> items;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      items.push_back(
          as_written(col_at(i + 1), columns[i].type.kind)
              .as(format_.type == "PARQUET" && !is("HEADER") ? fmt::format("_COL_{}", i) : columns[i].name));
    }
    if (!partition_) return rows_->select(items);
    items.push_back(expr(partition_).cast(type::text()));
    return rows_->select(items).sort({col_at(items.size())});
  }

  /// Removes the new files of an unload that failed.
  void take_back(const std::vector<unloaded_file>& written) const {
    std::vector<diagnostic> unheard;
    for (const unloaded_file& one : written) {
      if (!one.finished || earlier_.contains(one.path)) continue;
      for (const input& file : where_.folder.list(one.path, unheard)) {
        if (file.name == one.path) file.remove();
      }
    }
  }

  frame result(const std::vector<unloaded_file>& written, bool detailed) {
    std::vector<result_row> rows;
    unloaded_file all;
    for (const unloaded_file& one : written) {
      rows.push_back({path_value(one.path), number_value(one.bytes), number_value(one.rows)});
      all = {{}, all.rows + one.rows, all.plain_bytes + one.plain_bytes, all.bytes + one.bytes};
      earlier_.erase(one.path);
    }
    for (const std::string& path : earlier_) {
      session_->notes.push_back(
          {.cause = "this file of an earlier unload was not replaced", .file = path, .remedy = "REMOVE it"});
    }
    if (detailed) return result_of("FILE_NAME, FILE_SIZE:N, ROW_COUNT:N", rows);
    return result_of("rows_unloaded:N, input_bytes:N, output_bytes:N",
                     {{number_value(all.rows), number_value(all.plain_bytes), number_value(all.bytes)}});
  }

  session_state* session_;
  place at_;
  std::optional<frame> rows_;
  setting_list given_;
  term partition_;
  location where_;
  held_overwrites overwrites_{where_.folder};
  options format_;
  std::string stem_;               ///< What the path of every file begins with.
  std::set<std::string> earlier_;  ///< The files that have such names already.
};

}  // namespace firn::detail::sql
