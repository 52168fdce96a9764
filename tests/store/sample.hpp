#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <firn/column/builder.hpp>
#include <firn/column/variant.hpp>
#include <firn/store/database.hpp>
#include <firn/store/database_properties.hpp>
#include <firn/store/transaction.hpp>

// Data that reaches every encoding. The kept store was made from it, so it never changes.
namespace store_sample {

using firn::decimal;
using firn::type;

/// Scatters numbers in the same way with every standard library.
inline std::uint64_t scattered(std::uint64_t i) {
  i = (i + 1) * 0x9E3779B97F4A7C15U;
  return (i ^ (i >> 29U)) * 0xBF58476D1CE4E5B9U >> 8U;
}

inline std::string sentence(std::uint64_t i, std::uint64_t words) {
  static const std::vector<std::string> all{"the", "parcel", "came", "late", "café", "über", "good", "would", "buy"};
  std::string text;
  for (std::uint64_t k = 0; k < words; ++k) text += all[scattered((i * 64) + k) % all.size()] + ' ';
  return text;
}

inline firn::nested object_with(std::int64_t number) {
  firn::detail::variant_builder builder;
  builder.begin_object();
  builder.key("n");
  builder.add(decimal{number});
  static_cast<void>(builder.end_object());
  return {std::string(builder.finish())};
}

struct table_data {
  firn::schema columns;
  firn::batch rows;
};

inline table_data every_type(std::size_t rows) {
  table_data data{{}, {rows}};
  const auto add = [&](std::string name, const type& of, const auto& make) {
    firn::column_builder builder(of);
    const bool has_nulls = data.columns.size() % 2 == 1;
    for (std::size_t i = 0; i < rows; ++i) {
      const auto random = static_cast<std::int64_t>(scattered(i));
      has_nulls&& i % 7 == 3 ? builder.append_null() : builder.append(make(static_cast<std::int64_t>(i), random));
    }
    data.columns.fields.push_back({std::move(name), of});
    data.rows.columns.push_back(builder.finish());
  };
  add("id", type::number(9), [](auto i, auto) { return decimal{i}; });
  add("price", type::number(6, 2), [](auto, auto r) { return decimal{((r % 2000) * 5) - 300, 2}; });
  add("huge", type::number(38, 1),
      [](auto, auto r) { return decimal{firn::int128{r} * r * (r % 2 == 0 ? 1 : -1), 1}; });
  add("paid", type::boolean(), [](auto, auto r) { return r % 3 == 0; });
  add("big", type::bigint(), [](auto, auto r) { return (r % 2 == 0 ? r : -r) * 127; });
  add("ratio", type::real(), [](auto i, auto r) { return static_cast<double>(r) / static_cast<double>(i - 1000); });
  add("short", type::real(), [](auto, auto r) { return static_cast<double>(r % 1000) / 100; });
  add("day", type::date(), [](auto, auto r) { return firn::date{static_cast<std::int32_t>(r % 20000)}; });
  add("noon", type::time(), [](auto, auto) { return firn::time_of_day{43'200'000'000'000}; });
  add("at", type::timestamp_ntz(), [](auto, auto r) { return firn::timestamp{r % 1'000'000'000 * 1'000'000}; });
  add("zoned", type::timestamp_tz(), [](auto i, auto r) {
    return firn::zoned_timestamp{{r >> 6U, static_cast<std::uint16_t>(r % 1000)},
                                 static_cast<std::int16_t>(i % 3 * -60)};
  });
  add("mode", type::text(), [](auto i, auto) { return sentence(static_cast<std::uint64_t>(i), 1); });
  add("remark", type::text(), [](auto i, auto) { return sentence(static_cast<std::uint64_t>(i), 9); });
  add("bytes", type::binary(), [](auto, auto r) { return firn::binary{std::to_string(r % 9999) + '\0'}; });
  add("extra", type::object(), [](auto i, auto) { return object_with(i); });
  add("code", type::text().named("CODE"), [](auto i, auto) { return std::to_string(i); });
  add("marks", type::markers(), [](auto, auto) { return std::string("NA"); });
  add("nothing", type::unknown(), [](auto, auto) { return firn::value(); });
  return data;
}

/// A checkpoint, and commits of each kind after it.
inline void fill(const firn::database& db, std::size_t rows) {
  const table_data data = every_type(rows);
  const firn::diagnostic rejected{
      .cause = "not a number", .file = "a.csv", .line = 3, .byte_offset = 17, .record = "x"};
  const auto load = [&](const std::string& file, const firn::batch& batch) {
    firn::detail::transaction change(db, "sample");
    change.commit({.columns = change.base() ? change.base()->schema() : data.columns,
                   .settings = firn::table_settings{true, 12, "additive"},
                   .rows = {{change.stage(batch), {}, 0}},
                   .loads = {{file,
                              "/in/" + file,
                              {1, 2},
                              99,
                              firn::load_status::partially_loaded,
                              batch.rows + 1,
                              batch.rows,
                              1,
                              {rejected}}},
                   .table_properties = {{"offset", file}},
                   .database_properties = {{"stage", "/in"}}});
  };
  load("a.csv", data.rows);
  const firn::table table = db.table("sample");
  table.rename_column("mode", "kind");
  table.compact();
  load("b.csv", every_type(5).rows);
  table.add_column({"later", type::array(), true, true, {}, 0, {{"", type::date()}}});
  table.drop_column("noon");
  db.create("gone", data.columns);
  db.drop("gone");
}

}  // namespace store_sample
