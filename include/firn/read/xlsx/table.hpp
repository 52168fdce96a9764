#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/variant/json_text.hpp>
#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/unicode.hpp>
#include <firn/io/piece_stream.hpp>
#include <firn/matching/column_index.hpp>
#include <firn/read/typed_header.hpp>
#include <firn/read/xlsx/rows.hpp>
#include <firn/read/xlsx/workbook.hpp>

namespace firn::detail {

/// The table of one sheet as JSON Lines, which keep strings and numbers apart as cells do. Each row is on the line of
/// its number, so that messages name it.
class xlsx_table final : public piece_stream {
 public:
  xlsx_table(const std::shared_ptr<byte_source>& bytes, const options& opts) : opts_(opts), book_(bytes, opts) {
    opts.sheet.empty() ? open_first_sheet() : open_sheet(named_sheet());
    if (!waiting_.empty()) take_header();
  }

  std::vector<diagnostic> notes;
  std::string sheet_name;
  std::uint32_t skipped_rows = 0;
  bool has_header = false;

 private:
  static constexpr std::size_t rows_judged = 40;
  static constexpr std::size_t most_titles = 10;
  static constexpr std::size_t size_judged = std::size_t{4} << 20U;

  [[nodiscard]] std::string sheet_names(const xlsx_sheet* but) const {
    std::vector<std::string> names;
    for (const xlsx_sheet& sheet : book_.sheets) {
      if (&sheet != but) names.push_back(fmt::format("\"{}\"{}", sheet.name, sheet.hidden ? " (hidden)" : ""));
    }
    return shortened(joined(names, ", "), 400);
  }

  [[nodiscard]] const xlsx_sheet& named_sheet() const {
    for (const xlsx_sheet& sheet : book_.sheets) {
      if (case_folded(sheet.name) == case_folded(opts_.sheet)) return sheet;
    }
    const std::size_t number = xlsx_count(opts_.sheet).value_or(0);
    if (number != 0 && number <= book_.sheets.size()) return book_.sheets[number - 1];
    throw error({.cause = fmt::format("the workbook has no sheet \"{}\"", shortened(opts_.sheet)),
                 .reason = "it has " + sheet_names(nullptr),
                 .option = "SHEET",
                 .remedy = "set SHEET to a sheet's name, or to its number from 1"});
  }

  void open_first_sheet() {
    const xlsx_sheet* taken = nullptr;
    for (const xlsx_sheet& sheet : book_.sheets) {
      if (!sheet.hidden && waiting_.empty()) open_sheet(*(taken = &sheet));
    }
    if (book_.sheets.size() == 1 && taken != nullptr) return;
    notes.push_back({.cause = taken != nullptr ? fmt::format("only the sheet \"{}\" is read", shortened(taken->name))
                                               : "no sheet is read",
                     .reason = "the workbook also has " + sheet_names(taken),
                     .option = "SHEET",
                     .remedy = "set SHEET to choose one"});
  }

  void open_sheet(const xlsx_sheet& sheet) {
    sheet_name = sheet.name;
    rows_.emplace(book_, sheet, opts_);
    for (std::size_t size = 0; waiting_.size() < rows_judged && size < size_judged && pull();)
      size += waiting_.back().size;
  }

  bool pull() {
    std::optional<xlsx_row> row;
    while (rows_ && (row = rows_->next()) && row->number <= opts_.skip_header.value_or(0)) {
    }
    if (!row) return false;
    waiting_.push_back(*std::move(row));
    return true;
  }

  /// Whether the rows before `header` are titles: each has fewer cells, or an empty row stands between.
  [[nodiscard]] bool follows_titles(std::span<const typed_row> top, std::size_t header) const {
    const header_verdict verdict = typed_header_judge(top.subspan(header)).verdict();
    const std::size_t width = top[header].size();
    const bool set_apart = waiting_[header].number > waiting_[header - 1].number + 1;
    for (const typed_row& title : top.first(header)) {
      const bool lone_text = title.size() == 1 && title[0].look == cell_look::words;
      const bool narrower = title.size() < width && (title.size() <= 2 || 2 * title.size() <= width);
      const bool is_title = verdict == header_verdict::sure ? narrower || (lone_text && set_apart)
                                                            : lone_text && narrower && (set_apart || header == 1);
      if (!is_title) return false;
    }
    return verdict != header_verdict::data;
  }

  void drop_titles(std::size_t count) {
    std::vector<std::string> texts;
    for (; count > 0; --count, waiting_.pop_front()) {
      for (const typed_cell& cell : waiting_.front().cells) texts.push_back(shortened(cell.text));
    }
    notes.push_back(
        {.cause = fmt::format("the rows above the header are left out: {}", shortened(joined(texts, " | "), 200)),
         .line = waiting_.front().number,
         .option = "SKIP_HEADER",
         .remedy = "set SKIP_HEADER to the number of rows to drop, or to 0 to keep them"});
  }

  void take_header() {
    std::vector<typed_row> top;
    for (const xlsx_row& row : waiting_) top.push_back(row.cells);
    std::size_t header = opts_.skip_header || opts_.parse_header == false ? 0 : std::min(most_titles, top.size() - 1);
    while (header != 0 && !follows_titles(top, header)) --header;
    if (header != 0) drop_titles(header);
    const std::span<const typed_row> table = std::span(top).subspan(header);
    has_header = opts_.parse_header.value_or(typed_header_judge(table).verdict() != header_verdict::data);
    skipped_rows = waiting_.front().number - 1;
    for (const typed_row& row : table) {
      for (const typed_cell& cell : row) {
        listed_.resize(std::max(listed_.size(), cell.column + 1));
        listed_[cell.column] = true;
      }
    }
    std::vector<std::string> names(listed_.size());
    if (has_header) {
      for (const typed_cell& cell : table.front()) names[cell.column] = trimmed(cell.text);
      waiting_.pop_front();
    }
    for (const std::string& name : column_names(std::move(names))) add_key(name);
  }

  void add_key(const std::string& name) {
    append_json_string(keys_.emplace_back(), taken_names_.claim(name));
    keys_.back() += ':';
  }

  bool next_piece(std::string& out) override {
    while (out.size() < (std::size_t{1} << 16U)) {
      while (waiting_.size() <= opts_.skip_footer.value_or(0) && pull()) {
      }
      if (waiting_.size() <= opts_.skip_footer.value_or(0)) return false;
      write(waiting_.front(), out);
      waiting_.pop_front();
    }
    return true;
  }

  void write(const xlsx_row& row, std::string& out) {
    out.append(row.number - std::exchange(line_, row.number), '\n') += '{';
    // The first row has every column that the top of the sheet shows, which puts them in order.
    const std::vector<bool> listed = std::exchange(listed_, {});
    std::size_t next = 0;
    const auto list_up_to = [&](std::size_t column) {
      for (; next < std::min(column, listed.size()); ++next) {
        if (listed[next]) out.append(keys_[next]).append("null,");
      }
      next = column + 1;
    };
    for (const typed_cell& cell : row.cells) {
      list_up_to(cell.column);
      while (keys_.size() <= cell.column) add_key(fmt::format("c{}", keys_.size() + 1));
      out += keys_[cell.column];
      const bool bare = cell.look == cell_look::number || cell.look == cell_look::other;
      bare ? void(out += cell.text) : append_json_string(out, cell.text);
      out += ',';
    }
    list_up_to(listed.size());
    out.back() = '}';
  }

  const options& opts_;
  xlsx_workbook book_;
  std::optional<xlsx_rows> rows_;
  std::deque<xlsx_row> waiting_;
  std::vector<bool> listed_;
  std::vector<std::string> keys_;  // For each column, with its quotes and colon.
  unique_names taken_names_;
  std::uint32_t line_ = 1;
};

}  // namespace firn::detail
