#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>

#include "codec/heat.hpp"
#include "codec/simd.hpp"

namespace keel {

void copy_long(std::string_view text, char* to);

/// Copies `text` and returns the end of the copy.
KEEL_HOT_INLINE char* copy_bytes(std::string_view text, char* to) {
  const char* from = text.data();
  const size_t size = text.size();
  if (size > 32) {
    copy_long(text, to);
  } else if (size >= 16) {
    simd::store(to, simd::load(from));
    simd::store(to + size - 16, simd::load(from + size - 16));
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
  return to + size;
}

/// Owned bytes that kernels write straight into: ask for `room`, write, then `commit` the end.
class Buffer {
 public:
  char* room(size_t size) {
    if (capacity_ - size_ < size) grow(size);
    return bytes_.get() + size_;
  }
  void commit(const char* end) { size_ = static_cast<size_t>(end - bytes_.get()); }
  KEEL_HOT_INLINE void append(std::string_view text) { commit(copy_bytes(text, room(text.size()))); }
  void truncate(size_t size) { size_ = size; }
  void replace(size_t at, char byte) { bytes_[at] = byte; }

  /// Empties the buffer, and frees its memory if a large message has stretched it past `kept` bytes.
  void reset(size_t kept) {
    size_ = 0;
    if (capacity_ > kept) release();
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {bytes_.get(), size_}; }

 private:
  void grow(size_t more);
  void release();

  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace keel
