// expect: firn: a pipeline takes at most one policy of each family
// expect: firn: this is no policy
// expect: firn: a sampling policy needs `firn::sample_plan plan(
// expect: firn: a matching policy needs `std::string key(
// expect: firn: a matching policy renames with
// expect: firn: an evolution policy needs `bool allows(
// expect: firn: an evolution policy has `max_new_columns`
// expect: firn: give a reader to a pipeline as
// expect: firn: give a type rule to a pipeline as
// expect: firn: a type rule needs `static constexpr firn::type type`
// expect: firn: a type rule needs `static bool accepts(
// expect: firn: a type rule needs a `state` with
// expect: firn: a type rule needs `static bool observe(
// expect: firn: a type rule with `fast` needs
// expect: firn: a kernel needs `using stored
// expect: firn: a kernel needs `bool read(
// expect: firn: a policy is of one family
// expect: firn: this evolution policy has no `allows` but its base's
// expect: firn: a type rule needs `static firn::candidate_list candidates(
// expect: firn: a type rule's converter must be
// expect: firn: a reader needs `static constexpr std::string_view name`
// expect: firn: a reader needs `firn::claim claims(
// expect: firn: a reader needs `open(
// expect: firn: a row must be a plain aggregate
// expect: firn: read a value as
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <firn/pipeline.hpp>
#include <firn/store/rows.hpp>

// clang-format off
#ifdef FIRN_MISUSE
#define EITHER(right, wrong) wrong
#else
#define EITHER(right, wrong) right
#endif

// GCC leaves half made what it first meets inside a refused class, and the other misuses would trip over that.
static_assert(firn::type_of<firn::lattice::lossless>({"true"}) == firn::type::boolean());

namespace misuse {

using std::string_view;

struct misspelt { static bool EITHER(allows, allow)(const firn::schema_change&); };
struct sampler { firn::sample_plan plan(const firn::sample_frame&) EITHER(const, ); };
struct matcher { static std::string key(string_view, EITHER(std::size_t, string_view)); };
struct renamer : firn::matching::exact { std::string renamed(string_view) EITHER(const, ); };
struct veto { static EITHER(bool, void) allows(const firn::schema_change&); };
struct limit : firn::evolution::frozen { std::uint64_t EITHER(max_new_columns = 1, max_new_columns() const); };

struct untyped { static constexpr firn::type EITHER(type, kind){}; static bool accepts(string_view); };
struct unaccepting { static constexpr firn::type type{}; EITHER(static, ) bool accepts(string_view); };
struct unconverting : firn::rule::time { EITHER(static, ) firn::value convert(string_view); };

struct counting {
  using state = int;
  static bool observe(int&, string_view, const firn::rule_options&);
  static firn::candidate_list candidates(int);
};
struct incomparable : counting { EITHER(, struct state {};) };
struct unobserving : counting { static EITHER(bool, void) observe(int&, string_view, const firn::rule_options&); };
struct unfounded : counting { EITHER(, static int fast(int, const firn::rule_options&);) };
struct unstoring : counting { struct kernel { EITHER(using stored = bool;, ) static bool read(firn::padded_text, bool&); }; };
struct unreading : counting { struct kernel { using stored = bool; static bool read(firn::padded_text, EITHER(bool, int)&); }; };
struct two_in_one : firn::matching::exact { EITHER(, static bool allows(const firn::schema_change&);) };
struct lax : firn::evolution::widening { static bool EITHER(allows, alllows)(const firn::schema_change&); };
struct few : firn::evolution::widening { few() : widening{2} {} };
struct keeping : firn::evolution::widening { static constexpr bool rescues = true; };
struct undecided : counting { static EITHER(firn::candidate_list, firn::type) candidates(int); };

struct nameless : firn::csv { static constexpr EITHER(string_view, int) name{}; };
struct unclaiming : firn::csv { static EITHER(firn::claim, bool) claims(const firn::opened_file&); };
struct unopening : firn::csv { EITHER(, static void open();) };

struct row { EITHER(BOOST_HANA_DEFINE_STRUCT(row, (int, id)), row(); int id); };
// clang-format on

// Each pipeline is also called, as that must add no error.
template <class... Policies>
void infer_with() {
  (void)firn::pipeline<Policies...>{Policies{}...}.infer("orders.csv");
}

using only_csv = firn::readers<firn::csv>;

void policies() {
  infer_with<only_csv, firn::sampling::head, EITHER(firn::matching::exact, firn::sampling::all)>();
  infer_with<only_csv, misspelt>();
  infer_with<only_csv, sampler, matcher, veto>();
  infer_with<only_csv, renamer, limit>();
  infer_with<only_csv, EITHER(firn::matching::exact, firn::csv)>();
  infer_with<only_csv, EITHER(firn::lattice::of<counting>, counting)>();
  infer_with<only_csv, firn::lattice::of<untyped, unaccepting, unconverting>>();
  infer_with<only_csv, firn::lattice::of<incomparable, unobserving, undecided>>();
  infer_with<only_csv, firn::lattice::of<unfounded, unstoring, unreading>>();
  infer_with<only_csv, two_in_one>();
  infer_with<only_csv, lax>();
  infer_with<only_csv, few>();
  infer_with<only_csv, keeping>();
  infer_with<firn::readers<nameless, unclaiming, unopening>>();
}

void typed_access(const firn::snapshot& table) {
  (void)*table.rows<row>().begin();
  (void)*table.column<EITHER(std::string, const char*)>("name").begin();
}

}  // namespace misuse
