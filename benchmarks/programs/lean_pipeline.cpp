// Prints a file's schema with one rule and one reader.

#include <fmt/format.h>

#include <exception>

#include <firn/pipeline.hpp>

int main(int argc, char** argv) try {
  const firn::pipeline pipeline{firn::lattice::of<firn::rule::number>{}, firn::readers{firn::csv{}}};
  fmt::print("{}", pipeline.infer(argc > 1 ? argv[1] : "-").schema());
} catch (const std::exception& problem) {
  fmt::print(stderr, "{}\n", problem.what());
  return 1;
}
