// Built with the flags that pkg-config gives. It leaves out the engine, to save time.

#include <fmt/format.h>

#include <firn/lattice/lossless.hpp>

int main() { fmt::print("{}\n", to_string(firn::type_of<firn::lattice::lossless>({"9.50", "12"}))); }
