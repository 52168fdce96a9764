#include <doctest/doctest.h>

#include <limits>
#include <string>

#include <firn/write/jsonl.hpp>

#include "support/written_text.hpp"

namespace write_jsonl_test {

using firn::type;

TEST_CASE("every type has its JSON form, and every row every column") {
  const firn::schema columns{{{"b", type::boolean()},
                              {"n", type::number(38, 2)},
                              {"r", type::real()},
                              {"d", type::date()},
                              {"z", type::timestamp_tz()},
                              {"\"\n", type::text()},
                              {"x", type::binary()}}};
  const support::value_rows rows{{true, firn::decimal{firn::detail::power_of_ten(37) + 10, 2}, 0.1, firn::date{1},
                                  firn::zoned_timestamp{{250'000}, 120}, std::string("\x1b\\é"), firn::binary{"\xFF"}},
                                 {{}, {}, -std::numeric_limits<double>::infinity(), {}, {}, {}, {}}};
  CHECK(support::written_text<firn::jsonl_writer>(columns, rows) ==
        R"({"b":true,"n":100000000000000000000000000000000000.10,"r":0.1,"d":"1970-01-02",)"
        R"("z":"1970-01-01T02:00:00.25+02:00","\"\n":"\u001B\\é","x":"FF"})"
        "\n"
        R"({"b":null,"n":null,"r":"-inf","d":null,"z":null,"\"\n":null,"x":null})"
        "\n");
}

}  // namespace write_jsonl_test
