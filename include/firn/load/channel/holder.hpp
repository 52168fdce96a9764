#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/load/channel/row_buffer.hpp>
#include <firn/load/channel/state.hpp>
#include <firn/load/copy.hpp>
#include <firn/store/transaction.hpp>

namespace firn::detail {

/// What a `channel` holds and does.
class channel_holder {
 public:
  channel_holder(policies rules, std::shared_ptr<store> target, std::string table, std::string name,
                 const options& opts, context ctx)
      : rules_(std::move(rules)),
        store_(std::move(target)),
        table_(std::move(table)),
        name_(std::move(name)),
        opts_(options_for_channel(opts)),
        ctx_(std::move(ctx)),
        rows_(opts_) {
    if (name_.empty()) throw_usage("a channel needs a name");
    transaction turn(store_, table_);
    state_ = {next_commit_of(*store_), turn.base() ? channel_state::in(*turn.base(), name_).token : std::nullopt};
    turn.commit({.columns = turn.base() ? std::nullopt : std::optional(schema{}),
                 .table_properties = {state_.stored_as(name_)}});
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<std::string> offset_token() const { return state_.token; }
  [[nodiscard]] std::size_t buffered_bytes() const { return rows_.bytes(); }

  void set_header(std::string_view line) { rows_.set_header(line); }

  void append(std::string_view rows) { rows_.append(rows); }
  void append(const input& typed) { rows_.append(*typed.open_batches(opts_)); }

  load_report commit(std::string offset_token) {
    channel_state next{.token = std::move(offset_token)};
    for (;;) {
      try {
        return commit_parts(next);
      } catch (const parts_changed&) {
        continue;
      }
    }
  }

 private:
  /// Thrown to take a load back before its commit.
  struct parts_changed {};

  load_report commit_parts(channel_state& next) {
    require_held();  // Sooner than a complaint about rows that no longer matter.
    if (opts_.type == "CSV") opts_.parse_header = rows_.has_header();
    opts_.require_matching_column = false;  // Any one message may lack the usual fields.
    const std::string label = fmt::format("<channel {}>", name_);
    const auto add_token = [&](commit_request& request) {
      require_held();
      isolate_failures(request.loads);
      keep_only_errors(request, label);
      next.commit = next_commit_of(*store_);
      request.table_properties.push_back(next.stored_as(name_));
    };
    // The callback may throw, and must not do so between the commit and this object's knowing of it.
    context ctx = ctx_;
    ctx.on_change = nullptr;
    if (ctx.block_size == 0) ctx.block_size = share_of_a_thread();
    load_report done = copy_files(rules_, store_, table_, false, rows_.inputs(label), opts_, ctx,
                                  {.keeps_history = false, .before_commit = add_token});
    state_ = std::move(next);
    if (rows_.bytes() == 0) done.notes.clear();
    rows_.clear();
    if (!done.files.empty()) done.files = {merged(done.files, label)};
    for (const schema_change& change : done.changes) {
      if (ctx_.on_change) ctx_.on_change(change);
    }
    return done;
  }

  /// A load's usual blocks would leave all of a small commit to one thread. 0 for a large one.
  [[nodiscard]] std::size_t share_of_a_thread() const {
    constexpr std::size_t least = std::size_t{128} << 10U;
    constexpr std::size_t usual = std::size_t{1} << 20U;
    const std::size_t share = (rows_.bytes() / thread_count(ctx_)) + 1;
    return share < usual ? std::max(share, least) : 0;
  }

  void require_held() const {
    auto table = store_->pin(table_);
    if (!table) throw_no_table(*store_, table_);
    if (channel_state::in(snapshot(std::move(*table)), name_).commit == state_.commit) return;
    throw_usage(
        fmt::format("channel \"{}\" was opened again or its table was replaced, so this holder cannot commit", name_),
        "open it again and go on from its offset token");
  }

  /// A text must not be skipped for the fault of another that was read with it.
  void isolate_failures(const std::vector<load_record>& parts) {
    const bool by_share = opts_.on_error.what == on_error::action::skip_file_percent;
    std::vector<bool> doubtful;
    for (const load_record& part : parts)
      doubtful.push_back(part.status == load_status::failed || (by_share && part.errors_seen != 0));
    if (rows_.split(doubtful)) throw parts_changed{};
  }

  /// History gets one record for a commit that had bad rows, and none for any other.
  static void keep_only_errors(commit_request& request, const std::string& label) {
    for (added_rows& rows : request.rows) rows.load.reset();
    load_record all = merged(request.loads, label);
    all.errors.resize(std::min<std::size_t>(all.errors.size(), options{}.max_errors_kept));
    request.loads.clear();
    if (all.errors_seen != 0) request.loads.push_back(std::move(all));
  }

  static load_record merged(const std::vector<load_record>& parts, const std::string& label) {
    load_record all{.file = label};
    for (const load_record& part : parts) {
      all.size += part.size;
      all.rows_parsed += part.rows_parsed;
      all.rows_loaded += part.rows_loaded;
      all.errors_seen += part.errors_seen;
      all.errors.insert(all.errors.end(), part.errors.begin(), part.errors.end());
      all.time = part.time;
      all.commit = part.commit;
    }
    if (all.errors_seen != 0) all.status = all.rows_loaded != 0 ? load_status::partially_loaded : load_status::failed;
    return all;
  }

  policies rules_;
  std::shared_ptr<store> store_;
  std::string table_;
  std::string name_;
  options opts_;
  context ctx_;
  row_buffer rows_;
  channel_state state_;
};

}  // namespace firn::detail
