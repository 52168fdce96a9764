#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/core/error.hpp>
#include <firn/core/nearest_name.hpp>
#include <firn/core/parse_unsigned.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/type.hpp>

namespace firn {
namespace detail {

struct type_synonyms {
  firn::kind kind;
  std::string_view names;
  bool sized = false;  ///< Whether a length or precision may follow, as in `VARCHAR(10)`.
};

inline constexpr std::array<type_synonyms, 14> type_names{{
    {kind::boolean, "BOOLEAN,BOOL"},
    {kind::number, "NUMBER,DECIMAL,DEC,NUMERIC", true},
    {kind::number, "INT,INTEGER,SMALLINT,TINYINT,BYTEINT"},
    {kind::bigint, "BIGINT"},
    {kind::real, "REAL,FLOAT,FLOAT4,FLOAT8,DOUBLE,DOUBLE PRECISION"},
    {kind::date, "DATE"},
    {kind::time, "TIME", true},
    {kind::timestamp_ntz, "TIMESTAMP_NTZ,TIMESTAMPNTZ,TIMESTAMP,DATETIME,TIMESTAMP WITHOUT TIME ZONE", true},
    {kind::timestamp_tz,
     "TIMESTAMP_TZ,TIMESTAMPTZ,TIMESTAMP WITH TIME ZONE,TIMESTAMP_LTZ,TIMESTAMPLTZ,TIMESTAMP WITH LOCAL TIME ZONE",
     true},
    {kind::text,
     "TEXT,VARCHAR,STRING,CHAR,CHARACTER,NCHAR,NVARCHAR,NVARCHAR2,CHAR VARYING,CHARACTER VARYING,"
     "NCHAR VARYING",
     true},
    {kind::binary, "BINARY,VARBINARY", true},
    {kind::object, "OBJECT,MAP"},
    {kind::array, "ARRAY"},
    {kind::variant, "VARIANT"},
}};

class type_parser {
 public:
  explicit type_parser(std::string_view text) : text_(text), rest_(text) {}

  field whole() {
    field result = typed(0);
    skip_spaces();
    if (!rest_.empty()) fail("something follows its end");
    return result;
  }

 private:
  static constexpr int max_depth = 1024;

  [[noreturn]] void fail(std::string_view why, std::string remedy = {}) const {
    throw_usage(fmt::format("\"{}\" is not a type: {}", shortened(text_), why), std::move(remedy));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(char sign) {
    skip_spaces();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view word() {
    skip_spaces();
    std::size_t size = 0;
    while (size < rest_.size() && (is_letter(rest_[size]) || is_digit(rest_[size]) || rest_[size] == '_')) ++size;
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::uint64_t number() {
    const auto result = parse_unsigned(word());
    if (!result) fail("a number is missing");
    return *result;
  }

  std::string member_name() {
    if (!take('"')) return std::string(word());
    std::string name;
    for (;; rest_.remove_prefix(1)) {
      const std::size_t quote = rest_.find('"');
      if (quote == std::string_view::npos) fail("a quote is not closed");
      name += rest_.substr(0, quote);
      rest_.remove_prefix(quote + 1);
      if (!rest_.starts_with('"')) return name;
      name += '"';
    }
  }

  [[nodiscard]] const type_synonyms& look_up(const std::string& name) const {
    std::vector<std::string> known;
    for (const type_synonyms& entry : type_names) {
      for (std::string& synonym : split(entry.names, ',')) {
        if (synonym == name) return entry;
        known.push_back(std::move(synonym));
      }
    }
    fail("its name is unknown", fmt::format("did you mean {}?", nearest_name(name, {known.begin(), known.end()})));
  }

  type number_arguments() {
    const std::uint64_t precision = number();
    const std::uint64_t scale = take(',') ? number() : 0;
    if (precision < 1 || precision > type::max_precision || scale > precision) {
      fail("the precision is 1 to 38, and the scale 0 to the precision");
    }
    return type::number(static_cast<int>(precision), static_cast<int>(scale));
  }

  std::vector<field> members(int depth) {
    std::vector<field> result;
    do {
      std::string name = member_name();
      result.push_back(typed(depth + 1));
      result.back().name = std::move(name);
    } while (take(','));
    return result;
  }

  field typed(int depth) {
    if (depth > max_depth) fail("it is nested over 1024 deep");
    std::string name = upper_case(word());
    for (std::string_view more = word(); !more.empty(); more = word()) name += ' ' + upper_case(more);
    const type_synonyms& found = look_up(name);
    field result{.type = found.kind == kind::number ? type::number(type::max_precision) : type{found.kind}};
    if (!take('(')) return result;
    if (name == "MAP") {  // Its keys are data, so it is an OBJECT with no fixed members.
      typed(depth + 1);
      if (!take(',')) fail("a MAP has a key type and a value type");
      typed(depth + 1);
    } else if (found.kind == kind::object) {
      result.children = members(depth);
    } else if (found.kind == kind::array) {
      result.children.push_back(typed(depth + 1));
    } else if (!found.sized) {
      fail(name + " takes no size");
    } else if (found.kind == kind::number) {
      result.type = number_arguments();
    } else {
      number();
    }
    if (!take(')')) fail("a bracket is not closed");
    return result;
  }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace detail

/// The reverse of `type_name`: a field with no name, and with the members of `OBJECT(a TEXT)` or `ARRAY(DATE)`.
inline field parse_structured_type(std::string_view text) { return detail::type_parser(text).whole(); }

/// A type by firn's name or one of Snowflake's synonyms, in any case; anything else throws a usage error. `INT` is
/// `NUMBER(38,0)`. The sizes in `VARCHAR(10)` and `TIME(3)` are accepted and set no limit.
inline type parse_type(std::string_view text) { return parse_structured_type(text).type; }

}  // namespace firn
