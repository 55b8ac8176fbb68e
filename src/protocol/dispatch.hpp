// From bytes to a method: framing, the checks that all messages share, and the choice of revision.
#pragma once

#include "protocol/state.hpp"

namespace keel {

/// Any piece of a byte stream; for other channels, one whole message.
void receive(State& state, Channel& channel, std::string_view bytes);

/// Starts parked requests, as far as the pipe has room for calls again.
void resume(State& state, Channel& channel);

}  // namespace keel
