#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/loaded.hpp"

// Values that read in two ways, what settles them, and the near misses that are plain numbers.
namespace doubts_test {

using namespace firn;
using namespace firn::testing;

/// A file with a column `v` of these cells, as they are given, and a column of text.
inline input file_of(char delimiter, const std::vector<std::string_view>& cells, std::string name = "a") {
  std::string text = fmt::format("v{}k\n", delimiter);
  for (const std::string_view cell : cells) text += fmt::format("{}{}x\n", cell, delimiter);
  return bytes(std::move(text), std::move(name));
}

/// `TYPE: 1 2 3` for the column `v`.
inline std::string column_v(const snapshot& rows) {
  std::string text = to_string(rows.schema()[0].type) + ":";
  for (const auto& item : rows.column<value>("v")) text += ' ' + to_string(item.value_or(value()));
  return text;
}

inline std::string read_v(char delimiter, const std::vector<std::string_view>& cells,
                          const std::vector<std::string_view>& settings = {}) {
  const std::string found = column_v(read(file_of(delimiter, cells), with(settings)));
  CHECK(found == column_v(read(file_of(delimiter, cells), with(settings), {.threads = 3, .block_size = 8})));
  CHECK(found == column_v(read(file_of(delimiter, cells), with(settings), {.simd = false})));
  return found;
}

inline bool names_the_separator(const source& from) {
  return mentions(lines_of(infer(from).notes()), "DECIMAL_SEPARATOR");
}

TEST_CASE("a mark before three digits is not guessed where the file gives no hint") {
  for (const char delimiter : {'\t', '|'}) {
    CHECK(read_v(delimiter, {"1,799", "2,049"}) == "TEXT: 1,799 2,049");
    CHECK(read_v(delimiter, {"870", "3.400"}) == "TEXT: 870 3.400");
    CHECK(names_the_separator(file_of(delimiter, {"1,799"})));
    CHECK(read_v(delimiter, {"870", "3,400"}) == "NUMBER(4,0): 870 3400");
    CHECK(read_v(delimiter, {"1.799", "2.049"}) == "NUMBER(4,3): 1.799 2.049");
  }
  CHECK(read_v(';', {"1.200", "1.300"}) == "TEXT: 1.200 1.300");
  CHECK(read_v(';', {"1,200", "15"}) == "NUMBER(5,3): 1.200 15.000");
  CHECK(read_v(',', {"\"1,200\""}) == "NUMBER(4,0): 1200");
  CHECK(read_v(',', {"870", "3.400"}) == "NUMBER(6,3): 870.000 3.400");
}

TEST_CASE("a value, an option, other columns, other files and the table each settle the mark") {
  CHECK(read_v('\t', {"1,799", "0,999"}) == "NUMBER(4,3): 1.799 0.999");
  CHECK(read_v(';', {"1.200"}, {"DECIMAL_SEPARATOR=,"}) == "NUMBER(4,0): 1200");
  CHECK(column_v(read(bytes("v;k\n1.200;2,5\n"))) == "NUMBER(4,0): 1200");
  CHECK(column_v(read({file_of(';', {"1.200"}), file_of(';', {"9.5"}, "b")})) == "NUMBER(4,3): 1.200 9.500");

  const auto db = database::in_memory();
  load(db, "settled", file_of(';', {"2,5"}));
  load(db, "settled", file_of(';', {"1.200"}));
  CHECK(column_v(db.table("settled").snapshot()) == "NUMBER(5,1): 2.5 1200.0");

  load(db, "open", file_of(';', {"7"}));
  const diagnostic refused = thrown_by([&] { return load(db, "open", file_of(';', {"8", "1.200"})); });
  CHECK(fmt::format("{} {} {}", refused.line, refused.value, refused.option) == "3 1.200 DECIMAL_SEPARATOR");
  CHECK(thrown_by([] { return read(file_of(';', {"1.200"}), with({"TYPE.v=NUMBER(9,3)"})); }).option ==
        "DECIMAL_SEPARATOR");
}

TEST_CASE("a load that proves an assumed mark wrong is refused") {
  const auto db = database::in_memory();
  load(db, "t", file_of(',', {"1.234", "2.500"}));
  load(db, "t", file_of(',', {"7"}));
  const input commas = file_of(',', {"\"1.234,50\"", "2.500"});
  CHECK(thrown_by([&] { return load(db, "t", commas); }).option == "DECIMAL_SEPARATOR");
  CHECK(db.table("t").snapshot().size() == 3);
  CHECK(load(db, "t", commas, with({"DECIMAL_SEPARATOR=,"})).rows_loaded() == 2);

  load(db, "confirmed", file_of(',', {"1.234"}));
  load(db, "confirmed", file_of(',', {"9.5"}));
  CHECK(load(db, "confirmed", commas).rows_loaded() == 2);

  load(db, "other_way", file_of(';', {"1,234"}));
  CHECK(thrown_by([&] { return load(db, "other_way", file_of(',', {"9.5"})); }).option == "DECIMAL_SEPARATOR");
}

TEST_CASE("two numbers with a comma between them are a list, unless the column shows a number") {
  CHECK(read_v(',', {"\"1,2\"", "3", "\"2,10\""}) == "TEXT: 1,2 3 2,10");
  CHECK(names_the_separator(file_of(',', {"\"1,2\""})));
  for (const std::string_view sign : {"-3", "\"-1,5\"", "\"0,5\"", "\"3,05\"", "\"1.200,5\""}) {
    CHECK(read_v(',', {"4", "4", "4", "4", "4", "4", sign, "\"1,2\""}).starts_with("NUMBER"));
  }
  CHECK(read_v(',', {"\"1,25\"", "\"12,50\""}) == "NUMBER(4,2): 1.25 12.50");
  CHECK(read_v(';', {"1,2"}) == "NUMBER(2,1): 1.2");
  CHECK(read_v(',', {"\"1,2\""}, {"DECIMAL_SEPARATOR=,"}) == "NUMBER(2,1): 1.2");
  CHECK(column_v(read({file_of(',', {"\"1,2\""}), file_of(',', {"\"0,5\""}, "b")})) == "NUMBER(2,1): 1.2 0.5");
  // A list says nothing of how the file's numbers are written.
  CHECK(rows_text(read(bytes("v,n\n\"1,2\",1.500\n"))) == "1,2|1.500;");
}

TEST_CASE("codes that have the form of numbers stay text") {
  CHECK(read_v(';', {"555 123 456", "912 400 771"}) == "TEXT: 555 123 456 912 400 771");
  CHECK(read_v(',', {"192.168.100.200", "10.255.255.254"}) == "TEXT: 192.168.100.200 10.255.255.254");
  CHECK(names_the_separator(file_of(';', {"555.123.456"})));
  CHECK(read_v(',', {"1E01", "12E4"}) == "TEXT: 1E01 12E4");
  CHECK(read_v(',', {"+47", "+1"}) == "TEXT: +47 +1");

  CHECK(read_v(';', {"555 123 456", "1 400 771"}) == "NUMBER(9,0): 555123456 1400771");
  CHECK(read_v(';', {"555 123 456,5"}) == "NUMBER(10,1): 555123456.5");
  CHECK(read_v(';', {"192.168.100.200", "10.256.255.254"}) == "NUMBER(12,0): 192168100200 10256255254");
  CHECK(read_v(';', {"555 123 456"}, {"DECIMAL_SEPARATOR=,"}) == "NUMBER(9,0): 555123456");
  CHECK(read_v(',', {"1E01", "1e-1"}) == "REAL: 10 0.1");
  CHECK(read_v(',', {"+47", "0"}) == "NUMBER(2,0): 47 0");
  CHECK(read_v(',', {"+1.5", "+2.5"}) == "NUMBER(2,1): 1.5 2.5");
  CHECK(column_v(read(bytes(R"({"v": 12E4})"))) == "REAL: 120000");

  const auto db = database::in_memory();
  load(db, "t", file_of(',', {"-1"}));
  load(db, "t", file_of(',', {"+47"}));
  CHECK(column_v(db.table("t").snapshot()) == "NUMBER(2,0): -1 47");
}

TEST_CASE("only an unquoted \\N is NULL, unless NULL_IF is given") {
  CHECK(read_v(',', {"\"\\N\"", "\\N", "a"}) == "TEXT: \\N NULL a");
  CHECK(read_v(',', {"\"\\N\"", "\"5\""}) == "NUMBER(1,0): NULL 5");
  CHECK(read_v(',', {"\"\\N\"", "a"}, {"NULL_IF=\\N"}) == "TEXT: NULL a");
  CHECK(read_v(',', {"\"x\"", "x"}, {"NULL_IF_QUOTED=false", "NULL_IF=x"}) == "TEXT: x NULL");
  CHECK(column_v(read(bytes(R"({"v": "\\N"})"))) == "TEXT: \\N");
  CHECK(read_v(',', {"1", "-999", "-998", "2", "3", "-999", "4"}, {"NULL_IF=-999"}) ==
        "NUMBER(3,0): 1 NULL -998 2 3 NULL 4");
}

TEST_CASE("spellings that have one meaning") {
  CHECK(read_v(';', {"\u22121,5", "2"}) == "NUMBER(2,1): -1.5 2.0");
  CHECK(read_v(';', {"1e\u22121"}) == "REAL: 0.1");
  CHECK(read_v(';', {"2024-12-31 24:00", "2025-01-01 05:06:07,25", "0000-00-00 00:00:00"}) ==
        "TIMESTAMP_NTZ: 2025-01-01T00:00:00 2025-01-01T05:06:07.25 NULL");
  CHECK(read_v(';', {"31.12.24 24:00"}, {"TIMESTAMP_FORMAT=DD.MM.YY HH24:MI"}) == "TIMESTAMP_NTZ: 2025-01-01T00:00:00");
  CHECK(read_v(';', {"2024-12-31 24:01"}) == "TEXT: 2024-12-31 24:01");
  CHECK(read_v(';', {"24:00"}) == "TEXT: 24:00");
}

TEST_CASE("a declared column takes epochs, amounts and JSON, and an inferred one does not") {
  CHECK(read_v(',', {"1735689600", "1735689600250", "1735689600000001", "1735689600000000001"},
               {"TYPE.v=TIMESTAMP_NTZ"}) ==
        "TIMESTAMP_NTZ: 2025-01-01T00:00:00 2025-01-01T00:00:00.25 2025-01-01T00:00:00.000001 "
        "2025-01-01T00:00:00.000000001");
  CHECK(read_v(',', {"1735689600"}, {"TYPE.v=TIMESTAMP_TZ"}) == "TIMESTAMP_TZ: 2025-01-01T00:00:00+00:00");
  CHECK(read_v(';', {"$1,840.00", "-$20", "($2.50)", "$(3)", "4.25-", "5"}, {"TYPE.v=NUMBER(9,2)"}) ==
        "NUMBER(9,2): 1840.00 -20.00 -2.50 -3.00 -4.25 5.00");
  CHECK(read_v(';', {"12,50 €", "1.200,00\u00A0€"}, {"TYPE.v=NUMBER(9,2)"}) == "NUMBER(9,2): 12.50 1200.00");
  CHECK(read_v('\t', {R"({"a":[1]})"}, {"TYPE.v=OBJECT"}) == R"(OBJECT: {"a":[1]})");
  CHECK(read_v(';', {"(5)", "$5"}) == "TEXT: (5) $5");

  const auto refused = [](std::string_view type, const std::vector<std::string_view>& cells) {
    return thrown_by([&] { return read(file_of(';', cells), with({type})); }).value;
  };
  CHECK(refused("TYPE.v=NUMBER(9,2)", {"$1", "€1"}) == "€1");
  CHECK(refused("TYPE.v=NUMBER(9,2)", {"(-1)"}) == "(-1)");
  CHECK(refused("TYPE.v=NUMBER(9,2)", {"15%"}) == "15%");
  CHECK(refused("TYPE.v=DATE", {"20240331"}) == "20240331");
  CHECK(refused("TYPE.v=DATE", {"1735689601"}) == "1735689601");
  CHECK(refused("TYPE.v=ARRAY", {"[1"}) == "[1");
}

TEST_CASE("notes tell of what is stored, but may not have been meant") {
  const auto notes = [](const input& file, const std::vector<std::string_view>& settings = {}) {
    return lines_of(infer(file, with(settings)).notes());
  };
  CHECK(mentions(notes(file_of(',', {"1.1", "1.9", "1.10"})), "1.1 and 1.10"));
  CHECK(notes(file_of(',', {"1.20", "1.9", "1.10"})).empty());

  const input built = file_of(';', {"17.05.58", "28.02.87"});
  CHECK(mentions(notes(built, {"DATE_FORMAT=DD.MM.YY"}), "TWO_DIGIT_CENTURY_START"));
  CHECK(notes(file_of(';', {"17.05.24"}), {"DATE_FORMAT=DD.MM.YY"}).empty());
  CHECK(column_v(read(built, with({"DATE_FORMAT=DD.MM.YY", "TWO_DIGIT_CENTURY_START=1930"}))) ==
        "DATE: 1958-05-17 1987-02-28");

  const auto db = database::in_memory();
  load(db, "long", file_of(',', {"12345678.123456789"}));
  CHECK(mentions(lines_of(load(db, "long", file_of(',', {"2e-06"})).notes), "significant digits"));
  load(db, "short", file_of(',', {"12345678", "0.123456789"}));
  CHECK(load(db, "short", file_of(',', {"2e-06"})).notes.empty());
}

TEST_CASE("a partition that is a part of a date may be padded") {
  const input file = bytes("v\n1\n", "month=01/event_hour=00/zip=02134/day_code=07/a.csv");
  CHECK(table_text(read(file, with({"PARTITIONS=hive"}))) ==
        "v NUMBER(1,0), month NUMBER(1,0), event_hour NUMBER(1,0), zip TEXT, day_code TEXT: 1|1|0|02134|07;");
  CHECK(rows_text(read(file, with({"PARTITIONS=hive", "TYPE.month=TEXT"}))) == "1|01|0|02134|07;");
}

}  // namespace doubts_test
