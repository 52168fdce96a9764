#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/matching/column_index.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/reader.hpp>

// The option `COLUMNS`: a reader is made to look as if its file had no other columns.
namespace firn::detail {

/// For each wanted name that is there, in that order, the column of exactly that name; else, or with `every_case`, all
/// that equal it ignoring case.
inline std::vector<std::size_t> indexes_of(std::span<const std::string> wanted, std::span<const std::string> names,
                                           bool every_case) {
  std::vector<std::string> folded;
  for (const std::string& name : names) folded.push_back(case_folded(name));
  std::vector<std::size_t> found;
  std::vector<char> taken(names.size());
  for (const std::string& name : wanted) {
    const bool exactly = !every_case && std::find(names.begin(), names.end(), name) != names.end();
    const std::string key = exactly ? name : case_folded(name);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if ((exactly ? names[i] : folded[i]) == key && std::exchange(taken[i], 1) == 0) found.push_back(i);
    }
  }
  return found;
}

/// For a file whose columns are known before its rows.
[[FIRN_SMALL]] inline std::vector<std::size_t> selected_among(const std::vector<std::string>& names,
                                                              const options& opts) {
  std::vector<std::size_t> found = indexes_of(opts.selected_columns, names, false);
  if (!found.empty() || names.empty()) return found;
  throw error({.cause = "the file has none of the columns that are asked for",
               .reason = "its columns are " + shortened(joined(names, ", "), 200),
               .option = "COLUMNS",
               .remedy = "correct the names in COLUMNS"});
}

[[noreturn, gnu::cold]] inline void refuse_selected(const std::string& name) {
  refuse_option("COLUMNS", "no file has the column \"" + name + '"', "correct its name in COLUMNS");
}

class selecting_parser final : public record_parser {
 public:
  /// The options must outlive it.
  [[FIRN_SMALL]] static std::unique_ptr<record_parser> over(std::unique_ptr<record_parser> whole, const options& opts) {
    if (!whole || opts.selected_columns.empty()) return whole;
    record_layout layout = whole->layout();
    const std::vector<std::string> names = column_names(std::exchange(layout.names, {}));
    std::vector<std::size_t> kept = selected_among(names, opts);
    for (const std::size_t index : kept) layout.names.push_back(names[index]);
    return std::make_unique<selecting_parser>(std::move(layout), std::move(whole), std::move(kept), opts);
  }

  selecting_parser(record_layout layout, std::unique_ptr<record_parser> whole, std::vector<std::size_t> kept,
                   const options& opts)
      : record_parser(std::move(layout)), whole_(std::move(whole)), kept_(std::move(kept)), opts_(&opts) {}

  std::size_t parse(field_block& fields, bool at_end) const override {
    block_state& block = block_state::of(fields);
    block.set_width(whole_->layout().names.size());
    std::size_t used = 0;
    try {
      block.wanted_columns = kept_;
      used = whole_->parse(block, at_end);
    } catch (...) {
      block.wanted_columns = {};  // The block goes on to other files.
      throw;
    }
    // Which keys meet in a block is chance, so an exact name cannot be preferred there.
    block.keep_columns(layout().self_describing ? indexes_of(opts_->selected_columns, block.names(), true) : kept_);
    return used;
  }
  [[nodiscard]] std::size_t guess_record_start(std::string_view bytes) const override {
    return whole_->guess_record_start(bytes);
  }
  [[nodiscard]] std::unique_ptr<record_parser> revised(const diagnostic& first_bad_record) const override {
    return over(whole_->revised(first_bad_record), *opts_);
  }

 private:
  std::unique_ptr<record_parser> whole_;
  std::vector<std::size_t> kept_;
  const options* opts_;
};

}  // namespace firn::detail
