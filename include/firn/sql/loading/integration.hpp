#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/sql/loading/file_format.hpp>
#include <firn/sql/loading/stage_folder.hpp>

// The URLs of stages, and the storage integrations that say which of them may be used.
namespace firn::detail::sql {

inline constexpr std::string_view file_scheme = "file://";

/// With `~/` as the user's home, as Snowflake's clients take it.
inline std::string path_in_url(std::string_view url) {
  if (!equals_ignoring_case(url.substr(0, file_scheme.size()), file_scheme) || url.find('\0') != std::string::npos) {
    throw_usage(fmt::format("'{}' is no file:// URL", shortened(url, 200)), "write file:///folder/name");
  }
  url.remove_prefix(file_scheme.size());
  const char* home = url.starts_with("~/") ? std::getenv("HOME") : nullptr;
  return home != nullptr ? home + std::string(url.substr(1)) : std::string(url);
}

/// The one way to write a place: an absolute path with no link in it, or an `s3://` URL.
inline std::string place_of(const std::string& url) {
  const std::size_t colon = url.find("://");
  const std::string scheme = upper_case(url.substr(0, colon));
  if (scheme == "FILE") return resolved_path(path_in_url(url));
  if (colon == std::string::npos || !is_among(scheme, " S3 S3COMPAT S3GOV S3CHINA ")) {
    throw_usage(fmt::format("the URL '{}' is not supported", shortened(url, 200)), "write file://... or s3://...");
  }
  const std::string path = url.substr(colon + 3);
  require_plain_path(path);
  if (path.empty() || path.find("//") != std::string::npos || path.find('@') < path.find('/')) {
    throw_usage("this URL is not of the form s3://BUCKET/PATH");
  }
  return "s3://" + path;
}

inline bool is_remote(std::string_view site) { return !site.starts_with('/'); }
inline std::string url_of(const std::string& site) { return is_remote(site) ? site : "file://" + site; }

/// As it is stored, to mean the same from any working folder.
inline std::string lasting_url(const setting& given) {
  const std::string url = at_place(given.value_at, [&] { return url_of(place_of(text_of(given))); });
  return given.text.ends_with('/') ? as_folder(url) : url;
}

inline std::string lasting_endpoint(const setting& given) {
  if (text_of(given).find('@') == std::string::npos) return given.text;
  throw_at(given.value_at, "an endpoint cannot hold a user or a password", "set them in the AWS environment");
}

/// Tells of the settings among `keys`, which stand between spaces, that they do nothing here.
inline void note_unused(session_state& session, const setting_list& given, std::string_view keys, std::string reason) {
  std::vector<std::string> found;
  for (const setting& one : given) {
    if (is_among(one.key, keys)) found.push_back(one.key);
  }
  if (found.empty()) return;
  session.notes.push_back(
      {.cause = fmt::format("{} {} no effect", joined(found, ", "), found.size() == 1 ? "has" : "have"),
       .reason = std::move(reason)});
}

inline bool notifies(const setting_list& integration) {
  const std::string of = text_of(integration, "TYPE");
  return !of.empty() && is_among(of, " QUEUE EMAIL WEBHOOK ");
}

/// Its addresses are not stored, as they may hold secrets.
inline void define_notifications(session_state& session, const setting_list& given, catalog_object& integration) {
  for (const setting& one : given) {
    if (is_among(one.key, " TYPE ENABLED DIRECTION NOTIFICATION_PROVIDER COMMENT ")) keep(one, integration);
  }
  session.notes.push_back(
      {.cause = "a notification integration has no effect",
       .reason = "firn sends and receives no messages, and `firn watch` finds new files by itself"});
}

/// Whether it is on Azure or Google Cloud, where no stage can lie.
inline bool is_other_cloud(const std::string& url) { return is_among(url.substr(0, url.find("://")), " AZURE GCS "); }

inline void define_integration(session_state& session, cursor& in, catalog_object& integration) {
  constexpr std::string_view identity =
      " STORAGE_AWS_ROLE_ARN STORAGE_AWS_EXTERNAL_ID STORAGE_AWS_OBJECT_ACL AZURE_TENANT_ID USE_PRIVATELINK_ENDPOINT ";
  setting_list given = parse_settings(in);
  in.expect_end();
  static_cast<void>(flag_of(given, "ENABLED", true));
  if (notifies(given) || notifies(kept_settings(integration))) return define_notifications(session, given, integration);
  require_known(
      given,
      fmt::format(" TYPE STORAGE_PROVIDER ENABLED STORAGE_ALLOWED_LOCATIONS STORAGE_BLOCKED_LOCATIONS{}COMMENT ",
                  identity),
      "a storage integration");
  note_unused(session, given, identity, "firn takes its cloud identity from the AWS environment");
  for (setting& one : given) {
    if (one.key.ends_with("_LOCATIONS")) {
      if (one.form != setting_form::list) one = {.key = one.key, .form = setting_form::list, .items = {one}};
      for (setting& url : one.items) {
        const bool is_any = url.text == "*" && one.key == "STORAGE_ALLOWED_LOCATIONS";
        url = {.form = setting_form::string, .text = is_any || is_other_cloud(url.text) ? url.text : lasting_url(url)};
      }
    }
    if (one.key != "STORAGE_AWS_EXTERNAL_ID") keep(one, integration);
  }
  if (integration.property("STORAGE_ALLOWED_LOCATIONS").empty()) in.throw_expected("STORAGE_ALLOWED_LOCATIONS");
}

inline std::vector<value> show_integration(session_state& /*session*/, const catalog_object& integration) {
  const setting_list all = kept_settings(integration);
  return {notifies(all) ? upper_case(text_of(all, "TYPE")) : "EXTERNAL_STAGE",
          std::string(notifies(all) ? "NOTIFICATION" : "STORAGE"), flag_of(all, "ENABLED", true)};
}

/// Rows of a property, its type, its value and no default.
inline frame describe_settings(session_state& /*session*/, const catalog_object& object) {
  std::vector<result_row> rows;
  for (const setting& one : kept_settings(object)) {
    const bool is_list = one.form == setting_form::list;
    rows.push_back(
        {one.key, std::string(is_list ? "List" : "String"), is_list ? joined(texts_of(one), ",") : one.text, {}});
  }
  return result_of(property_columns, rows);
}

/// The blocked places of the integration that a clause names. Throws unless it allows `site`.
inline std::vector<std::string> blocked_places(const session_state& session, const setting& clause,
                                               const std::string& site) {
  const catalog_object integration =
      require_object(session.db, "STORAGE INTEGRATION", {.name = name_of(clause).last().text});
  const setting_list all = kept_settings(integration);
  const auto places = [&](std::string_view key) {
    const setting* given = find_setting(all, key);
    std::vector<std::string> found = given != nullptr ? texts_of(*given) : std::vector<std::string>();
    std::erase_if(found, is_other_cloud);
    for (std::string& url : found) url = url == "*" ? site : place_of(url);
    return found;
  };
  const auto holds = [&](const std::vector<std::string>& among) {
    return std::any_of(among.begin(), among.end(), [&](const std::string& outer) { return lies_in(site, outer); });
  };
  if (!flag_of(all, "ENABLED", true)) throw_usage(title_of(integration) + " is disabled", "set ENABLED = TRUE");
  const bool allowed = holds(places("STORAGE_ALLOWED_LOCATIONS"));
  std::vector<std::string> blocked = places("STORAGE_BLOCKED_LOCATIONS");
  if (allowed && !holds(blocked)) return blocked;
  throw_usage(fmt::format("the location {} is {} by {}", url_of(site), allowed ? "blocked" : "not allowed",
                          title_of(integration)),
              fmt::format("change its STORAGE_{}_LOCATIONS", allowed ? "BLOCKED" : "ALLOWED"));
}

}  // namespace firn::detail::sql
