#pragma once

#include <fmt/format.h>
#include <quickjs/quickjs.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/expr/convert.hpp>
#include <firn/os/stack.hpp>
#include <firn/read/json.hpp>

namespace firn::js {

struct function_options {
  bool strict = false;                                ///< Whether a NULL argument gives NULL without a call.
  std::chrono::milliseconds time_limit{5000};         ///< For one call.
  std::size_t memory_limit = std::size_t{64} << 20U;  ///< For each thread.
};

}  // namespace firn::js

namespace firn::detail {

/// One function in a QuickJS runtime of its own, which has the language's objects and nothing of the host's.
/// One thread at a time may use it.
class js_engine {
 public:
  js_engine(const std::vector<std::string>& parameters, const std::string& body, const js::function_options& limits)
      : limits_(limits) {
    if (runtime_) context_.reset(JS_NewContext(runtime_.get()));
    if (!context_) throw std::bad_alloc();
    JS_SetMemoryLimit(runtime_.get(), limits.memory_limit);
    JS_SetInterruptHandler(
        runtime_.get(), [](JSRuntime*, void* self) { return static_cast<js_engine*>(self)->is_late() ? 1 : 0; }, this);
    begin(stack_left());
    const owned make = checked(JS_Eval(context(), bridge.data(), bridge.size(), "firn", JS_EVAL_TYPE_GLOBAL));
    function_ = call(make, {joined(parameters, ","), body});
  }
  js_engine(const js_engine&) = delete;
  js_engine& operator=(const js_engine&) = delete;
  ~js_engine() = default;

  /// A call that nests too deeply for this thread's stack is made again on a larger one.
  value operator()(std::span<const value> arguments, const type& result) {
    try {
      return run(arguments, result, stack_left());
    } catch (const error& failure) {
      const std::string& cause = failure.details().cause;
      if (cause != "InternalError: stack overflow" && !cause.starts_with("RangeError: Maximum call stack")) throw;
    }
    value found;
    run_with_stack(large_stack, [&] { found = run(arguments, result, large_stack); });
    return found;
  }

 private:
  static constexpr std::size_t large_stack = std::size_t{48} << 20U;

  value run(std::span<const value> arguments, const type& result, std::size_t stack) {
    begin(stack);
    std::vector<std::string> texts{is_nested(result.kind) ? "j" : "s"};
    for (const value& item : arguments) texts.push_back(tagged(item));
    const std::string text = text_of(call(function_, texts));
    std::string rest = text.substr(1);
    switch (text.front()) {
      case 'u': return {};
      case 'j': return parse_json(rest);
      case 'x': return parse_as(rest, type::binary());
      case 'n': return result.kind == kind::text ? value(rest) : value(nearest_double(rest));
      default: return rest;
    }
  }

  /// Values cross as text, after a letter for their kind.
  static constexpr std::string_view bridge = R"((names, body) => {
    const run = new Function(names, body);
    const read = {u: () => undefined, s: t => t, n: Number, j: JSON.parse, d: t => new Date(Number(t)),
                  x: t => Uint8Array.from(t.match(/../g) ?? [], h => parseInt(h, 16))};
    return (wanted, ...texts) => {
      const v = run(...texts.map(t => read[t[0]](t.slice(1))));
      if (v === undefined || (v === null && wanted !== 'j')) return 'u';
      if (wanted === 'j') return 'j' + JSON.stringify(v);
      if (v instanceof Date) return 's' + v.toISOString();
      if (v instanceof Uint8Array) return 'x' + Array.from(v, b => b.toString(16).padStart(2, '0')).join('');
      return (typeof v === 'number' ? 'n' : 's') + (typeof v === 'object' ? JSON.stringify(v) : String(v));
    };
  })";

  struct releaser {
    JSContext* context;
    void operator()(JSValue* held) const {
      JS_FreeValue(context, *held);
      delete held;
    }
  };
  using owned = std::unique_ptr<JSValue, releaser>;

  static std::string tagged(const value& item) {
    if (is_null(item)) return "u";
    if (const auto* text = std::get_if<std::string>(&item)) return "s" + *text;
    if (const auto number = real_of(item))
      return std::isinf(*number) ? (*number < 0 ? "n-Infinity" : "nInfinity") : "n" + as_text(*number);
    if (const auto moment = moment_of(item)) return fmt::format("d{}", floor_divide(moment->utc.micros, 1000));
    return (std::holds_alternative<binary>(item) ? "x" : (std::holds_alternative<time_of_day>(item) ? "s" : "j")) +
           to_string(item);
  }

  [[nodiscard]] JSContext* context() const { return context_.get(); }
  [[nodiscard]] bool is_late() const { return std::chrono::steady_clock::now() > deadline_; }
  [[nodiscard]] owned own(JSValue made) const { return {new JSValue(made), releaser{context()}}; }

  /// `stack` is the bytes that are left of the stack, or 0 if that is not known.
  void begin(std::size_t stack) {
    // An eighth of the thread's stack is kept for the native code that the deepest call may run.
    const std::size_t left = std::min(stack, large_stack);
    JS_UpdateStackTop(runtime_.get());
    JS_SetMaxStackSize(runtime_.get(), left != 0 ? left - (left / 8) : std::size_t{256} << 10U);
    deadline_ = std::chrono::steady_clock::now() + limits_.time_limit;
  }

  [[nodiscard]] std::string text_of(const owned& item) const {
    std::size_t size = 0;
    const char* bytes = JS_ToCStringLen(context(), &size, *item);
    if (bytes == nullptr) throw_data("it ran out of memory, or threw what has no text");
    std::string text(bytes, size);
    JS_FreeCString(context(), bytes);
    return text;
  }

  [[nodiscard]] owned checked(JSValue made) const {
    if (JS_IsException(made) == 0) return own(made);
    const owned thrown = own(JS_GetException(context()));
    if (is_late()) {
      throw error({.fault = fault::limit,
                   .cause = fmt::format("it ran for more than {} ms", limits_.time_limit.count()),
                   .remedy = "make the function do less or, in C++, raise time_limit"});
    }
    // With no room even for the error, QuickJS throws null.
    const std::string text = text_of(thrown);
    if (text != "null" && text != "InternalError: out of memory") throw_data(shortened(text, 500));
    throw error({.fault = fault::limit,
                 .cause = fmt::format("it needs more than {} bytes of memory", limits_.memory_limit),
                 .remedy = "make the function hold less or, in C++, raise memory_limit"});
  }

  [[nodiscard]] owned call(const owned& function, const std::vector<std::string>& texts) const {
    std::vector<owned> held;
    std::vector<JSValue> arguments;
    for (const std::string& text : texts)
      arguments.push_back(*held.emplace_back(checked(JS_NewStringLen(context(), text.data(), text.size()))));
    return checked(JS_Call(context(), *function, *function, static_cast<int>(arguments.size()), arguments.data()));
  }

  js::function_options limits_;
  std::chrono::steady_clock::time_point deadline_;
  std::unique_ptr<JSRuntime, void (*)(JSRuntime*)> runtime_{JS_NewRuntime(), JS_FreeRuntime};
  std::unique_ptr<JSContext, void (*)(JSContext*)> context_{nullptr, JS_FreeContext};
  owned function_{nullptr, releaser{nullptr}};
};

}  // namespace firn::detail
