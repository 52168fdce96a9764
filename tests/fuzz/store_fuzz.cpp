// The first byte chooses a job: decode a column, encode the input and decode it again, or open a whole store. A store's
// checksums are put right first, so that the input reaches the code behind them.

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store/database.hpp>
#include <firn/store/disk/disk_store.hpp>
#include <firn/store/disk/log_format.hpp>

#include "../store/files.hpp"
#include "../store/round_trip.hpp"

namespace store_fuzz {

using namespace firn::detail;

constexpr std::size_t most_rows = 600;

void require_round_trip(const firn::column& values) {
  static segment_encoder encoder;
  if (!store_round_trip::survives(encoder, values)) std::abort();
}

void decode_column(binary_reader& in) {
  const auto type = in.read<firn::type>();
  const std::size_t rows = in.at_most(most_rows);
  const std::size_t nulls = in.at_most(rows);
  const firn::column decoded = column_decoder(in, rows, nulls).decode(type);
  try {
    require_round_trip(decoded);
  } catch (const firn::error&) {
    std::abort();
  }
}

void encode_input(std::string_view input) {
  firn::column_builder texts(firn::type::binary());
  firn::column_builder numbers(firn::type::bigint());
  firn::column_builder reals(firn::type::real());
  for (std::size_t i = 0; i + 8 <= input.size(); i += 8) {
    texts.append(input.substr(i, static_cast<unsigned char>(input[i]) % 64));
    numbers.append(load<std::int64_t>(&input[i]));
    reals.append(load<double>(&input[i]));
  }
  for (const auto* builder : {&texts, &numbers, &reals}) require_round_trip(builder->finish());
}

void repair_checksums(std::string& file, segment_place& place) {
  if (place.offset + place.size > file.size()) return;
  const std::string_view bytes = std::string_view(file).substr(place.offset, place.size);
  const std::string_view directory = bytes.substr(place.size - place.directory_size);
  try {
    std::string_view rest = bytes;
    for (const auto& entry : binary_reader(directory, "").read<std::vector<directory_entry>>()) {
      if (entry.type.kind == firn::kind::unknown || entry.size > rest.size()) continue;
      const auto checksum = static_cast<std::uint32_t>(checksum_of(rest.substr(0, entry.size)));
      std::memcpy(&file[entry.bounds.data() - file.data() - 1 - sizeof checksum], &checksum, sizeof checksum);
      rest.remove_prefix(entry.size);
    }
  } catch (const firn::error&) {  // NOLINT(bugprone-empty-catch): the store gets the broken directory.
  }
  place.directory_checksum = checksum_of(directory);
}

/// Throws for a segment that is sound but too large to read quickly.
std::string repaired(std::string_view bytes, std::string& file) {
  commit_record record;
  try {
    record = binary_reader(bytes, "").read<commit_record>();
  } catch (const firn::error&) {
    return std::string(bytes);
  }
  if (!record.table) return std::string(bytes);
  for (auto& s : record.table->splices) {
    for (segment_ptr& added : s.added) {
      segment copy = *added;
      if (copy.data.rows > most_rows) throw_usage("too many rows");
      repair_checksums(file, copy.data.place);
      added = std::make_shared<const segment>(std::move(copy));
    }
  }
  return encode_record(record);
}

struct own_folder {
  std::string path = (std::filesystem::temp_directory_path() / fmt::format("firn-fuzz-{}", ::getpid())).string();
  own_folder() { std::filesystem::create_directory(path); }
  ~own_folder() { std::filesystem::remove_all(path); }
};

void read_all_of(const firn::snapshot& snapshot) {
  for (std::size_t i = 0; i < segment_count(snapshot); ++i) {
    const segment_view view = open_segment(snapshot, i);
    for (std::size_t c = 0; c < snapshot.schema().size(); ++c) static_cast<void>(view.summary(c));
    for (const firn::column& values : view.read().columns)
      static_cast<void>(firn::to_string(values.at(values.size() - 1)));
  }
  for (const auto& change : snapshot.changes()) static_cast<void>(to_string(change));
}

void open_store(binary_reader& in) {
  auto segments = in.read<std::string>();
  std::string log(log_header::size, '\0');
  for (const std::string_view record : in.read<std::vector<std::string_view>>()) {
    append_frame(log, log.size(), repaired(record, segments));
  }
  log.replace(0, log_header::size, log_header{log.size(), log.size()}.encoded()).append(in.rest());
  const own_folder own;
  const store_folder folder{std::make_shared<store_support::unsynced_disk>(), own.path};
  file(folder.log(), O_WRONLY | O_CREAT).write(log);
  file(folder.segments(1), O_WRONLY | O_CREAT).write(segments);
  const firn::database db(open_disk_store(folder.path, false, folder.io));
  if (!db.check().empty()) return;
  for (const firn::table& table : db.tables()) {
    read_all_of(table.snapshot());
    table.compact();
  }
}

void run(std::string_view input) {
  if (input.empty()) return;
  if (input.front() == 'e') return encode_input(input.substr(1));
  binary_reader in(input.substr(1), "input");
  try {
    input.front() == 's' ? open_store(in) : decode_column(in);
  } catch (const firn::error&) {  // NOLINT(bugprone-empty-catch): a refusal is the right answer.
  }
}

}  // namespace store_fuzz
