#pragma once

#include <vector>

#include "codec/buffer.hpp"
#include "protocol/host.hpp"

namespace keel {

/// Collects events as integer records and one text arena, which the host decodes in one go.
class Events {
 public:
  struct Header {
    Event event{};
    Id channel = 0;
    Id handle = 0;
    Id entry = 0;
    Task task{};
    int32_t number = 0;
  };

  explicit Events(Host& host) : host_(host) {}

  /// Starts an event. `weight` is about the size of the texts to come: a JavaScript slice keeps its whole
  /// arena alive, so arenas stay small and a large event has its own.
  Events& add(const Header& header, size_t weight = 0);
  /// Adds a text to the last event. It is `ascii` if the caller knows so, which saves counting its units.
  Events& text(Text tag, std::string_view text, bool ascii = false) {
    return tagged(static_cast<int32_t>(tag), text, ascii);
  }
  Events& value(uint32_t variable, std::string_view text, bool ascii) {
    return tagged(static_cast<int32_t>(Text::value) + static_cast<int32_t>(variable), text, ascii);
  }

  void flush() {
    if (used_ > 0) hand_over();
  }

 private:
  Events& tagged(int32_t tag, std::string_view text, bool ascii);
  int32_t* extend(size_t count);
  void hand_over();

  Host& host_;
  std::vector<int32_t> records_;
  size_t used_ = 0;
  size_t last_ = 0;
  Buffer arena_;
  int32_t units_ = 0;
};

}  // namespace keel
