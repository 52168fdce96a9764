#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/io/source.hpp>
#include <firn/load/channel/held_batches.hpp>
#include <firn/load/continuous.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/json/tokens.hpp>

// A channel's text between two commits.
namespace firn::detail {

/// Nothing about the format is detected, as a few rows could be taken for another dialect than those before them.
inline options options_for_channel(options opts) {
  constexpr std::string_view user = "a channel";
  require_continuous(opts, user);
  refuse_any({{"SKIP_HEADER", opts.skip_header.value_or(0) != 0},
              {"SKIP_FOOTER", opts.skip_footer.value_or(0) != 0},
              {"STRIP_OUTER_ARRAY", opts.strip_outer_array.value_or(false)},
              {"COMPRESSION", !opts.compression.empty() && !equals_ignoring_case(opts.compression, "NONE")},
              {"ENCODING", !opts.encoding.empty()},
              {"MAX_FILE_COUNT", opts.max_file_count.has_value()},
              {"PARTITIONS", opts.partitions != partitions::none},
              {"PURGE", opts.purge}},
             user);
  if (opts.parse_header.value_or(false)) {
    refuse_option("PARSE_HEADER", "PARSE_HEADER does not apply to a channel", "give the header to set_header");
  }
  opts.type = opts.type.empty() ? "JSON" : upper_case(opts.type);
  if (opts.type != "JSON" && opts.type != "CSV") {
    refuse_option("TYPE", fmt::format("a channel cannot take {}", opts.type), "set TYPE to JSON or CSV");
  }
  if (opts.type == "JSON") opts.multi_line = false;  // Or a row that is cut off would run on into the next.
  opts.compression = "NONE";
  opts.strip_outer_array = false;
  opts.skip_header = 0;
  opts.skip_footer = 0;
  opts.field_delimiter = opts.field_delimiter.value_or(",");
  opts.field_optionally_enclosed_by = opts.field_optionally_enclosed_by.value_or("\"");
  opts.escape = opts.escape.value_or("");
  opts.escape_unenclosed_field = opts.escape_unenclosed_field.value_or("");
  opts.comment = opts.comment.value_or("");
  opts.allow_stray_quotes = opts.allow_stray_quotes.value_or(false);
  opts.trailing_delimiter = opts.trailing_delimiter.value_or(false);
  return opts;
}

/// A header and rows that lie apart, as one file.
class headed_source final : public byte_source {
 public:
  headed_source(std::string_view header, std::string_view rows) : header_(header), rows_(rows) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    const std::size_t count = header_.read_at(offset, out);
    return count + rows_.read_at(offset - std::min(offset, header_.size().value_or(0)), out.subspan(count));
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override {
    return header_.size().value_or(0) + rows_.size().value_or(0);
  }

 private:
  memory_source header_;
  memory_source rows_;
};

/// Appended texts. Each counts as a file, but neighbours are read as one *part* for as long as that gives the same
/// rows.
class row_buffer {
 public:
  /// The options are those of `options_for_channel`.
  explicit row_buffer(const options& opts)
      : is_csv_(opts.type == "CSV"),
        skips_mark_(opts.skip_byte_order_mark),
        line_end_(is_csv_ ? opts.record_delimiter.value_or("\n") : "\n"),
        delimiter_(opts.field_delimiter.value_or("")),
        quote_(opts.field_optionally_enclosed_by.value_or("")),
        escape_(opts.escape != quote_ ? opts.escape.value_or("") : ""),
        unenclosed_escape_(opts.escape_unenclosed_field.value_or("")) {
    refuse_any({{"RECORD_DELIMITER", line_end_.empty()}}, "a channel as NONE");
  }

  [[nodiscard]] bool has_header() const { return header_ != nullptr; }
  [[nodiscard]] std::size_t bytes() const { return text_.size() + typed_bytes_; }

  void set_header(std::string_view line) {
    if (!is_csv_) throw_usage("only CSV has a header", "open the channel with TYPE=CSV");
    if (!header_ && !text_.empty()) throw_usage("rows with no header are waiting", "commit them first");
    if (line.ends_with(line_end_)) line.remove_suffix(line_end_.size());
    if (line_end_ == "\n" && line.ends_with('\r')) line.remove_suffix(1);
    const bool has_open_quote = !quote_.empty() && std::count(line.begin(), line.end(), quote_[0]) % 2 != 0;
    if (trimmed(line).empty() || line.find(line_end_) != std::string_view::npos ||
        line.find('\r') != std::string_view::npos || has_open_quote) {
      throw_usage("a header is one line of names, with its quotes closed");
    }
    std::string header = std::string(line) + line_end_;
    if (header_ && *header_ == header) return;
    header_ = std::make_shared<const std::string>(std::move(header));
    joins_ = false;
  }

  void append(std::string_view rows) {
    if (skips_mark_ && rows.starts_with(utf8_byte_order_mark)) rows.remove_prefix(utf8_byte_order_mark.size());
    while (!is_csv_ && !rows.empty() && is_json_space(rows.front())) rows.remove_prefix(1);
    if (rows.empty()) return;
    const bool stands_alone = is_csv_ ? may_run_on(rows) : !is_in_braces(rows);
    if (!joins_ || stands_alone) parts_.push_back({header_, starts_.size()});
    joins_ = !stands_alone;
    starts_.push_back(text_.size());
    text_.append(rows);
    if (!rows.ends_with(line_end_)) text_.append(line_end_);
  }

  /// Typed rows are a part of their own, with no text.
  void append(batch_reader& rows) {
    auto held = std::make_shared<const held_batches>(rows);
    if (held->empty()) return;
    typed_bytes_ += held->bytes();
    parts_.push_back({nullptr, starts_.size(), std::move(held)});
    starts_.push_back(text_.size());
    joins_ = false;
  }

  /// One for each part. They borrow the text.
  [[nodiscard]] std::vector<input> inputs(const std::string& name) const {
    std::vector<input> result;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i].typed) {
        result.push_back(typed_input(name, [held = parts_[i].typed](const options&) { return held->reader(); }));
        continue;
      }
      const std::size_t begin = starts_[parts_[i].first];
      const std::size_t end = end_of(i) < starts_.size() ? starts_[end_of(i)] : text_.size();
      const std::string_view header = parts_[i].header ? std::string_view(*parts_[i].header) : "";
      result.push_back(shared_input(
          name, std::make_shared<headed_source>(header, std::string_view(text_).substr(begin, end - begin))));
    }
    return result;
  }

  /// Cuts the marked parts into smaller ones. Returns false if each of them is a single text.
  bool split(const std::vector<bool>& marked) {
    constexpr std::size_t pieces = 16;
    std::vector<part> finer;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const std::size_t texts = end_of(i) - parts_[i].first;
      const std::size_t step = marked.at(i) ? (texts + pieces - 1) / pieces : texts;
      for (std::size_t at = 0; at < texts; at += step)
        finer.push_back({parts_[i].header, parts_[i].first + at, parts_[i].typed});
    }
    return std::exchange(parts_, std::move(finer)).size() != parts_.size();
  }

  /// The header stays.
  void clear() {
    text_.clear();
    typed_bytes_ = 0;
    starts_.clear();
    parts_.clear();
    joins_ = false;
  }

 private:
  struct part {
    std::shared_ptr<const std::string> header;
    std::size_t first;  // Its first text.
    std::shared_ptr<const held_batches> typed{};
  };

  [[nodiscard]] std::size_t end_of(std::size_t index) const {
    return index + 1 < parts_.size() ? parts_[index + 1].first : starts_.size();
  }

  /// In JSON no `{` can follow a `}` within a value, so such texts never run together, even if they are broken.
  static bool is_in_braces(std::string_view text) {
    while (is_json_space(text.back())) text.remove_suffix(1);
    return text.front() == '{' && text.back() == '}';
  }

  /// False if each quote plainly opens or closes a field, and the last one closes.
  [[nodiscard]] bool may_run_on(std::string_view text) const {
    const auto has = [&](const std::string& sign) {
      return !sign.empty() && text.find(sign) != std::string_view::npos;
    };
    if (has(escape_) || has(unenclosed_escape_)) return true;
    if (quote_.empty()) return false;
    for (std::size_t at = text.find(quote_[0]); at != std::string_view::npos; at = text.find(quote_[0], at + 1)) {
      const std::string_view before = text.substr(0, at);
      const bool opens =
          at == 0 || before.ends_with(delimiter_) || before.ends_with(line_end_) || before.ends_with(quote_);
      at = text.find(quote_[0], at + 1);
      if (!opens || at == std::string_view::npos) return true;
    }
    return false;
  }

  bool is_csv_;
  bool skips_mark_;
  std::string line_end_;
  std::string delimiter_;
  std::string quote_;
  std::string escape_;
  std::string unenclosed_escape_;
  std::shared_ptr<const std::string> header_;
  std::string text_;
  std::size_t typed_bytes_ = 0;
  std::vector<std::size_t> starts_;
  std::vector<part> parts_;
  bool joins_ = false;  // Whether the next text may join the last part.
};

}  // namespace firn::detail
