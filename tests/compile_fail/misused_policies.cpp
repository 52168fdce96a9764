// expect: firn: a pipeline takes at most one policy of each family
// expect: firn: a pipeline takes only a lattice, a sampling, a matching and an evolution policy
// expect: firn: a type rule needs
// expect: firn: a reader needs
#include <firn/pipeline.hpp>

#ifdef FIRN_MISUSE
[[maybe_unused]] constexpr firn::pipeline twice{firn::sampling::head{}, firn::sampling::all{}};
[[maybe_unused]] constexpr firn::pipeline stranger{firn::sampling::head{}, 42};
[[maybe_unused]] constexpr firn::lattice::of<int> rules;
[[maybe_unused]] constexpr firn::readers<int> formats;
#else
[[maybe_unused]] constexpr firn::pipeline twice{firn::sampling::head{}, firn::matching::exact{}};
[[maybe_unused]] constexpr firn::pipeline stranger{firn::sampling::head{}, firn::lattice::text{}};
[[maybe_unused]] constexpr firn::lattice::of<firn::rule::time> rules;
[[maybe_unused]] constexpr firn::readers<firn::csv> formats;
#endif
