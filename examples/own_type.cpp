// Type rules of one's own. They are in own_type.hpp.

#include "own_type.hpp"

#include <fmt/core.h>

#include <firn/firn.hpp>

static_assert(firn::type_of<own_type::lattice>({"ja", "nein", "N/A"}) == own_type::ja_nein::type);
static_assert(firn::type_of<own_type::lattice>({"ja", "vielleicht"}) == firn::type::text());

int main() {
  constexpr firn::pipeline ingest{own_type::lattice{}};
  const auto sessions =
      ingest.read(firn::bytes("session,paid,amount\n"
                              "0b7e6f1c-52d4-4c0a-9a3e-6d2f8b1e4c77,ja,12.50\n"
                              "f3a1c9d2-7b68-4e15-8c40-1a5e9d7b2f03,nein,0\n"));
  fmt::print("{}", sessions.schema());
  for (const auto paid : sessions.column<bool>("paid")) fmt::print("paid: {}\n", paid.value());
}
