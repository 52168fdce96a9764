// A tailored ingest tool. A table is made from a file of seven columns, and then the daily files drift.

#include <fmt/core.h>

#include <boost/hana/define_struct.hpp>
#include <cstdint>
#include <optional>
#include <string>

#include <firn/firn.hpp>
#include <firn/store/rows.hpp>

namespace {

// Policies come in any order. `First Name` matches `first_name`, and a load may add two columns at most.
constexpr firn::pipeline onboarding{firn::evolution::widening{.max_new_columns = 2}, firn::matching::normalized{}};

struct customer {
  BOOST_HANA_DEFINE_STRUCT(customer, (std::int64_t, id), (std::optional<std::string>, email),
                           (std::optional<std::string>, phone));
};

void load(const firn::table& table, const std::string& file, const firn::options& options = {}) {
  try {
    const auto report = onboarding.copy_into(table, "data/customers/" + file, options);
    fmt::print("{}: loaded; the table has {} columns\n", file, table.snapshot().schema().size());
    for (const auto& change : report.changes) fmt::print("  {}\n", change);
    for (const auto& note : report.notes) fmt::print("  note: {}\n", note.cause);
  } catch (const firn::error& refusal) {
    fmt::print("{}: refused; see {}\n", file, refusal.details().option);
  }
}

}  // namespace

int main() {
  const auto db = firn::database::in_memory();  // Or firn::database::open("a folder").
  const auto table = db.create("customers", onboarding.infer("data/customers/day1.csv").schema(), {.evolves = false});
  load(table, "day1.csv");

  load(table, "day2.csv");                                             // Nine columns do not fit,
  load(table, "day2.csv", {.error_on_column_count_mismatch = false});  // unless the two extras may go.

  table.configure({.evolves = true});
  load(table, "day3.csv");  // Now they are added, and are NULL in the old rows.
  load(table, "day4.csv");  // A column that a file lacks stays, and is NULL in the new rows.

  for (const customer& row : table.snapshot().rows<customer>()) {
    fmt::print("{} {:<16} {}\n", row.id, row.email.value_or("NULL"), row.phone.value_or("NULL"));
  }
}
