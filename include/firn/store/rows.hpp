#pragma once

#include <cstddef>
#include <vector>

#include <firn/store/snapshot.hpp>
#include <firn/structs/column_reader.hpp>

// Makes `snapshot::rows<Struct>()` available.
namespace firn::detail {

template <class Struct>
struct struct_cursor : row_cursor<struct_reader<Struct>, Struct> {
  using row_cursor<struct_reader<Struct>, Struct>::row_cursor;

  /// The column of each member. Throws if one is missing or cannot be held.
  static std::vector<std::size_t> columns_in(const schema& columns) {
    std::vector<std::size_t> indexes;
    for_each_member<Struct>([&]<class Member>(Member /*tag*/) {
      indexes.push_back(column_of_member(columns, Member::name));
      require_holds<typename Member::type>(columns[indexes.back()]);
    });
    return indexes;
  }
};

}  // namespace firn::detail
