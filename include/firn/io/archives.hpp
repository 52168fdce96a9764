#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/core/context.hpp>
#include <firn/core/error.hpp>
#include <firn/core/options.hpp>
#include <firn/io/bytes.hpp>

namespace firn::detail {

inline const archive_format* archive_named(std::string_view name, const context& ctx) {
  for (const auto& format : ctx.archives) {
    if (format->is_named(name)) return format.get();
  }
  return nullptr;
}

/// A file is known by its name, so that listing opens no others. A stream or a buffer is known by its first bytes too.
inline const archive_format* archive_format_of(const input& file, const context& ctx) {
  if (file.in_archive || file.open_batches) return nullptr;
  if (const archive_format* named = archive_named(file.name, ctx)) return named;
  for (const auto& format : ctx.archives) {
    if (file.identity.empty() && format->recognises(*file.open())) return format.get();
  }
  return nullptr;
}

/// Puts its members in the place of each archive. One that cannot be read fails when it is opened, so that `ON_ERROR`
/// applies.
inline void expand_archives(std::vector<input>& files, const options& opts, const context& ctx) {
  if (ctx.archives.empty()) return;
  for (input& file : std::exchange(files, {})) {
    try {
      if (const archive_format* format = archive_format_of(file, ctx)) {
        for (input& member : format->members(file, opts)) {
          member.path = file.path;
          member.found_in = file.found_in;
          files.push_back(std::move(member));
        }
        continue;
      }
    } catch (const error& failure) {
      file.open = [failure]() -> std::shared_ptr<byte_source> { throw error(failure.details()); };
    }
    files.push_back(std::move(file));
  }
}

}  // namespace firn::detail
