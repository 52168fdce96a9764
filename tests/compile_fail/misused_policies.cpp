// expect: firn: a pipeline takes at most one policy of each family
// expect: firn: a pipeline takes only a lattice, a sampling, a matching and an evolution policy
// expect: firn: a type rule needs
// expect: firn: a reader needs
#include <firn/pipeline.hpp>

#ifdef FIRN_MISUSE
constexpr firn::pipeline twice{firn::sampling::head{}, firn::sampling::all{}};
constexpr firn::pipeline stranger{firn::sampling::head{}, 42};
constexpr firn::lattice::of<int> rules;
constexpr firn::readers<int> formats;
#else
constexpr firn::pipeline twice{firn::sampling::head{}, firn::matching::exact{}};
constexpr firn::pipeline stranger{firn::sampling::head{}, firn::lattice::text{}};
constexpr firn::lattice::of<firn::rule::time> rules;
constexpr firn::readers<firn::csv> formats;
#endif
