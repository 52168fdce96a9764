#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <firn/column/variant/encoding.hpp>
#include <firn/column/variant/scalar.hpp>
#include <firn/column/variant/scalar_writer.hpp>
#include <firn/column/variant/view.hpp>
#include <firn/column/variant/walk.hpp>

namespace firn::detail {

/// Where a stencil is filled in. One serves any number of stencils.
class variant_sheet : public variant_scalar_writer<byte_run> {
  friend class variant_stencil;
  std::vector<std::uint32_t> growth_;  // For each n, the bytes that the first n scalars gained, modulo 2^32.
};

/// A nested value with its scalars cut out. Values that differ from it only in their scalars are encoded by filling
/// those in and correcting the offsets, with no work on keys, and get the bytes that `variant_builder` gives them.
class variant_stencil {
 public:
  static constexpr std::size_t largest = 0xFFFF;  ///< So offsets have one byte or two.

  /// `model` comes from a `variant_builder`, and has at most `largest` bytes.
  explicit variant_stencil(std::string_view model) {
    model_.append(model);
    const nested_view whole(model_.view());
    cursor_ = static_cast<std::uint32_t>(variant_access::metadata(whole).bytes().size());
    variant_walker().walk(whole, *this);
    for (offset& each : offsets_) {
      const std::uint32_t target = each.scalars_to_target;
      const auto after = std::partition_point(holes_.begin(), holes_.end(), [&](hole h) { return h.end <= target; });
      each.scalars_to_target = static_cast<std::uint32_t>(after - holes_.begin());
    }
  }

  [[nodiscard]] std::size_t scalars() const { return holes_.size(); }

  /// Calls `add_scalar(i)` for each scalar in written order, which must add one to `sheet`. The result lasts until the
  /// sheet is used again. There is none if the offsets need another width than the model's.
  template <class AddScalar>
  [[gnu::always_inline]] std::optional<std::string_view> fill(variant_sheet& sheet, const AddScalar& add_scalar) const {
    if (sheet.growth_.size() <= holes_.size()) sheet.growth_.resize(holes_.size() + 1);
    std::uint32_t* const growth = sheet.growth_.data();
    byte_run& out = sheet.parts_;
    out.shrink_to(0);
    const char* const model = model_.data();
    std::size_t copied = 0;
    std::size_t i = 0;
    for (const hole next : holes_) {
      copy_with_slack(out.extend(next.begin - copied), model + copied, next.begin - copied);
      add_scalar(i);
      copied = next.end;
      growth[++i] = static_cast<std::uint32_t>(out.size() - copied);
    }
    copy_with_slack(out.extend(model_.size() - copied), model + copied, model_.size() - copied);
    return out.size() <= largest && correct_offsets(out.data(), growth) ? std::optional(out.view()) : std::nullopt;
  }

 private:
  friend class variant_walker;

  struct hole {
    std::uint32_t begin;
    std::uint32_t end;
  };
  struct offset {
    std::uint32_t at;
    std::uint32_t value;
    std::uint32_t scalars_before;
    std::uint32_t scalars_to_target;  // While the model is read, the target's position.
    std::uint32_t least;              // The range in which it keeps its width.
    std::uint32_t most;
  };

  bool correct_offsets(char* bytes, const std::uint32_t* growth) const {
    bool same_widths = true;
    for (const offset& each : offsets_) {
      const std::uint32_t moved = growth[each.scalars_before];
      const std::uint32_t number = each.value + growth[each.scalars_to_target] - moved;
      same_widths &= number - each.least <= each.most - each.least;
      char* to = bytes + static_cast<std::uint32_t>(each.at + moved);
      to[each.most > 0xFF ? 1 : 0] = static_cast<char>(number >> 8U);
      to[0] = static_cast<char>(number);
    }
    return same_widths;
  }

  // The builder lays out tables and scalars in written order, which is the order of the walk.
  void begin_object() { begin_array(); }
  void begin_array() {
    const variant_container tables(model_.view().substr(cursor_));
    const unsigned width = tables.offset_width();
    cursor_ += static_cast<std::uint32_t>(tables.tables_size());
    for (std::size_t i = 0; i <= tables.size(); ++i) {
      const auto number = static_cast<std::uint32_t>(tables.offset(i));
      if (number == 0) continue;
      offsets_.push_back({.at = static_cast<std::uint32_t>(cursor_ - ((tables.size() + 1 - i) * width)),
                          .value = number,
                          .scalars_before = static_cast<std::uint32_t>(holes_.size()),
                          .scalars_to_target = cursor_ + number,
                          .least = i == tables.size() ? 1U << (8 * (width - 1)) : 0,
                          .most = width == 1 ? 0xFFU : 0xFFFFU});
    }
  }
  void add(const variant_scalar& scalar) {
    holes_.push_back({cursor_, static_cast<std::uint32_t>(cursor_ + scalar.encoded.size())});
    cursor_ = holes_.back().end;
  }
  void key(std::string_view /*name*/) {}
  void end_object() {}
  void end_array() {}

  byte_run model_;
  std::vector<hole> holes_;
  std::vector<offset> offsets_;
  std::uint32_t cursor_ = 0;
};

}  // namespace firn::detail
