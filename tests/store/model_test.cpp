#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "drops.hpp"

namespace model_test {

using namespace store_support;
using firn::database;
using firn::decimal;
using firn::type;

/// A table as plainly as it can be held. Columns whose names begin with `n` hold numbers, the others words.
struct model {
  struct row {
    std::string file;
    std::map<std::string, firn::value> cells;
  };

  std::vector<std::pair<std::string, type>> columns;
  std::vector<row> rows;
  std::map<std::string, std::string> loaded;  // The content of each file.
  std::size_t loads = 0;

  auto find(const std::string& name) {
    return std::find_if(columns.begin(), columns.end(), [&](const auto& c) { return c.first == name; });
  }

  void widen(const std::string& name, const firn::value& item) {
    if (find(name) == columns.end()) columns.emplace_back(name, type::unknown());
    type& held = find(name)->second;
    if (std::holds_alternative<std::string>(item)) held = type::text();
    if (const auto* number = std::get_if<decimal>(&item)) {
      const int whole = static_cast<int>(fmt::formatted_size("{}", number->unscaled)) - number->scale;
      const int scale = std::max<int>(held.scale, number->scale);
      held = type::number(std::max(held.precision - held.scale, whole) + scale, scale);
    }
  }
};

void check_same(const firn::snapshot& found, const model& expected) {
  REQUIRE(found.schema().size() == expected.columns.size());
  REQUIRE(found.size() == expected.rows.size());
  CHECK(found.loads().size() == expected.loads);
  for (std::size_t i = 0; i < expected.columns.size(); ++i) {
    const std::string& name = expected.columns[i].first;
    REQUIRE(found.schema()[i].name == name);
    CHECK(to_string(found.schema()[i].type) == to_string(expected.columns[i].second));
    std::size_t row = 0;
    std::size_t wrong = 0;
    for (const auto& item : found.column<firn::value>(name)) {
      const auto& cells = expected.rows[row++].cells;
      wrong += item.value_or(firn::value()) == (cells.contains(name) ? cells.at(name) : firn::value()) ? 0 : 1;
    }
    CHECK_MESSAGE(wrong == 0, name);
  }
}

class random_user {
 public:
  explicit random_user(unsigned seed) : random_(seed), on_disk_(seed % 4 != 0), db_(open()) { load(); }

  void act() {
    const std::string name = any_name();
    const bool exists = model_.find(name) != model_.columns.end();
    const unsigned choice = below(40);
    if (choice < 20) return load();
    if (choice < 23) return load_bad_file();
    if (choice < 28) return exists ? drop(name) : add(name);
    if (choice < 31 && exists) return rename(name, name.front() + std::to_string(below(4)));
    if (choice < 34 && exists) return retype(name);
    if (choice < 36) return table().compact();
    if (choice == 36) return truncate();
    if (on_disk_) db_ = open();
  }

  [[nodiscard]] firn::table table() const { return db_.table("t"); }
  [[nodiscard]] const model& expected() const { return model_; }

 private:
  [[nodiscard]] database open() const { return on_disk_ ? open_unsynced(folder_ / "db") : database::in_memory(); }
  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  std::string any_name() {
    const unsigned pick = below(7);
    return pick < 4 ? fmt::format("n{}", pick) : fmt::format("w{}", pick - 4);
  }

  firn::value any_value(const std::string& name) {
    if (name != "n" && below(3) == 0) return {};
    if (name.front() != 'n') return fmt::format("word {}", below(5));
    const auto scale = static_cast<int>(below(3));
    const int digits = scale + 1 + static_cast<int>(below(12) == 0 ? below(22) : below(3));
    return decimal{firn::detail::power_of_ten(digits - 1) + below(9), scale};
  }

  /// A new file, one that has changed, or one that has not.
  void load() {
    const std::string path = folder_ / fmt::format("{}.csv", below(12));
    if (model_.loaded.contains(path) && below(3) == 0) return load_files(db_, path, true);
    lines names{"n"};
    for (unsigned left = 2 + below(3); left > 0; --left) {
      const std::string name = any_name();
      if (std::count(names.begin(), names.end(), name) == 0) names.insert(names.begin() + below(2), name);
    }
    std::erase_if(model_.rows, [&](const model::row& r) { return r.file == path; });
    std::string text = fmt::format("{}\n", fmt::join(names, ","));
    for (unsigned left = 2 + below(6); left > 0; --left) {
      model::row& added = model_.rows.emplace_back(model::row{path, {}});
      for (const std::string& name : names) {
        const firn::value& item = added.cells[name] = any_value(name);
        model_.widen(name, item);
        text += (firn::is_null(item) ? "" : to_string(item)) + (name == names.back() ? '\n' : ',');
      }
    }
    write_file(path, model_.loaded[path] = text);
    ++model_.loads;
    load_files(db_, path, true);
  }

  void load_bad_file() {
    write_file(folder_ / "bad.csv", "n,never_added\n1234.56789,x\nno number,y\n");
    CHECK(mentions(refusal([&] { load_files(db_, folder_ / "bad.csv"); }), "bad.csv"));
  }

  void add(const std::string& name) {
    model_.columns.emplace_back(name, name.front() == 'n' ? type::number(1) : type::text());
    table().add_column({name, model_.columns.back().second});
  }

  void drop(const std::string& name) {
    table().drop_column(name);
    model_.columns.erase(model_.find(name));
    for (model::row& r : model_.rows) r.cells.erase(name);
  }

  void rename(const std::string& from, const std::string& to) {
    const bool is_taken = from != to && model_.find(to) != model_.columns.end();
    CHECK(refusal([&] { table().rename_column(from, to); }).empty() != is_taken);
    if (is_taken) return;
    model_.find(from)->first = to;
    for (model::row& r : model_.rows) {
      if (auto cell = r.cells.extract(from)) r.cells[to] = cell.mapped();
    }
  }

  /// To a type that holds every number and no word.
  void retype(const std::string& name) {
    const bool has_words = std::any_of(model_.rows.begin(), model_.rows.end(), [&](const model::row& r) {
      return r.cells.contains(name) && std::holds_alternative<std::string>(r.cells.at(name));
    });
    if (name.front() != 'n' && !has_words) return;
    CHECK(refusal([&] { table().retype(name, type::number(30, 3)); }).empty() != has_words);
    if (!has_words) model_.find(name)->second = type::number(30, 3);
  }

  void truncate() {
    table().truncate();
    model_ = {model_.columns, {}, {}};
  }

  std::mt19937 random_;
  bool on_disk_;
  scratch_folder folder_;
  database db_;
  model model_;
};

TEST_CASE("random loads and schema changes agree with a simple model, and so do earlier snapshots") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    random_user user(seed);
    std::vector<std::pair<firn::snapshot, model>> earlier;
    for (int step = 0; step < 60; ++step) {
      INFO("seed ", seed, ", step ", step);
      user.act();
      check_same(user.table().snapshot(), user.expected());
      if (step % 10 == 0) earlier.emplace_back(user.table().snapshot(), user.expected());
    }
    for (const auto& [snapshot, expected] : earlier) check_same(snapshot, expected);
  }
}

}  // namespace model_test
