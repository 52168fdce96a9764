#include "describe.hpp"

#include <fmt/format.h>

#include <firn/version.hpp>
#include <string>

std::string describe() { return fmt::format("firn {}", firn::version); }
