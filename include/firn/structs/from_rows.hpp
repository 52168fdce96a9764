#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <firn/io/source.hpp>
#include <firn/structs/schema_of.hpp>
#include <firn/structs/struct_batches.hpp>
#include <firn/structs/to_value.hpp>

namespace firn {
namespace detail {

template <class Rows>
struct element_of {
  using type = std::remove_cvref_t<decltype(*std::begin(std::declval<Rows&>()))>;
};

template <class Rows>
concept struct_range = requires(Rows& rows) {
  *std::begin(rows);
} && !std::is_same_v<typename element_of<Rows>::type, input> && row_struct<typename element_of<Rows>::type>;

/// `Rows` is a reference if the range is borrowed.
template <class Rows>
class struct_range_of final : public struct_rows {
  using row_type = typename element_of<Rows>::type;

 public:
  explicit struct_range_of(Rows&& rows)
      : struct_rows(schema_of<row_type>(), std::forward_iterator<decltype(std::begin(rows))>),
        rows_(std::forward<Rows>(rows)) {}

  void walk(member_receiver& receiver) override {
    for (const row_type& row : rows_) {
      for_each_member<row_type>([&]<class Member>(Member /*tag*/) {
        if (receiver.wants(Member::index)) receiver.take(Member::index, member_value(Member::of(row)));
      });
      receiver.end_row();
    }
  }

 private:
  Rows rows_;  // NOLINT(*-avoid-const-or-ref-data-members)
};

}  // namespace detail

/// A range of structs as a file of this name. A range that is moved in is kept; any other must outlive the call that
/// reads it. Every call that takes a source also takes the range itself.
template <class Rows>
  requires detail::struct_range<Rows>
input from_rows(Rows&& rows, std::string name = "<rows>") {
  return detail::input_of(std::make_shared<detail::struct_range_of<Rows>>(std::forward<Rows>(rows)), std::move(name));
}

template <detail::struct_range Rows>
struct detail::as_input<Rows> {
  static input of(Rows&& rows) { return from_rows(std::forward<Rows>(rows)); }
};

}  // namespace firn
