// Prints a file's schema with every default rule and reader.

#include <fmt/format.h>

#include <exception>

#include <firn/firn.hpp>

int main(int argc, char** argv) try {
  const firn::pipeline pipeline{};
  fmt::print("{}", pipeline.infer(argc > 1 ? argv[1] : "-").schema());
} catch (const std::exception& problem) {
  fmt::print(stderr, "{}\n", problem.what());
  return 1;
}
