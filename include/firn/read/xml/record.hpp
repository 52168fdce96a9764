#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/variant/builder.hpp>
#include <firn/core/options.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/text/format.hpp>
#include <firn/text/number.hpp>

namespace firn::detail {

inline constexpr std::string_view xml_spaces = " \t\r\n";

/// The NUMBER that prints as exactly this text.
inline std::optional<decimal> number_printed_as(std::string_view text) {
  const auto written = split_number(text, '.');
  if (!written) return std::nullopt;
  const auto scale = static_cast<int>(written->fraction.size());
  if (written->whole_digits + scale > type::max_precision) return std::nullopt;
  const auto unscaled = to_unscaled(*written, type::max_precision, scale);
  if (!unscaled || as_text(decimal{*unscaled, scale}) != text) return std::nullopt;
  return decimal{*unscaled, scale};
}

/// Collects one element and encodes it. It cannot be encoded as it comes, as only its end shows whether its content
/// is one item or an array.
class xml_record {
 public:
  explicit xml_record(const options& opts)
      : preserve_space_(opts.preserve_space), convert_(!opts.disable_auto_convert) {}

  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  [[nodiscard]] std::size_t text_size() const { return texts_.size(); }
  /// Whether it has an element that has ended, or a text that stands in none.
  [[nodiscard]] bool complete() const { return open_.empty() && !steps_.empty(); }

  void begin_element(std::string_view tag) {
    count_item();
    open_.push_back(steps_.size());
    push(role::element, tag);
  }
  void add_attribute(std::string_view name, std::string_view text) {
    texts_ += '@';
    push(role::attribute_name, name);
    push(role::attribute_text, text);
  }
  void end_element() {
    open_.pop_back();
    push(role::end, {});
  }

  /// A text comes in pieces, and `end_text` follows them.
  void add_text(std::string_view piece) { texts_ += piece; }
  void end_text() {
    const std::string_view text = std::string_view(texts_).substr(taken_);
    const std::size_t first = text.find_first_not_of(xml_spaces);
    if (first == std::string_view::npos && (text.empty() || !preserve_space_ || open_.empty()))
      return texts_.resize(taken_);
    if (!preserve_space_) {
      texts_.resize(taken_ + text.find_last_not_of(xml_spaces) + 1);
      taken_ += first;
    }
    count_item();
    push(role::text, {});
  }

  /// Empties the record and returns its nested value, which lasts until the next call.
  std::string_view finish() {
    for (const step& next : steps_) encode(next);
    steps_.clear();
    texts_.clear();
    taken_ = 0;
    return builder_.finish();
  }

 private:
  enum class role : std::uint8_t { element, attribute_name, attribute_text, text, end };
  struct step {
    std::size_t begin;
    std::size_t size;
    std::uint32_t items;  // In an element's content.
    role what;
  };
  struct level {
    std::uint32_t items;
    std::uint32_t done;
    std::size_t first_child;
  };
  using child = std::pair<std::string_view, std::uint32_t>;  // A tag and its position.

  void count_item() {
    if (!open_.empty()) ++steps_[open_.back()].items;
  }

  /// The step gets the text that no step has yet, with `more` behind it.
  void push(role what, std::string_view more) {
    texts_ += more;
    steps_.push_back({taken_, texts_.size() - taken_, 0, what});
    taken_ = texts_.size();
  }

  void encode(const step& next) {
    const std::string_view text = std::string_view(texts_).substr(next.begin, next.size);
    switch (next.what) {
      case role::element:
        if (!levels_.empty()) children_.emplace_back(text, levels_.back().done);
        begin_item();
        levels_.push_back({next.items, 0, children_.size()});
        builder_.begin_object();
        builder_.key("@");
        return builder_.add(text);
      case role::attribute_name: return builder_.key(text);
      case role::attribute_text: return add_scalar(text);
      case role::text: begin_item(); return add_scalar(text);
      case role::end: return close_element();
    }
  }

  void begin_item() {
    if (levels_.empty() || levels_.back().done++ != 0) return;
    builder_.key("$");
    if (levels_.back().items > 1) builder_.begin_array();
  }

  void add_scalar(std::string_view text) {
    if (convert_ && (text == "true" || text == "false")) return builder_.add(text == "true");
    const auto number = convert_ ? number_printed_as(text) : std::nullopt;
    number ? builder_.add(*number) : builder_.add(text);
  }

  void close_element() {
    const level ended = levels_.back();
    if (ended.items == 0) {
      begin_item();
      builder_.add("");
    }
    if (ended.items > 1) builder_.end_array();
    add_positions(children_.begin() + static_cast<std::ptrdiff_t>(ended.first_child));
    children_.resize(ended.first_child);
    levels_.pop_back();
    builder_.end_object();
  }

  void add_positions(std::vector<child>::iterator at) {
    std::sort(at, children_.end());
    while (at != children_.end()) {
      const auto end = std::find_if(at, children_.end(), [&](const child& other) { return other.first != at->first; });
      const bool several = end - at > 1;
      builder_.key(at->first);
      if (several) builder_.begin_array();
      for (; at != end; ++at) builder_.add(decimal{at->second});
      if (several) builder_.end_array();
    }
  }

  bool preserve_space_;
  bool convert_;
  std::string texts_;
  std::size_t taken_ = 0;
  std::vector<step> steps_;
  std::vector<std::size_t> open_;
  std::vector<level> levels_;
  std::vector<child> children_;
  variant_builder builder_;
};

}  // namespace firn::detail
