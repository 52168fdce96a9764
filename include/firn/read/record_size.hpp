#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

#include <firn/core/error.hpp>
#include <firn/core/unicode.hpp>

namespace firn::detail {

[[gnu::cold]] inline error record_too_long(std::uint64_t limit, std::uint64_t line, std::uint64_t offset,
                                           std::string_view record) {
  return error({.fault = fault::limit,
                .cause = fmt::format("a record is longer than MAX_RECORD_SIZE, {} bytes", limit),
                .line = line,
                .byte_offset = offset,
                .value = shortened(record),
                .option = "MAX_RECORD_SIZE",
                .remedy = "look for a quote or bracket that is not closed there, check RECORD_DELIMITER, or raise "
                          "MAX_RECORD_SIZE (to 1GB at most)"});
}

}  // namespace firn::detail
