#pragma once

#include <string>
#include <string_view>

#include "codec/buffer.hpp"

namespace keel::base64 {

/// Appends `bytes` in the standard alphabet, with padding.
void encode(std::string_view bytes, Buffer& buffer);
std::string encode(std::string_view bytes);

/// Replaces `bytes`. False unless `text` is in the standard alphabet and padded.
bool decode(std::string_view text, std::string& bytes);

/// Passes on base64 that a program wrote itself, piece by piece. Line wrapping goes and padding is made up.
class Relay {
 public:
  void append(std::string_view text, Buffer& buffer);
  /// Whether it all was base64.
  bool finish(Buffer& buffer) const;

 private:
  size_t digits_ = 0;
  bool padded_ = false;
  bool valid_ = true;
};

}  // namespace keel::base64
