#include <doctest/doctest.h>

#include <optional>
#include <vector>

#include <firn/lattice/order.hpp>

namespace order_test {

using firn::type;
using firn::lattice::join;
using firn::lattice::widens_to;

static_assert(join(type::number(4, 2), type::number(5)) == type::number(7, 2));
static_assert(join(type::number(18), type::bigint()) == type::bigint());
static_assert(join(type::number(2, 1), type::bigint()) == type::number(20, 1));
static_assert(join(type::date(), type::timestamp_ntz()) == type::timestamp_ntz());
static_assert(!join(type::number(38), type::number(2, 1)));
static_assert(!join(type::timestamp_ntz(), type::timestamp_tz()));
static_assert(!join(type::number(2).named("USD"), type::number(2).named("EUR")));
static_assert(!widens_to(type::number(2).named("USD"), type::real()));
static_assert(!widens_to(type::number(2), type::text()));

TEST_CASE("types are partly ordered, and a join is above both in either order") {
  const std::vector<type> types{type::unknown(),
                                type::markers(),
                                type::boolean(),
                                type::number(1),
                                type::number(4, 2),
                                type::number(18),
                                type::number(19),
                                type::number(38, 20),
                                type::bigint(),
                                type::real(),
                                type::date(),
                                type::time(),
                                type::timestamp_ntz(),
                                type::timestamp_tz(),
                                type::text(),
                                type::object(),
                                type::variant(),
                                type::number(3).named("USD"),
                                type::number(3, 2).named("USD"),
                                type::text().named("UUID")};
  for (const type& a : types) {
    for (const type& b : types) {
      CHECK((widens_to(a, b) && widens_to(b, a)) == (a == b));
      const std::optional<type> both = join(a, b);
      CHECK(both == join(b, a));
      CHECK((!both || (widens_to(a, *both) && widens_to(b, *both))));
      for (const type& c : types) CHECK((!widens_to(a, b) || !widens_to(b, c) || widens_to(a, c)));
    }
  }
}

}  // namespace order_test
