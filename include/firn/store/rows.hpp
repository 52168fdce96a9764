#pragma once

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/string.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <firn/store/snapshot.hpp>

// Makes `snapshot::rows<Struct>()` available.
namespace firn::detail {

template <class Struct>
struct struct_cursor : row_cursor {
  static_assert(boost::hana::Struct<Struct>::value, "firn: declare the row's members with BOOST_HANA_DEFINE_STRUCT");

  using value_type = Struct;
  using row_cursor::row_cursor;

  /// The column of each member. Throws if one is missing or cannot be held.
  static std::vector<std::size_t> columns_in(const schema& columns) {
    std::vector<std::size_t> indexes;
    boost::hana::for_each(boost::hana::accessors<Struct>(), [&](const auto& member) {
      using held = std::remove_cvref_t<decltype(boost::hana::second(member)(std::declval<Struct&>()))>;
      indexes.push_back(columns.index_of(boost::hana::first(member).c_str()));
      require_holds<held>(columns[indexes.back()]);
    });
    return indexes;
  }

  [[nodiscard]] Struct current() const {
    Struct row{};
    std::size_t index = 0;
    boost::hana::for_each(boost::hana::accessors<Struct>(), [&](const auto& member) {
      auto& target = boost::hana::second(member)(row);
      target = at(index++).template as<std::remove_cvref_t<decltype(target)>>();
    });
    return row;
  }
};

}  // namespace firn::detail
