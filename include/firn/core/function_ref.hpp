#pragma once

#include <type_traits>
#include <utility>

namespace firn::detail {

template <class Signature>
class function_ref;

/// A borrowed callable, for a parameter. It compiles to far less than `std::function`.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
 public:
  template <class Call>
    requires(!std::is_same_v<Call, function_ref>)
  function_ref(const Call& call)
      : call_(&call), run_([](const void* held, Arguments... arguments) -> Result {
          return (*static_cast<const Call*>(held))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const { return run_(call_, std::forward<Arguments>(arguments)...); }

 private:
  const void* call_;
  Result (*run_)(const void*, Arguments...);
};

}  // namespace firn::detail
