#include <doctest/doctest.h>

#include <algorithm>
#include <memory>
#include <string>

#include <firn/write/text_table.hpp>

#include "support/written_text.hpp"

namespace text_table_test {

using firn::type;
using namespace std::string_literals;

const firn::schema columns{{{"name", type::text()}, {"n", type::bigint()}}};

TEST_CASE("columns align by the places that characters take") {
  const support::value_rows rows{{"日本語"s, std::int64_t{5}}, {"e\u0301"s, {}}, {"NULL"s, std::int64_t{-12}}};
  CHECK(support::written_text<firn::text_table_writer>(columns, rows) ==
        "name         n\n"
        "TEXT    BIGINT\n"
        "------  ------\n"
        "日本語       5\n"
        "e\u0301         NULL\n"
        "\"NULL\"     -12\n");
}

TEST_CASE("control characters are escaped, and long cells cut only on request") {
  const support::value_rows rows{{"\x1b[2J\n"s, {}}, {"日本語日本語"s, {}}};
  const firn::text_table_style style{.max_cell_width = 10, .null_text = "", .show_types = false};
  CHECK(support::written_text<firn::text_table_writer>(columns, rows, style) ==
        "name       n\n---------  -\n\\x1B[2J\\n\n日本語日…\n");
  const std::string long_text(500, 'x');
  CHECK(support::written_text<firn::text_table_writer>(columns, {{long_text, {}}}).find(long_text) !=
        std::string::npos);
}

TEST_CASE("rows are passed on before the end") {
  std::string text;
  firn::text_table_writer writer(std::make_unique<support::string_sink>(text));
  writer.begin(columns);
  writer.write(support::batch_of(columns, support::value_rows(3000, {"a"s, std::int64_t{1}})));
  CHECK(std::count(text.begin(), text.end(), '\n') == 3003);
  writer.commit();
  CHECK(std::count(text.begin(), text.end(), '\n') == 3003);
}

}  // namespace text_table_test
