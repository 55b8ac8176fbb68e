// A client's URI in normal form (see codec/percent.hpp), and where its parts begin.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keel::uri {

/// The length of the scheme that `text` starts with, without its colon; 0 if there is none.
size_t scheme_length(std::string_view text);

/// One parameter of a URI's query.
struct Argument {
  std::string_view key;
  std::string_view value;
};

/// Its views last until the next `read`, and no longer than the URI that was read.
class Address {
 public:
  /// Returns why `uri` is refused, or nothing.
  std::string_view read(std::string_view uri);

  std::string_view text() const { return text_; }
  uint32_t size() const { return static_cast<uint32_t>(text_.size()); }
  /// The offset of the first `#`, or the size.
  uint32_t fragment_start() const { return fragment_start_; }
  /// The offset of the first `?` before the fragment, or else where the fragment starts.
  uint32_t query_start() const { return query_start_; }
  const std::vector<Argument>& arguments() const { return arguments_; }
  /// Whether the URI had escapes, so that values may need decoding.
  bool escaped() const { return escaped_; }

 private:
  void fold_scheme();
  void cut_parts();

  std::string_view text_;
  std::string normal_;  // Used only when the URI is not in normal form already.
  std::vector<Argument> arguments_;
  uint32_t query_start_ = 0;
  uint32_t fragment_start_ = 0;
  bool escaped_ = false;
};

}  // namespace keel::uri
