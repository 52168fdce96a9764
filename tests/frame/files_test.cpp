#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>

#include <firn/frame/files.hpp>

#include "store/support.hpp"

namespace frame_files_test {

using namespace firn;

TEST_CASE("a frame over files keeps the files and the schema that it was made with") {
  const store_support::scratch_folder folder;
  std::filesystem::create_directory(folder / "year=2024");
  std::ofstream(folder / "year=2024/a.csv") << "id,price\n1,9.50\n2,0.25\n";
  const frame rows = frame_of_files(folder.path(), {.partitions = partitions::hive});
  std::ofstream(folder / "year=2024/b.csv") << "id,price\n3,1.00\n";
  CHECK(rows.group_by({col("year")}).agg({agg::sum(col("price"))}).collect() ==
        std::vector<frame::row>{{decimal{2024}, decimal{975, 2}}});
  CHECK(rows.take(1).size() == 1);
  CHECK(frame_of_files(folder.path()).count() == 3);
  CHECK(store_support::has(store_support::refusal([&] { return rows.filter(col("id") / 0 > 1).count(); }),
                           "division by zero"));
  std::ofstream(folder / "year=2024/a.csv") << "id,price\n1,free\n2,0.25\n";
  CHECK(store_support::has(store_support::refusal([&] { return rows.count(); }), "columns have changed"));
}

}  // namespace frame_files_test
