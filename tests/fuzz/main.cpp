// libFuzzer's entry point for every target. The environment variable FIRN_FUZZ_TARGET picks one.

#include <fmt/format.h>
#include <sanitizer/common_interface_defs.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "fuzz_targets.hpp"

namespace {

struct fuzz_target {
  std::string_view name;
  void (*run)(std::string_view input);
};

constexpr fuzz_target fuzz_targets[] = {FIRN_FUZZ_TARGETS};

const fuzz_target* chosen_target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  // This starts the program that names functions in reports, which a confined thread could not do.
  std::array<char, 64> function{};
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", function.data(), function.size());

  const char* name = std::getenv("FIRN_FUZZ_TARGET");
  for (const auto& target : fuzz_targets) {
    if (name != nullptr && target.name == name) chosen_target = &target;
  }
  if (chosen_target != nullptr) return 0;
  fmt::print(stderr, "Set FIRN_FUZZ_TARGET to one of:\n");
  for (const auto& target : fuzz_targets) fmt::print(stderr, "  {}\n", target.name);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
