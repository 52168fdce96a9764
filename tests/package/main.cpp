// Succeeds if the headers are of the version that the package claims, which is the only argument.

#include <fmt/format.h>

#include <firn/version.hpp>

#include "describe.hpp"

int main(int argc, char** argv) {
  fmt::print("{}\n", describe());
  return argc == 2 && firn::version == argv[1] && describe() == fmt::format("firn {}", argv[1]) ? 0 : 1;
}
