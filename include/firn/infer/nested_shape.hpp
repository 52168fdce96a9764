#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <firn/column/variant/view.hpp>
#include <firn/core/schema.hpp>
#include <firn/core/type.hpp>
#include <firn/core/value.hpp>
#include <firn/read/field_block.hpp>
#include <firn/text/format.hpp>
#include <firn/text/moment.hpp>
#include <firn/text/number.hpp>

// The structured types of `INFER_NESTED_TYPES`.
namespace firn::detail {

/// The kinds of the values at one path, and the digits of its numbers.
class kinds_seen {
 public:
  void observe(const nested_view& item) {
    if (const auto text = item.text()) {
      if (!has(kind::text)) add(kind_of_string(*text));
      return;
    }
    const kind found = item.kind();
    add(found);
    if (found == kind::number) observe(std::get<decimal>(item.scalar()));
    if (found == kind::bigint) observe(decimal{std::get<std::int64_t>(item.scalar())});
  }

  void observe(const type& known) {
    add(known.kind);
    if (known.kind == kind::number) add_digits(known.precision - known.scale, known.scale, known.precision <= 15);
    if (known.kind == kind::bigint) add_digits(19, 0, false);
  }

  void merge(const kinds_seen& other) {
    kinds_ |= other.kinds_;
    add_digits(other.whole_digits_, other.scale_, other.real_holds_);
  }

  [[nodiscard]] type joined() const {
    if (kinds_ == 0) return type::unknown();
    if (only(kind::number, kind::bigint, kind::real) && !only(kind::bigint)) {
      if (!has(kind::real) && whole_digits_ + scale_ <= type::max_precision)
        return type::number(whole_digits_ + scale_, scale_);
      return real_holds_ ? type::real() : type::variant();
    }
    for (const kind one : {kind::boolean, kind::bigint, kind::date, kind::time, kind::timestamp_tz, kind::binary,
                           kind::object, kind::array}) {
      if (only(one)) return {one};
    }
    if (only(kind::date, kind::timestamp_ntz)) return type::timestamp_ntz();
    return only(kind::text, kind::date, kind::time, kind::timestamp_ntz, kind::timestamp_tz) ? type::text()
                                                                                             : type::variant();
  }

 private:
  static constexpr unsigned bit(kind k) { return k == kind::unknown ? 0 : 1U << static_cast<unsigned>(k); }
  void add(kind k) { kinds_ |= bit(k); }
  [[nodiscard]] bool has(kind k) const { return (kinds_ & bit(k)) != 0; }
  [[nodiscard]] bool only(auto... allowed) const { return (kinds_ & ~(bit(allowed) | ...)) == 0; }

  static kind kind_of_string(std::string_view text) {
    if (const auto moment = split_moment(text, true)) {
      return moment->offset_minutes ? kind::timestamp_tz : (moment->time ? kind::timestamp_ntz : kind::date);
    }
    return parse_time(text, true) ? kind::time : kind::text;
  }

  void observe(const decimal& number) {
    const std::string text = as_text(number);
    const written_number written = *split_number(text, '.');
    add_digits(written.whole_digits, number.scale, text.size() <= 15 || real_holds(written));
  }

  void add_digits(int whole_digits, int scale, bool as_real) {
    whole_digits_ = std::max(whole_digits_, whole_digits);
    scale_ = std::max(scale_, scale);
    real_holds_ = real_holds_ && as_real;
  }

  unsigned kinds_ = 0;
  int whole_digits_ = 0;
  int scale_ = 0;
  bool real_holds_ = true;
};

/// The members or elements of a column's nested values. The types that it gives do not depend on the order of
/// `observe` and `merge`; members are in order of first appearance.
///
/// An object or array with too many paths below it, as when keys are data, stays a plain OBJECT or ARRAY. It then
/// counts against its parent with all that it was allowed, so that the outcome is the same in any order.
class nested_shape {
 public:
  /// For a column. A member gets a half of it, a member of that a third, and so on.
  static constexpr std::size_t max_paths = 2000;
  static constexpr std::size_t max_depth = 32;

  nested_shape() = default;
  /// From a column's `field::children`.
  explicit nested_shape(const std::vector<field>& children) { adopt(children, 0); }

  void observe(const nested_view& item) { observe(item, 0); }
  void merge(const nested_shape& other) {
    if (this != &other) merge(other, 0);
  }

  /// An OBJECT's members or an ARRAY's one element. Empty if the kinds are mixed or there are too many paths.
  [[nodiscard]] std::vector<field> children() const {
    std::vector<field> result;
    if (kinds_.joined().kind == kind::variant) return result;
    for (const nested_shape& member : members_) {
      result.push_back({.name = member.name_, .type = member.kinds_.joined(), .children = member.children()});
    }
    return result;
  }

 private:
  void observe(const nested_view& item, std::size_t depth) {
    kinds_.observe(item);
    if (plain_ || depth == max_depth) return;
    if (item.kind() == kind::array) {
      for (std::size_t i = 0, size = item.size(); i < size; ++i) {
        change_member({}, depth, [&](nested_shape& member) { member.observe(*item.element(i), depth + 1); });
      }
    }
    for (const auto& named : item.members()) {
      change_member(named.first, depth, [&](nested_shape& member) { member.observe(named.second, depth + 1); });
    }
  }

  void merge(const nested_shape& other, std::size_t depth) {
    kinds_.merge(other.kinds_);
    if (other.plain_) make_plain(std::max(paths_, other.paths_));
    for (const nested_shape& theirs : other.members_) {
      change_member(theirs.name_, depth, [&](nested_shape& member) { member.merge(theirs, depth + 1); });
    }
  }

  void adopt(const std::vector<field>& children, std::size_t depth) {
    if (depth == max_depth) return;
    for (const field& child : children) {
      change_member(child.name, depth, [&](nested_shape& member) {
        member.kinds_.observe(child.type);
        member.adopt(child.children, depth + 1);
        // Nothing is known of what it holds, so members that come later would not describe it.
        if (is_nested(child.type.kind) && child.children.empty()) member.make_plain(0);
      });
    }
  }

  /// An array's element is the member with no name.
  template <class Change>
  void change_member(std::string_view name, std::size_t depth, const Change& change) {
    if (plain_) return;
    auto known = indexes_.find(name);
    if (known == indexes_.end()) {
      known = indexes_.emplace(name, members_.size()).first;
      members_.emplace_back().name_ = name;
      ++paths_;
    }
    nested_shape& member = members_[known->second];
    paths_ -= member.paths_;
    change(member);
    paths_ += member.paths_;
    if (const std::size_t allowed = max_paths / (depth + 1); paths_ > allowed) make_plain(allowed);
  }

  void make_plain(std::size_t paths) {
    plain_ = true;
    paths_ = paths;
    members_ = std::vector<nested_shape>();
    indexes_ = string_map<std::size_t>();
  }

  std::string name_;
  kinds_seen kinds_;
  std::vector<nested_shape> members_;
  string_map<std::size_t> indexes_;
  std::size_t paths_ = 0;
  bool plain_ = false;
};

}  // namespace firn::detail
