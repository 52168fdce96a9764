#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <firn/expr/function.hpp>
#include <firn/expr/js_engine.hpp>

// Functions in JavaScript. Link the CMake target `firn::js`.
namespace firn {
namespace detail {

/// Lends each call an engine that no other thread is using.
class js_pool {
 public:
  js_pool(std::vector<std::string> parameters, std::string body, const js::function_options& limits)
      : parameters_(std::move(parameters)), body_(std::move(body)), limits_(limits) {
    idle_.push_back(borrow());
  }

  /// An engine whose call failed is not used again.
  value call(std::span<const value> arguments, const type& result) {
    if (limits_.strict && std::any_of(arguments.begin(), arguments.end(), firn::is_null)) return {};
    std::unique_ptr<js_engine> engine = borrow();
    value returned = (*engine)(arguments, result);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(engine));
    return returned;
  }

 private:
  std::unique_ptr<js_engine> borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<js_engine>(parameters_, body_, limits_);
    std::unique_ptr<js_engine> engine = std::move(idle_.back());
    idle_.pop_back();
    return engine;
  }

  std::vector<std::string> parameters_;
  std::string body_;
  js::function_options limits_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<js_engine>> idle_;
};

}  // namespace detail

namespace js {

/// `body` is the inside of a JavaScript function, which can reach neither files nor the network. A syntax error throws
/// at once.
inline scalar_function function(std::string name, const std::vector<std::pair<std::string, type>>& parameters,
                                const type& result, std::string body, const function_options& opts = {}) {
  std::vector<std::string> names;
  std::vector<type> types;
  for (const auto& [parameter, of] : parameters) {
    names.push_back(parameter);
    types.push_back(of);
  }
  const auto pool = std::make_shared<detail::js_pool>(std::move(names), std::move(body), opts);
  return {std::move(name), std::move(types), result,
          [pool, result](std::span<const value> arguments) { return pool->call(arguments, result); }};
}

/// Gives a `sql_session` its `LANGUAGE JAVASCRIPT`, with these limits.
inline auto for_sql(const function_options& limits = {}) {
  return [limits](std::string name, const std::vector<std::pair<std::string, type>>& parameters, const type& result,
                  std::string body, bool strict) {
    function_options opts = limits;
    opts.strict = strict;
    return function(std::move(name), parameters, result, std::move(body), opts);
  };
}

}  // namespace js
}  // namespace firn
