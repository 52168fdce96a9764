// A saved profile is refused, or it is a profile that can be used, saved again and merged.

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <firn/infer/ddl.hpp>
#include <firn/infer/diff.hpp>
#include <firn/infer/profile_file.hpp>

namespace profile_fuzz {

/// The input with a right checksum in place of its last bytes, so that changes reach the reader behind it.
std::string resealed(std::string_view input) {
  firn::detail::binary_writer out;
  out.raw(input.substr(0, input.size() < sizeof(std::uint64_t) ? 0 : input.size() - sizeof(std::uint64_t)));
  out.fixed(firn::detail::checksum_of(out.bytes()));
  return out.bytes();
}

void run(std::string_view input) {
  std::optional<firn::profile> found;
  try {
    found = firn::parse_profile(resealed(input));
  } catch (const firn::error&) {
    return;
  }
  if (firn::parse_profile(firn::save_profile(*found)) != *found) std::abort();
  if (found->columns().size() != found->schema().size() || to_string(*found).find('\x1b') != std::string::npos)
    std::abort();
  if (!firn::diff(*found, *found).differences.empty()) std::abort();
  const firn::profile once = firn::merge({*found});
  if (firn::merge(once, once) != once) std::abort();
  if (found->schema().size() == 0) return;
  for (const auto kind :
       {firn::ddl_kind::postgres, firn::ddl_kind::spark, firn::ddl_kind::cpp, firn::ddl_kind::json_schema}) {
    if (firn::ddl(found->schema(), kind).empty()) std::abort();
  }
}

}  // namespace profile_fuzz
