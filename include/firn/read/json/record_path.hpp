#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/io/piece_stream.hpp>
#include <firn/read/byte_order_mark.hpp>
#include <firn/read/json/fault.hpp>
#include <firn/read/json/lexer.hpp>
#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// `RECORD_PATH`: turns envelopes into one outer array of the records inside them, piece by piece. Line ends are kept,
/// so messages name the file's own lines. The records' text is only passed on, for the JSON reader to check.
class record_path_stream final : public piece_stream {
 public:
  record_path_stream(std::unique_ptr<byte_stream> envelopes, const options& opts)
      : raw_(std::move(envelopes)), opts_(opts), lexer_(json_rules::of(opts)) {}

 private:
  static constexpr std::size_t piece_size = std::size_t{1} << 16U;
  static constexpr std::size_t off_path = SIZE_MAX;

  enum class due : std::uint8_t { value, value_or_end, key, key_or_end, colon, comma_or_end };

  /// An open object or array of the envelope.
  struct level {
    char closer;
    std::size_t matched;  // How much of the path leads to it.
    bool leads_on = false;
  };

  bool next_piece(std::string& out) override {
    ready_ = &out;
    piece_.resize(piece_size);
    const std::size_t size = raw_->read(piece_);
    piece_.resize(size);
    piece_.append(cell_padding, '\0');
    const char* at = piece_.data();
    const char* const end = at + size;
    if (!std::exchange(begun_, true)) {
      *ready_ += '[';
      if (opts_.skip_byte_order_mark && piece_.starts_with(utf8_byte_order_mark)) at += utf8_byte_order_mark.size();
    }
    while (at != end) {
      if (!in_records_.empty()) {
        at = pass_records(at, end);
      } else {
        in_string_ ? take_in_string(*at++) : take(*at++);
      }
    }
    if (size != 0) return true;
    if (!levels_.empty() || in_string_) refuse({.cause = "the JSON is cut off before its end"});
    *ready_ += ']';
    return false;
  }

  /// Copies up to the end of the array or object at the path.
  const char* pass_records(const char* from, const char* end) {
    const char* at = from;
    for (; at != end && !in_records_.empty(); ++at) {
      if (in_string_ && !escaped_) at = skip_plain_characters(at);
      if (at == end) break;
      const char c = *at;
      line_ += c == '\n' ? 1 : 0;
      if (in_string_) {
        in_string_ = c != '"' || escaped_;
        escaped_ = c == '\\' && !escaped_;
      } else if (c == '}' || c == ']') {
        if (c != in_records_.back()) refuse(unexpected_json(c == '}' ? "`]`" : "`}`", {at, 1}));
        in_records_.pop_back();
        if (!in_records_.empty() || c == '}') last_ = c;
      } else if (!is_json_space(c)) {
        in_string_ = c == '"';
        last_ = c;
        if (c == '{' || c == '[') open_in_records(c);
      }
    }
    ready_->append(from, at);
    if (!in_records_.empty()) return at;
    if (at[-1] == ']') ready_->pop_back();
    if (last_ != ',') *ready_ += last_ = ',';
    return at;
  }

  void open_in_records(char bracket) {
    if (in_records_.size() > opts_.max_nesting) refuse_depth();
    in_records_ += closer_of(bracket);
  }

  void take_in_string(char c) {
    if (static_cast<unsigned char>(c) < ' ') refuse(describe_json_flaw({json_flaw::control_character}, {&c, 1}, {}));
    in_string_ = c != '"' || escaped_;
    escaped_ = c == '\\' && !escaped_;
    if (due_ != due::colon) return;
    if (key_.size() <= (6 * opts_.record_path.size()) + 64) key_ += c;  // No escape is longer than 6 for each byte.
    if (!in_string_) follow_key();
  }

  void follow_key() {
    level& object = levels_.back();
    matched_ = off_path;
    if (object.matched == off_path) return;
    json_scalar name;
    if (lexer_.scalar(key_.append(cell_padding, '\0').data(), name) == nullptr) return;
    const std::string_view key = lexer_.decoded(name);
    const std::string_view rest = std::string_view(opts_.record_path).substr(object.matched);
    if (rest.starts_with(key) && (rest.size() == key.size() || rest[key.size()] == '.')) {
      matched_ = object.matched + key.size() + 1;
      object.leads_on = true;
    } else if (other_keys_.size() < 8) {
      other_keys_.push_back(shortened(key, 30));
    }
  }

  /// One byte of the envelope, outside its strings.
  void take(char c) {
    const bool of_word = is_letter(c) || is_digit(c) || c == '-' || c == '+' || c == '.';
    if (std::exchange(in_word_, of_word) && of_word) return;
    if (c == '\n') {
      *ready_ += c;
      ++line_;
    }
    if (is_json_space(c) || (c == ',' && levels_.empty())) return;
    const bool may_end = due_ == due::value_or_end || due_ == due::key_or_end || due_ == due::comma_or_end;
    if (!levels_.empty() && may_end && c == levels_.back().closer) return close();
    if (levels_.empty() || due_ == due::value || due_ == due::value_or_end) return begin_value(c);
    if (due_ == due::comma_or_end) {
      const bool in_object = levels_.back().closer == '}';
      require(c, ',', in_object ? "`,` or `}`" : "`,` or `]`");
      due_ = in_object ? due::key : due::value;
    } else if (due_ == due::colon) {
      require(c, ':', "`:`");
      due_ = due::value;
    } else {
      require(c, '"', "a key in double quotes");
      key_.assign(1, c);
      in_string_ = true;
      due_ = due::colon;
    }
  }

  void begin_value(char c) {
    // Each element of an array on the way is an envelope of its own.
    const std::size_t matched =
        levels_.empty() ? 0 : (levels_.back().closer == ']' ? levels_.back().matched : matched_);
    due_ = due::comma_or_end;
    if (c != '{' && c != '[') {
      in_string_ = c == '"';
      if (!in_string_ && !in_word_) refuse(unexpected_json("a value", {&c, 1}));
      if (matched != off_path && (c != 'n' || levels_.empty()))
        refuse_path("it leads to neither an array nor an object");
    } else if (matched == opts_.record_path.size() + 1) {
      open_in_records(c);
      if (c == '{') *ready_ += c;
    } else {
      if (levels_.size() >= opts_.max_nesting) refuse_depth();
      if (matched != off_path) other_keys_.clear();
      levels_.push_back({closer_of(c), matched});
      due_ = c == '{' ? due::key_or_end : due::value_or_end;
    }
  }

  void close() {
    const level& ended = levels_.back();
    if (ended.closer == '}' && ended.matched != off_path && !ended.leads_on) {
      refuse_path(other_keys_.empty() ? "an object on the way is empty"
                                      : "an object on the way has the keys " + joined(other_keys_, ", "));
    }
    levels_.pop_back();
    due_ = due::comma_or_end;
  }

  void require(char found, char wanted, std::string_view described) const {
    if (found != wanted) refuse(unexpected_json(described, {&found, 1}));
  }

  [[noreturn]] void refuse_depth() const { refuse(describe_json_flaw({json_flaw::too_deep}, {}, lexer_.rules())); }

  [[noreturn]] void refuse_path(std::string reason) const {
    refuse({.cause = fmt::format("the JSON has no records at \"{}\"", shortened(opts_.record_path)),
            .reason = std::move(reason),
            .option = "RECORD_PATH",
            .remedy = "set RECORD_PATH to the keys that lead to the records, with points between them"});
  }

  [[noreturn]] [[gnu::cold]] void refuse(diagnostic problem) const {
    problem.line = line_;
    throw error(std::move(problem));
  }

  std::unique_ptr<byte_stream> raw_;
  const options& opts_;
  json_lexer lexer_;
  std::string piece_;
  std::string* ready_ = nullptr;
  bool begun_ = false;
  std::uint64_t line_ = 1;

  std::vector<level> levels_;
  due due_ = due::value;
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_word_ = false;
  std::string key_;
  std::size_t matched_ = 0;  // By the path up to the last key, with a point behind it.
  std::vector<std::string> other_keys_;
  std::string in_records_;  // The closers that are due, from the value at the path inwards.
  char last_ = ',';         // The last byte that was passed on, but for spaces and the insides of strings.
};

}  // namespace firn::detail
