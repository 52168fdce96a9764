#pragma once

#include <string>

/// The type of a price column, from a second translation unit.
std::string describe();
