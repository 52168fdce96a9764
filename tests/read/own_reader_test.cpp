#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <firn/firn.hpp>
#include <firn/laws.hpp>

#include "support/refusals.hpp"

namespace own_reader_test {

using firn::testing::mentions;
using firn::testing::refusal;

/// Passes each line to `add`, and has the columns `a` and `b`.
struct lines {
  static constexpr std::string_view name = "LINES";
  void (*add)(firn::field_block&, std::string_view line);
  bool waits_for_line_ends = true;

  struct parser final : firn::record_parser {
    explicit parser(const lines& own)
        : record_parser({.names = {"a", "b"}}), add(own.add), waits(own.waits_for_line_ends) {}
    std::size_t parse(firn::field_block& block, bool at_end) const override {
      std::string_view rest = block.text();
      while (!rest.empty() && (at_end || !waits || rest.find('\n') != std::string_view::npos)) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        add(block, line);
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      }
      return block.text().size() - rest.size();
    }
    [[nodiscard]] std::size_t guess_record_start(std::string_view /*bytes*/) const override { return 0; }

    void (*add)(firn::field_block&, std::string_view);
    bool waits;
  };

  static firn::claim claims(const firn::opened_file& /*file*/) { return firn::claim::fallback; }
  [[nodiscard]] auto open(const firn::opened_file& /*file*/, const firn::options& /*opts*/,
                          const firn::context& /*ctx*/) const {
    return std::make_unique<parser>(*this);
  }
};

inline firn::dataset read_with(void (*add)(firn::field_block&, std::string_view)) {
  return firn::pipeline{firn::lattice::text{}, firn::readers{lines{add}}}.read(firn::bytes("one\ntwo\n"));
}

inline void add_shouted(firn::field_block& block, std::string_view line) {
  block.add(1, std::string(line) + std::string(40, '!'));
  block.end_record(line);
}

TEST_CASE("a reader's slips are errors, or harmless") {
  CHECK(*read_with(add_shouted).column<std::string>("b").begin() == "one" + std::string(40, '!'));
  const auto slip = [](auto add) { return refusal([&] { return read_with(add); }); };
  CHECK(mentions(slip([](firn::field_block& block, std::string_view line) { block.add(2, line); }), "column 2 of 2"));
  CHECK(mentions(slip([](firn::field_block& block, std::string_view) { block.add_copy(9, "x"); }), "column 9 of 2"));
  CHECK(mentions(slip([](firn::field_block& block, std::string_view line) { block.end_record(std::string(line)); }),
                 "no part of the block's text"));
  CHECK(mentions(slip([](firn::field_block& block, std::string_view line) { block.column_named(line); }),
                 "self_describing"));
}

struct short_batches final : firn::batch_reader {
  firn::schema columns{{{"a", firn::type::bigint()}}};

  [[nodiscard]] const firn::schema& schema() const override { return columns; }
  void read(std::size_t /*part*/, const std::function<void(firn::batch)>& deliver) override {
    deliver({1000, {firn::column(firn::type::bigint(), 1000, 0, {})}});
  }
};

TEST_CASE("a batch with too little in it is an error") {
  firn::input typed = firn::bytes("");
  typed.open_batches = [](const firn::options&) { return std::make_unique<short_batches>(); };
  CHECK(mentions(refusal([&] { return firn::read(typed); }), "a batch of the wrong shape"));
}

TEST_CASE("the laws of readers find one that depends on its blocks" * doctest::test_suite("threads")) {
  const firn::input sample = firn::bytes("one\ntwo\nthree\n");
  CHECK(firn::check_reader(lines{add_shouted}, sample).empty());
  CHECK(firn::check_reader(firn::csv{}, firn::bytes("a,b\n1,\"x\ny\"\n2\n3,\n")).empty());
  CHECK(firn::check_reader(firn::json{}, firn::bytes("{\"a\": 1}\n{\"a\": }\n{\"b\": [2]}\n")).empty());
  const auto broken = firn::check_reader(lines{add_shouted, false}, sample);
  REQUIRE(broken.size() == 1);
  CHECK(mentions(to_string(broken[0]), "with block_size 13 and 1 threads"));
  CHECK(firn::check_reader(lines{add_shouted}, firn::bytes("")).at(0).law == "the sample has a row");
}

}  // namespace own_reader_test
