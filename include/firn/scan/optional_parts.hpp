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
  static constexpr auto made = [](shape_ptr& shape) -> nested_shape& {
    return *(shape ? shape : shape = std::make_shared<nested_shape>());
  };
  static constexpr nested_support support{
      .observe = [](shape_ptr& shape, std::string_view bytes,
                    const state_ptr& start) { made(shape).observe(nested_view(bytes), start); },
      .merge = [](shape_ptr& shape, const nested_shape& other) { made(shape).merge(other); },
      .children = [](const nested_shape& shape, bool mixed_as_text) { return shape.children(mixed_as_text); },
      .join_children = join_children,
      .json_text = json_text_state::start};
  return &support;
}

const sampler* any_sampler() {
  static constexpr sampler by_plan{scan_sample};
  return &by_plan;
}

#endif

}  // namespace firn::detail
