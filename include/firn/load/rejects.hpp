#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/io/output.hpp>
#include <firn/load/reject_layout.hpp>
#include <firn/store/snapshot.hpp>

// The option `REJECTS`: files of the rejected records, which load as they are once they are mended.
namespace firn::detail {

/// Throws if the rejects could not be saved, or not without harm.
inline void require_place_for_rejects(const std::string& location, const std::vector<input>& inputs,
                                      const context& ctx) {
  require_safe_output(location, inputs, ctx);
  const std::string place = local_path(location);
  if (location == "-" || file_system_for(place, ctx) != nullptr || is_only_written_to(place)) return;
  if (!may_write(parent_path(resolved_path(place)))) throw_system("cannot create", place, errno);
}

class rejects_writer {
 public:
  /// All arguments must outlive it. `inputs` are all files of the call.
  rejects_writer(std::span<const any_reader> readers, const options& opts, const context& ctx,
                 const std::vector<input>& inputs, const snapshot* table)
      : readers_(readers),
        opts_(&opts),
        ctx_(&ctx),
        inputs_(&inputs),
        table_(table),
        place_(local_path(opts.rejects)) {}

  /// Takes the rejected records of a file. The record must outlive this.
  void add(const input& source, const load_record& load) {
    std::optional<reject_layout> own;
    // A row that was computed or typed has no line, and is kept as JSON.
    for (const bool as_written : {true, false}) {
      reject_block block{.load = &load};
      for (const diagnostic& bad : load.errors) {
        if (bad.record.empty() || (bad.line != 0) != as_written) continue;
        if (block.records++ == 0) own = as_written ? layout_of(source, readers_, *opts_, *ctx_) : json_layout();
        block.text.append(bad.record).append(own->line_end);
      }
      if (block.records == 0) continue;
      const auto [known, is_new] = index_.try_emplace(own->header + '\0' + own->signature, groups_.size());
      if (is_new) groups_.push_back({std::move(*own)});
      groups_[known->second].blocks.push_back(std::move(block));
    }
  }

  /// When it returns, the rejects are durable. Notes say where they are.
  void save(std::vector<diagnostic>& notes) {
    const file_system* remote = file_system_for(place_, *ctx_);
    if (place_ == "-" || (remote == nullptr && is_only_written_to(place_))) return write_through();
    if (groups_.empty()) return;
    // Loads into other databases may add to the same files.
    const folder_lock turn(remote == nullptr ? parent_path(resolved_path(place_)) : "");
    for (const group& each : groups_) {
      for (std::size_t number = 1; !save_in(name_for(number, each.layout), each, remote, notes);) ++number;
    }
  }

 private:
  /// The rejects of one file.
  struct reject_block {
    const load_record* load = nullptr;
    std::string text{};
    std::size_t records = 0;
  };
  struct group {
    reject_layout layout{};
    std::vector<reject_block> blocks{};
  };

  void write_through() const {
    std::string text;
    for (const group& each : groups_) {
      text += each.layout.header;
      for (const reject_block& block : each.blocks) text += block.text;
      text += each.layout.footer;
    }
    if (place_ == "-" ? standard_output_file().is_terminal() : is_terminal(place_)) {
      std::vector<std::string> lines = split(text, '\n');
      for (std::string& line : lines) line = printable(line);
      text = joined(lines, "\n");
    }
    write_file(place_, text);
  }

  static bool is_terminal(const std::string& path) {
    const auto status = try_status(path);
    return status && status->is_device() && file(path, O_WRONLY | O_NOCTTY).is_terminal();
  }

  void write_file(const std::string& place, std::string_view text) const {
    const auto target = create_file(place, {}, *ctx_);
    target->write(text);
    target->finish();
  }

  /// `bad.csv.gz`, `bad.2.csv.gz`, `bad.3.jsonl.gz`
  [[nodiscard]] std::string name_for(std::size_t number, const reject_layout& layout) const {
    if (number == 1) return place_;
    const codec* packing = codec_for(place_, {}, {}, *ctx_);
    const std::size_t end = place_.size() - (packing != nullptr ? codec_ending(*packing, place_) : 0);
    std::size_t dot = place_.rfind('.', end - 1);
    if (dot == std::string::npos || dot <= place_.rfind('/') + 1) dot = end;
    std::string ending = place_.substr(dot, end - dot);
    if (layout.is_json != names_json(ending)) ending = layout.is_json ? ".jsonl" : ".csv";
    return fmt::format("{}.{}{}{}", place_.substr(0, dot), number, ending, place_.substr(end));
  }

  static bool names_json(std::string_view ending) {
    return ending == ".jsonl" || ending == ".ndjson" || ending == ".json";
  }

  /// Returns false if the file is there for something else.
  bool save_in(const std::string& place, const group& each, const file_system* remote, std::vector<diagnostic>& notes) {
    if (taken_.contains(place) || input_at(place, *inputs_) != nullptr) return false;
    const reject_layout& layout = each.layout;
    std::string text = content_of(place, remote);
    if (text.empty())
      text = layout.header + layout.footer;
    else if (!is_in_layout(text, layout, readers_, *opts_, *ctx_))
      return false;
    taken_.insert(place);
    text.resize(text.size() - layout.footer.size());
    if (!text.empty() && !text.ends_with(layout.line_end.back()) && text != layout.header) text += layout.line_end;

    std::string added;
    std::size_t records = 0;
    std::map<std::string_view, std::size_t> spare;
    for (const reject_block& block : each.blocks) {
      const auto [copies, is_new] = spare.try_emplace(block.text, 0);
      if (is_new) copies->second = spare_copies(std::string_view(text).substr(layout.header.size()), block);
      if (copies->second != 0) {
        --copies->second;
        continue;
      }
      added += block.text;
      records += block.records;
    }
    if (records == 0) return true;
    write_file(place, text + added + layout.footer);
    notes.push_back({.cause = records == 1 ? "1 rejected record was saved here"
                                           : fmt::format("{} rejected records were saved here", records),
                     .file = place,
                     .option = "REJECTS"});
    return true;
  }

  /// Decompressed. Empty if there is no such file.
  [[nodiscard]] std::string content_of(const std::string& place, const file_system* remote) const {
    std::optional<input> found = remote != nullptr ? remote->find(place) : std::nullopt;
    if (const auto status = remote == nullptr ? status_of(place) : std::nullopt)
      found = regular_file(place, {}, *status);
    if (!found || found->size == 0) return {};
    std::unique_ptr<byte_stream> bytes = std::make_unique<source_stream>(found->open());
    if (const codec* packing = codec_for(place, {}, {}, *ctx_)) bytes = packing->decoder(std::move(bytes));
    return read_to_end(*bytes);
  }

  /// How often the saved records hold these already, left by a dry run, by a load that then failed, or by a load of
  /// the same bytes. Copies that other files have left do not count, as two deliveries can have the same bad row.
  [[nodiscard]] std::size_t spare_copies(std::string_view saved, const reject_block& block) const {
    std::size_t copies = 0;
    for (std::size_t at = saved.find(block.text); at != std::string_view::npos;) {
      const bool starts_line = at == 0 || saved[at - 1] == block.text.back();
      copies += starts_line ? 1 : 0;
      at = saved.find(block.text, at + (starts_line ? block.text.size() : 1));
    }
    if (copies == 0 || table_ == nullptr) return copies;
    const load_record& own = *block.load;
    const auto same_record = [](const diagnostic& a, const diagnostic& b) { return a.record == b.record; };
    for (const load_record& other : table_->loads()) {
      const bool is_this_file = !own.identity.empty() && other.identity == own.identity && other.hash == own.hash;
      const bool has_the_same = other.status == load_status::partially_loaded && other.errors_seen == own.errors_seen &&
                                other.errors.size() <= own.errors.size() &&
                                std::equal(other.errors.begin(), other.errors.end(), own.errors.begin(), same_record);
      if (has_the_same && !is_this_file && --copies == 0) break;
    }
    return copies;
  }

  std::span<const any_reader> readers_;
  const options* opts_;
  const context* ctx_;
  const std::vector<input>* inputs_;
  const snapshot* table_;
  std::string place_;
  std::vector<group> groups_;
  std::map<std::string, std::size_t> index_;  // Of the groups, by header and signature.
  std::set<std::string> taken_;
};

}  // namespace firn::detail
