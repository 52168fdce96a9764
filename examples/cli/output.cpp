#include "output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <firn/column/builder.hpp>
#include <firn/io/output.hpp>
#include <firn/write/csv.hpp>
#include <firn/write/jsonl.hpp>
#include <firn/write/text_table.hpp>

#include "arrow_module.hpp"
#include "iceberg.hpp"
#include "text.hpp"

namespace cli {
namespace {

class limited_sink final : public firn::any_sink {
 public:
  limited_sink(std::unique_ptr<firn::any_sink> target, std::uint64_t rows) : target_(std::move(target)), left_(rows) {}

  void begin(const firn::schema& columns) override { target_->begin(columns); }
  void write(const firn::batch& rows) override {
    const std::size_t count = std::min<std::uint64_t>(rows.rows, left_);
    if (count != 0) target_->write(count == rows.rows ? rows : first_rows(rows, count));
    left_ -= count;
  }
  void commit() override { target_->commit(); }
  void abort() noexcept override { target_->abort(); }
  [[nodiscard]] bool is_text() const override { return target_->is_text(); }
  [[nodiscard]] bool full() const override { return left_ == 0; }

 private:
  static firn::batch first_rows(const firn::batch& rows, std::size_t count) {
    firn::batch head{.rows = count};
    for (const firn::column& whole : rows.columns) {
      firn::column_builder builder(whole.type());
      for (std::size_t row = 0; row < count; ++row) builder.append_row(whole, row);
      head.columns.push_back(builder.finish());
    }
    return head;
  }

  std::unique_ptr<firn::any_sink> target_;
  std::uint64_t left_;
};

class noting_sink final : public firn::any_sink {
 public:
  noting_sink(std::unique_ptr<firn::any_sink> target, console& out) : target_(std::move(target)), out_(&out) {}

  void begin(const firn::schema& columns) override { target_->begin(columns); }
  void write(const firn::batch& rows) override { target_->write(rows); }
  void commit() override {
    target_->commit();
    out_->notes(target_->notes());
  }
  void abort() noexcept override { target_->abort(); }
  [[nodiscard]] bool is_text() const override { return target_->is_text(); }

 private:
  std::unique_ptr<firn::any_sink> target_;
  console* out_;
};

/// The ending of a name, before that of any compression: `.csv` for `a.csv.gz`.
std::string format_ending(std::string_view path, const firn::context& ctx) {
  std::string name = lower_case(path);
  for (const auto& codec : ctx.codecs) {
    for (const std::string_view ending : codec->endings()) {
      if (name.ends_with(ending)) name.resize(name.size() - ending.size());
    }
  }
  return name.substr(std::min(name.rfind('.'), name.size()));
}

std::string_view format_for(std::string_view ending, std::string_view otherwise) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> formats{{{".csv", "csv"},
                                                                                  {".tsv", "csv"},
                                                                                  {".jsonl", "jsonl"},
                                                                                  {".ndjson", "jsonl"},
                                                                                  {".json", "jsonl"},
                                                                                  {".arrow", "arrow"},
                                                                                  {".arrows", "arrow"},
                                                                                  {".feather", "arrow"},
                                                                                  {".parquet", "parquet"}}};
  const auto* const found =
      std::find_if(formats.begin(), formats.end(), [&](const auto& f) { return f.first == ending; });
  return found == formats.end() ? otherwise : found->second;
}

std::unique_ptr<firn::any_sink> open_format(session& job, firn::options format) {
  const std::string path = job.given.value("output").value_or("-");
  const std::string ending = format_ending(path, job.ctx);
  const std::string to =
      job.given.value("to").value_or(std::string(format_for(ending, job.wants_json() ? "jsonl" : "table")));
  if (path != "-") job.stop_on_signals();
  if (to == "iceberg") return std::make_unique<noting_sink>(iceberg_sink(path, format, job.ctx), job.out);
  const bool binary = to == "arrow" || to == "parquet";
  const bool on_terminal = path == "-" && terminal_width(STDOUT_FILENO);
  if (on_terminal && (binary || !(format.compression.empty() || format.compression == "NONE"))) {
    refuse_usage("this output is not for a terminal", "add -o FILE, or pipe it");
  }
  if (binary) {
    const auto open = to == "arrow" ? arrow_module::arrow_sink : arrow_module::parquet_sink;
    return std::make_unique<noting_sink>(open(path, format, job.ctx), job.out);
  }

  auto bytes = on_terminal ? job.out.text_output() : firn::create_file(path, format, job.ctx);
  if (to == "jsonl") return firn::make_sink<firn::jsonl_writer>(std::move(bytes));
  if (to == "csv") {
    if (ending == ".tsv" && !format.field_delimiter) format.field_delimiter = "\t";
    return firn::make_sink<firn::csv_writer>(std::move(bytes), format);
  }
  const auto screen = on_terminal ? screen_style(job) : std::nullopt;
  if (screen) return firn::make_sink<firn::screen_table_writer>(std::move(bytes), *screen);
  return firn::make_sink<firn::text_table_writer>(std::move(bytes));
}

}  // namespace

std::optional<firn::screen_table_style> screen_style(const session& job) {
  const auto width = terminal_width(STDOUT_FILENO);
  if (!width || job.given.has("to")) return std::nullopt;
  firn::screen_table_style style{.width = *width, .advice = "--to table, or a pipe, shows everything"};
  style.rows = job.given.number("limit").value_or(style.rows);
  return style;
}

std::unique_ptr<firn::any_sink> open_output(session& job, firn::options format) {
  const auto limit = job.given.number("limit");
  auto target = open_format(job, std::move(format));
  return limit ? std::make_unique<limited_sink>(std::move(target), *limit) : std::move(target);
}

}  // namespace cli
