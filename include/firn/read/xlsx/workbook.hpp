#pragma once

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/options.hpp>
#include <firn/io/spool.hpp>
#include <firn/io/zip/archive.hpp>
#include <firn/read/xlsx/numbers.hpp>
#include <firn/read/xlsx/part.hpp>

namespace firn::detail {

/// The texts that cells refer to by number. What does not fit into a share of `MEMORY_LIMIT` goes to temporary files.
class xlsx_strings {
 public:
  explicit xlsx_strings(const options& opts)
      : texts_(nullptr, opts.memory_limit / 8), ends_(nullptr, opts.memory_limit / 16) {
    add({});  // Its end is where the first begins.
  }

  void add(std::string_view text) {
    texts_.append(text);
    const auto end = std::bit_cast<std::array<char, 8>>(size_ += text.size());
    ends_.append({end.data(), end.size()});
  }

  std::string at(std::uint64_t index) {
    std::array<char, 16> bytes{};
    if (ends_.read_at(index * 8, bytes) != bytes.size()) throw_damaged_workbook("a cell's text is missing");
    const auto [begin, end] = std::bit_cast<std::array<std::uint64_t, 2>>(bytes);
    return read_range(texts_, begin, end - begin);
  }

 private:
  spool texts_;
  spool ends_;
  std::uint64_t size_ = 0;
};

struct xlsx_sheet {
  std::string name;
  std::string part;
  bool hidden = false;
};

/// What the sheets of a workbook share.
class xlsx_workbook {
 public:
  xlsx_workbook(const std::shared_ptr<byte_source>& bytes, const options& opts)
      : strings(opts), limit(bytes->size().value(), opts), opts_(opts), archive_(std::make_shared<zip_archive>(bytes)) {
    for (zip_entry& entry : archive_->entries(limit)) parts_.emplace(upper_case(entry.name), std::move(entry));
    const std::string main = parts_.contains("_RELS/.RELS") ? target_of(links_of(""), "/officeDocument") : "";
    if (!main.ends_with(".xml")) refuse_other_file();
    const std::vector<link> links = links_of(main);
    read_sheets(main, links);
    if (const std::string part = target_of(links, "/styles"); !part.empty()) read_styles(part);
    if (const std::string part = target_of(links, "/sharedStrings"); !part.empty()) read_strings(part);
  }

  [[nodiscard]] std::unique_ptr<byte_stream> open(const std::string& part) const {
    const auto found = parts_.find(upper_case(part));
    if (found == parts_.end()) throw_damaged_workbook(fmt::format("its part {} is missing", shortened(part)));
    return std::make_unique<zip_entry_stream>(archive_, found->second);
  }

  std::vector<xlsx_sheet> sheets;  ///< Without those that are only a chart.
  std::vector<xlsx_format> styles;
  xlsx_strings strings;
  expansion_limit limit;
  bool from_1904 = false;

 private:
  struct link {
    std::string id;
    std::string type;
    std::string part;
  };

  [[noreturn]] static void refuse_other_file() {
    throw error({.cause = "the file is a ZIP archive, but no workbook in the .xlsx format",
                 .remedy = "save an .ods or .xlsb workbook as .xlsx or CSV; give an archive of files the ending .zip"});
  }

  static std::string target_of(const std::vector<link>& links, std::string_view type) {
    for (const link& own : links) {
      if (own.type.ends_with(type)) return own.part;
    }
    return {};
  }

  static std::string resolved(std::string_view folder, std::string_view target) {
    std::vector<std::string> steps;
    for (std::string& step : split(fmt::format("{}{}", target.starts_with('/') ? "" : folder, target), '/')) {
      if (step == ".." && !steps.empty()) steps.pop_back();
      if (!step.empty() && step != "." && step != "..") steps.push_back(std::move(step));
    }
    return joined(steps, "/");
  }

  /// For the parts that describe the workbook, of which all is kept. They count as one record.
  void for_each_element(const std::string& name, const std::function<void(const xlsx_element&)>& visit) const {
    xlsx_part part(open(name), opts_);
    std::uint64_t size = 0;
    part.on_start = [&](const xlsx_element& element) {
      for (const char** at = element.attributes; *at != nullptr; ++at) size += 16 + std::string_view(*at).size();
      part.check_size(++size);
      visit(element);
    };
    part.parse();
  }

  [[nodiscard]] std::vector<link> links_of(const std::string& part) const {
    const std::string folder = part.substr(0, part.rfind('/') + 1);
    std::vector<link> links;
    for_each_element(
        fmt::format("{}_rels/{}.rels", folder, part.substr(folder.size())), [&](const xlsx_element& found) {
          if (found.tag != "Relationship" || found["Target"].empty()) return;
          links.push_back({std::string(found["Id"]), std::string(found["Type"]), resolved(folder, found["Target"])});
        });
    return links;
  }

  void read_sheets(const std::string& main, const std::vector<link>& links) {
    std::map<std::string_view, const link*> by_id;
    for (const link& own : links) by_id.emplace(own.id, &own);
    for_each_element(main, [&](const xlsx_element& found) {
      if (const std::string_view flag = found["date1904"]; found.tag == "workbookPr" && !flag.empty())
        from_1904 = flag == "1" || flag == "true";
      if (found.tag != "sheet") return;
      const auto own = by_id.extract(found["id"]);
      if (!own) throw_damaged_workbook("a sheet has no part of its own");
      if (!own.mapped()->type.ends_with("/worksheet")) return;
      const bool hidden = found["state"] == "hidden" || found["state"] == "veryHidden";
      sheets.push_back({xlsx_unescaped(found["name"]), own.mapped()->part, hidden});
    });
    if (sheets.empty()) refuse_other_file();
  }

  void read_styles(const std::string& part) {
    std::map<std::uint32_t, xlsx_format> own_formats;
    std::string list;  // `numFmt` and `xf` stand in other lists too, which no cell refers to.
    for_each_element(part, [&](const xlsx_element& found) {
      if (found.tag == "numFmts" || found.tag == "dxfs" || found.tag.ends_with("Xfs")) list = found.tag;
      const std::uint32_t id = xlsx_count(found["numFmtId"]).value_or(0);
      if (found.tag == "numFmt" && list == "numFmts") own_formats[id] = xlsx_format::of_code(found["formatCode"]);
      if (found.tag != "xf" || list != "cellXfs") return;
      const auto own = own_formats.find(id);
      styles.push_back(own != own_formats.end() ? own->second : xlsx_format::built_in(id));
    });
  }

  void read_strings(const std::string& name) {
    xlsx_part part(open(name), opts_);
    part.on_end = [&](std::string_view tag) {
      if (tag != "si") return;
      strings.add(xlsx_unescaped(part.text));
      part.text.clear();
    };
    part.parse();
  }

  const options& opts_;
  std::shared_ptr<zip_archive> archive_;
  std::map<std::string, zip_entry> parts_;  // By name in capitals, as their case does not count.
};

}  // namespace firn::detail
