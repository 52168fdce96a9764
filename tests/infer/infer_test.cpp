#include <doctest/doctest.h>

#include <sstream>
#include <stop_token>
#include <string>

#include "support/loaded.hpp"

namespace infer_test {

using namespace firn;
using namespace firn::testing;

inline std::string read_text(std::string_view text, const std::vector<std::string_view>& settings = {}) {
  return table_text(read(bytes(text), with(settings)));
}
inline std::string notes_on(const source& from) { return lines_of(infer(from).notes()); }

TEST_CASE("dates that read both ways are settled by the option, then other columns, then other files") {
  const input open = bytes("d,n\n01/02/2024,1\n", "a");
  CHECK(table_text(read(open)) == "d TEXT, n NUMBER(1,0): 01/02/2024|1;");
  CHECK(mentions(notes_on(open), "DATE_FORMAT"));
  CHECK(rows_text(read(open, with({"DATE_FORMAT=MM/DD/YYYY"}))) == "2024-01-02|1;");
  CHECK(rows_text(read(open, with({"DATE_FORMAT.d=DD/MM/YYYY"}))) == "2024-02-01|1;");
  CHECK(infer(open, with({"DATE_FORMAT=MM/DD/YYYY"})).notes().empty());
  CHECK(read_text("a,b\n01/02/2024,13/02/2024\n") == "a DATE, b DATE: 2024-02-01|2024-02-13;");
  CHECK(read_text("a,b,c\n01/02/2024,13/02/2024,02/13/2024\n") ==
        "a TEXT, b DATE, c DATE: 01/02/2024|2024-02-13|2024-02-13;");
  const input month_first = bytes("d\n02/13/2024\n", "b");
  CHECK(rows_text(read({open, month_first})) == "2024-01-02|1;2024-02-13|NULL;");
  CHECK(rows_text(read({month_first, bytes("d\n14/02/2024\n", "c")})) == "2024-02-13;2024-02-14;");
}

TEST_CASE("a given date format is never second-guessed") {
  CHECK(read_text("d\n2024-02-01\n2024-01-13\n", {"DATE_FORMAT=YYYY-DD-MM"}) == "d TEXT: 2024-02-01;2024-01-13;");
  CHECK(read_text("d\n01/02/2024 10:00\n", {"DATE_FORMAT=DD/MM/YYYY"}) == "d TIMESTAMP_NTZ: 2024-02-01T10:00:00;");
  CHECK(read_text("d,n\n20240331,20241399\n", {"DATE_FORMAT=YYYYMMDD"}) ==
        "d DATE, n NUMBER(8,0): 2024-03-31|20241399;");
  CHECK(read_text("d\n31.12.69\n", {"DATE_FORMAT=DD.MM.YY"}) == "d DATE: 2069-12-31;");
}

TEST_CASE("numbers that read both ways") {
  CHECK(read_text("a,b\n1.234,x\n") == "a NUMBER(4,3), b TEXT: 1.234|x;");
  CHECK(notes_on(bytes("a,b\n1.234,x\n")).empty());
  CHECK(read_text("a,b\n\"1,234\",x\n") == "a NUMBER(4,0), b TEXT: 1234|x;");
  CHECK(read_text("a;b\n1,234;x\n") == "a NUMBER(4,3), b TEXT: 1.234|x;");
  CHECK(read_text("a;b\n1.234;x\n") == "a TEXT, b TEXT: 1.234|x;");
  CHECK(read_text("a;b\n1.234;2,5\n") == "a NUMBER(4,0), b NUMBER(2,1): 1234|2.5;");
  for (const std::string_view text : {"a,b\n\"1,234\",x\n", "a;b\n1,234;x\n", "a;b\n1.234;x\n"}) {
    CHECK(mentions(notes_on(bytes(text)), "DECIMAL_SEPARATOR"));
  }
  CHECK(read_text("a;b\n1.234;x\n", {"DECIMAL_SEPARATOR=,"}) == "a NUMBER(4,0), b TEXT: 1234|x;");
  CHECK(rows_text(read({bytes("{\"a\":1.5}", "j"), bytes("a;b\n1,234;x\n", "k")})) == "1.500|NULL;1.234|x;");
}

TEST_CASE("one note names the REAL columns with more digits than a double promises") {
  const std::string notes =
      notes_on(bytes("a,b,c\n1e5,1e5,1e5\n0.1234567890123456,0.123456789012345,1.234567890123456e9\n"));
  CHECK(mentions(notes, "over 15 significant digits in a, c;"));
}

TEST_CASE("a column that nearly had a type names the option that helps") {
  const auto option_for = [](std::string_view values) {
    const std::vector<diagnostic> notes =
        infer(bytes(fmt::format("v\n{}\n", values)), with({"FIELD_DELIMITER=|"})).notes();
    return notes.empty() ? "" : notes.front().option;
  };
  CHECK(option_for("31/03/24") == "DATE_FORMAT");
  CHECK(option_for("13/01/2024\n01/13/2024") == "DATE_FORMAT");
  CHECK(option_for("1.5\n2,5") == "DECIMAL_SEPARATOR");
  CHECK(option_for("1.5\nunknown") == "NULL_IF");
  CHECK(option_for("1.2.10").empty());
}

TEST_CASE("missing values") {
  CHECK(read_text("a,b,c,d\n1,x,NA,\nNA,NA,-,\\N\n") ==
        "a NUMBER(1,0), b TEXT, c TEXT, d TEXT: 1|x|NA|NULL;NULL|NA|-|NULL;");
  CHECK(read_text("a,b\n-999,1\n5,-999\n", {"NULL_IF=-999"}) == "a NUMBER(1,0), b NUMBER(1,0): NULL|1;5|NULL;");
  CHECK(read_text("a,b\n1,\n2,x\n", {"EMPTY_FIELD_AS_NULL=false"}) == "a NUMBER(1,0), b TEXT: 1|;2|x;");
  CHECK(read_text("a,b\nja,1\nNEIN,2\n", {"TRUE_VALUES=ja", "FALSE_VALUES=nein"}) ==
        "a BOOLEAN, b NUMBER(1,0): true|1;false|2;");
  CHECK(read_text("{\"a\":\"NA\"}\n{\"a\":\"2024-01-01\"}\n") == "a TEXT: NA;2024-01-01;");
}

TEST_CASE("a profile knows what forced each type") {
  const profile found = infer(bytes("note,n\n\"a\nb\",1\nx,NA\ny,22.5\nz,\nw,oops\n", "f.csv"));
  const column_profile n = found.columns()[1];
  CHECK(n.forced_by == witness{"oops", "f.csv", 7, type::text()});
  CHECK(n.earlier == witness{"22.5", "f.csv", 5, type::number(3, 1)});
  CHECK(n.nulls == 1);
  CHECK(n.expression == "$2::TEXT");
  CHECK(mentions(lines_of(found.notes()), "f.csv:7: column \"n\": it is TEXT because of 'oops'"));
  CHECK(infer(bytes("n,x\n1,a\nNA,b\n")).columns()[0].markers == 1);
}

TEST_CASE("a declared type takes what a cast takes, and never rounds") {
  options opts{.columns = {{.name = "a", .type = type::number(5, 1)}, {.name = "B", .type = type::boolean()}}};
  CHECK(table_text(read(bytes("a,b\n007,yes\n1.50,0\nNA,\n"), opts)) ==
        "a NUMBER(5,1), b BOOLEAN: 7.0|true;1.5|false;NULL|NULL;");
  CHECK(rows_text(read(bytes("{\"a\":\"12\",\"b\":true}"), opts)) == "12.0|true;");
  for (const std::string_view text : {"a,b\n1.25,y\n", "a,b\n1.234,y\n", "a,b\n12345,y\n"}) {
    const diagnostic problem = thrown_by([&] { return infer(bytes(text), opts); });
    CHECK(problem.line == 2);
    CHECK(problem.column == "a");
  }
  opts.columns[0].name = "typo";
  CHECK(thrown_by([&] { return infer(bytes("a,b\n1,y\n"), opts); }).fault == fault::usage);
}

TEST_CASE("names") {
  CHECK(columns_text(infer(bytes("a,,a,a_2,A\nv,w,x,y,z\n")).schema()) ==
        "a TEXT, c2 TEXT, a_3 TEXT, a_2 TEXT, A TEXT");
  CHECK(columns_text(infer(bytes("é,b\n1,x\n"), with({"IGNORE_CASE=true"})).schema()) == "É NUMBER(1,0), B TEXT");
}

TEST_CASE("matching policies") {
  const source files{bytes("Order ID,qty\n1,2\n", "a"), bytes("order_id,QTY\n3,4\n", "b")};
  CHECK(rows_text(read(files)) == "1|2|NULL;NULL|4|3;");
  CHECK(rows_text(pipeline{matching::exact{}}.read(files)) == "1|2|NULL|NULL;NULL|NULL|3|4;");
  CHECK(rows_text(read(files, with({"MATCHING=normalized"}))) == "1|2;3|4;");
  CHECK(rows_text(read(files, with({"MATCHING=by_position"}))) == "1|2;3|4;");
  CHECK(table_text(pipeline{matching::aliased{{"order id", "order_id"}}}.read(files)) ==
        "order_id NUMBER(1,0), qty NUMBER(1,0): 1|2;3|4;");
}

TEST_CASE("sampling reads what it says, and a load still checks every value") {
  std::string text = "n,word\n";
  for (int i = 0; i < 5000; ++i) text += "1,abc\n";
  text += "2.5,abc\n";
  const auto sampled = [&](const sampling::dynamic& policy, const context& ctx = {}) {
    const profile found = pipeline{policy}.infer(bytes(text), {}, ctx);
    CHECK(found.bytes() == text.size());
    return fmt::format("{} {} {}", found.schema()[0].type, found.rows(), found.sampled());
  };
  CHECK(sampled(sampling::dynamic(sampling::head{100})) == "NUMBER(1,0) 100 true");
  CHECK(sampled(sampling::dynamic(sampling::head{5001})) == "NUMBER(2,1) 5001 false");
  CHECK(sampled(sampling::dynamic(sampling::spread{400, 4})).starts_with("NUMBER(2,1) 3"));
  CHECK(sampled(sampling::dynamic(sampling::spread{9000})) == "NUMBER(2,1) 5001 false");
  CHECK(sampled(sampling::dynamic(sampling::reservoir{10})) == "NUMBER(1,0) 10 true");
  CHECK(sampled(sampling::dynamic(sampling::reservoir{9000})) == "NUMBER(2,1) 5001 false");
  for (unsigned seed = 0; seed < 4; ++seed) {
    CHECK(sampled(sampling::dynamic(sampling::reservoir{2500, seed}), {.threads = 1}) ==
          sampled(sampling::dynamic(sampling::reservoir{2500, seed}), {.threads = 4, .block_size = 500}));
  }
  constexpr pipeline quick{sampling::head{100}, lattice::machine{}};
  CHECK(quick.infer(bytes(text)).bytes_read() == 607);
  CHECK(mentions(to_string(quick.infer(bytes(text))), "a guess from 100 sampled rows"));
  CHECK(quick.read(bytes(text)).schema()[0].type == type::real());
}

TEST_CASE("streams and pushed bytes, also where a late value makes firn read them twice") {
  std::string text = "n\n";
  for (int i = 0; i < 200; ++i) text += "1.0\n";
  text += "x\n";
  const std::string expected = table_text(read(bytes(text)));
  CHECK(expected.starts_with("n TEXT: 1.0;"));
  std::istringstream in(text);
  CHECK(table_text(read(stream(in), {}, {.block_size = 64})) == expected);
  feeder pushed;
  for (const char c : text) pushed.feed({&c, 1});
  CHECK(table_text(read(pushed.finish(), {}, {.block_size = 64})) == expected);
}

TEST_CASE("a file is read once unless a late value outdates earlier blocks") {
  const auto times_opened = [](std::string_view text) {
    int count = 0;
    input file = bytes(text);
    file.open = [&count, open = file.open] {
      ++count;
      return open();
    };
    static_cast<void>(read(file, {}, {.threads = 1, .block_size = 1}));
    return count;
  };
  CHECK(times_opened("{\"a\":1.5,\"b\":null}\n{\"a\":22.25,\"b\":{}}\n") == 1);
  CHECK(times_opened("a,b\n1,2024-01-01\n2.5,2024-01-01 10:00\n") == 1);
  CHECK(times_opened("a,b\n1,x\n2,x\n3,x\noops,y\n") == 2);
}

TEST_CASE("bad input names its place and the way out") {
  const diagnostic bad_byte = thrown_by([] { return infer(bytes("a,b\n1,x\n2,caf\xE9\n", "f.csv")); });
  CHECK(std::tuple(bad_byte.file, bad_byte.line, bad_byte.column, bad_byte.byte_offset, bad_byte.option) ==
        std::tuple("f.csv", 3, "b", 13, "ENCODING"));
  CHECK(thrown_by([] { return infer("no/such/file.csv"); }).file == "no/such/file.csv");
  CHECK(thrown_by([] { return infer(bytes("a\n1\n"), with({"TYPE=PARQUET"})); }).fault == fault::usage);
  const std::string unclosed = "a,b\n1,x\n2,\"" + std::string(200'000, 'y');
  const diagnostic too_long = thrown_by([&] {
    return infer(bytes(unclosed), {.field_optionally_enclosed_by = "\"", .max_record_size = 100'000},
                 {.block_size = 1000});
  });
  CHECK(std::tuple(too_long.line, too_long.option) == std::tuple(3, "MAX_RECORD_SIZE"));
  CHECK(thrown_by([] { return read(bytes("{\"a\":1}{\"b\":1}{\"c\":1}"), with({"MAX_COLUMNS=2"})); }).option ==
        "MAX_COLUMNS");
}

TEST_CASE("the host hears of progress and can cancel") {
  const std::string text = "a,b\n" + std::string(1000, '1') + ",x\n" + std::string(1000, '2') + ",y\n";
  progress last;
  static_cast<void>(infer(bytes(text), {}, {.on_progress = [&](const progress& now) { last = now; }}));
  CHECK(last.bytes_total == text.size());
  CHECK(last.bytes_done > 2000);
  std::stop_source stop;
  stop.request_stop();
  CHECK(thrown_by([&] { return read(bytes(text), with({"ON_ERROR=CONTINUE"}), {.stop = stop.get_token()}); }).fault ==
        fault::cancelled);
}

}  // namespace infer_test
