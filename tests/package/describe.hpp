#pragma once

#include <string>

/// firn's name and version, from a second translation unit.
std::string describe();
