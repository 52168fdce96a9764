#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <firn/column/variant/stencil.hpp>
#include <firn/read/json/lexer.hpp>
#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// Remembers how the objects and arrays of a block's columns were written. A value is scalars with glue between them:
/// brackets, keys, commas and spaces. One that has the glue of a valid value, and valid scalars, is valid itself and
/// has the same keys, so it needs no stack and no search for repeated keys, and a stencil encodes it.
class json_patterns {
 public:
  /// One column's patterns: a tree with a piece of glue at each node.
  struct tree {
    std::uint32_t first = 0;
    /// Hits earn it and misses spend it, so that a column of values that are all unlike stops trying.
    int credit = 64;
    int size = 0;
  };

  explicit json_patterns(json_lexer& lexer) : lexer_(lexer) {}

  /// The end of the value at `at`, or null if it follows no pattern.
  [[gnu::always_inline]] const char* match(tree& known, const char* at) {
    if (known.credit <= 0) return nullptr;
    const node* const nodes = nodes_.data();
    json_scalar* found = scalars_.data();
    for (std::uint32_t index = known.first; index != none;) {
      const node& next = nodes[index];
      if (!continues_with(at, next.glue) || (next.then != none && !starts_scalar(at[next.glue.size()]))) {
        index = next.otherwise;
        continue;
      }
      at += next.glue.size();
      if (next.then == none) {
        known.credit = std::min(known.credit + 1, 256);
        matched_ = next.stencil;
        return at;
      }
      at = lexer_.scalar(at, *found++);
      index = at != nullptr ? next.then : none;
    }
    known.credit -= 3;
    return nullptr;
  }

  /// The nested value of the last match, until the next call; nothing if only a builder can encode it.
  [[gnu::always_inline]] std::optional<std::string_view> encoded() {
    if (matched_ >= stencils_.size()) return std::nullopt;
    return stencils_[matched_].fill(
        sheet_, [this](std::size_t i) __attribute__((always_inline)) { lexer_.write(scalars_[i], sheet_); });
  }

  /// Takes note of a valid object or array that did not match. `bytes` is its nested value, or empty.
  [[gnu::noinline]] void learn(tree& known, std::string_view text, std::string_view bytes) {
    if (known.credit <= 0 || known.size >= max_patterns || nodes_.size() >= max_nodes || text.size() > max_text ||
        !cut_into_glue(text))
      return;
    ++known.size;
    nodes_.reserve(std::bit_ceil(nodes_.size() + glue_.size()));  // Keeps `link` valid.
    std::uint32_t* link = &known.first;
    for (const std::string_view piece : glue_) {
      while (*link != none && nodes_[*link].glue != piece) link = &nodes_[*link].otherwise;
      if (*link == none) {
        *link = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back({piece});
      }
      link = &nodes_[*link].then;
    }
    if (bytes.empty() || bytes.size() > variant_stencil::largest) return;
    // Fewer scalars mean that a repeated key took some away.
    if (stencils_.emplace_back(bytes).scalars() + 1 == glue_.size()) {
      nodes_.back().stencil = static_cast<std::uint32_t>(stencils_.size() - 1);
    }
  }

 private:
  static constexpr std::uint32_t none = 0;
  static constexpr int max_patterns = 48;
  static constexpr std::size_t max_scalars = 128;
  static constexpr std::size_t max_nodes = 4096;
  static constexpr std::size_t max_text = 8192;

  struct node {
    std::string_view glue;
    std::uint32_t then = none;  // What follows the scalar behind it. None if the glue ends the value.
    std::uint32_t otherwise = none;
    std::uint32_t stencil = ~std::uint32_t{0};
  };

  /// Tells `[` from `[[` and `[ `. Whether it is a scalar indeed is for the lexer to say.
  static bool starts_scalar(char c) { return c > ' ' && (c | ' ') < '{'; }

  bool cut_into_glue(std::string_view text) {
    glue_.clear();
    const char* from = text.data();
    const char* const end = text.data() + text.size();
    for (const char* at = from; at != end;) {
      if (!starts_scalar(*at) || *at == ',' || *at == ':') {
        ++at;
        continue;
      }
      json_scalar found;
      const char* after = lexer_.scalar(at, found);
      if (*skip_json_space(after) != ':') {
        if (glue_.size() == max_scalars) return false;
        glue_.push_back(between(from, at));
        from = after;
      }
      at = after;
    }
    glue_.push_back(between(from, end));
    return true;
  }

  json_lexer& lexer_;
  std::vector<node> nodes_{1};
  std::vector<variant_stencil> stencils_;
  std::array<json_scalar, max_scalars> scalars_{};  // Of the last match.
  std::uint32_t matched_ = 0;
  variant_sheet sheet_;
  std::vector<std::string_view> glue_;
};

}  // namespace firn::detail
