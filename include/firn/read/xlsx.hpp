#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/core/context.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/io/stream_window.hpp>
#include <firn/read/json.hpp>
#include <firn/read/reader.hpp>
#include <firn/read/xlsx/table.hpp>

// Opt-in: link `firn::xlsx`.
namespace firn {
namespace detail {

/// Splits the JSON Lines of an `xlsx_table`.
class xlsx_parser final : public record_parser {
 public:
  xlsx_parser(record_layout layout, const options& opts, const context& ctx)
      : record_parser(std::move(layout)),
        opts_{.record_column = opts.record_column},
        lines_(json::open({.head = "{}\n{}\n"}, opts_, ctx)) {}

  std::size_t parse(field_block& block, bool at_end) const override { return lines_->parse(block, at_end); }

 private:
  options opts_;
  std::unique_ptr<record_parser> lines_;
};

}  // namespace detail

/// Reads one sheet of an Excel workbook, as it is unpacked. Cells that are formatted as dates are dates.
struct xlsx {
  static constexpr std::string_view name = "XLSX";
  static constexpr bool is_text = false;

  [[nodiscard]] static claim claims(const opened_file& file) {
    const bool named = detail::ends_ignoring_case(file.name, ".xlsx") || detail::ends_ignoring_case(file.name, ".xlsm");
    if (file.head.starts_with(detail::zip_signature)) return claim::by_signature;
    return named ? claim::by_name : claim::none;
  }

  [[nodiscard]] static std::unique_ptr<record_parser> open(const opened_file& file, const options& opts,
                                                           const context& ctx) {
    if (file.head.starts_with("\xD0\xCF\x11\xE0")) {
      throw error({.cause = "the workbook has a password, or is in the old .xls format",
                   .remedy = "save it as .xlsx with no password, or as CSV"});
    }
    if (!file.head.starts_with(detail::zip_signature)) {
      throw error(
          {.cause = "the file is no workbook", .option = "TYPE", .remedy = "set TYPE to its format, such as CSV"});
    }
    auto table = std::make_unique<detail::xlsx_table>(file.bytes, opts);
    record_layout layout{.self_describing = true,
                         .detected = {{"SHEET", table->sheet_name},
                                      {"SKIP_HEADER", decimal{table->skipped_rows}},
                                      {"PARSE_HEADER", table->has_header}},
                         .notes = table->notes};
    layout.text = std::make_shared<detail::stream_window>(std::move(table));
    return std::make_unique<detail::xlsx_parser>(std::move(layout), opts, ctx);
  }
};

}  // namespace firn
