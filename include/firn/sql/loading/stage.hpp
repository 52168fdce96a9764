#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include <firn/sql/loading/location.hpp>

// Stages as objects of the catalog.
namespace firn::detail::sql {

/// Keeps FILE_FORMAT or COPY_OPTIONS, which a table has with `STAGE_` before them.
inline void keep_stage_default(const session_state& session, const setting& given, catalog_object& object) {
  if (given.key.ends_with("FILE_FORMAT")) return keep(lasting_format(session, given), object);
  if (given.form != setting_form::list) throw_at(given.value_at, given.key + " takes options in brackets");
  options checked;
  for (const setting& option : given.items) apply(option, checked);
  keep(given, object);
}

inline void keep_directory(session_state& session, const setting& given, catalog_object& stage) {
  if (given.form != setting_form::list) throw_at(given.value_at, "DIRECTORY takes options in brackets");
  require_known(given.items, " ENABLE AUTO_REFRESH REFRESH_ON_CREATE NOTIFICATION_INTEGRATION AWS_SNS_TOPIC ",
                "DIRECTORY");
  for (const char* key : {"ENABLE", "AUTO_REFRESH"}) static_cast<void>(flag_of(given.items, key, false));
  note_unused(session, given.items, " REFRESH_ON_CREATE NOTIFICATION_INTEGRATION AWS_SNS_TOPIC ",
              "with AUTO_REFRESH, and until the first REFRESH, the directory shows the files as they are");
  keep(given, stage);
}

inline void define_stage(session_state& session, cursor& in, catalog_object& stage) {
  const setting_list given = parse_settings(in);
  in.expect_end();
  require_known(given,
                " URL ENDPOINT STORAGE_INTEGRATION CREDENTIALS FILE_FORMAT COPY_OPTIONS DIRECTORY ENCRYPTION "
                "AWS_ACCESS_POINT_ARN USE_PRIVATELINK_ENDPOINT COMMENT ",
                "a stage");
  note_credentials(session, given);
  note_unused(session, given, " AWS_ACCESS_POINT_ARN USE_PRIVATELINK_ENDPOINT ",
              "firn goes to the URL, or to ENDPOINT");
  for (const setting& one : given) {
    if (one.key == "URL") {
      keep_text(one.key, lasting_url(one), stage);
    } else if (one.key == "ENDPOINT") {
      keep_text(one.key, lasting_endpoint(one), stage);
    } else if (one.key == "FILE_FORMAT" || one.key == "COPY_OPTIONS") {
      keep_stage_default(session, one, stage);
    } else if (one.key == "DIRECTORY") {
      keep_directory(session, one, stage);
    } else if (is_among(one.key, " STORAGE_INTEGRATION COMMENT ")) {
      keep(one, stage);
    }
  }
  const setting_list all = kept_settings(stage);
  const setting* integration = find_setting(all, "STORAGE_INTEGRATION");
  const std::string url = text_of(all, "URL");
  at_place(given.empty() ? in.here() : given.front().at, [&] {
    if (url.empty() && (integration != nullptr || find_setting(all, "ENDPOINT") != nullptr)) {
      throw_usage("STORAGE_INTEGRATION and ENDPOINT are for a stage that has a URL");
    }
    if (integration != nullptr) static_cast<void>(blocked_places(session, *integration, place_of(url)));
  });
}

inline std::vector<value> show_stage(session_state& /*session*/, const catalog_object& stage) {
  const setting_list all = kept_settings(stage);
  const std::string url = text_of(all, "URL");
  return {url, std::string("N"), std::string(url.empty() ? "INTERNAL" : "EXTERNAL"),
          text_or_null(text_of(all, "STORAGE_INTEGRATION")), text_or_null(text_of(all, "ENDPOINT"))};
}

inline frame describe_stage(session_state& session, const catalog_object& stage) {
  const setting_list all = kept_settings(stage);
  std::vector<result_row> rows;
  const auto add = [&](const char* parent, const std::string& name, const std::string& shown) {
    rows.push_back({std::string(parent), name, std::string("String"), shown, {}});
  };
  const setting* format = find_setting(all, "FILE_FORMAT");
  if (const setting* named = format != nullptr ? format_name_in(*format) : nullptr) {
    add("STAGE_FILE_FORMAT", "FORMAT_NAME", named->text);
  } else {
    rows = format_properties(format_settings(session, format));
    for (result_row& row : rows) row.insert(row.begin(), std::string("STAGE_FILE_FORMAT"));
  }
  for (const setting& one : all) {
    if (one.key == "URL" || one.key == "ENDPOINT") add("STAGE_LOCATION", one.key, one.text);
    if (one.key == "STORAGE_INTEGRATION") add("STAGE_INTEGRATION", one.key, one.text);
    if (one.key != "COPY_OPTIONS" && one.key != "DIRECTORY") continue;
    for (const setting& option : one.items)
      add(one.key == "DIRECTORY" ? "DIRECTORY" : "STAGE_COPY_OPTIONS", option.key, shown_value(option));
  }
  return result_of(fmt::format("parent_property, {}", property_columns), rows);
}

}  // namespace firn::detail::sql
