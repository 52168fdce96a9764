#pragma once

#include <string>
#include <vector>

#include <firn/infer/profile.hpp>

#include "session.hpp"

namespace cli {

/// The profile of any mix of data files and saved profiles. Its notes and errors are printed.
firn::profile profile_of(session& job, std::vector<std::string> paths, bool suggests_rich = false);

/// Prints a profile's notes, and what `ON_ERROR` skipped.
void report_findings(console& out, const firn::profile& found);

}  // namespace cli
