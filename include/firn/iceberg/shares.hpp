#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <firn/iceberg/store.hpp>
#include <firn/infer/profile.hpp>
#include <firn/infer/profile_facts.hpp>
#include <firn/load/headerless.hpp>
#include <firn/load/report.hpp>
#include <firn/load/target.hpp>
#include <firn/plan/make_plan.hpp>
#include <firn/scan/policies.hpp>
#include <firn/store/table_state.hpp>

// One load on many machines: a plan from merged profiles, a part from each share of the files, and one commit.
namespace firn::detail::iceberg {

/// The step that writes must find a file that matches no column as a load would, so the plan gives it none.
inline table_plan plan_without_strays(std::vector<const file_profile*> files, const target_table& target,
                                      const options& opts) {
  table_plan plan = make_plan(files, &target, nested_values());
  if (target.is_new && opts.require_matching_column) {
    for (const std::size_t f : headerless_strays(files)) plan.files[f].refusal = headerless_refusal();
  }
  for (std::size_t f = 0; f < files.size(); ++f) {
    std::optional<diagnostic>& refusal = plan.files[f].refusal;
    if (!refusal || (refusal->option != "MATCHING" && refusal->option != "REQUIRE_MATCHING_COLUMN")) continue;
    refusal->file = std::exchange(files[f], nullptr)->name;
    if (opts.on_error == on_error::abort) throw error(std::move(*refusal));
  }
  return std::erase(files, nullptr) == 0 ? plan : make_plan(files, &target, nested_values());
}

/// The steps add data files, and rewrite none.
inline std::shared_ptr<table_version> for_steps(table_version table) {
  if (table.snapshot) table.limits = limits_of(table.stored, "a load in steps rewrites no files");
  return std::make_shared<table_version>(std::move(table));
}

[[noreturn]] inline void refuse_key() {
  refuse_option("KEY", "a load in steps cannot replace rows by their key", "load these files on one machine");
}

inline draft plan_load(const version_ptr& base, const profile& found, const options& opts) {
  base->require_writable();
  if (!key_of(*base).empty()) refuse_key();
  if (found.sampled()) throw_usage("a profile of a sample cannot plan a load", "infer it from all records");
  policies open;
  open.open_all();
  const std::unique_ptr<target_table> target =
      target_of(snapshot(pin_version(for_steps(*base))), open.under(opts), opts);
  std::vector<const file_profile*> files;
  for (const file_profile& file : files_of(found)) files.push_back(&file);
  table_plan plan = plan_without_strays(std::move(files), *target, opts);
  if (plan.columns.size() > std::max<std::uint64_t>(opts.max_columns, target->columns.size())) {
    throw too_many_columns(opts, true);
  }
  target->check_size(plan);

  schema columns = plan.schema();
  if (columns.size() == 0) throw error({.cause = "no file gives the table a column"});
  give_room(columns, plan.changes, *base->stored, opts);
  settle_ids(columns, *base, base->rows != 0);
  stamp_changes(plan.changes, columns, now());
  draft change = draft_for(*base, columns, opts);
  change.changes = std::move(plan.changes);
  return change;
}

inline version_ptr base_of(const draft& plan, const std::shared_ptr<const table_folder>& folder, bool with_rows) {
  if (const metadata_listing listed(*folder); plan.base != 0 && listed.urls_of(plan.base).empty()) {
    throw error({.cause = "the table no longer has the version that the plan is for",
                 .file = plan.location,
                 .remedy = "plan the load again"});
  }
  version_ptr base = read_version(folder, plan.base, with_rows);
  if (base->uuid != plan.uuid) {
    throw error({.cause = "the plan is for another table", .file = plan.location, .remedy = "plan the load again"});
  }
  return base;
}

/// Shows the table as the plan will leave it, without its rows, and keeps what one commit would publish.
class share_store final : public single_table_store {
 public:
  share_store(draft plan, const context& ctx)
      : single_table_store(std::make_shared<const table_folder>(plan.location, ctx)), part_(std::move(plan)) {
    auto planned = std::make_shared<table_version>(*base_of(part_, place(), false));
    planned->last_column_id = part_.last_column_id;
    show_as(*planned, part_.columns, place(), {});
    planned = for_steps(std::move(*planned));
    planned->limits.is_planned = true;
    planned_ = std::move(planned);
  }

  version_ptr current() override { return planned_; }

  std::unique_ptr<store_turn> take_turn(const std::string& /*table*/) override {
    return std::make_unique<iceberg_turn>(place(), [this](const version_ptr&, const draft& change, const options& how) {
      keep(change, how);
      return part_.base + 1;
    });
  }

  [[nodiscard]] std::string saved_part() {
    const std::scoped_lock lock(mutex_);
    return sealed(part_);
  }

 private:
  void keep(const draft& change, const options& opts) {
    if (opts.purge) refuse_option("PURGE", "a share cannot purge files, as it does not commit", "leave PURGE out");
    if (change.depends_on_rows) refuse_key();
    if (opts.on_changed_file == on_changed_file::replace || change.clears) {
      refuse_option("ON_CHANGED_FILE", "a share cannot replace rows", "load such files on one machine");
    }
    for (std::size_t i = 0; i < std::max(change.columns.size(), part_.columns.size()); ++i)
      require_as_planned(change, i);
    const std::scoped_lock lock(mutex_);
    if (part_.has_snapshot()) throw_usage("the share has its rows already", "make one share for each load");
    for (std::size_t i = 0; i < change.columns.size(); ++i) part_.columns[i].stored = change.columns[i].stored;
    part_.loads = change.loads;
    part_.added = change.added;
  }

  void require_as_planned(const draft& change, std::size_t i) const {
    const auto shape = [&](const stored_columns& columns) {
      if (i >= columns.size()) return std::string();
      return fmt::format("{} {} {}", columns[i].shown.id, columns[i].shown.type, columns[i].shown.nullable);
    };
    if (shape(change.columns) == shape(part_.columns)) return;
    throw error({.cause = "the files need a change that is not in the plan",
                 .file = change.changes.empty() ? "" : change.changes.front().file,
                 .column = (i < change.columns.size() ? change : part_).columns[i].shown.name,
                 .remedy = "profile these files with the same options, and plan the load again"});
  }

  std::mutex mutex_;
  draft part_;
  version_ptr planned_;
};

/// Puts parts together. One counts once, however often its share was written, or published before.
class part_merger {
 public:
  part_merger(draft first, const context& ctx)
      : whole_(std::move(first)),
        folder_(std::make_shared<const table_folder>(whole_.location, ctx)),
        base_(base_of(whole_, folder_, true)),
        newest_(read_newest(folder_, base_)) {
    whole_.loads.clear();
    whole_.added.clear();
  }

  void add(draft part, const std::string& name) {
    if (part.location != whole_.location || part.base != whole_.base || !take_types(part.columns)) {
      throw error({.cause = "the part is from another plan", .file = name, .remedy = "commit each plan's parts alone"});
    }
    if (!part.added.empty() && !data_urls_.insert(part.added.front().file.url).second) return;
    if (is_known(part, name)) return;
    const std::size_t earlier = base_->loads.size();
    for (new_file& added : part.added) {
      move_origins(added.origins, earlier, earlier + whole_.loads.size());
      whole_.added.push_back(std::move(added));
    }
    for (load_record& file : part.loads) {
      if (has_rows(file)) taken_.emplace(file.identity, file.hash);
      whole_.loads.push_back(std::move(file));
    }
  }

  load_report commit() && {
    load_report report{.schema = *newest_->columns};
    if (whole_.has_snapshot()) {
      const timestamp time = now();
      for (load_record& file : whole_.loads) file.time = time;
      const std::uint64_t number = publish(folder_, base_, whole_);
      for (load_record& file : whole_.loads) file.commit = number;
      report = {.files = whole_.loads, .changes = whole_.changes, .schema = schema_of(whole_.columns)};
    }
    report.files.insert(report.files.end(), skipped_.begin(), skipped_.end());
    sort_by_file(report.files);
    for (const load_record& file : report.files) {
      report.errors.insert(report.errors.end(), file.errors.begin(), file.errors.end());
    }
    return report;
  }

 private:
  /// The columns are the plan's, except that a share may have had to promote an `int` or a `float`.
  bool take_types(const stored_columns& theirs) {
    const auto widest = [](const std::string& name) {
      return name == "int" ? "long" : (name == "float" ? "double" : name);
    };
    if (theirs.size() != whole_.columns.size()) return false;
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      stored_column& own = whole_.columns[i];
      if (own.shown != theirs[i].shown || widest(own.stored) != widest(theirs[i].stored)) return false;
      if (own.stored != theirs[i].stored) own.stored = widest(own.stored);
    }
    return true;
  }

  static bool has_rows(const load_record& file) {
    return !file.identity.empty() && file.status <= load_status::partially_loaded;
  }

  /// A data file mixes the rows of its part's files, so all of them must be new, or none.
  bool is_known(const draft& part, const std::string& name) {
    std::size_t files = 0;
    std::size_t seen = 0;
    std::size_t same = 0;
    for (const load_record& file : part.loads) {
      if (!has_rows(file)) continue;
      const auto taken = taken_.find(file.identity);
      const load_record* published = loaded_since(newest_, whole_.base, file);
      ++files;
      if (published == nullptr && taken == taken_.end()) continue;
      ++seen;
      if (file.hash == (published != nullptr ? published->hash : taken->second)) ++same;
      if (published != nullptr)
        skipped_.push_back({file.file, file.identity, file.hash, file.size, load_status::skipped});
    }
    if (seen == 0 || same == files) return seen != 0;
    throw error({.cause = "some of the part's files are in another part or in a later load, or have changed",
                 .file = name,
                 .remedy = "give each file to one share, and plan the load again"});
  }

  draft whole_;
  std::shared_ptr<const table_folder> folder_;
  version_ptr base_;
  version_ptr newest_;
  std::unordered_set<std::string> data_urls_;
  std::unordered_map<std::string, content_hash> taken_;
  std::vector<load_record> skipped_;
};

inline draft read_draft(const input& file) {
  source_stream stream(file.open());
  return unsealed<draft>(read_to_end(stream), file.name);
}

}  // namespace firn::detail::iceberg
