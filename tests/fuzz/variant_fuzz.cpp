// Any bytes are a nested value or are refused, and a value survives being encoded again.

#include <cstdlib>
#include <string>
#include <string_view>

#include <firn/column/variant.hpp>
#include <firn/lattice/lossless.hpp>
#include <firn/scan/nested_shape.hpp>

namespace variant_fuzz {

void check_copy(const firn::nested& copy) {
  const firn::nested_view view(copy);
  if (to_nested(view) != copy) std::abort();
  for (const auto& [key, member] : view.members()) {
    if (to_nested(view.find(key).value()) != to_nested(member)) std::abort();
  }
}

void run(std::string_view input) {
  firn::nested copy;
  try {
    const firn::nested_view view(input);
    static_cast<void>(view.find("a"));
    static_cast<void>(view.element(1));
    copy = to_nested(view);
    to_string(view);
    firn::detail::nested_shape().observe(view, std::make_shared<firn::detail::state_under<firn::lattice::lossless>>());
  } catch (const firn::error&) {
    if (copy.bytes.empty()) return;
  }
  check_copy(copy);
}

}  // namespace variant_fuzz
