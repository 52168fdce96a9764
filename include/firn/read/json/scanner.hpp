#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <firn/column/variant/builder.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/lexer.hpp>
#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// Checks whole JSON values, and can encode them on the way. It keeps its own stack, so any depth is safe.
class json_scanner : public json_lexer {
 public:
  using json_lexer::json_lexer;

  /// Takes the value at `at`, which lies in `depth` objects and arrays.
  const char* check(const char* at, std::size_t depth) {
    keys_.clear();
    if (!decoded_keys_.empty()) decoded_keys_.clear();
    no_builder none;
    return value(at, depth, none);
  }

  /// The same, and adds the value to `builder`.
  const char* encode(const char* at, std::size_t depth, variant_builder& builder) {
    if (const char* end = value(at, depth, builder)) return end;
    builder.clear();
    return check(at, depth);  // Only it can tell which key is repeated.
  }

 private:
  struct no_builder {};
  template <class Builder>
  static constexpr bool encodes = std::is_same_v<Builder, variant_builder>;

  struct level {
    std::uint32_t first_key;
    char outer_closer;  // 0 at the outermost level.
  };
  struct seen_key {
    std::uint64_t fingerprint;
    std::string_view name;
    const char* at;
  };

  template <class Builder>
  const char* value(const char* at, std::size_t depth, Builder& builder) {
    levels_.clear();
    char closer = '\0';
    for (;;) {
      bool complete = true;
      if (*at == '{' || *at == '[') {
        if (++depth > rules().max_nesting) return fail(json_flaw::too_deep, at);
        closer = open(*at, closer, builder);
        at = skip_json_space(at + 1);
        complete = *at == closer;
      } else {
        at = leaf(at, closer, builder);
        if (at == nullptr || closer == '\0') return at;
        at = skip_json_space(at);
      }
      if (complete) {
        for (; *at == closer; at = skip_json_space(at + 1), --depth) {
          if (!close(closer, builder)) return nullptr;
          if (closer == '\0') return at + 1;
        }
        if (*at != ',') return fail(closer == '}' ? json_flaw::no_object_end : json_flaw::no_array_end, at);
        at = skip_json_space(at + 1);
      }
      if (closer == '}') at = member(at, builder);
      if (at == nullptr) return at;
    }
  }

  /// Returns the bracket that will close it.
  template <class Builder>
  [[gnu::always_inline]] char open(char bracket, char outer_closer, Builder& builder) {
    levels_.push_back({static_cast<std::uint32_t>(keys_.size()), outer_closer});
    if constexpr (encodes<Builder>) bracket == '{' ? builder.begin_object() : builder.begin_array();
    return closer_of(bracket);
  }

  template <class Builder>
  [[gnu::always_inline]] bool close(char& closer, Builder& builder) {
    bool allowed = true;
    if constexpr (encodes<Builder>) {
      if (closer == ']') builder.end_array();
      allowed = closer == ']' || builder.end_object() || rules().allow_duplicate;
    } else if (closer == '}') {
      const auto first = keys_.begin() + levels_.back().first_key;
      allowed = rules().allow_duplicate || all_differ({first, keys_.end()});
      keys_.erase(first, keys_.end());
    }
    closer = levels_.back().outer_closer;
    levels_.pop_back();
    return allowed;
  }

  /// Takes a key and its colon.
  template <class Builder>
  [[gnu::always_inline]] const char* member(const char* begin, Builder& builder) {
    json_scalar name;
    const char* at = key(begin, name);
    if (at != nullptr) at = colon(at);
    if (at == nullptr) return at;
    std::string_view text = decoded(name);
    if constexpr (encodes<Builder>) {
      rules().strip_null_values && *at == 'n' ? builder.remove_key(text) : builder.key(text);
    } else {
      const std::uint64_t fingerprint = key_fingerprint(text);
      if (!name.as_written) [[unlikely]]
        text = decoded_keys_.emplace_back(text);
      keys_.push_back({fingerprint, text, begin});
    }
    return at;
  }

  template <class Builder>
  [[gnu::always_inline]] const char* leaf(const char* at, char closer, Builder& builder) {
    json_scalar found;
    at = scalar(at, found);
    if constexpr (encodes<Builder>) {
      if (at == nullptr) return at;
      if (found.kind == cell_kind::null && rules().strip_null_values) [[unlikely]] {
        if (closer == '}') return at;
        if (closer == ']' && rules().strip_null_elements) return strip_null_run(at, builder);
      }
      write(found, builder);
    }
    return at;
  }

  /// After a null in an array: takes the nulls that follow too. They keep their places only if a value comes later.
  [[gnu::noinline]] static const char* strip_null_run(const char* at, variant_builder& builder) {
    std::size_t count = 1;
    for (const char* next = skip_json_space(at); *next == ','; next = skip_json_space(at), ++count) {
      next = skip_json_space(next + 1);
      if (std::string_view(next, 4) != "null") break;
      at = next + 4;
    }
    for (count = *skip_json_space(at) == ']' ? 0 : count; count != 0; --count) builder.add_undefined();
    return at;
  }

  bool all_differ(std::span<seen_key> keys) {
    if (keys.size() > 32) return all_differ_sorted(keys);
    bool alike = false;
    for (std::size_t i = 1; i < keys.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) alike |= keys[i].fingerprint == keys[j].fingerprint;
    }
    return !alike || all_differ_sorted(keys);
  }

  [[gnu::noinline]] bool all_differ_sorted(std::span<seen_key> keys) {
    std::sort(keys.begin(), keys.end(), [](const seen_key& a, const seen_key& b) {
      return std::tie(a.fingerprint, a.name, a.at) < std::tie(b.fingerprint, b.name, b.at);
    });
    const auto first = std::adjacent_find(keys.begin(), keys.end(), [](const seen_key& a, const seen_key& b) {
      return a.fingerprint == b.fingerprint && a.name == b.name;
    });
    if (first != keys.end()) fail(json_flaw::repeated_key, first[1].at, first->name);
    return first == keys.end();
  }

  std::vector<level> levels_;
  std::vector<seen_key> keys_;  // Of the open objects, unless a builder checks them.
  std::deque<std::string> decoded_keys_;
};

}  // namespace firn::detail
