// Line framing, for stdio and other byte streams.
#pragma once

#include <string>

#include "codec/buffer.hpp"

namespace keel {

/// Picks the top-level `id` out of a message that is too long or too deep to scan, piece by piece, so that
/// its client gets an error and does not wait for ever. The official clients put the id last.
class IdFinder {
 public:
  void feed(std::string_view piece);
  /// The id's JSON text, once it is complete and valid.
  std::string_view id() const;

 private:
  void end_member();

  std::string member_;
  std::string id_;
  size_t depth_ = 0;
  bool in_string_ = false;
  bool after_backslash_ = false;
};

class Lines {
 public:
  struct Line {
    /// Valid until the next call.
    std::string_view text;
    /// The line is past the limit, and `text` is only its id, if that could be read.
    bool too_long = false;
  };

  /// Takes the next line off `chunk`. False when the chunk is used up; what was left of it is kept.
  bool next(std::string_view& chunk, size_t limit, Line& line);

 private:
  bool skip(std::string_view piece, bool ends, size_t limit, Line& line);

  Buffer partial_;
  bool partial_given_ = false;
  // Of a line that is being skipped.
  IdFinder finder_;
  uint64_t skipped_ = 0;
  bool told_id_ = false;
  bool told_ = false;
};

}  // namespace keel
