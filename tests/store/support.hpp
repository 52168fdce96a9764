#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/variant.hpp>
#include <firn/store/database.hpp>
#include <firn/store/database_properties.hpp>
#include <firn/store/transaction.hpp>

#include "support/refusals.hpp"

namespace store_support {

using firn::testing::mentions;
using firn::testing::refusal;
using lines = std::vector<std::string>;

/// A new folder that goes with everything in it.
class scratch_folder {
 public:
  scratch_folder() : path_((std::filesystem::temp_directory_path() / "firn-store-XXXXXX").string()) {
    REQUIRE(::mkdtemp(path_.data()) != nullptr);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  std::string path_;
};

/// Runs `test(database)` in memory and on disk.
template <class Test>
void in_both_stores(const Test& test) {
  for (const bool on_disk : {false, true}) {
    CAPTURE(on_disk);
    const scratch_folder folder;
    test(on_disk ? firn::database::open(folder.path()) : firn::database::in_memory());
  }
}

inline firn::column column_of(const firn::type& type, const std::vector<firn::value>& values) {
  firn::column_builder builder(type);
  for (const firn::value& item : values) builder.append(item);
  return builder.finish();
}

/// `count` whole numbers from `first` on.
inline firn::column counting(std::int64_t first, std::int64_t count) {
  firn::column_builder builder(firn::type::number(18));
  for (std::int64_t i = 0; i < count; ++i) builder.append(firn::decimal{first + i});
  return builder.finish();
}

inline firn::schema one_number() { return {{{"n", firn::type::number(18)}}}; }

/// Commits columns in the table's order, as the rows of `file` if that is given.
inline void append(const firn::table& table, const std::vector<firn::column>& columns, const std::string& file = "",
                   bool replaces = false) {
  firn::detail::transaction change(table);
  firn::detail::commit_request request{.rows = {{change.stage({columns.front().size(), columns})}}};
  if (!file.empty()) {
    request.loads = {{.file = file, .identity = file, .rows_loaded = columns.front().size()}};
    request.rows.front().load = 0;
  }
  if (replaces) request.replaced = {file};
  change.commit(std::move(request));
}

/// Each row's values, with `|` between them.
inline lines rows_of(const firn::snapshot& snapshot) {
  lines rows;
  for (const firn::batch& batch : snapshot.batches()) {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      std::string& line = rows.emplace_back();
      for (const firn::column& c : batch.columns) {
        if (&c != batch.columns.data()) line += '|';
        line += c.is_null(row) ? "NULL" : firn::to_string(c.at(row));
      }
    }
  }
  return rows;
}
inline lines rows_of(const firn::table& table) { return rows_of(table.snapshot()); }

}  // namespace store_support
