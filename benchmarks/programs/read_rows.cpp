// read_rows PATH THREADS: sums four columns of orders.csv, and prints the sum and its peak memory in kB.

#include <fmt/core.h>

#include <cstdint>
#include <fstream>
#include <string>

#include <firn/firn.hpp>

namespace {

struct order {
  BOOST_HANA_DEFINE_STRUCT(order, (std::int64_t, id), (int, quantity), (double, price), (std::string, mode));
};

/// `getrusage` would count the memory of the process that started this one.
std::string peak_kilobytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  return word;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  double sum = 0;
  for (const order& row : firn::read_rows<order>(argv[1], {}, {.threads = std::stoul(argv[2])})) {
    sum += (row.price * row.quantity) + static_cast<double>(row.id) + static_cast<double>(row.mode.size());
  }
  fmt::print("{:.8e} {}\n", sum, peak_kilobytes());
}
