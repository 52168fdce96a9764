#pragma once

#include <memory>
#include <string_view>

#include <firn/lattice/column_state.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/lattice/print.hpp>
#include <firn/lattice/run_reader.hpp>

namespace firn {
namespace detail {

/// A lattice without its type.
struct any_lattice {
  state_ptr start{};                   ///< Its state before any value.
  reader_maker make_reader = nullptr;  ///< Null for a call that converts nothing.
  value_printer (*find_printer)(const type&) = nullptr;

  template <lattice_policy Lattice>
  static any_lattice for_checking() {
    return {std::make_shared<const state_under<Lattice>>()};
  }
  template <lattice_policy Lattice>
  static any_lattice for_converting() {
    return {for_checking<Lattice>().start, run_reader_for<Lattice>, printer_for<Lattice>};
  }
};

/// The names of the shipped lattices. It is complete where all of them are known, which <firn/firn.hpp> sees to.
template <class Dynamic>
struct shipped_lattices;

}  // namespace detail

namespace lattice {

/// Holds any lattice, for a choice made at run time.
class dynamic {
 public:
  template <lattice_policy Lattice = lossless>
  explicit dynamic(const Lattice& /*rules*/ = {}) : held_(detail::any_lattice::for_converting<Lattice>()) {}

  /// `lossless`, `rich`, `machine`, `text` or `snowflake`. A program that calls it compiles all five.
  template <class Self = dynamic>
  static Self named(std::string_view name) {
    return detail::shipped_lattices<Self>::named(name);
  }

 private:
  friend const detail::any_lattice& lattice_in(const dynamic& own) { return own.held_; }

  detail::any_lattice held_;
};

}  // namespace lattice
}  // namespace firn
