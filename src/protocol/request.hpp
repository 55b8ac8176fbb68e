#pragma once

#include "protocol/message.hpp"
#include "protocol/replies.hpp"

namespace keel {

/// A request that has passed the checks that all methods share.
struct Request {
  State& state;
  const Message& message;
  Addressee from;

  Channel& channel() const { return from.channel; }
  void refuse(const Error& error) const { send_error(state, from, error); }
  /// Refuses with -32602 unless `valid`, which it returns.
  bool require(bool valid, std::string_view what, std::string_view wanted) const {
    if (!valid) refuse({invalid_params, concat("Invalid params: ", what, " must be ", wanted)});
    return valid;
  }
  /// Refuses a URI that is past its limit.
  bool fits(std::string_view uri) const {
    const size_t limit = state.settings.limits.uri_bytes;
    if (uri.size() > limit) refuse({invalid_params, past_limit("The URI is longer", "uriBytes", limit)});
    return uri.size() <= limit;
  }
};

}  // namespace keel
