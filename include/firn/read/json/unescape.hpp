#pragma once

#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include <firn/read/json/tokens.hpp>

namespace firn::detail {

/// Decodes the escapes of strings that have been checked.
class json_unescaper {
 public:
  /// `written` is what stands between the quotes. The result has padding behind it and lasts until the next call.
  [[gnu::noinline]] std::string_view operator()(std::string_view written, bool replace_lone_surrogates) {
    if (replace_lone_surrogates) written = without_lone_surrogates(written);
    if (decoded_.empty() && parser_.allocate(simdjson::SIMDJSON_PADDING, 1) != simdjson::SUCCESS)
      throw std::bad_alloc();
    if (decoded_.size() < written.size() + padding) decoded_.resize(written.size() + padding);
    auto* to = reinterpret_cast<std::uint8_t*>(decoded_.data());
    const simdjson::ondemand::raw_json_string from(reinterpret_cast<const std::uint8_t*>(written.data()));
    return parser_.unescape(from, to).value();
  }

 private:
  static constexpr std::size_t padding = 2 * simdjson::SIMDJSON_PADDING;

  /// simdjson 3 cannot replace them itself.
  std::string_view without_lone_surrogates(std::string_view written) {
    mended_.assign(written).append(padding, '"');
    for (std::size_t at = written.find('\\'); at != std::string_view::npos;) {
      const json_escape escape = escape_at(written.data() + at);
      if (escape.lone_surrogate) mended_.replace(at, escape.size, "\\uFFFD");
      at = written.find('\\', at + escape.size);
    }
    return {mended_.data(), written.size()};
  }

  simdjson::ondemand::parser parser_;
  std::string decoded_;
  std::string mended_;
};

}  // namespace firn::detail
