#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <firn/io/bytes.hpp>

namespace firn::detail {

/// A stream whose bytes are made in pieces of any size.
class piece_stream : public byte_stream {
 public:
  std::size_t read(std::span<char> out) final {
    while (taken_ == piece_.size() && more_) {
      piece_.clear();
      taken_ = 0;
      more_ = next_piece(piece_);
    }
    const std::size_t count = piece_.copy(out.data(), out.size(), taken_);
    taken_ += count;
    return count;
  }

 protected:
  /// Fills `out`, which is empty. Returns false with the last piece.
  virtual bool next_piece(std::string& out) = 0;

 private:
  std::string piece_;
  std::size_t taken_ = 0;
  bool more_ = true;
};

}  // namespace firn::detail
