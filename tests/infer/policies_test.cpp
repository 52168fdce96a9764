#include <doctest/doctest.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/loaded.hpp"

namespace policies_test {

using namespace firn;
using namespace firn::testing;

inline std::atomic<int> kernel_reads{0};

/// `$4` and `$4.25`, with as many decimals as the column has.
struct dollars {
  using state = int;
  static bool observe(int& scale, std::string_view text, const rule_options& /*opts*/) {
    const auto amount = text.starts_with('$') ? parse_decimal(text.substr(1)) : std::nullopt;
    if (amount) scale = std::max(scale, amount->scale);
    return amount.has_value();
  }
  static candidate_list candidates(int scale) { return {{type::number(9 + scale, scale).named("USD")}}; }
  static decimal convert(std::string_view text) { return *parse_decimal(text.substr(1)); }
};

/// The same, with a kernel for one digit of whole dollars.
struct quick_dollars : dollars {
  struct kernel {
    using stored = std::int64_t;
    std::int64_t unit;
    bool read(padded_text text, std::int64_t& item) const {
      ++kernel_reads;
      item = (text.back() - '0') * unit;
      return text.size() == 2 && text[0] == '$' && text[1] >= '0' && text[1] <= '9';
    }
  };
  static std::optional<kernel> fast(int scale, const rule_options& /*opts*/) {
    return scale <= 2 ? std::optional(kernel{scale == 0 ? 1 : (scale == 1 ? 10 : 100)}) : std::nullopt;
  }
};

struct octet_pair {
  static constexpr firn::type type = firn::type::number(5).named("PAIR");
  static bool accepts(std::string_view text) { return text.size() == 3 && text[1] == ':'; }
  static int convert(std::string_view text) { return ((text[0] - '0') * 256) + text[2] - '0'; }
};

/// Any text with a quote in it, which a kernel sees doubled.
struct inches {
  static constexpr firn::type type = firn::type::text().named("INCHES");
  static bool accepts(std::string_view text) { return text.ends_with('"'); }
  struct kernel {
    using stored = std::string_view;
    static bool read(padded_text text, std::string_view& item) { return accepts(item = text); }
  };
};

struct shouted {
  static constexpr firn::type type = firn::type::text().named("SHOUT");
  static bool accepts(std::string_view text) { return text.starts_with('!'); }
  static std::string convert(std::string_view text) { return std::string(100, '!').append(text); }
};

template <class... Rules>
constexpr pipeline<lattice::extend<lattice::lossless, Rules...>> with_rules{{}};

TEST_CASE("a user's kernel runs, and what it leaves goes to the rule") {
  std::string text = "v\n";
  std::string wanted;
  for (int i = 0; i < 300; ++i) {
    text += i == 150 ? "$4.25\n" : (i == 200 ? "NA\n" : "$7\n");
    wanted += i == 150 ? "4.25;" : (i == 200 ? "NULL;" : "7.00;");
  }
  for (const std::size_t block_size : {0, 64}) {
    kernel_reads = 0;
    CHECK(rows_text(with_rules<quick_dollars>.read(bytes(text), {}, {.block_size = block_size})) == wanted);
    CHECK((kernel_reads >= 250) == detail::has_simd());
    CHECK(rows_text(with_rules<dollars>.read(bytes(text), {}, {.block_size = block_size})) == wanted);
  }
  text_sink sink;
  with_rules<quick_dollars>.convert(bytes(text), sink);
  CHECK(sink.text == "v USD: " + wanted);

  const auto db = database::in_memory();
  with_rules<quick_dollars>.load(db, "t", bytes("v\n$1.125\n"));
  with_rules<quick_dollars>.load(db, "t", bytes("v\n$1\n$2\n$3\n"));
  CHECK(rows_text(db.table("t").snapshot()) == "1.125;1.000;2.000;3.000;");
}

TEST_CASE("kernels for text see no doubled quote as a value, and may make longer texts") {
  CHECK(table_text(with_rules<inches>.read(bytes("v,n\n\"1\"\"\",1\n\"2\"\"\",2\n\"3\"\"\",3\n"))) ==
        "v INCHES, n NUMBER(1,0): 1\"|1;2\"|2;3\"|3;");
  const std::string long_one = std::string(101, '!') + "a;";
  CHECK(rows_text(with_rules<shouted>.read(bytes("v\n!a\n!a\n!a\n"))) == long_one + long_one + long_one);
}

TEST_CASE("a declared type starts from the rule that gives it") {
  const options pair{.columns = {{.name = "v", .type = octet_pair::type}}};
  CHECK(table_text(with_rules<octet_pair>.read(bytes("v\n1:2\n0:7\n"), pair)) == "v PAIR: 258;7;");
  CHECK(thrown_by([&] { return with_rules<octet_pair>.read(bytes("v\n1:2\n-7\n"), pair); }).value == "-7");
  CHECK(rows_text(read(bytes("v\n258\n"), pair)) == "258;");

  const options cents{.columns = {{.name = "v", .type = type::number(9, 2).named("USD")}}};
  CHECK(rows_text(with_rules<quick_dollars>.read(bytes("v\n$4\n$5\n$4.5\n"), cents)) == "4.00;5.00;4.50;");
  CHECK(thrown_by([&] { return with_rules<dollars>.read(bytes("v\n$4.125\n"), cents); }).value == "$4.125");
}

TEST_CASE("a user's type that widens says so, and a policy can refuse it") {
  const auto db = database::in_memory();
  with_rules<dollars>.load(db, "t", bytes("v\n$4\n"));
  CHECK(thrown_by([&] {
          return with_rules<dollars>.load(db, "t", bytes("v\n$4.25\n"), {.evolution = "additive"});
        }).value == "$4.25");
  CHECK(lines_of(with_rules<dollars>.load(db, "t", bytes("v\n$4.25\n", "b")).changes) ==
        "widen v from USD as NUMBER(9,0) to USD as NUMBER(11,2) (b)\n");
}

TEST_CASE("strings in nested values go through the lattice") {
  const input file = bytes(R"({"o": {"price": "$4", "day": "2024-03-31", "n": 5}})");
  const options nested{.infer_nested_types = true};
  CHECK(columns_text(with_rules<dollars>.infer(file, nested).schema()) ==
        "o OBJECT(price USD, day DATE, n NUMBER(1,0))");
  CHECK(columns_text(pipeline{lattice::machine{}}.infer(file, nested).schema()) ==
        "o OBJECT(price TEXT, day DATE, n BIGINT)");
  CHECK(columns_text(pipeline{lattice::text{}}.infer(file, nested).schema()) ==
        "o OBJECT(price TEXT, day TEXT, n TEXT)");
}

TEST_CASE("an option may tune a named policy, but not choose another") {
  const input file = bytes("n\n1\n2.5\n");
  const auto option_refused = [&](const auto& named, const std::vector<std::string_view>& settings) {
    const diagnostic problem = thrown_by([&] { return named.read(file, with(settings)); });
    return problem.fault == fault::usage ? problem.option : "";
  };
  CHECK(option_refused(pipeline{evolution::frozen{}}, {"EVOLUTION=widening"}) == "EVOLUTION");
  CHECK(option_refused(pipeline{sampling::all{}}, {"SAMPLING=head"}) == "SAMPLING");
  CHECK(option_refused(pipeline{sampling::all{}}, {"MAX_RECORDS_PER_FILE=1"}) == "MAX_RECORDS_PER_FILE");
  CHECK(option_refused(pipeline{matching::exact{}}, {"MATCHING=normalized"}) == "MATCHING");
  CHECK(option_refused(pipeline{matching::exact{}}, {"MATCH_BY_COLUMN_NAME=NONE"}) == "MATCH_BY_COLUMN_NAME");

  CHECK(pipeline{evolution::frozen{}}.read(file, with({"EVOLUTION=frozen"})).size() == 2);
  CHECK(pipeline{sampling::head{}}.infer(file, with({"MAX_RECORDS_PER_FILE=1"})).rows() == 1);
  CHECK(pipeline{sampling::dynamic()}.infer(file, with({"MAX_RECORDS_PER_FILE=1"})).rows() == 1);
  CHECK(pipeline{lattice::dynamic::named("machine")}.infer(file).schema()[0].type == type::real());
  CHECK(rows_text(pipeline{lattice::dynamic(lattice::of<dollars>{})}.read(bytes("v\n$1\n$2\n"))) == "1;2;");
  CHECK(mentions(refusal([] { return lattice::dynamic::named("lossy"); }), "lossless"));
}

TEST_CASE("a table's settings only narrow a named policy") {
  const auto changes = [](const auto& named, const table_settings& settings, std::string_view text) {
    const auto db = database::in_memory();
    load(db, "t", bytes("n\n1\n"));
    db.table("t").configure(settings);
    std::string done;
    const std::string refused = refusal([&] { return done = lines_of(named.load(db, "t", bytes(text, "b")).changes); });
    return refused.empty() ? done : "refused";
  };
  CHECK(changes(pipeline{evolution::frozen{}}, {.evolution = "widening"}, "n\n10\n") == "refused");
  CHECK(changes(pipeline{evolution::dynamic(evolution::frozen{})}, {.evolution = "widening"}, "n\n10\n") != "refused");
  CHECK(changes(pipeline{evolution::widening{}}, {.evolution = "additive"}, "n\n10\n") == "refused");
  CHECK(changes(pipeline{evolution::widening{}}, {.evolution = "additive"}, "n,m\n1,2\n") ==
        "add column m NUMBER(1,0) (b)\n");
  CHECK(changes(pipeline{evolution::widening{1}}, {.max_new_columns = 5}, "n,a,b\n1,2,3\n") == "refused");
  CHECK(changes(pipeline{evolution::widening{5}}, {.max_new_columns = 1}, "n,a,b\n1,2,3\n") == "refused");
  CHECK(changes(pipeline{evolution::frozen{}}, {.evolution = "rescue"}, "n\n10\n") == "refused");
}

struct no_secrets : evolution::widening {
  static bool allows(const schema_change& change) { return change.after.name != "password"; }
};

TEST_CASE("a veto holds for a new table, and a frozen policy still makes one") {
  const auto db = database::in_memory();
  const load_report first = pipeline{no_secrets{}}.load(db, "t", bytes("id,password\n1,hunter2\n"));
  CHECK(table_text(db.table("t").snapshot()) == "id NUMBER(1,0): 1;");
  CHECK(mentions(lines_of(first.notes), "left out password"));
  CHECK(table_text(pipeline{evolution::frozen{}}.read(bytes("id,password\n1,x\n"))) ==
        "id NUMBER(1,0), password TEXT: 1|x;");
}

}  // namespace policies_test
