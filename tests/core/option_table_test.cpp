#include <doctest/doctest.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/option_table.hpp>

namespace option_table_test {

using strings = std::vector<std::string>;

firn::options with(std::string_view key, std::string_view text) {
  firn::options opts;
  firn::set_option(opts, key, text);
  return opts;
}

/// The message of the usage error, after which the options must be as before.
std::string refusal(std::string_view key, std::string_view text) {
  firn::options opts;
  try {
    firn::set_option(opts, key, text);
  } catch (const firn::error& e) {
    CHECK(e.details().fault == firn::fault::usage);
    CHECK(opts == firn::options{});
    return e.what();
  }
  return {};
}

TEST_CASE("each option's stated default is the struct's, and no name is there twice") {
  std::set<std::string_view> names;
  for (const firn::option_info& option : firn::list_options()) {
    const std::string name(option.name);
    CAPTURE(name);
    CHECK(names.insert(option.name).second);
    firn::options expected;
    if (name == "NULL_IF") expected.null_if_quoted = true;  // A list that is given also takes quoted fields.
    if (!option.takes.empty()) CHECK(with(option.name, option.default_value) == expected);
  }
}

TEST_CASE("each flag sets a field of its own") {
  std::vector<firn::options> seen{{}};
  for (const firn::option_info& option : firn::list_options()) {
    if (option.takes != "TRUE, FALSE" || option.group == "snowflake") continue;
    const firn::options changed = with(option.name, option.default_value == "TRUE" ? "false" : "true");
    CHECK(std::find(seen.begin(), seen.end(), changed) == seen.end());
    seen.push_back(changed);
  }
}

TEST_CASE("delimiters take escapes, hex, NONE and AUTO") {
  for (const char* tab : {"\t", "\\t", "0x09", "\\x09", "\\011"})
    CHECK(with("field_delimiter", tab).field_delimiter == "\t");
  CHECK(with("RECORD_DELIMITER", "\\r\\n").record_delimiter == "\r\n");
  CHECK(with("FIELD_DELIMITER", "0xC2A7").field_delimiter == "§");
  CHECK(with("FIELD_DELIMITER", " ").field_delimiter == " ");
  CHECK(with("FIELD_DELIMITER", "\\|").field_delimiter == "\\|");
  CHECK(with("ESCAPE", "\\").escape == "\\");
  CHECK(with("ESCAPE", "\\\\").escape == "\\");
  CHECK(with("ESCAPE", "none").escape == "");
  CHECK(!with("ESCAPE", "auto").escape);
}

TEST_CASE("lists") {
  CHECK(with("NULL_IF", "").null_if.empty());
  CHECK(with("NULL_IF", "None,\\N,a\\,b,").null_if == strings{"None", "\\N", "a,b", ""});
  firn::options opts;
  firn::set_option(opts, "files", strings{"a,b.csv", "c.csv"});
  CHECK(opts.files == strings{"a,b.csv", "c.csv"});
  CHECK_THROWS_AS(firn::set_option(opts, "PATTERN", strings{"a", "b"}), firn::error);
  const auto metadata = with("INCLUDE_METADATA", "f=METADATA$FILENAME, n = metadata$start_scan_time").include_metadata;
  CHECK(metadata == decltype(metadata){{"f", firn::metadata::filename}, {"n", firn::metadata::start_scan_time}});
}

TEST_CASE("sizes and counts") {
  CHECK(with("MEMORY_LIMIT", "2gb").memory_limit == 2ULL << 30U);
  CHECK(with("SIZE_LIMIT", "3 KiB").size_limit == 3072);
  CHECK(with("SIZE_LIMIT", "17").size_limit == 17);
  for (const char* wrong : {"", "MB", "1.5GB", "-1", "0", "5XB", "5Mx", "99999999999TB"})
    CHECK(!refusal("MEMORY_LIMIT", wrong).empty());
  CHECK(refusal("MAX_FILE_COUNT", "0") == "MAX_FILE_COUNT cannot be \"0\"; it takes: a count from 1");
  CHECK(with("MAX_NEW_COLUMNS", "0").max_new_columns == 0);
}

TEST_CASE("every form of ON_ERROR and VALIDATION_MODE") {
  CHECK(with("ON_ERROR", "continue").on_error == firn::on_error::skip_row);
  CHECK(with("ON_ERROR", "SKIP_FILE").on_error == firn::on_error::skip_file);
  CHECK(with("ON_ERROR", "skip_file_3").on_error == firn::on_error::skip_file_at(3));
  CHECK(with("ON_ERROR", "SKIP_FILE_10%").on_error == firn::on_error::skip_file_above(10));
  for (const char* wrong : {"SKIP", "SKIP_FILE_", "SKIP_FILE_0", "SKIP_FILE_101%"})
    CHECK(!refusal("ON_ERROR", wrong).empty());
  using result = firn::validation_mode::result;
  CHECK(with("VALIDATION_MODE", "RETURN_5_ROWS").validation_mode == firn::validation_mode{result::rows, 5});
  CHECK(with("VALIDATION_MODE", "return_errors").validation_mode.returns == result::errors);
  CHECK(with("VALIDATION_MODE", "RETURN_ALL_ERRORS").validation_mode.returns == result::all_errors);
  CHECK(!refusal("VALIDATION_MODE", "RETURN_ROWS").empty());
}

TEST_CASE("words") {
  CHECK(with("SAMPLING", "HEAD").sampling == "head");
  CHECK(with("TYPE", "json").type == "JSON");
  CHECK(with("COMPRESSION", "none").compression == "NONE");
  CHECK(with("ON_CHANGED_FILE", "append").on_changed_file == firn::on_changed_file::append);
  CHECK(with("MATCH_BY_COLUMN_NAME", "NONE").match_by_column_name == firn::match_by_column_name::none);
  CHECK(refusal("EVOLUTION", "wild").ends_with("widening, additive, rescue, frozen"));
}

TEST_CASE("options for one column") {
  firn::options opts = with("date_format.a.b", "DD/MM/YYYY");
  firn::set_option(opts, "TYPE.a.b", "date");
  CHECK(opts.columns ==
        std::vector<firn::column_options>{{.name = "a.b", .date_format = "DD/MM/YYYY", .type = firn::type::date()}});
  CHECK(refusal("FORCE.a", "true").starts_with("FORCE cannot be set for one column"));
  CHECK(!refusal("DECIMAL_SEPARATOR.a", ";").empty());
}

TEST_CASE("unknown and refused names") {
  CHECK(refusal("FEILD_DELIMITER", ";").ends_with("did you mean FIELD_DELIMITER?"));
  CHECK(refusal("quote_enclosed_by", "'").starts_with("there is no option \"quote_enclosed_by\""));
  CHECK(refusal("delimiter", ";").ends_with("did you mean FIELD_DELIMITER?"));
  CHECK(refusal("LOCATION", "@s") == "LOCATION has no meaning in firn; give the path itself");
  CHECK(refusal("LOAD_MODE", "ADD_FILES_COPY").starts_with("LOAD_MODE cannot be"));
  CHECK(with("IGNORE_UTF8_ERRORS", "true").replace_invalid_characters);
}

}  // namespace option_table_test
