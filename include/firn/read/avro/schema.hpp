#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <firn/column/typed_values.hpp>
#include <firn/core/error.hpp>
#include <firn/read/json.hpp>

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
enum class avro_meaning : std::uint8_t { plain, decimal, big_decimal, date, time, timestamp, uuid, duration };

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
    nested top;
    try {
      top = parse_json(json, {.allow_duplicate = true});  // It takes the bare NaN that writers give as a default.
    } catch (const error& failure) {
      refuse(failure.details().cause);
    }
    root_ = parse(top, "");
  }
  avro_schema(const avro_schema&) = delete;
  avro_schema& operator=(const avro_schema&) = delete;

  [[nodiscard]] const avro_type& root() const { return *root_; }

 private:
  using element = const nested_view&;

  [[noreturn]] static void refuse(std::string_view why) {
    throw error(
        {.cause = fmt::format("the Avro schema is not valid: {}", why), .remedy = "have the file written again"});
  }

  [[noreturn]] static void refuse_member(std::string_view key) {
    refuse(fmt::format("\"{}\" is missing or of the wrong kind", key));
  }

  static nested_view required(element in, std::string_view key, std::optional<kind> of = {}) {
    const auto found = in.find(key);
    if (!found || found->kind() != of.value_or(found->kind())) refuse_member(key);
    return *found;
  }
  static std::string_view required_name(element in) { return required(in, "name", kind::text).text().value_or(""); }

  static std::string_view text_in(element in, std::string_view key, std::string_view otherwise = {}) {
    const auto found = in.find(key);
    return found ? found->text().value_or(otherwise) : otherwise;
  }
  static value scalar_in(element in, std::string_view key) {
    const auto found = in.find(key);
    return found ? found->scalar() : value();
  }
  static std::int64_t integer_in(element in, std::string_view key, std::int64_t otherwise) {
    const value found = scalar_in(in, key);
    const auto* number = std::get_if<decimal>(&found);
    const bool fits =
        number != nullptr && number->scale == 0 && number->unscaled == static_cast<std::int64_t>(number->unscaled);
    return fits ? static_cast<std::int64_t>(number->unscaled) : otherwise;
  }
  static std::vector<nested_view> elements_of(element array) {
    std::vector<nested_view> all;
    while (const auto next = array.element(all.size())) all.push_back(*next);
    return all;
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
    if (const auto name = in.text()) return by_name(*name, space);
    if (in.kind() == kind::array) return parse_union(in, space);
    const auto name = text_in(in, "type");
    if (name == "record" || name == "error" || name == "enum" || name == "fixed") return parse_named(in, name, space);
    if (name == "array" || name == "map") {
      avro_type& made = add(name == "map" ? avro_kind::map : avro_kind::array);
      made.children = {parse(required(in, name == "map" ? "values" : "items"), space)};
      return &made;
    }
    avro_type* primitive = add_primitive(name);
    if (primitive == nullptr) return parse(required(in, "type"), space);
    annotate(*primitive, in);
    return primitive;
  }

  const avro_type* parse_union(element members, std::string_view space) {
    avro_type& made = add(avro_kind::choice);
    for (element member : elements_of(members)) {
      made.children.push_back(parse(member, space));
      if (made.children.back()->kind == avro_kind::choice) refuse("a union holds a union");
    }
    return &made;
  }

  const avro_type* parse_named(element in, std::string_view what, std::string_view space) {
    const std::string name = qualified(required_name(in), text_in(in, "namespace", space));
    if (name.size() > max_name_size) refuse("a name has over 4096 bytes");
    avro_type& made =
        add(what == "enum" ? avro_kind::symbol : (what == "fixed" ? avro_kind::fixed : avro_kind::record));
    named_[name] = &made;
    if (made.kind == avro_kind::fixed) {
      const std::int64_t size = integer_in(in, "size", -1);
      if (size < 0) refuse_member("size");
      made.size = static_cast<std::uint64_t>(size);
      annotate(made, in);
    } else if (made.kind == avro_kind::symbol) {
      for (element symbol : elements_of(required(in, "symbols", kind::array))) {
        const auto text = symbol.text();
        if (!text) refuse("a symbol is not a string");
        made.names.emplace_back(*text);
      }
    } else {
      const std::size_t dot = name.rfind('.');
      for (element member : elements_of(required(in, "fields", kind::array))) {
        made.names.emplace_back(required_name(member));
        made.children.push_back(parse(required(member, "type"), name.substr(0, dot == name.npos ? 0 : dot)));
      }
    }
    return &made;
  }

  /// The specification asks that a logical type that is unknown or does not fit be ignored.
  static void annotate(avro_type& made, element in) {
    const auto logical = text_in(in, "logicalType");
    const bool fixed = made.kind == avro_kind::fixed;
    if (logical == "decimal" && (fixed || made.kind == avro_kind::bytes)) annotate_decimal(made, in);
    if (logical == "big-decimal" && made.kind == avro_kind::bytes) made.meaning = avro_meaning::big_decimal;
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
      made.utc =
          what == "timestamp-" && scalar_in(in, "adjust-to-utc") != value(false);  // Iceberg's way to say "local".
    }
  }

  static void annotate_decimal(avro_type& made, element in) {
    const auto precision = integer_in(in, "precision", 0);
    const auto scale = integer_in(in, "scale", 0);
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
