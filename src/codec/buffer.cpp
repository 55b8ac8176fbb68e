#include "codec/buffer.hpp"

#include <algorithm>

namespace keel {

void Buffer::grow(size_t more) {
  capacity_ = std::max(size_ + more, capacity_ * 2);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity_);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
}

}  // namespace keel
