#pragma once

#include <memory>
#include <string_view>

namespace checks {

/// A copy with no room on either side, so that ASan sees a read of even one byte too many.
class Exact {
 public:
  explicit Exact(std::string_view text) : bytes_(new char[text.size()]), size_(text.size()) {
    text.copy(bytes_.get(), size_);
  }
  operator std::string_view() const { return {bytes_.get(), size_}; }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t size_;
};

}  // namespace checks
