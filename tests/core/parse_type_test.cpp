#include <doctest/doctest.h>

#include <string>

#include <firn/core/parse_type.hpp>

namespace parse_type_test {

using firn::parse_type;
using firn::type;

TEST_CASE("every built-in type reads back from its name") {
  for (int k = 1; k <= static_cast<int>(firn::kind::variant); ++k) {
    const auto kind = static_cast<firn::kind>(k);
    const type t = kind == firn::kind::number ? type::number(38, 37) : type{kind};
    CHECK(parse_type(to_string(t)) == t);
  }
}

TEST_CASE("Snowflake's synonyms") {
  CHECK(parse_type("int") == type::number(38));
  CHECK(parse_type(" Decimal ( 4, 2 ) ") == type::number(4, 2));
  CHECK(parse_type("NUMERIC(9)") == type::number(9));
  CHECK(parse_type("double  precision") == type::real());
  CHECK(parse_type("VARCHAR(16777216)") == type::text());
  CHECK(parse_type("TIMESTAMP_NTZ(9)") == type::timestamp_ntz());
  CHECK(parse_type("timestamp with local time zone") == type::timestamp_tz());
  CHECK(parse_type("MAP(TEXT, ARRAY(INT))") == type::object());
}

TEST_CASE("structured types read back") {
  const std::string name = R"(OBJECT(id NUMBER(3,0), "a ""b""" ARRAY(OBJECT(at DATE))))";
  CHECK(type_name(firn::parse_structured_type(name)) == name);
}

TEST_CASE("what is no type is refused") {
  for (const char* wrong : {"", "NUMBER(39)", "NUMBER(0)", "NUMBER(2,3)", "NUMBER(4", "NUMBER(4,-1)", "DATE(3)",
                            "TEXT;", "NUMBER(99999999999)", "OBJECT(\"a TEXT)", "OBJECT()"}) {
    CHECK_THROWS_AS(parse_type(wrong), firn::error);
  }
  CHECK_THROWS_WITH(parse_type("integr"), "\"integr\" is not a type: its name is unknown; did you mean INTEGER?");
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "ARRAY(";
  CHECK_THROWS_AS(parse_type(deep), firn::error);
}

}  // namespace parse_type_test
