#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/options.hpp>
#include <firn/core/schema.hpp>
#include <firn/read/avro/schema.hpp>

// Says which of firn's types holds each Avro type.
namespace firn::detail {

/// The one type beside null that a union has, or else the type itself.
inline const avro_type& without_null(const avro_type& from) {
  const avro_type* only = &from;
  if (from.kind == avro_kind::choice && !from.children.empty() && from.children.size() <= 2) {
    if (from.children.size() == 1 || from.children.back()->kind == avro_kind::null) only = from.children.front();
    if (from.children.front()->kind == avro_kind::null) only = from.children.back();
  }
  return *only;
}

inline type type_for(const avro_type& from) {
  switch (from.meaning) {
    case avro_meaning::decimal: return from.digits.type();
    case avro_meaning::date: return type::date();
    case avro_meaning::time: return type::time();
    case avro_meaning::timestamp: return from.utc ? type::timestamp_tz() : type::timestamp_ntz();
    case avro_meaning::big_decimal:
    case avro_meaning::uuid: return type::text();
    case avro_meaning::duration: return type::object();
    case avro_meaning::plain: break;
  }
  switch (from.kind) {
    case avro_kind::null: return type::unknown();
    case avro_kind::boolean: return type::boolean();
    case avro_kind::int32: return type::number(10);
    case avro_kind::int64: return type::number(19);
    case avro_kind::float32:
    case avro_kind::float64: return type::real();
    case avro_kind::bytes:
    case avro_kind::fixed: return type::binary();
    case avro_kind::string:
    case avro_kind::symbol: return type::text();
    case avro_kind::array: return type::array();
    case avro_kind::choice: return type::variant();
    default: return type::object();
  }
}

/// The fields of the top record, or one column for any other type.
class avro_columns {
 public:
  avro_columns(const avro_type& root, const options& opts)
      : members_left_(opts.infer_nested_types ? opts.max_columns : 0),
        max_depth_(std::min(opts.max_nesting, options{}.max_nesting)) {
    const bool record = root.kind == avro_kind::record;
    types = record ? root.children : std::vector{&root};
    if (record) open_.push_back(&root);
    for (std::size_t i = 0; i < types.size(); ++i) {
      schema.fields.push_back(field_for(record ? root.names[i] : "c1", *types[i]));
      const declared_decimal& digits = without_null(*types[i]).digits;
      if (digits.is_text()) notes.push_back(digits.text_note(schema[i].name));
      if (without_null(*types[i]).meaning != avro_meaning::big_decimal) continue;
      notes.push_back({.cause = "its decimals declare no precision or scale, so they are exact TEXT",
                       .column = schema[i].name,
                       .remedy = "declare the column as a NUMBER to read them as one"});
    }
  }

  std::vector<const avro_type*> types;
  firn::schema schema;
  std::vector<diagnostic> notes;

 private:
  field field_for(std::string name, const avro_type& declared) {
    const avro_type& from = without_null(declared);
    const auto is_null = [](const avro_type* member) { return member->kind == avro_kind::null; };
    const bool nullable =
        is_null(&declared) || (declared.kind == avro_kind::choice &&
                               std::any_of(declared.children.begin(), declared.children.end(), is_null));
    field result{.name = std::move(name), .type = type_for(from), .nullable = nullable};
    if (!shows_members(from)) return result;
    members_left_ -= from.children.size();
    open_.push_back(&from);
    for (std::size_t i = 0; i < from.children.size(); ++i) {
      result.children.push_back(field_for(from.kind == avro_kind::record ? from.names[i] : "", *from.children[i]));
    }
    open_.pop_back();
    return result;
  }

  /// Named types can contain themselves, or each other so often that a small schema has endless members.
  [[nodiscard]] bool shows_members(const avro_type& from) const {
    return (from.kind == avro_kind::record || from.kind == avro_kind::array) && from.children.size() <= members_left_ &&
           open_.size() < max_depth_ && std::find(open_.begin(), open_.end(), &from) == open_.end();
  }

  std::size_t members_left_;
  std::size_t max_depth_;
  std::vector<const avro_type*> open_;
};

}  // namespace firn::detail
