#include "describe.hpp"

#include <string>

#include <firn/lattice/lossless.hpp>

std::string describe() { return to_string(firn::type_of<firn::lattice::lossless>({"9.50", "12"})); }
