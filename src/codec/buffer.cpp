#include "codec/buffer.hpp"

#include <algorithm>

namespace keel {

// WASM's own copy leaves the module, which only a long run repays.
[[gnu::noinline]] void copy_long(std::string_view text, char* to) {
  const size_t size = text.size();
  if (size > 256) return void(std::memcpy(to, text.data(), size));
  for (size_t at = 0; at + 16 < size; at += 16) simd::store(to + at, simd::load(&text[at]));
  simd::store(to + size - 16, simd::load(&text[size - 16]));
}

KEEL_COLD void Buffer::release() {
  bytes_.reset();
  capacity_ = 0;
}

KEEL_COLD void Buffer::grow(size_t more) {
  capacity_ = std::max(size_ + more, capacity_ * 2);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
}

}  // namespace keel
