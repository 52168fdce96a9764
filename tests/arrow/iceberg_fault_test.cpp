// Each kind of commit to an Iceberg table, stopped at each of its writes. tests/cli/s3_test.py has a real server.

#include <doctest/doctest.h>

#include <cerrno>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/firn.hpp>
#include <firn/iceberg.hpp>
#include <firn/sql.hpp>
#include <firn/write/parquet_format.hpp>

#include "store/drops.hpp"

namespace iceberg_fault_test {

using namespace store_support;
using firn::database;
using objects = std::map<std::string, std::string, std::less<>>;

enum class trouble : std::uint8_t {
  refused,      // One write fails.
  answer_lost,  // One write takes effect, and is reported as failed.
  killed,       // From one write on, nothing more reaches the files.
};

/// Objects in memory, for one thread. The write with the number `failing` meets the trouble.
class failing_bucket final : public firn::file_system {
 public:
  explicit failing_bucket(objects& held, int failing = -1, trouble what = trouble::refused)
      : held_(&held), failing_(failing), trouble_(what) {}

  [[nodiscard]] bool has_failed() const { return writes_ > failing_; }
  [[nodiscard]] std::string_view scheme() const override { return "bucket"; }

  [[nodiscard]] std::vector<firn::input> list(std::string_view url) const override {
    std::vector<firn::input> found;
    for (auto next = held_->lower_bound(url); next != held_->end() && next->first.starts_with(url); ++next) {
      found.push_back(find(next->first).value());
    }
    return found;
  }

  [[nodiscard]] std::optional<firn::input> find(std::string_view url) const override {
    const auto found = held_->find(url);
    if (found == held_->end()) return std::nullopt;
    firn::input file = firn::bytes(std::string(found->second), found->first);
    file.remove = [this, name = found->first] { write([&] { held_->erase(name); }); };
    return file;
  }

  [[nodiscard]] std::unique_ptr<firn::byte_sink> create(std::string_view url) const override {
    return std::make_unique<upload>(*this, url);
  }

  [[nodiscard]] bool create_if_absent(std::string_view url, std::string_view bytes) const override {
    bool is_new = false;
    write([&] { is_new = held_->emplace(url, bytes).second; });
    return is_new;
  }

 private:
  class upload final : public firn::byte_sink {
   public:
    upload(const failing_bucket& bucket, std::string_view url) : bucket_(&bucket), url_(url) {}
    void write(std::string_view bytes) override { bytes_ += bytes; }
    void finish() override {
      bucket_->write([&] { (*bucket_->held_)[url_] = bytes_; });
    }

   private:
    const failing_bucket* bucket_;
    std::string url_;
    std::string bytes_;
  };

  void write(const std::function<void()>& change) const {
    const int number = writes_++;
    const bool fails = number == failing_ || (number > failing_ && trouble_ == trouble::killed);
    if (!fails || trouble_ == trouble::answer_lost) change();
    if (fails) firn::detail::throw_system("cannot write", "somewhere", ENOSPC);
  }

  objects* held_;
  int failing_;
  trouble trouble_;
  mutable int writes_ = 0;
};

database lake_on(std::shared_ptr<const failing_bucket> bucket) {
  return firn::iceberg::open_lake(
      "bucket://lake", {.threads = 1, .file_systems = {std::move(bucket)}, .formats = {firn::parquet_format()}});
}

database lake_of(objects& held) { return lake_on(std::make_shared<const failing_bucket>(held)); }

struct commit_kind {
  std::string name;
  std::vector<std::string> earlier_files;  // Each is loaded by itself.
  bool has_key;
  std::string next_file;
  std::function<void(const database&, const std::string& folder)> run;
};

std::vector<commit_kind> commit_kinds() {
  using path = const std::string&;
  const auto load = [](const database& db, path folder) { firn::load(db, "t", folder, {}, {.threads = 1}); };
  const auto unload = [](const database& db, path folder) { firn::unload(db.table("t"), folder + "/1.csv"); };
  const auto undo = [](const database& db, path) { firn::undo(db.table("t")); };
  const auto reload = [](const database& db, path folder) { firn::reload(db.table("t"), folder, {}, {.threads = 1}); };
  const auto update = [](const database& db, path) {
    firn::sql_session(db).run("UPDATE t SET n = n + 1 WHERE id = 2");
  };
  const std::vector<std::string> two_days{"id,n\n1,1\n2,2\n", "id,n\n2,3\n3,4\n"};
  return {{"first load", {}, false, "id,n\n1,1\n", load},
          {"load by key", two_days, true, "id,n\n1,5\n4,6\n", load},
          {"load that adds decimals", two_days, false, "id,n\n4,5.5\n", load},
          {"load that settles dates", {"id\n03/01/2024\n"}, false, "id\n03/13/2024\n", load},
          {"unload", two_days, false, "", unload},
          {"unload of rows that replaced others", two_days, true, "", unload},
          {"undo", two_days, true, "", undo},
          {"undo of the first load", {"id\n1\n"}, false, "", undo},
          {"reload", two_days, false, "id,n\n4,TBD\n", reload},
          {"update", two_days, false, "", update}};
}

objects prepared(const commit_kind& kind, const scratch_folder& folder) {
  objects held;
  int day = 0;
  for (const std::string& text : kind.earlier_files) {
    write_file(folder / fmt::format("{}.csv", day++), text);
    kind.has_key ? load_by_key(lake_of(held), folder.path()) : load_files(lake_of(held), folder.path());
  }
  if (!kind.next_file.empty()) write_file(folder / fmt::format("{}.csv", day), kind.next_file);
  return held;
}

TEST_CASE("an Iceberg table is as before or after a commit whose writer fails or dies at any write") {
  for (const commit_kind& kind : commit_kinds()) {
    const scratch_folder folder;
    const objects start = prepared(kind, folder);
    objects held = start;
    const std::string before = state_of(lake_of(held));
    kind.run(lake_of(held), folder.path());
    const std::string after = state_of(lake_of(held));
    REQUIRE(before != after);

    for (const trouble what : {trouble::refused, trouble::answer_lost, trouble::killed}) {
      int not_stored = 0;
      for (int failing = 0;; ++failing) {
        INFO(kind.name, ", trouble ", static_cast<int>(what), ", write ", failing);
        held = start;
        const auto bucket = std::make_shared<const failing_bucket>(held, failing, what);
        const std::string message = refusal([&] { kind.run(lake_on(bucket), folder.path()); });
        if (!bucket->has_failed()) break;
        CHECK((message.empty() || mentions(message, "No space left")));
        CHECK(state_of(lake_of(held)) == (message.empty() ? after : before));
        if (!message.empty()) {
          ++not_stored;
          kind.run(lake_of(held), folder.path());
        }
        CHECK(state_of(lake_of(held)) == after);
        CHECK(lake_of(held).check().empty());
      }
      CHECK_MESSAGE(not_stored != 0, kind.name);
    }
  }
}

}  // namespace iceberg_fault_test
