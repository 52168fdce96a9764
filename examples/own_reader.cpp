// A reader of one's own, for fixed-width text. It only finds the fields: firn types and converts them, on threads.

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <firn/firn.hpp>
#include <firn/io/output.hpp>
#include <firn/write/text_table.hpp>

namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string_view without_padding(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r") + 1);
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

class fixed_width_parser final : public firn::record_parser {
 public:
  /// `starts` has each column's first byte, and then the width of a line.
  fixed_width_parser(firn::record_layout top, std::vector<std::size_t> starts)
      : record_parser(std::move(top)), starts_(std::move(starts)) {}

  std::size_t parse(firn::field_block& block, bool at_end) const override {
    const std::string_view text = block.text();
    std::size_t done = 0;
    while (done < text.size()) {
      const std::size_t line_end = text.find('\n', done);
      if (line_end == npos && !at_end) break;  // The next block begins with this line.
      const std::string_view line = text.substr(done, line_end - done);
      if (!without_padding(line).empty()) add_line(block, line);
      done = std::min(done + line.size() + 1, text.size());
    }
    return done;
  }

 private:
  void add_line(firn::field_block& block, std::string_view line) const {
    if (line.find_first_not_of(" \r", starts_.back()) != npos) {
      block.reject_record(line, {.cause = "the line is longer than the ruler", .record_offset = starts_.back()});
      return;
    }
    for (std::size_t i = 0; i + 1 < starts_.size() && starts_[i] < line.size(); ++i) {
      block.add(i, without_padding(line.substr(starts_[i], starts_[i + 1] - starts_[i])));
    }
    block.end_record(line);
  }

  std::vector<std::size_t> starts_;
};

/// A line of names, a ruler of dashes that shows the columns, and then the rows.
struct fixed_width {
  static constexpr std::string_view name = "FIXED_WIDTH";

  static firn::claim claims(const firn::opened_file& file) {
    return file.name.ends_with(".fwf") ? firn::claim::by_name : firn::claim::none;
  }

  static std::unique_ptr<firn::record_parser> open(const firn::opened_file& file, const firn::options& /*options*/,
                                                   const firn::context& /*host*/) {
    const std::string_view head = file.head;
    const std::size_t names_end = head.find('\n');
    const std::size_t ruler_end = head.find('\n', names_end + 1);
    if (ruler_end == npos || head[names_end + 1] != '-') throw firn::error({.cause = "there is no ruler", .line = 2});
    const std::string_view names = head.substr(0, names_end);
    const std::string_view ruler = without_padding(head.substr(names_end + 1, ruler_end - names_end - 1));

    firn::record_layout top{.first_byte = ruler_end + 1, .first_line = 3};
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; at != npos; at = ruler.find('-', ruler.find(' ', at))) {
      starts.push_back(at);
      top.names.emplace_back(without_padding(names.substr(std::min(at, names.size()), ruler.find(' ', at) - at)));
    }
    starts.push_back(ruler.size());
    return std::make_unique<fixed_width_parser>(std::move(top), std::move(starts));
  }
};

}  // namespace

int main() {
  constexpr firn::pipeline ingest{firn::readers{fixed_width{}}};
  firn::text_table_writer table(firn::create_file("-"));
  const auto found = ingest.convert("data/stations.fwf", table, {.on_error = firn::on_error::skip_row});
  for (const auto& error : found.errors()) fmt::print("skipped {}\n", error);
}
