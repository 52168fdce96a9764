// expect: "unit_price"
#include <complex>
#include <optional>
#include <string>
#include <vector>

#include <firn/firn.hpp>

namespace misused_members {

#ifdef FIRN_MISUSE
using price = std::complex<double>;
#else
using price = double;
#endif

struct sale {
  BOOST_HANA_DEFINE_STRUCT(sale, (int, id), (std::optional<price>, unit_price), (std::string, zip));
};

// However often the struct is used, one error names the member.
int use(const firn::database& db, const std::vector<sale>& sales) {
  int sum = static_cast<int>(firn::schema_of<sale>().size());
  for (const sale& row : firn::read_rows<sale>("sales.csv")) sum += row.id;
  for (const sale& row : db.table("sales").snapshot().rows<sale>()) sum += row.id;
  firn::load(db, "sales", sales);
  return sum;
}

}  // namespace misused_members
