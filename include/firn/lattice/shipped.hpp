#pragma once

#include <fmt/format.h>

#include <string_view>

#include <firn/core/error.hpp>
#include <firn/lattice/dynamic.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/lattice/rich.hpp>
#include <firn/lattice/snowflake.hpp>

namespace firn::detail {

template <class Dynamic>
struct shipped_lattices {
  static Dynamic named(std::string_view name) {
    if (name == "lossless") return Dynamic(lattice::lossless{});
    if (name == "rich") return Dynamic(lattice::rich{});
    if (name == "machine") return Dynamic(lattice::machine{});
    if (name == "text") return Dynamic(lattice::text{});
    if (name == "snowflake") return Dynamic(lattice::snowflake{});
    throw_usage(fmt::format("there is no lattice '{}'", shortened(name)),
                "use lossless, rich, machine, text or snowflake");
  }
};

}  // namespace firn::detail
