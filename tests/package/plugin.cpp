#include <cstdio>

#include "loader.hpp"

void print_prices(const char* folder) { std::puts(load_prices(folder).c_str()); }
