// Queries nested events and saves the result, while another thread goes on loading.

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <firn/firn.hpp>
#include <firn/frame.hpp>

namespace {

firn::input events(int first, int count) {
  std::string lines;
  for (int id = first; id < first + count; ++id) {
    lines += fmt::format(R"({{"user": {}, "event": {{"kind": "{}", "total": {}.50}}}})", id % 3,
                         id % 4 == 0 ? "sale" : "view", id % 20) +
             '\n';
  }
  return firn::bytes(std::move(lines), "events.jsonl");
}

}  // namespace

int main() {
  using firn::col;
  const auto db = firn::database::in_memory();
  firn::load(db, "users", firn::bytes("id,email\n0,ada@example.org\n1,bo@example.com\n2,cy@example.org\n"));
  firn::load(db, "events", events(0, 1000));

  // A frame holds the table as it is now, so the loads below do not change its answer.
  const firn::frame so_far(db.table("events"));
  std::jthread loader([&] {
    for (int part = 1; part < 10; ++part) firn::load(db, "events", events(part * 1000, 1000));
  });

  const firn::scalar_function domain("domain",
                                     [](std::string_view email) { return email.substr(email.find('@') + 1); });
  const auto total = col("event")["total"].cast(firn::type::number(9, 2));
  const firn::frame sales = so_far.filter(col("event")["kind"] == "sale")
                                .join(firn::frame(db.table("users")), col("user") == col("users", "id"))
                                .with_column("domain", domain(col("email")))
                                .group_by({col("domain")})
                                .agg({firn::agg::count().as("sales"), firn::agg::sum(total).as("total")})
                                .sort({col("total").desc()});
  fmt::print("{}", firn::frame(sales.save_as_table(db, "sales_by_domain")).show());

  loader.join();
  fmt::print("{} events then, {} now\n", so_far.count(), firn::frame(db.table("events")).count());
}
