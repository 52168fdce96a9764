#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <firn/column/variant/builder.hpp>
#include <firn/column/variant/scalar.hpp>
#include <firn/column/variant/view.hpp>
#include <firn/column/variant/walk.hpp>
#include <firn/core/value.hpp>
#include <firn/text/format.hpp>

namespace firn::detail {

/// The two parts of a Parquet Variant.
struct variant_parts {
  std::string_view metadata;
  std::string_view value;
};

/// Encodes nested values again without firn's own tags, for other programs to read. Keep one for each column.
class standard_variants {
 public:
  /// The result lasts until the next call.
  variant_parts convert(const nested_view& item) {
    builder_.clear();
    walker_.walk(item, *this);
    const nested_view result(builder_.finish());
    return {variant_access::metadata(result).bytes(), variant_access::encoded(result)};
  }

  /// What changed in the values so far, as the causes of notes.
  [[nodiscard]] std::vector<std::string> changes() const {
    std::vector<std::string> causes;
    if (numbers_as_text_)
      causes.emplace_back("nested numbers that neither NUMBER nor REAL holds are written as strings");
    if (numbers_rounded_) causes.emplace_back("nested REAL values of over 15 digits are written as the nearest double");
    if (times_as_text_)
      causes.emplace_back("nested times whose nanoseconds no Variant type holds are written as strings");
    if (offsets_lost_) causes.emplace_back("nested timestamps are written as instants in UTC, without their offsets");
    return causes;
  }

 private:
  friend class variant_walker;

  void begin_object() { builder_.begin_object(); }
  void key(std::string_view name) { builder_.key(name); }
  void end_object() { builder_.end_object(); }
  void begin_array() { builder_.begin_array(); }
  void end_array() { builder_.end_array(); }

  void add(const variant_scalar& scalar) {
    if (scalar.tag < variant_tag::time_nanos) return builder_.add(scalar);
    const value item = value_of(scalar);
    if (const auto* zoned = std::get_if<zoned_timestamp>(&item)) {
      if (zoned->utc.nanos != 0 && !total_nanos(zoned->utc)) return add_as_text(*zoned);
      offsets_lost_ = true;
      builder_.add(zoned_timestamp{zoned->utc});
    } else if (const auto* local = std::get_if<timestamp>(&item)) {
      add_as_text(*local);
    } else if (const auto* time = std::get_if<time_of_day>(&item)) {
      add_as_text(*time);
    } else {
      (std::holds_alternative<double>(item) ? numbers_rounded_ : numbers_as_text_) = true;
      builder_.add(item);
    }
  }

  template <class T>
  void add_as_text(const T& item) {
    times_as_text_ = true;
    builder_.add(as_text(item));
  }

  variant_builder builder_;
  variant_walker walker_;
  bool numbers_as_text_ = false;
  bool numbers_rounded_ = false;
  bool times_as_text_ = false;
  bool offsets_lost_ = false;
};

}  // namespace firn::detail
