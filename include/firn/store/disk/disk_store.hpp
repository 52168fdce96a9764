#pragma once

#include <memory>
#include <string>

#include <firn/store/store.hpp>

namespace firn::detail {

inline std::shared_ptr<store> open_disk_store(const std::string& /*folder*/, bool /*creates*/) {
  throw_usage("this build has no store on disk yet", "use :memory:");
}

}  // namespace firn::detail
