#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <firn/io/listing.hpp>
#include <firn/load/copy.hpp>

#include "store/support.hpp"
#include "support/loaded.hpp"

namespace copy_test {

using namespace firn;
using namespace firn::testing;

/// A table in memory that began with one file.
struct started_table {
  explicit started_table(std::string_view first, const std::vector<std::string_view>& settings = {}) {
    load(db, "t", bytes(first, "first"), with(settings));
  }
  explicit started_table(schema columns, table_settings settings = {}) {
    db.create("t", std::move(columns), std::move(settings));
  }

  load_report add(const source& from, const std::vector<std::string_view>& settings = {}) const {
    return copy_into(db.table("t"), from, with(settings));
  }
  load_report add_text(std::string_view text, const std::vector<std::string_view>& settings = {}) const {
    return add(bytes(text, "next"), settings);
  }
  [[nodiscard]] diagnostic refusal_of(std::string_view text, const std::vector<std::string_view>& settings = {}) const {
    const std::string before = shown();
    diagnostic problem = thrown_by([&] { return add_text(text, settings); });
    CHECK(shown() == before);
    return problem;
  }
  [[nodiscard]] std::string shown() const { return table_text(db.table("t").snapshot()); }

  database db = database::in_memory();
};

class files_folder {
 public:
  std::string write(const std::string& name, std::string_view content) const {
    const std::filesystem::path file = std::filesystem::path(path()) / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << content;
    return file.string();
  }
  [[nodiscard]] std::string path() const { return folder_.path(); }

 private:
  store_support::scratch_folder folder_;
};

TEST_CASE("widening follows the joins, short of TEXT") {
  const started_table t("n,d,u,m\n1,2024-01-01,,NA\n");
  const load_report report = t.add_text("N,d,u,m,new\n22.5,2024-01-02 08:00,true,7,x\n");
  CHECK(t.shown() ==
        "n NUMBER(3,1), d TIMESTAMP_NTZ, u BOOLEAN, m NUMBER(1,0), new TEXT: "
        "1.0|2024-01-01T00:00:00|NULL|NULL|NULL;22.5|2024-01-02T08:00:00|true|7|x;");
  CHECK(report.changes.size() == 5);
  CHECK(report.changes[0].file == "next");
  const diagnostic problem = t.refusal_of("n,other\n1e2,a\n007,b\n");
  CHECK(std::tuple(problem.line, problem.column, problem.value, problem.record) == std::tuple(3, "n", "007", "007,b"));
  CHECK(problem.reason == "the type comes from '22.5' at next:2");
  t.add_text("n,u\n1e2,\n");
  CHECK(t.shown().starts_with("n REAL"));
}

TEST_CASE("markers stay if their column becomes TEXT") {
  const started_table t("country,n\nNA,1\n");
  t.add_text("country,n\nZM,2\n");
  CHECK(t.shown() == "country TEXT, n NUMBER(1,0): NA|1;ZM|2;");
}

TEST_CASE("NUMBER becomes REAL only if REAL holds what is stored, and what other files bring") {
  CHECK(started_table("n,x\n9007199254740993,a\n").refusal_of("n,x\n1e2,b\n").value == "1e2");
  const started_table fits("n,x\n9007199254740992,a\n");
  fits.add_text("n,x\n1e2,b\n");
  CHECK(fits.shown() == "n REAL, x TEXT: 9007199254740992|a;100|b;");
  const started_table t("n,x\n1,a\n");
  const load_report report =
      t.add({bytes("n,x\n9007199254740993,b\n", "1"), bytes("n,x\n1e2,c\n5,d\n", "2")}, {"ON_ERROR=CONTINUE"});
  CHECK(t.shown() == "n NUMBER(16,0), x TEXT: 1|a;9007199254740993|b;5|d;");
  CHECK(report.errors.at(0).value == "1e2");
}

TEST_CASE("a refused row changes nothing, the schema included") {
  const started_table t("{\"a\":1,\"b\":1}");
  const load_report report =
      t.add_text("{\"a\":100.25,\"b\":\"x\",\"c\":1}\n{\"a\":20,\"b\":2}\n", {"ON_ERROR=CONTINUE"});
  CHECK(t.shown() == "a NUMBER(2,0), b NUMBER(1,0): 1|1;20|2;");
  CHECK(std::tuple(report.files[0].status, report.files[0].rows_parsed, report.files[0].rows_loaded) ==
        std::tuple(load_status::partially_loaded, 2, 1));
  CHECK(t.db.table("t").snapshot().loads()[1].errors.at(0).record == "{\"a\":100.25,\"b\":\"x\",\"c\":1}");
}

TEST_CASE("every form of ON_ERROR") {
  const source files{bytes("n,more\n10,a\nx,a\n30,a\ny,a\n", "bad"), bytes("n\n5\n", "good")};
  const auto loaded = [&](std::string_view rule) {
    const started_table t("n\n1\n");
    t.add(files, {rule});
    return t.shown();
  };
  const std::string without = "n NUMBER(1,0): 1;5;";
  const std::string partly = "n NUMBER(2,0), more TEXT: 1|NULL;10|a;30|a;5|NULL;";
  CHECK(loaded("ON_ERROR=SKIP_FILE") == without);
  CHECK(loaded("ON_ERROR=SKIP_FILE_2") == without);
  CHECK(loaded("ON_ERROR=SKIP_FILE_3") == partly);
  CHECK(loaded("ON_ERROR=SKIP_FILE_49%") == without);
  CHECK(loaded("ON_ERROR=SKIP_FILE_50%") == partly);
  CHECK(loaded("ON_ERROR=CONTINUE") == partly);
}

TEST_CASE("errors are kept up to a limit for the whole load, and all are counted") {
  const load_report report = started_table("n\n1\n").add({bytes("n\n2\nx\ny\nz\n", "a"), bytes("n\n3\nv\nw\n", "b")},
                                                         {"ON_ERROR=CONTINUE", "MAX_ERRORS_KEPT=2"});
  CHECK(std::tuple(report.files[0].errors.size(), report.files[0].errors_seen) == std::tuple(2, 3));
  CHECK(std::tuple(report.files[1].errors.size(), report.files[1].errors_seen) == std::tuple(1, 2));
}

TEST_CASE("the table's spelling settles later files, and dates are never guessed") {
  const started_table t("d,n\n13/02/2024,1\n");
  t.add_text("d,n\n01/02/2024,2\n");
  CHECK(t.shown() == "d DATE, n NUMBER(1,0): 2024-02-13|1;2024-02-01|2;");
  const started_table commas("a;n\nx;2,5\n");
  copy_into(commas.db.table("t"), bytes("a;n\nx;1.234\nx;1.234\nx;1.234\nx;1.234\n"), {},
            {.threads = 1, .block_size = 1});
  CHECK(rows_text(commas.db.table("t").snapshot()) == "x|2.5;x|1234.0;x|1234.0;x|1234.0;x|1234.0;");
  const started_table iso("d,n\n2024-01-01,1\n");
  CHECK(iso.refusal_of("d,n\n01/02/2024,2\n").option == "DATE_FORMAT");
  iso.add_text("d,n\n01/02/2024,200\n03/03/2024,3\n", {"ON_ERROR=CONTINUE"});
  CHECK(iso.shown() == "d DATE, n NUMBER(1,0): 2024-01-01|1;2024-03-03|3;");
}

TEST_CASE("additive, frozen and rescue") {
  const started_table additive("n\n1.5\n");
  additive.add_text("n,m\n2.50,x\n", {"EVOLUTION=additive"});
  CHECK(additive.shown() == "n NUMBER(2,1), m TEXT: 1.5|NULL;2.5|x;");
  CHECK(additive.refusal_of("n\n2.55\n", {"EVOLUTION=additive"}).value == "2.55");

  const started_table frozen(infer(bytes("a,b\n1,x\n")).schema(), {.evolves = false});
  CHECK(frozen.refusal_of("a\n1\n").option == "ERROR_ON_COLUMN_COUNT_MISMATCH");
  CHECK(mentions(lines_of(frozen.add_text("{\"a\":2,\"c\":3}").notes), "left out: c"));
  CHECK(frozen.refusal_of("{\"c\":3}").option == "MATCHING");

  const started_table rescue("a,b\n1,x\n");
  rescue.add_text("a,c\n22,\n3,z\n4,\n", {"EVOLUTION=rescue"});
  CHECK(rescue.shown() ==
        "a NUMBER(1,0), b TEXT, _rescued VARIANT: 1|x|NULL;NULL|NULL|{\"a\":\"22\"};3|NULL|{\"c\":\"z\"};4|NULL|NULL;");
}

struct no_secrets : evolution::widening {
  static bool allows(const schema_change& change) {
    return change.after.name != "password" && change.after.type.scale < 3;
  }
};

TEST_CASE("a user's policy can veto a change, and a callback hears of those that are made") {
  const started_table t("{\"a\":1}");
  std::vector<schema_change> heard;
  const load_report report = pipeline{no_secrets{}}.copy_into(
      t.db.table("t"), bytes("{\"a\":1.25,\"password\":\"x\",\"b\":1}\n{\"a\":1.255}"),
      {.on_error = on_error::skip_row}, {.on_change = [&](const schema_change& change) { heard.push_back(change); }});
  CHECK(t.shown() == "a NUMBER(3,2), b NUMBER(1,0): 1.00|NULL;1.25|1;");
  CHECK(heard == report.changes);
  CHECK(heard.size() == 2);
}

TEST_CASE("MAX_NEW_COLUMNS names the columns") {
  const diagnostic problem = started_table("a\n1\n").refusal_of("a,b,c\n1,2,3\n", {"MAX_NEW_COLUMNS=1"});
  CHECK(problem.option == "MAX_NEW_COLUMNS");
  CHECK(mentions(problem.cause, "b, c"));
}

TEST_CASE("NOT NULL is dropped where the policy allows, and kept otherwise") {
  const schema columns{
      {{.name = "a", .type = type::number(3), .nullable = false}, {.name = "b", .type = type::text()}}};
  const started_table t(columns);
  CHECK(t.add_text("a,b\n1,x\n").changes.empty());
  CHECK(t.add_text("a,b\nNA,y\n").changes.at(0).kind == change_kind::drop_not_null);
  const started_table strict(columns, {.evolves = false});
  CHECK(strict.refusal_of("a,b\n1,x\n,y\n").line == 3);
  strict.add_text("{\"b\":\"x\"}\n{\"a\":2}\n{\"a\":null}\n", {"ON_ERROR=CONTINUE"});
  CHECK(strict.shown() == "a NUMBER(3,0) NOT NULL, b TEXT: 2|NULL;");
}

TEST_CASE("by name, by position, with a column list and with a rename") {
  const started_table t("a,b\n1,x\n");
  CHECK(t.refusal_of("2,2\n3,3\n").option == "MATCHING");
  t.add_text("p,q\n2,y\n", {"MATCH_BY_COLUMN_NAME=NONE"});
  copy_into(t.db.table("t"), bytes("p,q,r\nz,3,9\n"), {.column_list = {"b", "a"}});
  copy_into(t.db.table("t"), bytes("old\n4\n"), {.columns = {{.name = "old", .rename_to = "a"}}});
  CHECK(t.shown() == "a NUMBER(1,0), b TEXT: 1|x;2|y;3|z;4|NULL;");
}

TEST_CASE("a key that differs in case yields to the exact one, whichever comes first") {
  const started_table t("{\"p\":1}");
  t.add_text("{\"P\":\"word\"}\n{\"p\":2}\n", {"ON_ERROR=CONTINUE"});
  CHECK(t.shown() == "p NUMBER(1,0), P TEXT: 1|NULL;NULL|word;2|NULL;");
}

TEST_CASE("load history") {
  const files_folder drop;
  const std::string file = drop.write("a.csv", "n\n1\n");
  const started_table t("n\n0\n");
  t.add(file);
  CHECK(t.add(drop.path()).files.at(0).status == load_status::skipped);
  t.add(file, {"FORCE=true"});
  CHECK(t.shown() == "n NUMBER(1,0): 0;1;1;");
  drop.write("a.csv", "n\n2\n");
  CHECK(thrown_by([&] { return t.add(file); }).option == "ON_CHANGED_FILE");
  t.add(file, {"ON_CHANGED_FILE=replace"});
  drop.write("a.csv", "n\n3\n");
  t.add(file, {"ON_CHANGED_FILE=append"});
  CHECK(t.shown() == "n NUMBER(1,0): 0;2;3;");
}

TEST_CASE("SIZE_LIMIT, PURGE and modes that store nothing") {
  const files_folder drop;
  const std::string a = drop.write("a.csv", "n\n10\nx\n");
  const std::string b = drop.write("b.csv", "n\n2\n");
  const started_table t("n\n0\n");
  const load_report dry = t.add(drop.path(), {"VALIDATION_MODE=RETURN_ERRORS", "PURGE=true"});
  CHECK(std::tuple(dry.errors.size(), dry.changes.size()) == std::tuple(1, 1));
  CHECK(rows_text(t.add(b, {"VALIDATION_MODE=RETURN_1_ROWS"}).preview.at(0)) == "2;");
  CHECK(t.shown() == "n NUMBER(1,0): 0;");
  t.add(drop.path(), {"SIZE_LIMIT=1", "ON_ERROR=SKIP_FILE", "PURGE=true"});
  CHECK(t.db.table("t").snapshot().loads().size() == 2);
  t.add(drop.path(), {"ON_ERROR=SKIP_FILE", "PURGE=true"});
  CHECK(std::tuple(std::filesystem::exists(a), std::filesystem::exists(b)) == std::tuple(true, false));
}

TEST_CASE("any change to a listed file fails its next read") {
  namespace fs = std::filesystem;
  const files_folder drop;
  const auto cause_after = [&](void (*change)(const std::string&)) {
    const std::string path = drop.write("a.csv", "n\n1\n");
    fs::last_write_time(path, fs::file_time_type());
    const input file = list_files(path).at(0);
    const auto opened = file.open();
    change(path);
    std::string text(2, '\0');
    CHECK(thrown_by([&] { return file.open(); }).fault == fault::system);
    return thrown_by([&] { return opened->read_at(0, text); }).cause;
  };
  const std::string changed = "the file changed while it was being read";
  CHECK(cause_after([](const std::string& path) { std::ofstream(path, std::ios::app) << "2"; }) == changed);
  CHECK(cause_after([](const std::string& path) { std::ofstream(path) << "n\n2\n"; }) == changed);
}

TEST_CASE("a file that is swapped between its load and its purge stays") {
  const files_folder drop;
  const std::string path = drop.write("a.csv", "n\n1\n");
  const started_table t("n\n0\n");
  const auto swap = [&](detail::commit_request&) {
    const std::string other = drop.write(".b", "n\n2\n");
    std::filesystem::last_write_time(other, std::filesystem::last_write_time(path));
    std::filesystem::rename(other, path);
  };
  const load_report done = detail::copy_files(detail::default_policies(), store_of(t.db), "t", false, drop.path(),
                                              {.purge = true}, {}, {.before_commit = swap});
  CHECK(done.notes.at(0).reason == "the file changed while it was being read");
  CHECK(rows_text(*read(path).batches().begin()) == "2;");
}

TEST_CASE("a snapshot from before a move keeps its own history") {
  const files_folder drop;
  const started_table t("n\n0\n");
  const std::string old_path = t.add(drop.write("a.csv", "n\n1\n")).files.at(0).identity;
  const snapshot before = t.db.table("t").snapshot();
  std::filesystem::rename(old_path, drop.path() + "/b.csv");
  const load_record moved = t.add(drop.path()).files.at(0);
  const snapshot after = t.db.table("t").snapshot();
  CHECK(std::tuple(moved.status, moved.moved_from) == std::tuple(load_status::skipped, old_path));
  CHECK(detail::last_load(after, old_path) == nullptr);
  CHECK(detail::last_load(after, moved.identity)->rows_loaded == 1);
  CHECK(detail::last_load(before, old_path)->rows_loaded == 1);
  CHECK(detail::last_load(before, moved.identity) == nullptr);
}

input counted(std::string text, std::string name, int& opens) {
  input file = bytes(std::move(text), std::move(name));
  file.open = [&opens, open = file.open] {
    ++opens;
    return open();
  };
  return file;
}

TEST_CASE("partitions, a file's name and rescue need no second read") {
  const started_table t("n\n0\n");
  int opens = 0;
  const auto opens_for = [&](const std::string& name, const std::vector<std::string_view>& settings) {
    opens = 0;
    t.add(counted("n\n1\n", name, opens), settings);
    return opens;
  };
  const int plain = opens_for("a.csv", {});
  CHECK(opens_for("month=03/at=__HIVE_DEFAULT_PARTITION__/a.csv", {"PARTITIONS=hive"}) == plain);
  CHECK(opens_for("month=11/b.csv", {"PARTITIONS=hive", "INCLUDE_METADATA=f=METADATA$FILENAME"}) == plain);
  CHECK(opens_for("a.csv", {"EVOLUTION=rescue"}) == plain);
  CHECK(rows_text(t.db.table("t").snapshot()) ==
        "0|NULL|NULL|NULL|NULL;1|NULL|NULL|NULL|NULL;1|3|NULL|NULL|NULL;1|11|NULL|month=11/b.csv|NULL;"
        "1|NULL|NULL|NULL|NULL;");
}

TEST_CASE("partitions of the first pass give what the second pass would") {
  std::string late_key;
  for (int i = 0; i < 300; ++i) late_key += "{\"n\":1}\n";
  late_key += "{\"n\":2,\"a\":5}\n";
  const std::vector<std::string> values{"7", "07", "1.50", "x", "NA", "2024-03-31", "__HIVE_DEFAULT_PARTITION__"};
  const context ctx{.threads = 1, .block_size = 256};
  for (const std::string& one : values) {
    for (const std::string& other : values) {
      const source files{bytes("n\n1\n", "a=" + one + "/b=1/x.csv"), bytes("n\n2\n", "b=2/a=" + other + "/y.csv"),
                         bytes(late_key, "c=1/a=3/b=" + one + "/z.json")};
      // A row's number is known only in the second pass, so asking for it makes all columns wait.
      const dataset late = read(files, with({"PARTITIONS=hive", "INCLUDE_METADATA=r=METADATA$FILE_ROW_NUMBER"}), ctx);
      const dataset early = read(files, with({"PARTITIONS=hive"}), ctx);
      for (const char* name : {"n", "a", "b", "c"}) {
        const auto cells = [&](const dataset& rows) {
          std::string text = to_string(rows.schema()[rows.schema().index_of(name)].type);
          for (const batch& some : rows.batches({name})) text += rows_text(some);
          return text;
        };
        REQUIRE_MESSAGE(cells(early) == cells(late), one, " ", other, " ", name);
      }
    }
  }
}

TEST_CASE("files that each add a column are merged into few cells") {
  const database db = database::in_memory();
  std::vector<input> files;
  for (int i = 0; i < 300; ++i) files.push_back(bytes(fmt::format("id,c{}\n{},x\n", i, i), fmt::format("{:03}", i)));
  load(db, "t", files);
  const snapshot rows = db.table("t").snapshot();
  std::uint64_t cells = 0;
  for (const auto& part : pinned(rows).state->segments) cells += part->data.rows * part->layout->size();
  CHECK(cells < 300 * 70);
  CHECK(detail::segment_count(rows) < 10);
  std::string column;
  for (const batch& some : rows.batches({"id", "c170"})) column += rows_text(some);
  CHECK(column.find("169|NULL;170|x;171|NULL;") != std::string::npos);
}

TEST_CASE("a profile tells of drafts") {
  const files_folder drop;
  drop.write("a.csv", "n\n1\n");
  CHECK(infer(drop.path()).notes().empty());
  const std::string draft = drop.write("b.csv.tmp", "m\n1\n");
  CHECK(infer(drop.path()).notes().at(0).file == draft);
}

TEST_CASE("folders, globs, FILES, PATTERN and MAX_FILE_COUNT") {
  const files_folder drop;
  for (const std::string name :
       {"b.csv", "a1.csv", "sub/c.json", "_SUCCESS", ".hidden", "_temporary/d.csv", "_2024.csv"})
    drop.write(name, "");
  const auto listed = [&](const std::string& below, const std::vector<std::string_view>& settings = {}) {
    std::string names;
    for (const input& file : list_files(drop.path() + below, with(settings)))
      names += file.name.substr(drop.path().size());
    return names;
  };
  CHECK(listed("") == "/_2024.csv/a1.csv/b.csv/sub/c.json");
  CHECK(listed("/[ab]*.csv") == "/a1.csv/b.csv");
  CHECK(listed("/**/*.json") == "/sub/c.json");
  CHECK(listed("", {"PATTERN=a\\d[.]csv|.*json"}) == "/a1.csv/sub/c.json");
  CHECK(listed("", {"FILES=sub/c.json,b.csv", "PATTERN=x"}) == "/b.csv/sub/c.json");
  CHECK(listed("", {"MAX_FILE_COUNT=1"}) == "/_2024.csv");
  CHECK(list_files({drop.path(), drop.path() + "/./b.csv"}).size() == 4);
  CHECK(thrown_by([&] { return listed("/*.tsv"); }).cause == "no file matches this glob");
  CHECK(thrown_by([&] { return infer(drop.path(), with({"FILES=gone.csv"})); }).option == "FILES");
}

TEST_CASE("hive partitions and metadata become columns") {
  const files_folder drop;
  drop.write("day=2024-03-31/code=7/a.csv", "n,row\n1,x\n1,2,3\n2,y\n");
  drop.write("day=__HIVE_DEFAULT_PARTITION__/code=0%2F7/b.json", "{\"n\":3}");
  const options opts{.include_metadata = {{"row", metadata::file_row_number}},
                     .on_error = on_error::skip_row,
                     .partitions = partitions::hive};
  CHECK(table_text(read(drop.path(), opts)) ==
        "n NUMBER(1,0), day DATE, code TEXT, row NUMBER(18,0): 1|2024-03-31|7|1;2|2024-03-31|7|3;3|NULL|0/7|1;");
}

TEST_CASE("nested types grow, and whole records fit one column") {
  const started_table t("{\"o\":{\"a\":1}}", {"INFER_NESTED_TYPES=true"});
  CHECK(t.add_text("{\"o\":{\"b\":[\"x\"]}}").changes.at(0).kind == change_kind::add_field);
  CHECK(t.shown() == "o OBJECT(a NUMBER(1,0), b ARRAY(TEXT)): {\"a\":1};{\"b\":[\"x\"]};");
  CHECK(table_text(read(bytes("{\"a\":1}\n[2]\n", "r.json"), with({"RECORD_COLUMN=v"}))) ==
        "v VARIANT: {\"a\":1};[2];");
}

}  // namespace copy_test
