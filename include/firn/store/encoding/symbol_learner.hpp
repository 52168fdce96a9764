#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/store/encoding/symbol_table.hpp>

namespace firn::detail {

/// Finds a table for a text. Each round encodes a sample with the table so far, and keeps the symbols and pairs of
/// neighbours that covered the most bytes.
class symbol_learner {
 public:
  symbol_table learn(std::string_view text) {
    constexpr int rounds = 6;
    pair_counts_.resize(tokens * tokens);
    symbol_table table;
    for (int round = 1; round <= rounds; ++round) {
      count(table, text, round == rounds ? 64 : 10 * static_cast<std::size_t>(round));
      table = best_of(candidates(table, round != rounds));
    }
    return table;
  }

 private:
  /// A token is a code, or 256 plus a byte that was escaped.
  static constexpr std::size_t tokens = 512;
  static constexpr std::size_t slice_size = 384;

  struct candidate {
    detail::symbol symbol;
    std::size_t gain;
  };

  void count(const symbol_table& table, std::string_view text, std::size_t slices) {
    counts_.fill(0);
    const std::size_t stride = std::max(slice_size, text.size() / slices);
    for (std::size_t start = 0; start < text.size(); start += stride) {
      std::string_view rest = text.substr(start, slice_size);
      for (std::size_t before = tokens; !rest.empty();) {
        const unsigned code = table.match(rest);
        const std::size_t first_byte = 256 + static_cast<unsigned char>(rest.front());
        const std::size_t size = table.at(code).size;
        const std::size_t token = size == 1 ? first_byte : code;
        ++counts_[token];
        if (before != tokens) count_pair(before, token);
        if (before != tokens && size > 1) count_pair(before, first_byte);
        before = token;
        rest.remove_prefix(size);
      }
    }
  }

  void count_pair(std::size_t first, std::size_t second) {
    const std::size_t pair = (first * tokens) + second;
    if (pair_counts_[pair]++ == 0) seen_pairs_.push_back(static_cast<std::uint32_t>(pair));
  }

  std::vector<candidate> candidates(const symbol_table& table, bool joins) {
    const auto symbol_of = [&](std::size_t token) {
      return token < 256 ? table.at(static_cast<unsigned>(token)) : symbol{token - 256, 1};
    };
    std::vector<candidate> found;
    for (std::size_t token = 0; token < tokens; ++token) {
      // A byte without a code costs two, and is what every other symbol falls back on.
      const std::size_t worth = token < 256 ? symbol_of(token).size : 8;
      if (counts_[token] != 0) found.push_back({symbol_of(token), counts_[token] * worth});
    }
    for (const std::uint32_t pair : seen_pairs_) {
      const std::size_t times = std::exchange(pair_counts_[pair], 0);
      const symbol first = symbol_of(pair / tokens);
      if (!joins || times < 2 || first.size == 8) continue;
      const symbol joined = first.followed_by(symbol_of(pair % tokens));
      found.push_back({joined, times * joined.size});
    }
    seen_pairs_.clear();
    return found;
  }

  static symbol_table best_of(std::vector<candidate> found) {
    std::sort(found.begin(), found.end(), [](const candidate& a, const candidate& b) { return a.symbol < b.symbol; });
    std::vector<candidate> merged;
    for (const candidate& c : found) {
      if (merged.empty() || merged.back().symbol != c.symbol) merged.push_back({c.symbol, 0});
      merged.back().gain += c.gain;
    }
    std::sort(merged.begin(), merged.end(), [](const candidate& a, const candidate& b) { return a.gain > b.gain; });
    symbol_table table;
    for (const candidate& c : merged) table.add(c.symbol);
    return table;
  }

  std::array<std::uint32_t, tokens> counts_{};
  std::vector<std::uint16_t> pair_counts_;
  std::vector<std::uint32_t> seen_pairs_;
};

}  // namespace firn::detail
