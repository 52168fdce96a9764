#pragma once

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/core/small.hpp>
#include <firn/core/unicode.hpp>
#include <firn/io/piece_stream.hpp>

namespace firn::detail {

#ifdef _LIBICONV_VERSION
inline constexpr std::string_view arabic_ebcdic = "IBM-16804";  // GNU libiconv has only this edition, with the euro.
#else
inline constexpr std::string_view arabic_ebcdic = "IBM420";
#endif

/// iconv's name for one of Snowflake's, which have no hyphens. Any other name goes to iconv as it is.
/// Shift JIS is taken as Windows writes it, since iconv's own turns a backslash into a yen sign.
/// IBM949 is EUC-KR with additions that no iconv has, and which Windows' 949 would take for other letters.
[[FIRN_SMALL]] inline std::string iconv_name(std::string_view encoding) {
  using spelling = std::pair<std::string_view, std::string_view>;
  constexpr std::array<spelling, 14> prefixes{{{"UTF", "UTF-"},
                                               {"IBM420", arabic_ebcdic},
                                               {"IBM949", "EUC-KR"},
                                               {"ISO8859", "ISO-8859-"},
                                               {"ISO2022", "ISO-2022-"},
                                               {"WINDOWS949", "CP949"},
                                               {"WINDOWS874", "CP874"},
                                               {"WINDOWS31J", "CP932"},
                                               {"WINDOWS", "WINDOWS-"},
                                               {"SHIFTJIS", "CP932"},
                                               {"SJIS", "CP932"},
                                               {"EUC", "EUC-"},
                                               {"KOI8", "KOI8-"},
                                               {"LATIN", "LATIN"}}};
  std::string plain;
  for (const char c : encoding) {
    if (c != '-' && c != '_') plain += to_upper(c);
  }
  for (const auto& [snowflake, name] : prefixes) {
    if (!plain.starts_with(snowflake) || (name == "CP932" && plain != snowflake)) continue;
    return plain.replace(0, snowflake.size(), name);
  }
  return std::string(encoding);
}

/// Turns a stream into UTF-8 piece by piece. A subclass converts what it can of each piece.
class utf8_stream : public piece_stream {
 public:
  explicit utf8_stream(std::unique_ptr<byte_stream> raw) : raw_(std::move(raw)) {}

 protected:
  static constexpr std::string_view replacement = "\xEF\xBF\xBD";

  /// Appends to `out` and returns how much of `in` it used, which is all of it if `last`.
  virtual std::size_t convert(std::string_view in, bool last, std::string& out) = 0;

 private:
  bool next_piece(std::string& out) final {
    const std::size_t kept = pending_.size();
    pending_.resize(kept + (1U << 16U));
    pending_.resize(kept + raw_->read(std::span(pending_).subspan(kept)));
    const bool last = pending_.size() == kept;
    pending_.erase(0, convert(pending_, last, out));
    return !last;
  }

  std::unique_ptr<byte_stream> raw_;
  std::string pending_;
};

/// Puts U+FFFD for each byte that is not UTF-8.
class repairing_stream final : public utf8_stream {
 public:
  using utf8_stream::utf8_stream;

 private:
  std::size_t convert(std::string_view in, bool last, std::string& out) override {
    std::size_t size = in.size();
    // The last character may be cut off, so it waits for the next piece.
    for (std::size_t back = 1; !last && back <= std::min<std::size_t>(3, in.size()); ++back) {
      if (static_cast<unsigned char>(in[in.size() - back]) < 0xC0) continue;
      size -= back;
      break;
    }
    in = in.substr(0, size);
    for (std::size_t valid = is_utf8(in) ? size : first_invalid_byte(in); valid != in.size();
         valid = first_invalid_byte(in)) {
      out.append(in.substr(0, valid)).append(replacement);
      in.remove_prefix(valid + 1);
    }
    out.append(in);
    return size;
  }
};

class iconv_stream final : public utf8_stream {
 public:
  [[FIRN_SMALL]] iconv_stream(std::unique_ptr<byte_stream> raw, std::string_view encoding, bool replace)
      : utf8_stream(std::move(raw)),
        name_(iconv_name(encoding)),
        replace_(replace),
        composes_(name_.ends_with("1255") || name_.ends_with("1258")),
        // A name with a slash could ask iconv to drop or approximate characters.
        converter_(name_.find('/') == std::string::npos ? iconv_open("UTF-8", name_.c_str()) : failed()) {
    if (converter_ != failed()) return;
    throw error({.fault = fault::usage,
                 .cause = fmt::format("there is no encoding named \"{}\"", encoding),
                 .option = "ENCODING",
                 .remedy = "set ENCODING to a name such as WINDOWS1252, ISO88591, UTF16 or SHIFTJIS"});
  }
  ~iconv_stream() override { iconv_close(converter_); }

 private:
  static iconv_t failed() { return reinterpret_cast<iconv_t>(std::intptr_t{-1}); }

  [[nodiscard]] std::size_t unit() const {
    return name_.starts_with("UTF-16") ? 2 : (name_.starts_with("UTF-32") ? 4 : 1);
  }

  std::size_t convert(std::string_view in, bool last, std::string& out) override {
    if (in.size() < 4 && !last) return 0;
    if (offset_ == 0 && !in.empty()) require_byte_order(in);
    std::size_t at = 0;
    while (at < in.size()) {
      const int stop = run(in.substr(0, composes_ ? next_accent(in, at + 1) : in.size()), at, out);
      if (std::size_t none = 0; composes_) run({}, none, out);
      if (stop == EINVAL && !last) break;
      if (stop == 0 || stop == E2BIG) continue;
      if (!replace_) refuse(in[at], at, out);
      out.append(replacement);
      at = std::min(in.size(), at + unit());
    }
    // Some converters hold a letter back in case an accent follows.
    if (std::size_t none = 0; last) run({}, none, out);
    offset_ += at;
    lines_ += static_cast<std::uint64_t>(std::count(out.begin(), out.end(), '\n'));
    return at;
  }

  /// Where the next byte is that may be an accent or a Hebrew point. Windows keeps those apart from their letters,
  /// and iconv does so only if it is made to finish each letter first.
  static std::size_t next_accent(std::string_view in, std::size_t at) {
    while (at < in.size() && static_cast<unsigned char>(in[at]) < 0xC0) ++at;
    return at;
  }

  /// One call of iconv, which with no text gives out what it has held back. Returns why it stopped early, or 0.
  int run(std::string_view in, std::size_t& at, std::string& out) {
    char* from = in.empty() ? nullptr : const_cast<char*>(in.data() + at);
    std::size_t from_left = in.size() - at;
    char* to = room_.data();
    std::size_t to_left = room_.size();
    const bool stopped = iconv(converter_, &from, &from_left, &to, &to_left) == static_cast<std::size_t>(-1);
    const int reason = stopped ? errno : 0;
    out.append(room_.data(), to);
    at = in.size() - from_left;
    return reason;
  }

  /// Without a mark, iconv libraries assume different orders.
  [[FIRN_SMALL]] void require_byte_order(std::string_view start) const {
    using namespace std::string_view_literals;
    if (name_ != "UTF-16" && name_ != "UTF-32") return;
    if (start.starts_with("\xFF\xFE") || start.starts_with(unit() == 2 ? "\xFE\xFF"sv : "\0\0\xFE\xFF"sv)) return;
    throw error({.cause = "the file has no byte-order mark",
                 .option = "ENCODING",
                 .remedy = fmt::format("set ENCODING=UTF{0}LE or UTF{0}BE", 8 * unit())});
  }

  [[noreturn, gnu::cold]] void refuse(char byte, std::size_t at, std::string_view before) const {
    throw error({.cause = fmt::format("byte {} (0x{:02X}) begins no character of {}", offset_ + at,
                                      static_cast<unsigned char>(byte), name_),
                 .line = lines_ + static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n')) + 1,
                 .option = "ENCODING",
                 .remedy = "set another ENCODING, or REPLACE_INVALID_CHARACTERS=true"});
  }

  std::string name_;
  bool replace_;
  bool composes_;
  iconv_t converter_;
  std::array<char, 1U << 15U> room_{};
  std::uint64_t offset_ = 0;
  std::uint64_t lines_ = 0;
};

/// The encoding that a byte-order mark names, or nothing.
[[FIRN_SMALL]] inline std::string_view marked_encoding(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.starts_with("\xEF\xBB\xBF")) return "UTF8";
  if (head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)) return "UTF32";
  return head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF") ? "UTF16" : "";
}

/// The encoding that an XML declaration names, or nothing.
[[FIRN_SMALL]] inline std::string_view declared_encoding(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.starts_with("<\0?\0x\0"sv)) return "UTF16LE";
  if (head.starts_with("\0<\0?\0x"sv)) return "UTF16BE";
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  if (!head.starts_with("<?xml")) return {};
  head = head.substr(0, head.find("?>"));
  const std::size_t open = head.find_first_of("\"'", head.find("encoding"));
  if (open == std::string_view::npos) return {};
  const std::string_view name = head.substr(open + 1, head.find(head[open], open + 1) - open - 1);
  // The declaration was just read byte by byte, so it is not in a wider form of Unicode, whatever it says.
  return equals_ignoring_case(name.substr(0, 3), "UTF") && !name.ends_with('7') ? "" : name;
}

/// The encoding of a text that begins with `head`, or nothing for UTF-8. A byte-order mark names it, then `ENCODING`,
/// then an XML declaration. Nothing is guessed.
[[FIRN_SMALL]] inline std::string_view encoding_of(std::string_view head, const options& opts) {
  std::string_view name = marked_encoding(head);
  if (name.empty() || (!opts.skip_byte_order_mark && !opts.encoding.empty())) name = opts.encoding;
  if (name.empty()) name = declared_encoding(head);
  return name.empty() || iconv_name(name) == "UTF-8" ? "" : name;
}

inline bool needs_decoding(std::string_view head, const options& opts) {
  return opts.replace_invalid_characters || !encoding_of(head, opts).empty();
}

/// The text of `raw` in UTF-8. `encoding` is that of `encoding_of`. Not for binary formats.
[[FIRN_SMALL]] inline std::unique_ptr<byte_stream> decoded(std::unique_ptr<byte_stream> raw, std::string_view encoding,
                                                           bool replace_invalid) {
  if (!encoding.empty()) return std::make_unique<iconv_stream>(std::move(raw), encoding, replace_invalid);
  if (replace_invalid) return std::make_unique<repairing_stream>(std::move(raw));
  return raw;
}

}  // namespace firn::detail
