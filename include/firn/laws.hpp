#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/variant.hpp>
#include <firn/laws/broken_law.hpp>
#include <firn/laws/lattice_laws.hpp>
#include <firn/pipeline.hpp>

// Checks for your own rules and readers, to call from any test framework. Each returns the laws that were broken.
namespace firn {
namespace detail {

/// The names, rows and bad rows of a file, or its error, as lines of text.
template <class Pipeline>
std::vector<std::string> outcome_of(const Pipeline& reading, const source& sample, const options& opts,
                                    const context& ctx) {
  std::vector<std::string> lines;
  const auto take = [&](const batch& rows) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      std::string& line = lines.emplace_back();
      for (const column& own : rows.columns) line += own.is_null(row) ? "NULL " : '"' + to_string(own.at(row)) + "\" ";
    }
  };
  try {
    const profile found = reading.convert(sample, take, opts, ctx);
    for (const field& own : found.schema()) lines.push_back("the column " + own.name);
    for (const diagnostic& problem : found.errors()) lines.push_back(to_string(problem));
  } catch (const error& failure) {
    lines = {failure.what()};
  }
  lines.emplace_back("the end");
  return lines;
}

}  // namespace detail

/// The laws that a reader breaks on a small file: it must give a row, and the same rows and bad rows for any block
/// size and any number of threads.
template <reader Reader>
[[nodiscard]] std::vector<broken_law> check_reader(const Reader& model, const source& sample, options opts = {}) {
  const pipeline reading{lattice::text{}, readers{model}};
  opts.type = model.name;
  opts.on_error = on_error::skip_row;
  const std::vector<std::string> whole = detail::outcome_of(reading, sample, opts, {.threads = 1});
  if (!whole.front().ends_with(' ')) return {{"the sample has a row", {}, "it gave " + whole.front()}};
  for (const int threads : {1, 3}) {
    for (const int bytes : {4096, 257, 64, 29, 13, 7, 3, 2, 1}) {
      const context ctx{.threads = static_cast<std::size_t>(threads), .block_size = static_cast<std::size_t>(bytes)};
      const std::vector<std::string> cut = detail::outcome_of(reading, sample, opts, ctx);
      const auto [own, other] = std::mismatch(whole.begin(), whole.end(), cut.begin(), cut.end());
      if (own == whole.end() || other == cut.end()) continue;
      return {{"any block size and thread count gives the same rows",
               {*own},
               "with block_size " + std::to_string(bytes) + " and " + std::to_string(threads) + " threads it gave " +
                   *other}};
    }
  }
  return {};
}

}  // namespace firn
