// The sum of benchmarks/programs/read_rows.cpp, by fast-cpp-csv-parser on one thread.

#include <cstdint>
#include <cstdio>
#include <limits>
#include <string>

#define CSV_IO_NO_THREAD
#include <csv.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  io::CSVReader<4, io::trim_chars<>, io::double_quote_escape<',', '"'>> file(argv[1]);
  file.read_header(io::ignore_extra_column, "id", "quantity", "price", "mode");
  double sum = 0;
  double price = 0;
  long long id = 0;
  std::string mode;
  for (int quantity = 0; file.read_row(id, quantity, price, mode);) {
    sum += (price * quantity) + static_cast<double>(id) + static_cast<double>(mode.size());
  }
  std::printf("%.8e\n", sum);
}
