#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <firn/frame/files.hpp>
#include <firn/io/listing.hpp>
#include <firn/io/partitions.hpp>

namespace firn {

/// What a refresh found that was not there before.
struct refresh_report {
  std::vector<std::string> new_files{};
  std::vector<std::string> new_columns{};
};

/// Files that stay where they are, as a table: VALUE (each record as an object), the inferred columns, any partition
/// columns, and then the virtual columns.
class external_table {
 public:
  /// Each virtual column is an expression over the columns before it, named with `as`.
  template <class Pipeline = decltype(pipeline{})>
  explicit external_table(source from, std::vector<expr> virtual_columns = {}, options opts = {}, context ctx = {},
                          const Pipeline& policies = Pipeline())
      : from_(std::move(from)),
        virtual_columns_(std::move(virtual_columns)),
        opts_(std::move(opts)),
        ctx_(std::move(ctx)),
        open_([policies](const source& files, const options& reading, const context& lent) {
          return frame_of_files(files, reading, lent, policies);
        }) {
    refresh();
  }

  /// The files that the last refresh found.
  [[nodiscard]] frame rows() const { return *rows_; }

  /// Lists the files and infers their schema again. If that fails, nothing changes.
  refresh_report refresh() {
    const std::vector<input> files = list_files(from_, opts_, ctx_);
    const frame found = with_all_columns(open_(files, opts_, ctx_), files);
    refresh_report report;
    std::set<std::string> names;
    for (const input& file : files) {
      if (!files_.contains(file.name)) report.new_files.push_back(file.name);
      names.insert(file.name);
    }
    const schema before = rows_ ? rows_->schema() : schema{};
    for (const field& f : found.schema()) {
      if (!before.find(f.name)) report.new_columns.push_back(f.name);
    }
    files_ = std::move(names);
    rows_ = found;
    return report;
  }

 private:
  [[nodiscard]] frame with_all_columns(const frame& inferred, const std::vector<input>& files) const {
    std::set<std::string> added;
    for (const auto& entry : opts_.include_metadata) added.insert(entry.first);
    for (const input& file : files) {
      for (const auto& folder : detail::partitions_of(file.name, opts_)) added.insert(folder.first);
    }
    std::vector<expr> members;
    const schema columns = inferred.schema();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!added.contains(columns[i].name)) members.insert(members.end(), {lit(columns[i].name), col_at(i + 1)});
    }
    frame all = inferred.select({call("OBJECT_CONSTRUCT", members).cast(type::variant()).as("VALUE"), all_columns()});
    for (const expr& each : virtual_columns_) all = all.select({all_columns(), each});
    return all;
  }

  source from_;
  std::vector<expr> virtual_columns_;
  options opts_;
  context ctx_;
  std::function<frame(const source&, const options&, const context&)> open_;
  std::set<std::string> files_;
  std::optional<frame> rows_;
};

}  // namespace firn
