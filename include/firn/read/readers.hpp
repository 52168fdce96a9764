#pragma once

#include <tuple>
#include <utility>

#include <firn/read/reader.hpp>

namespace firn {

/// The formats that a pipeline reads: `readers{csv{}, avro{}}`. Of two equal claims to a file, the first wins.
template <class... Readers>
struct readers {
  static_assert((reader<Readers> && ...),
                "firn: a reader needs `name`, `claims(file)` and `open(file, options, context)`");

  constexpr readers() = default;
  constexpr explicit readers(Readers... each)
    requires(sizeof...(Readers) != 0)
      : models(std::move(each)...) {}

  std::tuple<Readers...> models;
};

template <class... Readers>
readers(Readers...) -> readers<Readers...>;

}  // namespace firn
