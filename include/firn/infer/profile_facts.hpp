#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <firn/core/entry_point.hpp>
#include <firn/plan/table_plan.hpp>
#include <firn/scan/file_profile.hpp>

namespace firn::detail {

/// What a `profile` holds.
struct profile_facts {
  std::vector<file_profile> files;
  table_plan plan;
  schema columns;
};

/// Plans these files, which are in path order.
FIRN_ENTRY_POINT std::shared_ptr<const profile_facts> facts_from(std::vector<file_profile> files);

template <class Profile>
const std::vector<file_profile>& files_of(const Profile& found) {
  return facts_of(found).files;
}

}  // namespace firn::detail
