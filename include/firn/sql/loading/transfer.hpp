#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/loading/digest.hpp>
#include <firn/sql/loading/location.hpp>

// PUT, GET, LIST and REMOVE.
namespace firn::detail::sql {

inline std::string md5_of(const input& file, const context& ctx) {
  digest hash(EVP_md5());
  each_piece(file, ctx, [&](std::string_view piece) { hash.add(piece); });
  return in_lower_hex(std::move(hash).bytes());
}

/// `Wed, 11 Sep 2019 16:57:43 GMT`, in any locale.
inline std::string http_date(const timestamp& moment) {
  const std::time_t seconds = floor_divide(moment.micros, micros_per_second);
  std::tm utc{};
  ::gmtime_r(&seconds, &utc);
  const auto word = [](std::string_view words, int index) {
    return words.substr(3 * static_cast<std::size_t>(index), 3);
  };
  return fmt::format("{}, {} {} {} {:02}:{:02}:{:02} GMT", word("SunMonTueWedThuFriSat", utc.tm_wday), utc.tm_mday,
                     word("JanFebMarAprMayJunJulAugSepOctNovDec", utc.tm_mon), 1900 + utc.tm_year, utc.tm_hour,
                     utc.tm_min, utc.tm_sec);
}

/// A path in a result, which must be UTF-8.
inline value path_value(const std::string& path) { return is_utf8(path) ? path : printable(path); }

inline setting_list last_settings(cursor& in, std::string_view keys, std::string_view statement) {
  setting_list given = parse_settings(in);
  in.expect_end();
  require_known(given, keys, statement);
  return given;
}

inline frame list_stage(session_state& session, cursor& in) {
  const location where = locate(session, parse_stage(in));
  std::vector<result_row> rows;
  for (const input& file : matching_files(session, where, text_of(last_settings(in, " PATTERN ", "LIST"), "PATTERN"))) {
    rows.push_back({path_value(where.shown + file.name), number_value(file.size.value_or(0)),
                    where.folder.remote ? value() : md5_of(file, session.ctx), http_date(file.modified)});
  }
  return result_of("name, size:N, md5, last_modified", rows);
}

inline frame remove_from_stage(session_state& session, cursor& in) {
  const location where = locate(session, parse_stage(in));
  const std::vector<input> files =
      matching_files(session, where, text_of(last_settings(in, " PATTERN ", "REMOVE"), "PATTERN"));
  if (const auto table = where.folder.table_at(where.path); table && !files.empty()) {
    throw error({.cause = fmt::format("these files belong to {}, {}", table->folder, table->kind),
                 .file = where.shown + where.path,
                 .remedy = "change a table through its own engine"});
  }
  std::vector<result_row> rows;
  for (const input& file : files) {
    file.remove();
    rows.push_back({path_value(where.shown + file.name), std::string("removed")});
  }
  return result_of("name, result", rows);
}

inline std::string parse_local_path(cursor& in) {
  if (!in.at(token_kind::url) && !in.at(token_kind::string)) in.throw_expected("a URL such as file:///folder/name");
  const token& url = in.next();
  return at_place(url.at, [&] { return path_in_url(url.text); });
}

/// The files themselves, not those in folders.
inline std::vector<input> local_files(const std::string& glob, session_state& session) {
  const auto status = disk().status(glob);
  file_listing found = list_source(glob, {}, {.file_systems = session.ctx.file_systems});
  session.notes.insert(session.notes.end(), found.notes.begin(), found.notes.end());
  std::vector<input> files = std::move(found.files);
  const auto depth = [](const std::string& path) { return std::count(path.begin(), path.end(), '/'); };
  if (status && status->is_folder()) {
    throw error({.cause = "PUT takes files, and this is a folder", .file = glob, .remedy = "end the path with /*"});
  }
  std::erase_if(files, [&](const input& file) {
    return glob.find("**") == std::string::npos && depth(file.name) != depth(glob);
  });
  if (files.empty()) throw error({.cause = "no file matches this glob", .file = glob});
  return files;
}

/// One file of a PUT.
struct upload {
  input source;
  std::string source_compression = "NONE";
  const codec* packing = nullptr;
  std::string name = last_part(source.name);

  upload(input file, const setting_list& given, const context& ctx) : source(std::move(file)) {
    const std::string head = read_range(*source.open(), 0, 16);
    const std::string told = upper_case(text_of(given, "SOURCE_COMPRESSION"));
    if (const codec* found = codec_for(name, head, {.compression = told == "AUTO_DETECT" ? "" : told}, ctx)) {
      source_compression = found->name();
    } else if (head.starts_with("PAR1") || (head.starts_with("ORC") && ends_ignoring_case(name, ".orc"))) {
      source_compression = head.front() == 'P' ? "PARQUET" : "ORC";
    } else if (flag_of(given, "AUTO_COMPRESS", true)) {
      packing = codec_for({}, {}, {.compression = "GZIP"}, ctx);
      name += ".gz";
    }
  }

  [[nodiscard]] result_row send(const location& to, bool skips, const context& ctx) const {
    std::uint64_t size = 0;
    if (!skips) {
      std::unique_ptr<byte_sink> target =
          std::make_unique<counting_sink>(to.folder.create(child_path(to.path, name), {source}), size);
      if (packing != nullptr) target = packing->encoder(std::move(target));
      copy_bytes(source, *target, ctx);
    }
    return {path_value(last_part(source.name)),
            path_value(name),
            number_value(source.size.value_or(0)),
            number_value(size),
            source_compression,
            packing != nullptr ? "GZIP" : source_compression,
            std::string(skips ? "SKIPPED" : "UPLOADED"),
            std::string(skips ? "The stage has a file of this name; OVERWRITE = TRUE replaces it." : "")};
  }
};

inline void require_new_name(std::set<std::string>& names, const std::string& name, std::string_view remedy) {
  if (!names.insert(name).second)
    throw_usage(fmt::format("two files would both be named {}", shortened(name)), std::string(remedy));
}

inline frame put_files(session_state& session, cursor& in) {
  const std::string glob = parse_local_path(in);
  const location to = locate(session, parse_stage(in));
  const setting_list given = last_settings(in, " AUTO_COMPRESS OVERWRITE PARALLEL SOURCE_COMPRESSION ", "PUT");
  const bool overwrites = flag_of(given, "OVERWRITE", false);
  std::vector<upload> uploads;
  std::set<std::string> names;
  for (input& file : local_files(glob.starts_with('/') ? glob : "./" + glob, session)) {
    require_new_name(names, uploads.emplace_back(std::move(file), given, session.ctx).name, "put them in two folders");
  }
  prepare_to_write(session, to);
  std::set<std::string> present;
  std::vector<diagnostic> unheard;
  if (!overwrites) {
    const std::string prefix = child_path(to.path, uploads.size() == 1 ? uploads.front().name : "");
    for (const input& file : to.folder.list(prefix, unheard)) present.insert(file.name);
  }
  std::vector<result_row> rows;
  for (const upload& one : uploads)
    rows.push_back(one.send(to, present.contains(child_path(to.path, one.name)), session.ctx));
  return result_of(
      "source, target, source_size:N, target_size:N, source_compression, target_compression, status, message", rows);
}

inline frame get_files(session_state& session, cursor& in) {
  const location from = locate(session, parse_stage(in));
  const stage_folder to{as_folder(resolved_path(parse_local_path(in)))};
  const std::vector<input> files =
      matching_files(session, from, text_of(last_settings(in, " PATTERN PARALLEL ", "GET"), "PATTERN"));
  if (files.empty()) throw error({.cause = "the stage has no such file", .remedy = "LIST shows those that it has"});
  std::set<std::string> names;
  for (const input& file : files) {
    require_new_name(names, last_part(file.name), "get one folder at a time");
    // Comparing every target with every file would take too long.
    const std::string target = to.root + last_part(file.name);
    const auto there = try_status(target);
    const bool may_be_read = there && (there->links > 1 || lies_in(real_path(target), from.folder.root));
    may_be_read ? to.require_may_create(last_part(file.name), files) : to.require_may_create(last_part(file.name), {});
  }
  std::vector<result_row> rows;
  for (const input& file : files) {
    copy_bytes(file, *to.create(last_part(file.name), {}), session.ctx);
    rows.push_back({path_value(last_part(file.name)), number_value(file.size.value_or(0)), std::string("DOWNLOADED"),
                    std::string()});
  }
  return result_of("file, size:N, status, message", rows);
}

}  // namespace firn::detail::sql
