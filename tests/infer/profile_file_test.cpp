#include <doctest/doctest.h>

#include <cstdlib>
#include <string>

#include <firn/firn.hpp>
#include <firn/infer/profile_file.hpp>

namespace profile_file_test {

/// tests/infer/kept_v1.profile was saved from this.
firn::profile of_sample_files() {
  return firn::infer({firn::bytes("id;price;day;code\n1;1,5;01/02/2024;7\n2;NA;03/04/2024;x\n3;4;5;6;7\n", "a.csv"),
                      firn::bytes(R"({"ID": 1000, "tags": [{"at": "2024-01-31"}], "zip": "007"})", "b.json")},
                     {.columns = {{.name = "zip", .type = firn::type::number(5)}},
                      .infer_nested_types = true,
                      .on_error = firn::on_error::skip_row});
}

TEST_CASE("a saved profile reads back as it was") {
  const firn::profile found = of_sample_files();
  const firn::profile read = firn::read_profile(firn::bytes(firn::save_profile(found)));
  CHECK(read == found);
  CHECK(read.schema() == found.schema());
  CHECK(read.notes() == found.notes());
  CHECK(firn::parse_profile(firn::save_profile({})).schema().size() == 0);
}

TEST_CASE("a later file settles what a saved profile left open") {
  const firn::profile saved =
      firn::parse_profile(firn::save_profile(firn::infer(firn::bytes("day\n01/02/2024\n", "a"))));
  CHECK(saved.schema()[0].type == firn::type::text());
  CHECK(merge(saved, firn::infer(firn::bytes("day\n13/02/2024\n", "b"))).schema()[0].type == firn::type::date());
}

firn::input kept_file(const std::string& name) {
  const char* root = std::getenv("FIRN_SOURCE_DIR");
  return firn::list_files(std::string(root != nullptr ? root : ".") + "/tests/infer/" + name).at(0);
}

TEST_CASE("the kept profile of version 1 still reads") {
  REQUIRE(firn::is_saved_profile(kept_file("kept_v1.profile")));
  const firn::profile kept = firn::read_profile(kept_file("kept_v1.profile"));
  CHECK(to_string(kept.schema()) ==
        "id     NUMBER(4,0)\nprice  NUMBER(2,1)\nday    TEXT\ncode   TEXT\ntags   ARRAY(OBJECT(at DATE))\nzip    "
        "NUMBER(5,0)\n");
  CHECK(kept.columns()[1].markers == 1);
  CHECK(kept.columns()[3].forced_by == firn::witness{"x", "a.csv", 3, firn::type::text()});
  CHECK(kept.errors().at(0).record == "3;4;5;6;7");
}

TEST_CASE("a profile of version 2 keeps its doubts") {
  const firn::profile kept = firn::read_profile(kept_file("kept_v2.profile"));
  CHECK(to_string(kept.schema()) == "price   TEXT\nprefix  TEXT\n");
  const firn::profile settled = firn::merge(kept, firn::infer(firn::bytes("price\tprefix\n2,5\t-3\n", "z.tsv")));
  CHECK(to_string(settled.schema()) == "price   NUMBER(4,3)\nprefix  NUMBER(2,0)\n");
}

TEST_CASE("every cut and every changed byte is refused") {
  const std::string saved = firn::save_profile(of_sample_files());
  for (std::size_t at = 0; at < saved.size(); ++at) {
    std::string changed = saved;
    changed[at] = static_cast<char>(changed[at] ^ 1);
    CHECK_THROWS_AS(firn::parse_profile(changed), firn::error);
    CHECK_THROWS_AS(firn::parse_profile(saved.substr(0, at)), firn::error);
  }
}

TEST_CASE("a newer version is refused by name") {
  std::string saved = firn::save_profile({});
  saved[firn::detail::profile_signature.size()] = 3;
  CHECK_THROWS_WITH(firn::parse_profile(saved, "p"), doctest::Contains("p: the profile has format version 3"));
}

}  // namespace profile_file_test
