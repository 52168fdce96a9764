#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/read/typed_header.hpp>
#include <firn/read/xlsx/numbers.hpp>
#include <firn/read/xlsx/part.hpp>
#include <firn/read/xlsx/workbook.hpp>

namespace firn::detail {

struct xlsx_row {
  std::uint32_t number = 0;  ///< From 1, as a spreadsheet shows it.
  typed_row cells{};
  std::size_t size = 0;  ///< About the memory that it takes.
};

/// The rows of one sheet that have a value, one after another.
class xlsx_rows {
 public:
  xlsx_rows(xlsx_workbook& book, const xlsx_sheet& sheet, const options& opts)
      : book_(book), opts_(opts), part_(book.open(sheet.part), opts) {
    part_.on_start = [this](const xlsx_element& element) { start(element); };
    part_.on_end = [this](std::string_view tag) { end(tag); };
  }

  std::optional<xlsx_row> next() {
    ended_ = ended_ || !part_.parse();
    if (ended_) return std::nullopt;
    return std::exchange(row_, {row_.number});
  }

 private:
  static constexpr std::size_t max_columns = 16'384;
  static constexpr std::uint32_t max_rows = 1U << 24U;  // Excel has 2^20, and LibreOffice as many as this.

  void start(const xlsx_element& element) {
    if (element.tag == "sheetData") in_data_ = true;
    if (!in_data_) return;
    if (element.tag == "row") {
      const std::uint32_t number = element["r"].empty() ? row_.number + 1 : xlsx_count(element["r"]).value_or(0);
      if (number <= row_.number || number > max_rows || !row_.cells.empty())
        throw_damaged_workbook("its rows are out of order");
      row_.number = number;
      columns_ = 0;
    } else if (element.tag == "c") {
      start_cell(element);
    }
    has_formula_ = has_formula_ || element.tag == "f";
    has_value_ = has_value_ || element.tag == "v" || element.tag == "is";
  }

  void start_cell(const xlsx_element& cell) {
    std::size_t column = 0;  // From 1.
    for (const char c : cell["r"]) {
      if (is_letter(c) && column <= max_columns)
        column = (column * 26) + static_cast<std::size_t>(to_lower(c) - 'a') + 1;
    }
    if (column == 0) column = columns_ + 1;
    if (column <= columns_ || column > max_columns || row_.number == 0)
      throw_damaged_workbook(fmt::format("the cells of row {} are out of order", row_.number));
    columns_ = column;
    type_ = cell["t"];
    const std::size_t style = xlsx_count(cell["s"]).value_or(0);
    format_ = style < book_.styles.size() ? book_.styles[style] : xlsx_format{};
    has_formula_ = has_value_ = false;
    part_.text.clear();
  }

  void end(std::string_view tag) {
    if (tag == "sheetData") in_data_ = false;
    if (!in_data_) return;
    if (tag == "row" && !row_.cells.empty()) part_.pause();
    if (tag != "c") return;
    std::optional<typed_cell> cell = finished_cell();
    if (!cell) return;
    if (!row_.cells.empty() && row_.cells.back().column + 1 == columns_) throw_damaged_workbook("a cell is in a cell");
    cell->column = columns_ - 1;
    part_.check_size(row_.size += sizeof(typed_cell) + cell->text.size());
    row_.cells.push_back(*std::move(cell));
  }

  /// Nothing for an empty one.
  std::optional<typed_cell> finished_cell() {
    const std::string_view text = part_.text;
    if (type_ == "inlineStr" || (type_ == "str" && has_value_)) return string_cell(xlsx_unescaped(text));
    if (text.empty() && has_formula_ && row_.number > opts_.skip_header.value_or(0)) {
      throw error({.cause = fmt::format("the formula in {} has never been calculated", cell_name()),
                   .line = row_.number,
                   .remedy = "open the workbook in a spreadsheet program and save it"});
    }
    if (text.empty()) return std::nullopt;
    if (type_ == "s") {
      std::string shared = book_.strings.at(xlsx_count(trimmed(text)).value_or(UINT32_MAX));
      book_.limit.spend(shared.size());
      return string_cell(std::move(shared));
    }
    if (type_ == "b" && (text == "1" || text == "true")) return typed_cell{0, cell_look::other, "true"};
    if (type_ == "b" && (text == "0" || text == "false")) return typed_cell{0, cell_look::other, "false"};
    if (type_ == "d") return typed_cell{0, cell_look::moment, std::string(text)};
    if (type_ == "e") {
      const bool missing = look_of_string(text, opts_) == cell_look::missing;
      return missing ? typed_cell{0, cell_look::other, "null"} : typed_cell{0, cell_look::words, std::string(text)};
    }
    auto number = type_.empty() || type_ == "n" ? xlsx_number(text, format_, book_.from_1904) : std::nullopt;
    if (!number)
      throw_damaged_workbook(fmt::format("{} holds '{}', which is not of its type", cell_name(), shortened(text)));
    return number;
  }

  [[nodiscard]] std::optional<typed_cell> string_cell(std::string text) const {
    if (text.empty() && opts_.empty_field_as_null) return std::nullopt;
    const cell_look look = look_of_string(text, opts_);
    return typed_cell{0, look, std::move(text)};
  }

  [[nodiscard]] std::string cell_name() const {
    std::string name = std::to_string(row_.number);
    for (std::size_t left = columns_; left != 0; left = (left - 1) / 26)
      name.insert(0, 1, static_cast<char>('A' + ((left - 1) % 26)));
    return name;
  }

  xlsx_workbook& book_;
  const options& opts_;
  xlsx_part part_;
  bool in_data_ = false;
  bool ended_ = false;
  xlsx_row row_;
  std::size_t columns_ = 0;  // Up to the current cell.
  std::string type_;
  xlsx_format format_;
  bool has_formula_ = false;
  bool has_value_ = false;
};

}  // namespace firn::detail
