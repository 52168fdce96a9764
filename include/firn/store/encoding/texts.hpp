#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <firn/store/encoding/dictionary.hpp>
#include <firn/store/encoding/symbol_learner.hpp>

// Lists of runs of bytes: their sizes and then all their bytes, or a dictionary in that form and a code for each.
namespace firn::detail {

/// What one column's earlier segments taught, as learning a table costs as much as encoding a megabyte.
struct symbol_memory {
  std::unique_ptr<symbol_table> table{};
  double first_ratio = 0;  ///< Codes for each byte, on the text that it was learnt from.
  double last_ratio = 0;
  std::size_t bytes_since = 0;

  [[nodiscard]] bool pays() const { return last_ratio < 0.9; }
  [[nodiscard]] bool is_stale() const {
    constexpr std::size_t patience = std::size_t{256} << 10U;
    if (!table) return true;
    return last_ratio > 1.1 * first_ratio ? bytes_since > patience : !pays() && bytes_since > 32 * patience;
  }
};

/// Keeps its scratch memory between calls.
class text_encoder {
 public:
  /// Returns a list that has each different text at least once, and lasts until the next call.
  text_list encode(const text_list& texts, symbol_memory& memory, integer_encoder& integers, binary_writer& out) {
    const bool repeats = dictionary_.build(texts);
    const text_list distinct = repeats ? dictionary_.entries() : texts;
    out(repeats ? distinct.sizes.size() : 0);
    integers.encode(distinct.sizes, out);
    if (!try_symbols(distinct.bytes, memory, out)) {
      out(false);
      out.raw(distinct.bytes);
    }
    if (repeats) integers.encode(dictionary_.codes(), out);
    return distinct;
  }

 private:
  bool try_symbols(std::string_view bytes, symbol_memory& memory, binary_writer& out) {
    constexpr std::size_t worth_a_table = 4096;
    if (bytes.size() < worth_a_table) return false;
    const bool learns = memory.is_stale();
    if (learns) memory = {std::make_unique<symbol_table>(learner_.learn(bytes))};
    memory.bytes_since += bytes.size();
    if (!memory.pays()) return false;
    const auto parts = memory.table->encode(bytes, codes_);
    std::size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    memory.last_ratio = static_cast<double>(size) / static_cast<double>(bytes.size());
    if (learns) memory.first_ratio = memory.last_ratio;
    const std::size_t start = out.bytes().size();
    out(true);
    memory.table->write(out);
    out(size);
    if (out.bytes().size() - start + size >= bytes.size()) {
      out.bytes().resize(start);
      return false;
    }
    for (const std::string_view part : parts) out.raw(part);
    return true;
  }

  dictionary_builder dictionary_;
  symbol_learner learner_;
  std::vector<char> codes_;
};

struct decoded_texts {
  buffer bytes;
  buffer sizes;  ///< `int64_t`
};

inline std::size_t total_size(binary_reader& in, integer_span sizes) {
  std::int64_t total = 0;
  for (const std::int64_t size : sizes) total += size;
  in.require(total <= std::numeric_limits<std::int32_t>::max(), "a column is too large");
  return static_cast<std::size_t>(total);
}

inline decoded_texts decode_plain_texts(binary_reader& in, std::size_t count) {
  const buffer sizes = decode_integers(in, count, {0, std::numeric_limits<std::int32_t>::max()});
  const std::size_t total = total_size(in, sizes.as<std::int64_t>());
  return {in.read<bool>() ? decode_symbols(in, total) : copy_of(std::span<const char>(in.raw(total))), sizes};
}

inline decoded_texts decode_texts(binary_reader& in, std::size_t count) {
  const std::size_t distinct = in.at_most(count);
  if (distinct == 0) return decode_plain_texts(in, count);
  const decoded_texts dictionary = decode_plain_texts(in, distinct);
  std::vector<std::string_view> entries;
  text_list{{dictionary.bytes.data(), dictionary.bytes.size()}, dictionary.sizes.as<std::int64_t>()}.for_each(
      [&](std::string_view entry) { entries.push_back(entry); });
  const buffer codes = decode_integers(in, count, {0, static_cast<std::int64_t>(distinct) - 1});
  const auto entry = [&](std::size_t i) { return entries[static_cast<std::size_t>(codes.as<std::int64_t>()[i])]; };
  const buffer sizes = allocate(count * sizeof(std::int64_t));
  for (std::size_t i = 0; i < count; ++i) writable<std::int64_t>(sizes)[i] = static_cast<std::int64_t>(entry(i).size());
  const buffer bytes = allocate(total_size(in, sizes.as<std::int64_t>()));
  char* next = writable<char>(bytes);
  for (std::size_t i = 0; i < count; ++i) next += entry(i).copy(next, entry(i).size());
  return {bytes, sizes};
}

}  // namespace firn::detail
