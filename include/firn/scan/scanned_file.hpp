#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/core/function_ref.hpp>
#include <firn/core/small.hpp>
#include <firn/io/content_hash.hpp>
#include <firn/read/file_tail.hpp>
#include <firn/scan/file_profile.hpp>
#include <firn/scan/job.hpp>

namespace firn::detail {

/// What the receiver of rows threw. It is no fault of the file, so `ON_ERROR` must not take it for one.
struct output_failure {
  std::exception_ptr thrown;
};

template <class Call>
auto as_output(const Call& call) {
  try {
    return call();
  } catch (...) {
    throw output_failure{std::current_exception()};
  }
}

/// As `staged_column::field`: this plus n for the nth field from the end, which is a partition or metadata. The first
/// pass cannot know how many fields will come before.
inline constexpr std::size_t early_added_field = SIZE_MAX / 4;

constexpr bool is_early_added(std::size_t field) { return field > early_added_field && field < 2 * early_added_field; }

struct staged_column {
  std::size_t field;  ///< In the file's profile.
  candidate used;
  bool withheld = false;  ///< Staged as NULLs, as the table was not going to take it.
};

/// A verified chunk of a text file, or a batch of a typed one: enough to convert it again with no further check.
struct checked_chunk {
  chunk place{};
  std::uint64_t records_before = 0;
  std::size_t rows = 0;
  /// The rows that the checks refused, round by round.
  std::vector<std::vector<std::uint32_t>> refused{};
  /// For each column of the block that has some, the cells that go to `_rescued`.
  std::vector<std::pair<std::size_t, std::vector<std::uint32_t>>> rescued{};
  std::any receipt{};  ///< Empty unless the batch is staged.
  std::vector<staged_column> columns{};
  /// A sparse chunk is listed once for each of its batches, which has the rows from `first_row` up to `end_row`.
  std::size_t first_row = 0;
  std::size_t end_row = 0;
};

/// One file on its way through a call.
struct scanned_file {
  input source{};
  std::vector<field_override> overrides{};
  file_profile profile{};
  std::vector<column_goal> goals{};       ///< For each of the profile's fields.
  std::vector<state_ptr> states{};        ///< The last state of each field of its records.
  std::vector<std::string> partitions{};  ///< The text of its partition fields, in their order.
  std::vector<diagnostic> revisions{};    ///< What made the reader revise its first idea of the file.
  std::vector<checked_chunk> chunks{};
  bool typed = false;
  bool values_read = false;  ///< Whether the profile of a typed file has been narrowed by its values.
  bool hashes = false;       ///< Whether `hash` is wanted.
  std::optional<uint128> hash{};
  std::uint64_t size = 0;           ///< Known along with the hash.
  std::optional<file_tail> tail{};  ///< Set if only the records from there on are read.
  std::string read_with{};          ///< For its load record.
  job* own_call = nullptr;          ///< Set if it is read with other options than the call's other files.

  [[nodiscard]] job& call_or(job& usual) const { return own_call != nullptr ? *own_call : usual; }
};

/// A file that is open, and hashed on the way if that is still wanted.
class file_session {
 public:
  [[FIRN_SMALL]] file_session(job& call, scanned_file& file) : file_(&file) {
    std::shared_ptr<byte_source> raw = file.source.open();
    if (file.hashes && !file.hash) raw = hashed_ = std::make_shared<hashing_source>(std::move(raw));
    reader = open_reader(file.source, std::move(raw), call.rules.readers, file.call_or(call).opts, call.ctx);
    for (const diagnostic& sign : file.revisions) {
      if (auto revised = reader.parser ? reader.parser->revised(sign) : nullptr) {
        earlier_.push_back(std::exchange(reader.parser, std::move(revised)));
      }
    }
    if (!file.tail || !reader.parser) return;
    reader.parser = std::make_unique<tail_parser>(std::move(reader.parser), *file.tail);
    reader.file->bytes->release(file.tail->byte);
  }

  /// Call when the file has been read.
  void finish_hash() {
    if (!hashed_) return;
    file_->hash = hashed_->finish();
    file_->size = hashed_->size().value_or(0);
  }

  file_reader reader;

 private:
  scanned_file* file_;
  std::shared_ptr<hashing_source> hashed_;
  std::vector<std::unique_ptr<record_parser>> earlier_;
};

inline bool aborts(const job& call) { return call.opts.on_error.what == on_error::action::abort; }

/// Counts bad rows, of which `problems` are the first. Throws if they end the call.
[[FIRN_SMALL]] inline void add_bad_rows(const job& call, file_profile& file, std::uint64_t count,
                                        std::vector<diagnostic> problems) {
  file.bad_rows += count;
  for (diagnostic& problem : problems) {
    problem.file = file.name;
    if (aborts(call)) throw_bad_row(std::move(problem));
    if (file.errors.size() < std::max<std::uint64_t>(call.opts.max_errors_kept, 1))
      file.errors.push_back(std::move(problem));
  }
}

/// Whether `ON_ERROR` skips a file with these counts. So does having nothing but bad rows.
inline bool has_too_many_errors(const file_profile& file, const on_error& rule) {
  if (file.bad_rows == 0) return false;
  if (rule.what == on_error::action::skip_file_percent &&
      file.bad_rows * 100 > rule.threshold * (file.rows + file.bad_rows))
    return true;
  return file.rows == 0 || (rule.what == on_error::action::skip_file && file.bad_rows >= rule.threshold);
}

/// A fault of the whole file: it ends the call or, under `ON_ERROR`, the file.
[[FIRN_SMALL]] inline void fail_file(const job& call, file_profile& file, diagnostic problem) {
  if (problem.fault == fault::usage || problem.fault == fault::cancelled) throw error(std::move(problem));
  problem.file = file.name;
  if (aborts(call)) throw error(std::move(problem));
  file.failed = true;
  ++file.bad_rows;
  file.errors.insert(file.errors.begin(), std::move(problem));
}

/// Keeps a file's errors as far as there is `room` left for the call's, and always its first.
inline void limit_errors(file_profile& file, std::uint64_t& room) {
  if (const std::uint64_t most = std::max<std::uint64_t>(room, 1); file.errors.size() > most) {
    file.errors.resize(most);
    file.errors.shrink_to_fit();
  }
  room -= std::min<std::uint64_t>(room, file.errors.size());
}

/// Runs `read`, and applies `ON_ERROR` to what it throws and to the bad rows that it found.
inline void guard_file(const job& call, file_profile& file, function_ref<void()> read) {
  try {
    read();
    file.failed = file.failed || has_too_many_errors(file, call.opts.on_error);
  } catch (const error& failure) {
    fail_file(call, file, failure.details());
  } catch (const output_failure& failure) {
    std::rethrow_exception(failure.thrown);
  }
}

/// Calls `visit` for each file, with the workspaces that it may use. Large files get all threads in turn, and runs of
/// small ones a thread each. The steps that it returns run in file order.
inline void for_each_file(job& call, const std::vector<scanned_file*>& files,
                          function_ref<ordered_step(scanned_file&, std::span<workspace>)> visit) {
  std::uint64_t total = 0;
  for (const scanned_file* file : files) total += file->source.size.value_or(0);
  const std::uint64_t small = std::max<std::uint64_t>(total / (8 * call.spaces.threads()), 1U << 20U);
  const auto is_small = [&](const scanned_file* file) { return file->source.size.value_or(UINT64_MAX) <= small; };
  for (auto first = files.begin(); first != files.end();) {
    const auto last = std::find_if_not(first, files.end(), is_small);
    if (last - first < 2) {
      if (const ordered_step step = visit(**first++, call.spaces.all()); step && !step()) return;
      continue;
    }
    for_each_ordered(static_cast<std::size_t>(last - first), call.spaces.threads(),
                     [&](std::size_t i, std::size_t worker) {
                       return visit(*first[static_cast<std::ptrdiff_t>(i)], call.spaces.of(worker));
                     });
    first = last;
  }
}

}  // namespace firn::detail
