#pragma once

#include <string>

#include <firn/core/options.hpp>

#include "arguments.hpp"

namespace cli {

/// The `firn reload` that does what a load, a watch or a reload was given to do, as it is typed in a shell. See
/// `firn::context::reload_command` for the rest.
std::string reload_command(const arguments& given, const std::string& file, const firn::column_options& change);

}  // namespace cli
