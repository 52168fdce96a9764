#include <doctest/doctest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include <firn/core/parallel.hpp>

namespace parallel_test {

using namespace firn::detail;

TEST_SUITE("threads") {
  TEST_CASE("steps run in order, and the earliest failure is the one that is thrown") {
    for (const std::size_t threads : {1U, 2U, 7U}) {
      std::vector<std::size_t> order;
      const auto task = [&](std::size_t index, std::size_t worker) -> ordered_step {
        if (index >= 150 || worker >= threads) throw std::runtime_error(std::to_string(index));
        return [&order, index] { return order.emplace_back(index) == index; };
      };
      CHECK_THROWS_WITH(for_each_ordered(200, threads, task), "150");
      CHECK(order.size() == 150);
      CHECK(std::is_sorted(order.begin(), order.end()));
    }
  }
}

}  // namespace parallel_test
