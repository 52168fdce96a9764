#pragma once

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/column/typed_values.hpp>
#include <firn/core/error.hpp>

namespace firn::detail {

/// How a value is encoded.
enum class avro_kind : std::uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  symbol,
  record,
  array,
  map,
  choice,  ///< A union.
};

/// Its logical type.
enum class avro_meaning : std::uint8_t { plain, decimal, date, time, timestamp, uuid, duration };

struct avro_type {
  avro_kind kind = avro_kind::null;
  avro_meaning meaning = avro_meaning::plain;
  std::uint64_t size = 0;  ///< Of a fixed.
  std::int64_t per_second = 1;
  bool utc = false;
  declared_decimal digits{};
  std::vector<std::string> names{};  ///< A record's fields or an enum's symbols.
  std::vector<const avro_type*> children{};
};

/// A parsed schema. Its types point at each other, and a record may contain itself.
class avro_schema {
 public:
  explicit avro_schema(const std::string& json) {
    simdjson::dom::parser parser;
    simdjson::dom::element top;
    if (const auto failure = parser.parse(json).get(top)) refuse(simdjson::error_message(failure));
    root_ = parse(top, "");
  }
  avro_schema(const avro_schema&) = delete;
  avro_schema& operator=(const avro_schema&) = delete;

  [[nodiscard]] const avro_type& root() const { return *root_; }

 private:
  using element = simdjson::dom::element;

  [[noreturn]] static void refuse(std::string_view why) {
    throw error(
        {.cause = fmt::format("the Avro schema is not valid: {}", why), .remedy = "have the file written again"});
  }

  template <class T>
  static T required(element in, std::string_view key) {
    T result{};
    if (in[key].get(result) != simdjson::SUCCESS) refuse(fmt::format("\"{}\" is missing or of the wrong kind", key));
    return result;
  }
  template <class T>
  static T optional(element in, std::string_view key, T otherwise = {}) {
    T result{};
    return in[key].get(result) == simdjson::SUCCESS ? result : otherwise;
  }

  static std::string qualified(std::string_view name, std::string_view space) {
    return space.empty() || name.find('.') != std::string_view::npos ? std::string(name)
                                                                     : fmt::format("{}.{}", space, name);
  }

  avro_type& add(avro_kind kind) { return types_.emplace_back(avro_type{.kind = kind}); }

  avro_type* add_primitive(std::string_view name) {
    constexpr std::array<std::string_view, 8> in_order{"null",  "boolean", "int",   "long",
                                                       "float", "double",  "bytes", "string"};
    const auto* const found = std::find(in_order.begin(), in_order.end(), name);
    return found == in_order.end() ? nullptr : &add(static_cast<avro_kind>(found - in_order.begin()));
  }

  const avro_type* by_name(std::string_view name, std::string_view space) {
    if (const avro_type* primitive = add_primitive(name)) return primitive;
    for (const std::string& full : {qualified(name, space), std::string(name)}) {
      if (const auto found = named_.find(full); found != named_.end()) return found->second;
    }
    refuse(fmt::format("there is no type \"{}\"", shortened(name)));
  }

  const avro_type* parse(element in, std::string_view space) {
    if (std::string_view name; in.get(name) == simdjson::SUCCESS) return by_name(name, space);
    if (simdjson::dom::array members; in.get(members) == simdjson::SUCCESS) return parse_union(members, space);
    const auto name = optional<std::string_view>(in, "type");
    if (name == "record" || name == "error" || name == "enum" || name == "fixed") return parse_named(in, name, space);
    if (name == "array" || name == "map") {
      avro_type& made = add(name == "map" ? avro_kind::map : avro_kind::array);
      made.children = {parse(required<element>(in, name == "map" ? "values" : "items"), space)};
      return &made;
    }
    avro_type* primitive = add_primitive(name);
    if (primitive == nullptr) return parse(required<element>(in, "type"), space);
    annotate(*primitive, in);
    return primitive;
  }

  const avro_type* parse_union(simdjson::dom::array members, std::string_view space) {
    avro_type& made = add(avro_kind::choice);
    for (const element member : members) {
      made.children.push_back(parse(member, space));
      if (made.children.back()->kind == avro_kind::choice) refuse("a union holds a union");
    }
    return &made;
  }

  const avro_type* parse_named(element in, std::string_view what, std::string_view space) {
    const std::string name = qualified(required<std::string_view>(in, "name"), optional(in, "namespace", space));
    if (name.size() > max_name_size) refuse("a name has over 4096 bytes");
    avro_type& made =
        add(what == "enum" ? avro_kind::symbol : (what == "fixed" ? avro_kind::fixed : avro_kind::record));
    named_[name] = &made;
    if (made.kind == avro_kind::fixed) {
      made.size = required<std::uint64_t>(in, "size");
      annotate(made, in);
    } else if (made.kind == avro_kind::symbol) {
      for (const element symbol : required<simdjson::dom::array>(in, "symbols")) {
        std::string_view text;
        if (symbol.get(text) != simdjson::SUCCESS) refuse("a symbol is not a string");
        made.names.emplace_back(text);
      }
    } else {
      const std::size_t dot = name.rfind('.');
      for (const element member : required<simdjson::dom::array>(in, "fields")) {
        made.names.emplace_back(required<std::string_view>(member, "name"));
        made.children.push_back(parse(required<element>(member, "type"), name.substr(0, dot == name.npos ? 0 : dot)));
      }
    }
    return &made;
  }

  /// The specification asks that a logical type that is unknown or does not fit be ignored.
  static void annotate(avro_type& made, element in) {
    const auto logical = optional<std::string_view>(in, "logicalType");
    const bool fixed = made.kind == avro_kind::fixed;
    if (logical == "decimal" && (fixed || made.kind == avro_kind::bytes)) annotate_decimal(made, in);
    if (logical == "uuid" && fixed && made.size == 16) made.meaning = avro_meaning::uuid;
    if (logical == "duration" && fixed && made.size == 12) made.meaning = avro_meaning::duration;
    if (logical == "date" && made.kind == avro_kind::int32) made.meaning = avro_meaning::date;

    const std::string_view unit = logical.substr(logical.rfind('-') + 1);
    if (unit != "millis" && unit != "micros" && unit != "nanos") return;
    made.per_second = unit == "millis" ? 1000 : (unit == "micros" ? micros_per_second : nanos_per_second);
    const std::string_view what = logical.substr(0, logical.size() - unit.size());
    if (what == "time-" && made.kind == (unit == "millis" ? avro_kind::int32 : avro_kind::int64)) {
      made.meaning = avro_meaning::time;
    } else if ((what == "timestamp-" || what == "local-timestamp-") && made.kind == avro_kind::int64) {
      made.meaning = avro_meaning::timestamp;
      made.utc = what == "timestamp-" && optional(in, "adjust-to-utc", true);  // Iceberg's way to say "local".
    }
  }

  static void annotate_decimal(avro_type& made, element in) {
    const auto precision = optional<std::int64_t>(in, "precision");
    const auto scale = optional<std::int64_t>(in, "scale");
    if (precision < 1 || scale < 0 || scale > precision) return;
    if (precision > declared_decimal::max_digits) {
      throw error({.fault = fault::limit,
                   .cause = fmt::format("a decimal has over {} digits", declared_decimal::max_digits),
                   .remedy = "have it written as a string"});
    }
    made.meaning = avro_meaning::decimal;
    made.digits = {static_cast<int>(precision), static_cast<int>(scale)};
  }

  /// Every name repeats its namespace, so without a limit a schema could take memory as its size squared.
  static constexpr std::size_t max_name_size = 4096;

  std::deque<avro_type> types_;
  std::map<std::string, const avro_type*> named_;
  const avro_type* root_ = nullptr;
};

}  // namespace firn::detail
