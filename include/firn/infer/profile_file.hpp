#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/binary_io.hpp>
#include <firn/core/checksum.hpp>
#include <firn/core/error.hpp>
#include <firn/infer/profile.hpp>
#include <firn/infer/profile_facts.hpp>
#include <firn/io/bytes.hpp>

// A saved profile is the signature, a 4-byte version, the files' profiles in the forms of binary_io.hpp, and the 8-byte
// checksum of all that. A change to the forms below needs a new version, and the old one must still be read.
namespace firn {
namespace detail {

/// No text begins so, and a transfer that changes line ends or drops the high bit spoils it.
inline constexpr std::string_view profile_signature{
    "\x89"
    "FIRN PROFILE\r\n\0",
    16};
inline constexpr std::uint32_t profile_version = 2;

void transfer(auto& io, form_of<candidate> auto& c) {
  io(c.type, c.approximate, c.marked);
  io.choice(c.spelling, spelling::month_first);
}

void transfer(auto& io, form_of<witness> auto& w) { io(w.value, w.line, w.type); }

void transfer(auto& io, form_of<field_profile> auto& f) {
  io(f.name, f.key, f.own_name);
  io.choice(f.origin, field_origin::metadata);
  io(f.declared, f.kinds, f.candidates, f.spelling_imposed, f.nullable, f.values, f.markers);
  io(f.forced_by, f.earlier, f.children);
}

void transfer(auto& io, form_of<file_profile> auto& f) {
  io(f.name, f.format, f.named_fields, f.fixed_width, f.semicolons, f.mixed_as_text);
  unsigned naming = (f.in_capitals ? 1U : 0U) | (f.flattened ? 2U : 0U);  // Version 1 had only the first.
  io(naming, f.sampled, f.failed);
  io.require(naming < 4, "a number is out of range");
  if constexpr (requires { f.flattened = true; }) {
    f.in_capitals = (naming & 1U) != 0;
    f.flattened = (naming & 2U) != 0;
  }
  io(f.rows, f.bytes_read, f.bytes, f.bad_rows, f.errors, f.notes, f.fields);
}

/// Version 2 has these after all files.
void transfer_doubts(auto& io, auto& file) {
  for (auto& own : file.fields) {
    for (auto& item : own.candidates) io(item.doubtful);
  }
}

}  // namespace detail

/// A profile as bytes that any later version of firn reads. They hold some of the data's values.
inline std::string save_profile(const profile& found) {
  detail::binary_writer out;
  out.raw(detail::profile_signature);
  out.fixed(detail::profile_version);
  out(detail::files_of(found));
  for (const detail::file_profile& file : detail::files_of(found)) detail::transfer_doubts(out, file);
  out.fixed(detail::checksum_of(out.bytes()));
  return std::move(out.bytes());
}

/// Reads what `save_profile` made. Throws, naming the file `name`, if it is damaged or from a newer version.
inline profile parse_profile(std::string_view bytes, std::string_view name = "<profile>") {
  if (!bytes.starts_with(detail::profile_signature))
    throw error({.cause = "this is no saved profile", .file = std::string(name)});
  detail::binary_reader top(bytes.substr(detail::profile_signature.size()), name);
  std::uint32_t saved_version = 0;
  top.fixed(saved_version);
  if (saved_version > detail::profile_version) {
    throw error({.cause = fmt::format("the profile has format version {}, and this firn reads up to {}", saved_version,
                                      detail::profile_version),
                 .file = std::string(name),
                 .remedy = "use a newer firn, or infer the profile again"});
  }
  std::uint64_t checksum = 0;
  top.require(saved_version != 0 && top.rest().size() >= sizeof checksum, "it has no proper start");
  detail::binary_reader body(top.raw(top.rest().size() - sizeof checksum), name);
  top.fixed(checksum);
  top.require(checksum == detail::checksum_of(bytes.substr(0, bytes.size() - sizeof checksum)),
              "its checksum is wrong");
  auto files = body.read<std::vector<detail::file_profile>>();
  for (detail::file_profile& file : files) {
    if (saved_version >= 2) detail::transfer_doubts(body, file);
  }
  body.require_end();
  return profile(detail::facts_from(std::move(files)));
}

/// Whether a file begins as a saved profile does.
inline bool is_saved_profile(const input& file) {
  return detail::read_range(*file.open(), 0, detail::profile_signature.size()) == detail::profile_signature;
}

/// As `parse_profile`, for a file from `list_files`.
inline profile read_profile(const input& file) {
  constexpr std::size_t piece_size = std::size_t{1} << 20U;
  const auto content = file.open();
  std::string bytes;
  for (std::string piece; !(piece = detail::read_range(*content, bytes.size(), piece_size)).empty();) bytes += piece;
  return parse_profile(bytes, file.name);
}

}  // namespace firn
