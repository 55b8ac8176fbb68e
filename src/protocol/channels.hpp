// A channel's life. Every transport is one: a pipe, a port, an HTTP exchange or a call from the program.
#pragma once

#include "protocol/state.hpp"

namespace keel {

Channel& open_channel(State& state, ChannelKind kind);

/// Ends the channel's streams and takes no further request. Calls go on, and `Event::idle` follows the last.
void wind_down(State& state, Channel& channel);
/// Answers what is still in flight or parked with an error.
void cut_short(State& state, Channel& channel);
/// The other side has gone, or has had its last output.
void close_channel(State& state, Channel& channel);

/// What is due after anything that may have ended one of a pipe's calls.
void settle(State& state, Channel& channel);

}  // namespace keel
