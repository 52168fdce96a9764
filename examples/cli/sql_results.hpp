#pragma once

#include <memory>

#include <firn/write/any_sink.hpp>

#include "session.hpp"

namespace cli {

/// Prints one statement's result, `aside` on standard error. If nobody reads it, the script still goes on.
std::unique_ptr<firn::any_sink> open_result(session& job, bool aside);

}  // namespace cli
