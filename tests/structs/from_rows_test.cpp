#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/firn.hpp>
#include <firn/write/csv.hpp>

#include "store/support.hpp"

namespace from_rows_test {

using store_support::mentions;
using store_support::refusal;

enum class size : std::uint8_t { small = 1, large = 9 };
constexpr auto firn_texts(size /*any*/) { return std::array{std::pair{size::small, "S"}, std::pair{size::large, "L"}}; }

struct part {
  BOOST_HANA_DEFINE_STRUCT(part, (std::string, sku), (std::optional<float>, weight));
  bool operator==(const part&) const = default;
};

struct order {
  BOOST_HANA_DEFINE_STRUCT(order, (std::uint64_t, id), (std::string_view, zip), (firn::decimal, total), (size, box),
                           (std::optional<std::chrono::sys_seconds>, paid), (std::vector<part>, parts));
  bool operator==(const order&) const = default;
};

static_assert(firn::schema_of<order>().size() == 6);
static_assert(firn::schema_of<order>()[0] == firn::struct_field{"id", firn::type::number(20)});
static_assert(firn::schema_of<order>()[4] == firn::struct_field{"paid", firn::type::timestamp_tz(), true});

inline std::vector<order> orders() {
  return {{UINT64_MAX,
           "02134",
           {950, 2},
           size::small,
           std::chrono::sys_seconds(std::chrono::seconds(-1)),
           {{"a", 0.1F}, {"b", {}}}},
          {2, "10001", {-120, 0}, size::large, {}, {}}};
}

TEST_CASE("structs come back from a table as they went in") {
  const auto db = firn::database::in_memory();
  const std::vector<order> given = orders();
  firn::load(db, "orders", given);
  firn::load(db, "orders", orders());
  const auto table = db.table("orders").snapshot();
  CHECK(table.schema()[2].type == firn::type::number(5, 2));
  std::size_t count = 0;
  for (const order& row : table.rows<order>()) CHECK((row == given[count++ % 2]));
  CHECK(count == 4);
}

TEST_CASE("structs go to a writer") {
  std::string text;
  firn::pipeline{}.convert(std::array{part{"007", 1.5F}, part{"a,b", {}}},
                           firn::csv_writer(std::make_unique<firn::string_sink>(text)));
  CHECK(text == "sku,weight\n007,1.5\n\"a,b\",\n");
}

TEST_CASE("a channel takes structs between its texts, in order") {
  const auto db = firn::database::in_memory();
  firn::channel parts = firn::open_channel(db, "parts", "shop");
  std::vector<part> given{{"2024-03-01", 1.5F}};
  parts.append(given);
  given[0].sku = "changed";
  CHECK(parts.buffered_bytes() != 0);
  parts.append(R"({"sku": "b"})");
  parts.append(std::vector<part>{});
  parts.append(std::array{part{"c", {}}});
  parts.commit("1");
  std::string skus;
  for (const part& row : db.table("parts").snapshot().rows<part>()) skus += row.sku + ' ';
  CHECK((skus == "2024-03-01 b c " && parts.buffered_bytes() == 0));
}

TEST_CASE("a member that no column can hold names its row") {
  const auto read = [](const auto& rows) { return refusal([&] { return firn::read(rows); }); };
  CHECK(
      mentions(read(std::vector<part>{{"a", {}}, {"\xFF", {}}}), "row 2: column \"sku\": the text is not valid UTF-8"));
  std::vector<order> odd = orders();
  odd[1].box = size{};
  CHECK(mentions(read(odd), "row 2: column \"box\": the enumerator 0 has no text"));
}

#if BOOST_VERSION >= 108400
struct place {
  std::string city;
  std::optional<firn::date> since;
};
struct person {
  int id;
  firn::value tag;
  place home;
};

TEST_CASE("a plain aggregate needs no macro") {
  CHECK(to_string(firn::schema_of<person>()) == "id    BIGINT NOT NULL\ntag   VARIANT\nhome  OBJECT NOT NULL\n");
  const person row = *firn::read(std::vector<person>{{7, {}, {"Oslo", firn::date{3}}}}).rows<person>().begin();
  CHECK((row.id == 7 && firn::is_null(row.tag) && row.home.city == "Oslo" && row.home.since == firn::date{3}));
}
#endif

}  // namespace from_rows_test
