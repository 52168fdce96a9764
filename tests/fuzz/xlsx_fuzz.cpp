// Any workbook is either refused with a firn::error or gives rows that are all good.

#include <zip.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <firn/core/ascii.hpp>
#include <firn/io/source.hpp>
#include <firn/read/block_state.hpp>
#include <firn/read/xlsx.hpp>

namespace xlsx_fuzz {

void require(bool holds) {
  if (!holds) std::abort();
}

/// Checksums would stop nearly every change to a real workbook, so its parts can be given as text, with form feeds
/// between them.
std::string packed(std::string_view text) {
  constexpr std::array names{"sheet.xml", "texts.xml", "styles.xml", "book.xml", "_rels/book.xml.rels", "_rels/.rels"};
  std::vector<std::string> parts = firn::detail::split(text, '\f');
  const std::array<std::string_view, names.size()> usual{
      "",
      "<sst/>",
      "<styleSheet/>",
      "<workbook><sheet name='a' id='1'/></workbook>",
      "<r><Relationship Id='1' Type='/worksheet' Target='sheet.xml'/><Relationship Type='/styles' Target='styles.xml'/>"
      "<Relationship Type='/sharedStrings' Target='texts.xml'/></r>",
      "<r><Relationship Type='/officeDocument' Target='book.xml'/></r>"};
  while (parts.size() < usual.size()) parts.emplace_back(usual.at(parts.size()));
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (std::size_t i = 0; i < names.size(); ++i) {
    zip_file_add(archive, names.at(i), zip_source_buffer(archive, parts[i].data(), parts[i].size(), 0), 0);
    zip_set_file_compression(archive, i, ZIP_CM_STORE, 0);
  }
  require(zip_close(archive) == 0 && zip_source_open(memory) == 0);
  std::string bytes(text.size() + 4096, '\0');
  bytes.resize(static_cast<std::size_t>(zip_source_read(memory, bytes.data(), bytes.size())));
  zip_source_close(memory);
  zip_source_free(memory);
  return bytes;
}

void run(std::string_view input) {
  const std::string bytes = input.starts_with("PK") ? std::string(input) : packed(input);
  const firn::options opts{.max_expansion = 2, .max_record_size = 1U << 16U, .skip_footer = input.size() % 2};
  const firn::context ctx;
  const firn::opened_file file{.head = bytes, .bytes = firn::bytes(bytes).open()};
  try {
    const auto parser = firn::xlsx::open(file, opts, ctx);
    const std::string text = firn::detail::read_range(*parser->layout().text, 0, 1U << 16U);
    const std::string_view lines = std::string_view(text).substr(0, text.rfind('}') + 1);
    firn::detail::block_state block;
    block.reset(lines, 0);
    parser->parse(block, text.size() < (1U << 16U));
    require(block.bad_records().empty() && firn::detail::is_utf8(lines));
  } catch (const firn::error& refusal) {
    require(!refusal.details().cause.empty() && !refusal.details().remedy.empty());
  }
}

}  // namespace xlsx_fuzz
