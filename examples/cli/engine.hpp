#pragma once

#include <firn/core/context.hpp>

namespace cli {

/// The codecs and file systems that this build has.
firn::context lent_by_command();

}  // namespace cli
