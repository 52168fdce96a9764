#pragma once

#include <memory>

#include <firn/lattice/json_text_state.hpp>
#include <firn/scan/nested_shape.hpp>
#include <firn/scan/policies.hpp>
#include <firn/scan/sample_scan.hpp>

// The parts of the scan that a pipeline refers to only if its policies need them. Only the engine includes this.
namespace firn::detail {

#ifdef FIRN_DEFINES_ENGINE

const nested_support* nested_values() {
  static constexpr nested_support support{[](const state_ptr& start) -> std::unique_ptr<shape_tally> {
                                            return std::make_unique<lattice_shape_tally>(start);
                                          },
                                          join_children, json_text_state::start};
  return &support;
}

const sampler* any_sampler() {
  static constexpr sampler by_plan{scan_sample};
  return &by_plan;
}

#endif

}  // namespace firn::detail
