#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/variant/json_text.hpp>
#include <firn/iceberg/json.hpp>
#include <firn/iceberg/types.hpp>
#include <firn/read/json.hpp>

// Iceberg's structs and lists, as fields whose `children` have ids.
namespace firn::detail::iceberg {

/// The JSON of a type, whose members get the ids after `last_id`.
inline std::string shape_json(const field& shape, std::uint32_t& last_id) {
  if (shape.children.empty()) return '"' + stored_type(shape.type, {}) + '"';
  json_object made;
  if (shape.type.kind == kind::array) {
    made.text("type", "list").number("element-id", ++last_id).json("element-required", "false");
    return made.json("element", shape_json(shape.children.front(), last_id)).str();
  }
  made.text("type", "struct");
  for (const field& child : shape.children) {
    json_object member;
    member.number("id", ++last_id).text("name", child.name).json("required", "false");
    made.append("fields", member.json("type", shape_json(child, last_id)));
  }
  return made.str();
}

/// Gives `to` the type that a schema describes, as the Parquet writer takes it. False for what firn lacks, such as a
/// map or a required member.
inline bool read_shape(const node& described, field& to, int depth = 0) {
  constexpr int max_depth = 32;
  if (const auto name = described.view().text()) {
    const std::optional<type> held = written_type(std::string(*name));
    to.type = held.value_or(type{});
    return held.has_value();
  }
  const auto add = [&](std::string name, const node& id, const node& required, const node& of) {
    to.children.push_back({.name = std::move(name), .id = static_cast<std::uint32_t>(id.natural(INT32_MAX))});
    return required.view().scalar() == value(false) && depth < max_depth &&
           read_shape(of, to.children.back(), depth + 1);
  };
  const std::string form = described["type"].text();
  to.type = form == "list" ? type::array() : type::object();
  if (form == "list")
    return add("element", described["element-id"], described["element-required"], described["element"]);
  for (const node& member : described.list("fields")) {
    if (!add(member["name"].text(), member["id"], member["required"], member["type"])) return false;
  }
  return form == "struct" && !to.children.empty();
}

/// A column as its data files have it. Nothing if firn lacks its type.
inline std::optional<field> written_field(const stored_column& column) {
  field written{.name = column.shown.name, .nullable = column.shown.nullable, .id = column.shown.id};
  const nested described = parse_json(column.is_shaped() ? column.stored : json_quoted(column.stored));
  return read_shape({described, column.shown.name}, written) ? std::optional(std::move(written)) : std::nullopt;
}

}  // namespace firn::detail::iceberg
