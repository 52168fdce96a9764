#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/core/entry_point.hpp>
#include <firn/load/calls.hpp>
#include <firn/store/snapshot.hpp>
#include <firn/structs/from_rows.hpp>

#ifdef FIRN_DEFINES_ENGINE
#include <firn/load/channel/holder.hpp>
#endif

namespace firn {
namespace detail {
class channel_holder;
}

/// A named way into a table for rows that keep coming, as JSON Lines or CSV. `pipeline::open_channel` gives one.
/// Rows keep their order. One thread at a time may use it, and what is not committed goes with it.
class channel {
 public:
  FIRN_ENTRY_POINT channel(const detail::policies& rules, const std::shared_ptr<detail::store>& store,
                           const std::string& table, const std::string& name, const options& opts, const context& ctx);
  channel(const channel&) = delete;
  channel(channel&&) = default;
  channel& operator=(const channel&) = delete;
  channel& operator=(channel&&) = default;
  ~channel() = default;

  [[nodiscard]] FIRN_ENTRY_POINT const std::string& name() const;
  /// That of the last commit under this name, by any holder up to this one. Nothing before the first.
  [[nodiscard]] FIRN_ENTRY_POINT std::optional<std::string> offset_token() const;
  /// What waits in memory for a commit.
  [[nodiscard]] FIRN_ENTRY_POINT std::size_t buffered_bytes() const;

  /// For CSV: the line that names the fields of the rows that are appended from now on.
  FIRN_ENTRY_POINT void set_header(std::string_view line);

  /// Adds one or more whole rows. The last needs no line end. For `ON_ERROR`, each call's text counts as a file.
  FIRN_ENTRY_POINT void append(std::string_view rows);
  /// The same for a range of structs, which is copied. Its columns have the types of `schema_of`.
  template <detail::struct_range Rows>
  void append(Rows&& rows) {
    append_typed(from_rows(std::forward<Rows>(rows)));
  }

  /// Stores the appended rows, the schema changes that they need and the token, in one commit. If it throws, the rows
  /// still wait. Once the name has been opened again, it always throws.
  FIRN_ENTRY_POINT load_report commit(std::string offset_token);

 private:
  FIRN_ENTRY_POINT void append_typed(const input& rows);

  std::shared_ptr<detail::channel_holder> holder_;
};

/// The last token of each channel that has committed to the table, by the channel's name. It fences nobody off.
FIRN_ENTRY_POINT std::map<std::string, std::string> offset_tokens(const snapshot& table);

#ifdef FIRN_DEFINES_ENGINE

channel::channel(const detail::policies& rules, const std::shared_ptr<detail::store>& store, const std::string& table,
                 const std::string& name, const options& opts, const context& ctx)
    : holder_(std::make_shared<detail::channel_holder>(rules, store, table, name, opts, ctx)) {}

const std::string& channel::name() const { return holder_->name(); }
std::optional<std::string> channel::offset_token() const { return holder_->offset_token(); }
std::size_t channel::buffered_bytes() const { return holder_->buffered_bytes(); }
void channel::set_header(std::string_view line) { holder_->set_header(line); }
void channel::append(std::string_view rows) { holder_->append(rows); }
void channel::append_typed(const input& rows) { holder_->append(rows); }
load_report channel::commit(std::string offset_token) { return holder_->commit(std::move(offset_token)); }

std::map<std::string, std::string> offset_tokens(const snapshot& table) {
  std::map<std::string, std::string> tokens;
  for (const auto& [key, text] : detail::properties_of(table)) {
    if (!key.starts_with(detail::channel_key_prefix)) continue;
    const std::string name = key.substr(detail::channel_key_prefix.size());
    if (auto token = detail::channel_state::decode(name, text).token) tokens.emplace(name, std::move(*token));
  }
  return tokens;
}

#endif

}  // namespace firn
