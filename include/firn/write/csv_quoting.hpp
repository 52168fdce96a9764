#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/read/csv/looks.hpp>

namespace firn::detail {

/// Writes a text as one field, so that a reader with the same options gets it back.
class csv_quoting {
 public:
  explicit csv_quoting(const options& opts)
      : quote_(opts.field_optionally_enclosed_by.value_or("\"")),
        escape_((quote_.empty() ? opts.escape_unenclosed_field : opts.escape).value_or("")),
        delimiter_(opts.field_delimiter.value_or(",")),
        line_end_(opts.record_delimiter.value_or("\n")),
        protected_{escape_, delimiter_, line_end_},
        null_texts_(opts.null_if) {
    if (line_end_ == "\n") protected_.insert(protected_.end(), {"\r\n", "\r\r\n"});
    if (!opts.record_delimiter) protected_.emplace_back("\r");
    mark(delimiter_ + line_end_ + "\r\n" + quote_ + escape_ + opts.escape_unenclosed_field.value_or(""));
    if (quote_.empty()) return;
    // What a reader that detects the dialect might take for the delimiter, or for the end of the file.
    mark(common_delimiters);
    mark({&end_of_file_mark, 1});
  }

  /// With one column, a reader may try any sign of its name for a delimiter, and runs of spaces.
  [[FIRN_SMALL]] void expect_lone_column(std::string_view name) {
    if (quote_.empty()) return;
    is_lone_ = true;
    for (const char c : name) {
      if (has_byte(rare_delimiters, c) || has_byte(separator_signs, c)) lone_signs_ += c;
    }
    for (std::string_view list = wide_separators; !list.empty();) {
      if (const std::string_view sign = take_word(list); has_part(name, sign)) lone_signs_ += sign.back();
    }
  }

  [[nodiscard]] bool has_special(std::string_view text) const {
    bool found = false;
    for (const char c : text) found |= is_special(c);
    return found;
  }

  /// Whether a text below the header could pass for a total, or split a lone column.
  [[nodiscard]] bool misleads_as_value(std::string_view text) const {
    if (is_total_label(text)) return true;
    return is_lone_ && (has_part(text, "  ") || text.find_first_of(lone_signs_) != std::string_view::npos);
  }

  /// Whether a name could pass for the start of another format, or its end for part of a longer delimiter.
  [[nodiscard]] static bool misleads_as_name(std::string_view name) {
    if (name.empty()) return false;
    return has_byte("[{%", name.front()) || has_byte(separator_signs, name.front()) ||
           has_byte(separator_signs, name.back()) || name.back() == '\'';
  }

  /// `marked` asks for quotes that the text itself may not need.
  void append(std::string& out, std::string_view text, bool marked = false) const {
    if (quote_.empty()) {
      append_escaped(out, text);
    } else if (marked || needs_quotes(text)) {
      append_quoted(out, text);
    } else {
      out += text;
    }
  }

 private:
  void mark(std::string_view bytes) {
    for (const char c : bytes) special_[static_cast<unsigned char>(c)] = true;
  }
  [[nodiscard]] bool is_special(char c) const { return special_[static_cast<unsigned char>(c)]; }

  [[nodiscard]] bool needs_quotes(std::string_view text) const {
    if (text.empty() || is_blank(text.front()) || is_blank(text.back())) return true;
    const bool misleads = text.front() == '#' || text.front() == '\'' || text.starts_with("\xEF\xBB\xBF");
    return misleads || has_special(text) ||
           std::find(null_texts_.begin(), null_texts_.end(), text) != null_texts_.end();
  }

  void append_quoted(std::string& out, std::string_view text) const {
    const std::string& escape = escape_.empty() ? quote_ : escape_;
    out += quote_;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (is_special(text[at]) && (text.substr(at).starts_with(quote_) || text.substr(at).starts_with(escape))) {
        out += escape;
      }
      out += text[at];
    }
    out += quote_;
  }

  /// The size of the delimiter, line end or escape with which `text` begins, or 0. Before anything else a reader takes
  /// an escape for data.
  [[nodiscard]] std::size_t protected_size(std::string_view text) const {
    for (const std::string& each : protected_) {
      if (!each.empty() && text.starts_with(each)) return each.size();
    }
    return 0;
  }

  /// Whether the end of a field would make one delimiter or line end with what follows it, as `|` does before `||`.
  [[nodiscard]] bool runs_on(std::string_view end) const {
    if (end.size() > delimiter_.size() + line_end_.size() + 1) return false;
    return protected_size(std::string(end) + delimiter_) > end.size() ||
           protected_size(std::string(end) + line_end_) > end.size();
  }

  [[noreturn]] static void throw_needs_quotes(std::string_view text) {
    throw error({.cause = fmt::format("\"{}\" cannot be written without quotes", shortened(text)),
                 .value = std::string(text),
                 .option = "FIELD_OPTIONALLY_ENCLOSED_BY",
                 .remedy = "set FIELD_OPTIONALLY_ENCLOSED_BY"});
  }

  void append_escaped(std::string& out, std::string_view text) const {
    if (text.empty() || (escape_.empty() && has_special(text))) throw_needs_quotes(text);
    for (std::string_view rest = text; !rest.empty();) {
      const bool special = is_special(rest.front());
      if (special && runs_on(rest)) throw_needs_quotes(text);
      const std::size_t size = special ? protected_size(rest) : 0;
      if (size != 0) out += escape_;
      out += rest.substr(0, std::max<std::size_t>(size, 1));
      rest.remove_prefix(std::max<std::size_t>(size, 1));
    }
  }

  std::string quote_;
  std::string escape_;
  std::string delimiter_;
  std::string line_end_;
  std::vector<std::string> protected_;
  std::vector<std::string> null_texts_;
  std::array<bool, 256> special_{};
  bool is_lone_ = false;
  std::string lone_signs_;
};

}  // namespace firn::detail
