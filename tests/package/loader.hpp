#pragma once

#include <string>

/// Loads two files of prices into a new database in `folder`, and returns the table's row count and the prices' type.
std::string load_prices(const std::string& folder);
