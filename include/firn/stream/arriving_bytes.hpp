#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <firn/core/clock.hpp>
#include <firn/core/context.hpp>
#include <firn/io/bytes.hpp>
#include <firn/io/spool.hpp>

namespace firn::detail {

/// A pipe or stream that has not ended. Readers detect a format from more bytes than a slow one may send for hours, so
/// while they do, it can pause: it then seems to end with the last line that has come.
class arriving_bytes final : public byte_source {
 public:
  /// Null if the bytes are all there.
  static std::shared_ptr<arriving_bytes> over(const std::shared_ptr<byte_source>& bytes, const context& ctx) {
    auto held = std::dynamic_pointer_cast<spool>(bytes);
    return held && !held->size() ? std::make_shared<arriving_bytes>(std::move(held), ctx) : nullptr;
  }

  arriving_bytes(std::shared_ptr<spool> held, const context& ctx) : held_(std::move(held)), ctx_(&ctx) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> out) override {
    if (reads_once_ && held_->has_forgotten(offset)) {
      throw error({.cause = "the last row may be a total, which only a second look at the pipe could tell",
                   .option = "SKIP_FOOTER",
                   .remedy = "set SKIP_FOOTER=1 to drop it, or SKIP_FOOTER=0 to keep it"});
    }
    while (may_pause_ && !paused_ && !ended() && arrived() < offset + out.size()) pull_or_pause();
    if (paused_) out = out.first(std::min<std::uint64_t>(out.size(), pause_at_ - std::min(pause_at_, offset)));
    return out.empty() ? 0 : held_->read_at(offset, out);
  }
  [[nodiscard]] std::optional<std::uint64_t> size() const override { return std::nullopt; }
  void release(std::uint64_t offset) override { held_->release(offset); }

  [[nodiscard]] bool paused() const { return paused_; }
  /// If it pauses again, then only after another line.
  void resume(bool may_pause) {
    paused_ = false;
    may_pause_ = may_pause;
  }
  void forget_released() {
    held_->forget_released();
    reads_once_ = true;
  }

  [[nodiscard]] std::uint64_t arrived() const { return held_->arrived(); }
  [[nodiscard]] bool ended() const { return held_->size().has_value(); }

  /// Returns when there is a byte after `offset`, or the end.
  void wait_past(std::uint64_t offset) {
    while (!ended() && arrived() <= offset) {
      throw_if_stopped(*ctx_);
      if (held_->ready_within(step_millis).value_or(true)) flows_ = held_->pull();
    }
  }

  /// Takes bytes up to `end`, for as long as they come within `millis` of each other. A stream that cannot tell is
  /// taken to have more if its last read was full, or if waiting is worth some time.
  void gather(std::uint64_t end, int millis) {
    while (!ended() && arrived() < end && held_->ready_within(millis).value_or(flows_ || millis != 0)) {
      flows_ = held_->pull();
    }
  }

 private:
  static constexpr int step_millis = 50;
  static constexpr std::int64_t patience_micros = 200'000;

  void pull_or_pause() {
    throw_if_stopped(*ctx_);
    const bool late = first_came_ && now().micros - first_came_->micros > patience_micros;
    if (late && held_->ready_within(0) == false && find_pause()) return;
    if (!held_->ready_within(step_millis).value_or(true)) return;
    flows_ = held_->pull();
    if (!first_came_) first_came_ = now();
  }

  bool find_pause() {
    const std::uint64_t from = std::exchange(searched_, arrived());
    const std::size_t line_end = read_range(*held_, from, searched_ - from).rfind('\n');
    paused_ = line_end != std::string::npos;
    if (paused_) pause_at_ = from + line_end + 1;
    return paused_;
  }

  std::shared_ptr<spool> held_;
  const context* ctx_;
  bool reads_once_ = false;
  bool flows_ = false;
  bool may_pause_ = true;
  bool paused_ = false;
  std::uint64_t pause_at_ = 0;
  std::uint64_t searched_ = 0;
  std::optional<timestamp> first_came_;
};

}  // namespace firn::detail
