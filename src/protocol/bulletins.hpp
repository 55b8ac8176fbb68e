// What instances tell each other of HTTP sessions, over the bus. A bulletin is `{ kind, session, value }`.
#pragma once

#include "protocol/state.hpp"

namespace keel {

/// Tells of the session that an exchange is in. The exchange's reply waits until that is published.
void publish(State& state, const Channel& channel, std::string_view kind, std::string_view value = "null");

/// Takes in what another instance has learnt of a session.
void receive_bulletin(State& state, std::string_view bulletin);

/// Tells the other instances of the sessions whose streams are here. After bulletins may have been lost, it
/// asks back for what they know of those.
void share_sessions(State& state, bool ask_back);

}  // namespace keel
