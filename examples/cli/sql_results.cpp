#include "sql_results.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <firn/write/jsonl.hpp>
#include <firn/write/text_table.hpp>

#include "output.hpp"

namespace cli {
namespace {

using printer = std::function<void(std::string_view)>;

/// `{"columns": [...], "rows": [[...], ...]}` on one line. A small result is printed whole or not at all.
class json_result {
 public:
  explicit json_result(printer print) : print_(std::move(print)) {}

  void begin(const firn::schema& columns) {
    text_ = "{\"columns\": [";
    for (std::size_t i = 0; i < columns.size(); ++i) text_ += (i == 0 ? "" : ", ") + firn::to_json(columns[i].name);
    text_ += "], \"rows\": [";
  }

  void write(const firn::batch& rows) {
    constexpr std::size_t most_held = std::size_t{1} << 20U;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      text_ += std::exchange(has_rows_, true) ? ", [" : "[";
      for (std::size_t i = 0; i < rows.columns.size(); ++i) {
        text_.append(i == 0 ? "" : ", ").append(firn::to_json(rows.columns[i].at(row)));
      }
      text_ += ']';
    }
    if (text_.size() > most_held) print_(std::exchange(text_, {}));
  }

  void commit() { print_(text_ + "]}\n"); }
  void abort() noexcept {}

 private:
  printer print_;
  std::string text_;
  bool has_rows_ = false;
};

class printing_sink final : public firn::byte_sink {
 public:
  explicit printing_sink(printer print) : print_(std::move(print)) {}

  void write(std::string_view bytes) override { print_(bytes); }
  void finish() override {}

 private:
  printer print_;
};

/// A table, but for a result that is one status or one text of several lines, which is printed as such.
class text_result {
 public:
  text_result(printer print, std::unique_ptr<firn::any_sink> table)
      : print_(std::move(print)), table_(std::move(table)) {}

  void begin(const firn::schema& columns) {
    is_status_ = columns.size() == 1 && columns[0].name == "status";
    table_->begin(columns);
  }

  void write(const firn::batch& rows) {
    if (rows.rows == 0) return;
    if (const auto first = std::exchange(held_, std::nullopt)) table_->write(*first);
    if (!std::exchange(has_rows_, true) && is_message(rows)) {
      held_ = rows;
    } else {
      table_->write(rows);
    }
  }

  void commit() {
    if (!held_) return table_->commit();
    const std::string whole = firn::to_string(held_->columns[0].at(0)) + '\n';
    std::string shown;
    for (std::size_t from = 0, end = 0; (end = whole.find('\n', from)) != std::string::npos; from = end + 1) {
      shown += firn::printable(whole.substr(from, end - from)) + '\n';
    }
    print_(shown);
  }
  void abort() noexcept { table_->abort(); }

 private:
  [[nodiscard]] bool is_message(const firn::batch& rows) const {
    if (rows.rows != 1 || rows.columns.size() != 1) return false;
    const firn::value only = rows.columns[0].at(0);
    const auto* const text = std::get_if<std::string>(&only);
    return text != nullptr && (is_status_ || text->find('\n') != std::string::npos);
  }

  printer print_;
  std::unique_ptr<firn::any_sink> table_;
  std::optional<firn::batch> held_;
  bool is_status_ = false;
  bool has_rows_ = false;
};

}  // namespace

std::unique_ptr<firn::any_sink> open_result(session& job, bool aside) {
  const printer print = [&out = job.out, aside](std::string_view text) { aside ? out.aside(text) : out.print(text); };
  if (job.wants_json()) return firn::make_sink<json_result>(print);
  auto bytes = std::make_unique<printing_sink>(print);
  auto screen = screen_style(job);
  if (screen) screen->show_types = false;
  auto table =
      screen ? firn::make_sink<firn::screen_table_writer>(std::move(bytes), *screen)
             : firn::make_sink<firn::text_table_writer>(std::move(bytes), firn::text_table_style{.show_types = false});
  return firn::make_sink<text_result>(print, std::move(table));
}

}  // namespace cli
