// The yardstick for compile time and code size.

#include <fmt/format.h>

int main(int argc, char** argv) { fmt::print("{}", argc > 1 ? argv[1] : ""); }  // NOLINT(bugprone-exception-escape)
