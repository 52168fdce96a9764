#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/small.hpp>
#include <firn/scan/added_fields.hpp>
#include <firn/scan/text_scan.hpp>

// The first pass: from files to their profiles.
namespace firn::detail {

/// Infers from the records that the call's sampling policy picks. Only pipelines that can sample refer to one.
struct sampler {
  void (*scan)(job&, file_profile&, const chunk_reader&, text_scan&, std::span<workspace>);
};

struct scan_mode {
  const block_job* work = nullptr;
  const sampler* sample = nullptr;  ///< Set for plain inference alone. Conversions need every value checked.
  bool is_only_pass = false;
};

[[gnu::noinline]] inline void scan_whole(job& call, file_profile& file, const chunk_reader& reader, text_scan& scan,
                                         std::span<workspace> spaces) {
  const auto work = [&](workspace& space, const chunk& place) -> chunk_run::step {
    return [&, found = std::make_shared<text_scan::findings>(scan.check(space, place))](const file_position& at,
                                                                                        const parsed_extent& extent) {
      if (!scan.accept(*found, at)) return false;
      call.progress.advance(extent.bytes);
      return true;
    };
  };
  chunk_run chunks(reader, spaces, call.spaces.chunk_size(reader.names().size(), scan.converts()), scan.wants_values(),
                   work);
  file.bytes_read = chunks.run().byte;
  chunks.left_out().note(file.notes);
}

[[FIRN_SMALL]] inline void scan_text(job& call, scanned_file& file, file_session& session, std::span<workspace> spaces,
                                     const scan_mode& mode) {
  const record_parser& parser = *session.reader.parser;
  const record_layout& layout = parser.layout();
  file_profile& profile = file.profile;
  for (const std::string& name : layout.names) {
    if (is_utf8(name)) continue;
    diagnostic problem = not_utf8(name);
    problem.line = std::max<std::uint64_t>(layout.first_line, 2) - 1;
    problem.value = name;
    throw error(std::move(problem));
  }
  profile.fixed_width = !layout.self_describing;
  profile.named_fields = layout.self_describing;
  for (const std::string& name : layout.names) profile.named_fields = profile.named_fields || !name.empty();
  profile.semicolons = layout.semicolons;
  profile.notes = layout.notes;
  const chunk_reader reader(parser, *session.reader.file->bytes, call.opts);
  text_scan scan(call, file, parser, reader, *mode.work);
  if (mode.sample != nullptr) {
    mode.sample->scan(call, profile, reader, scan, spaces);
  } else {
    scan_whole(call, profile, reader, scan, spaces);
  }
  scan.finish();
  profile.bytes = profile.sampled ? reader.end() : profile.bytes_read;
  session.finish_hash();
}

[[FIRN_SMALL]] inline void scan_typed(const job& call, scanned_file& file, const batch_reader& reader) {
  const schema& declared = reader.schema();
  if (declared.size() > call.opts.max_columns) throw too_many_columns(call.opts, false);
  std::vector<std::string> names;
  for (const field& own : declared) names.push_back(own.name);
  add_goals(call, file, column_names(std::move(names)));
  for (std::size_t i = 0; i < declared.size(); ++i) {
    file.profile.fields.push_back(typed_field(file.goals[i], declared[i], field_origin::typed));
  }
  file.profile.notes = reader.notes();
  file.profile.bytes = file.source.size;
}

[[FIRN_SMALL]] inline void scan_file(job& call, scanned_file& file, std::span<workspace> spaces,
                                     const scan_mode& mode) {
  throw_if_stopped(call.ctx);
  for (bool done = false; !done;) {
    file.profile = {.name = file.source.name,
                    .mixed_as_text = call.rules.lattice.start->traits().mixed_as_text,
                    .in_capitals = call.opts.ignore_case,
                    .flattened = call.opts.flatten_objects};
    file.goals.clear();
    file.states.clear();
    file.partitions.clear();
    file.chunks.clear();
    file.values_read = false;
    try {
      guard_file(call, file.profile, [&] {
        file_session session(call, file);
        file.profile.format = session.reader.format;
        file.typed = session.reader.batches != nullptr;
        file.typed ? scan_typed(call, file, *session.reader.batches) : scan_text(call, file, session, spaces, mode);
        if (file.typed && session.reader.is_text && mode.is_only_pass && mode.sample == nullptr) {
          // Text, such as XML, has no metadata to show that it is whole.
          batch_reader& rows = *session.reader.batches;
          for (std::size_t part = 0; part < rows.parts(); ++part) rows.read(part, [](const batch& /*unused*/) {});
        }
        if (!file.profile.fields.empty()) append_added_fields(call, file);
      });
      done = true;
    } catch (const revision_needed&) {
      done = false;
    }
  }
  for (diagnostic& note : file.profile.notes) note.file = file.profile.name;
}

[[FIRN_SMALL]] inline void scan_files(job& call, const std::vector<scanned_file*>& files, const scan_mode& mode) {
  std::uint64_t total = 0;
  bool known = true;
  for (const scanned_file* file : files) {
    total += file->source.size.value_or(0);
    known = known && file->source.size;
  }
  call.progress.expect(known ? total : 0);
  std::uint64_t room = call.opts.max_errors_kept;
  for_each_file(call, files, [&](scanned_file& file, std::span<workspace> spaces) -> ordered_step {
    scan_file(file.call_or(call), file, spaces, mode);
    return [&] {
      limit_errors(file.profile, room);
      return true;
    };
  });
}

}  // namespace firn::detail
