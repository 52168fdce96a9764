#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include <firn/firn.hpp>

#include "support/refusals.hpp"

namespace pipes_test {

using firn::testing::mentions;
using firn::testing::refusal;

struct event {
  BOOST_HANA_DEFINE_STRUCT(event, (std::int64_t, id), (std::string_view, text));
};

/// Its writing end stays open, so a read past what was sent would wait for ever.
class open_pipe {
 public:
  open_pipe() { REQUIRE(::pipe(ends_.data()) == 0); }
  open_pipe(const open_pipe&) = delete;
  open_pipe& operator=(const open_pipe&) = delete;
  ~open_pipe() {
    for (const int end : ends_) ::close(end);
  }

  [[nodiscard]] std::string path() const { return fmt::format("/dev/fd/{}", ends_[0]); }
  void send(std::string_view text) const { REQUIRE(::write(ends_[1], text.data(), text.size()) > 0); }

 private:
  std::array<int, 2> ends_{};
};

TEST_CASE("rows come from a pipe as its bytes do" * doctest::test_suite("threads")) {
  for (const bool json : {false, true}) {
    const open_pipe pipe;
    std::stop_source stop;
    pipe.send(json ? "{\"id\": 1, \"text\": \"a\"}\n{\"id\": 2, " : "id,text\n1,a\n2,\"b");
    auto rows = firn::read_rows<event>(pipe.path(), {}, {.threads = 3, .stop = stop.get_token()});
    auto at = rows.begin();
    CHECK((at->id == 1 && at->text == "a"));
    pipe.send(json ? "\"text\": \"b\\nc\"}\n" : "\nc\"\n");
    ++at;
    CHECK((at->id == 2 && at->text == "b\nc"));
    stop.request_stop();
    CHECK(mentions(refusal([&] { return ++at == rows.end(); }), "cancelled"));
  }
}

/// A header and then rows without end.
class endless_rows final : public firn::byte_stream {
 public:
  explicit endless_rows(std::size_t& sent) : sent_(&sent) {}

  std::size_t read(std::span<char> out) override {
    while (waiting_.size() < out.size()) waiting_ += std::to_string(next_++) + ',' + std::string(500, 't') + '\n';
    waiting_.erase(0, waiting_.copy(out.data(), out.size()));
    *sent_ += out.size();
    return out.size();
  }

 private:
  std::size_t* sent_;
  std::string waiting_ = "id,text\n";
  std::int64_t next_ = 0;
};

TEST_CASE("a stream is read only a little ahead, and is not kept" * doctest::test_suite("threads")) {
  std::size_t sent = 0;
  const firn::input from = firn::stream(std::make_unique<endless_rows>(sent));
  std::int64_t count = 0;
  for (const event& row : firn::read_rows<event>(from, {}, {.threads = 2, .block_size = 30'000})) {
    if (row.id != count) break;
    if (++count == 4000) break;
  }
  CHECK((count == 4000 && sent < 2'500'000));
  CHECK(mentions(refusal([&] { return firn::infer(from); }), "has been read already"));
}

TEST_CASE("convert streams to a function when all types are declared") {
  std::size_t sent = 0;
  const firn::options opts{.columns = {{.name = "ID", .type = firn::type::number(9)}}, .selected_columns = {"id"}};
  const auto first_batch = [](const firn::schema& columns, const firn::batch& rows) {
    CHECK(to_string(columns) == "id  NUMBER(9,0)\n");
    CHECK((rows.columns.size() == 1 && rows.columns[0].values<std::int64_t>()[1] == 1));
    return false;
  };
  const firn::profile found =
      firn::convert(firn::stream(std::make_unique<endless_rows>(sent)), first_batch, opts, {.threads = 1});
  CHECK((found.rows() > 1 && found.columns().at(0).values == found.rows()));

  std::size_t rows_seen = 0;
  const auto count = [&](const firn::batch& rows) { rows_seen += rows.rows; };
  const firn::input mixed = firn::bytes("id,text\n1,a\n2,b\n");
  CHECK(firn::convert(mixed, count, {.columns = opts.columns}).schema().size() == 2);
  CHECK(rows_seen == 2);
}

}  // namespace pipes_test
