#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <firn/column/arrow_c/values.hpp>
#include <firn/column/typed_values.hpp>
#include <firn/column/variant.hpp>
#include <firn/column/variant/builder.hpp>
#include <firn/simd/bytes.hpp>

namespace firn::detail {

/// Encodes Arrow's values as nested ones.
class arrow_nested_encoder {
 public:
  explicit arrow_nested_encoder(const options& opts) : opts_(&opts) {}

  /// The bytes last until the next call.
  std::string_view encode(const arrow_cell& cell) {
    add(cell);
    return out_.finish();
  }

 private:
  void add(const arrow_cell& unresolved) {
    const arrow_cell cell = unresolved.resolved();
    if (cell.is_null()) return out_.add_null();
    switch (cell.in.type->kind) {
      case arrow_kind::record: return add_record(cell);
      case arrow_kind::list: return add_list(cell);
      case arrow_kind::map: return add_map(cell);
      case arrow_kind::variant: return add_variant(variant_parts(cell), variant_bytes(cell.named("metadata")));
      case arrow_kind::duration:
      case arrow_kind::interval: return add_interval(cell);
      case arrow_kind::calendar_duration: return add_calendar_duration(out_, cell.in.bytes(cell.row));
      default: return add_arrow_scalar(out_, cell, *opts_);
    }
  }

  void add_record(const arrow_cell& cell) {
    out_.begin_object();
    for (std::size_t i = 0; i < cell.in.type->children.size(); ++i) {
      out_.key(cell.in.type->children[i].name);
      add(cell.member(i));
    }
    end_map(out_, *opts_);
  }

  void add_list(const arrow_cell& cell) {
    out_.begin_array();
    for (auto [item, end] = cell.in.items(cell.row); item < end; ++item) add({cell.in.child(0), item});
    out_.end_array();
  }

  void add_map(const arrow_cell& cell) {
    out_.begin_object();
    for (auto [item, end] = cell.in.items(cell.row); item < end; ++item) {
      const arrow_cell entry{cell.in.child(0), item};
      add_key(entry.member(0).resolved());
      add(entry.member(1));
    }
    end_map(out_, *opts_);
  }

  /// A key that is not text becomes the text that firn prints for it.
  void add_key(const arrow_cell& key) {
    if (key.is_null()) throw_bad_value("a map has a NULL key");
    if (key.in.type->kind == arrow_kind::text) {
      return with_text(key.in.bytes(key.row), *opts_, [&](std::string_view text) { out_.key(text); });
    }
    if (key.in.type->kind == arrow_kind::integer) return out_.key(as_text(key.in.integer(key.row)));
    arrow_nested_encoder other(*opts_);
    const nested_view encoded(other.encode(key));
    out_.key(is_nested(encoded.kind()) ? to_string(encoded) : to_string(encoded.scalar()));
  }

  /// A Parquet Variant. What its writer has shredded is in `typed_value`, and the rest is encoded in `value`.
  struct variant_parts {
    arrow_cell encoded{};
    arrow_cell typed{};

    explicit variant_parts(const arrow_cell& group)
        : encoded(group.named("value")), typed(group.named("typed_value")) {}
    [[nodiscard]] bool is_missing() const { return encoded.is_null() && typed.is_null(); }
  };

  static std::string_view variant_bytes(const arrow_cell& part) {
    if (part.is_null() || part.in.type->kind != arrow_kind::binary) throw_damaged_variant("a part of it is missing");
    return part.in.bytes(part.row);
  }

  static nested_view checked_variant(std::string_view metadata, const arrow_cell& encoded) {
    const nested_view given(metadata, variant_bytes(encoded));
    // Printing checks every scalar, which copying does not.
    if (!is_utf8(to_string(given))) throw_damaged_variant("it has text that is not UTF-8");
    return given;
  }

  void add_variant(const variant_parts& parts, std::string_view metadata) {
    const arrow_cell& typed = parts.typed;
    if (parts.is_missing()) return out_.add_null();
    if (typed.is_null()) return out_.add(checked_variant(metadata, parts.encoded));
    if (typed.in.type->kind == arrow_kind::record) return add_shredded_object(parts, metadata);
    if (!parts.encoded.is_null()) throw_damaged_variant("it is both shredded and encoded");
    if (typed.in.type->kind != arrow_kind::list) return add(typed);
    out_.begin_array();
    for (auto [item, end] = typed.in.items(typed.row); item < end; ++item) {
      add_variant(variant_parts(arrow_cell{typed.in.child(0), item}.resolved()), metadata);
    }
    out_.end_array();
  }

  void add_shredded_object(const variant_parts& parts, std::string_view metadata) {
    out_.begin_object();
    for (std::size_t i = 0; i < parts.typed.in.type->children.size(); ++i) {
      const variant_parts member(parts.typed.member(i).resolved());
      if (member.is_missing()) continue;
      out_.key(parts.typed.in.type->children[i].name);
      add_variant(member, metadata);
    }
    if (!parts.encoded.is_null()) {
      const nested_view rest = checked_variant(metadata, parts.encoded);
      if (rest.kind() != kind::object) throw_damaged_variant("the rest of a shredded object is no object");
      for (const auto& [name, item] : rest.members()) {
        out_.key(name);
        out_.add(item);
      }
    }
    end_map(out_, *opts_);
  }

  void add_interval(const arrow_cell& cell) {
    const arrow_type& type = *cell.in.type;
    const char* at = cell.in.slot(cell.row);
    const auto narrow = [&](int offset) { return load<std::int32_t>(at + offset); };
    out_.begin_object();
    if (type.kind == arrow_kind::duration) {
      const char* fine = type.per_second == micros_per_second ? "microseconds" : "nanoseconds";
      const char* coarse = type.per_second == 1 ? "seconds" : "milliseconds";
      add_count(out_, type.per_second > 1000 ? fine : coarse, cell.in.integer(cell.row));
    } else if (type.width == 8) {
      add_count(out_, "days", narrow(0));
      add_count(out_, "milliseconds", narrow(4));
    } else {
      add_count(out_, "months", narrow(0));
      if (type.width == 16) {
        add_count(out_, "days", narrow(4));
        add_count(out_, "nanoseconds", load<std::int64_t>(at + 8));
      }
    }
    out_.end_object();
  }

  const options* opts_;
  variant_builder out_;
};

}  // namespace firn::detail
