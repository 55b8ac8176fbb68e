// What is known of HTTP sessions: one bounded table whose rows expire.
#pragma once

#include "protocol/replies.hpp"

namespace keel {

/// Takes up the session that an HTTP request names, if any. False if it has been refused.
bool join_session(State& state, const Addressee& from);
/// Tells the wrapper who the channel's client is.
void announce_session(State& state, const Channel& channel);

/// The session with this key, if anything is known of it. Finding it counts as use.
Session* find_session(State& state, std::string_view key);
/// The channel's own session, or its client's.
Session* find_session(State& state, Channel& channel);

/// Finds or adds it. The session idle longest that has no stream makes room; null if all have one.
Session* keep_session(State& state, std::string_view key);

/// The listener that holds the session's subscriptions. It is made at the first need.
Listener& listener_of(State& state, Session& session);
void forget_subscription(State& state, const Session* session, std::string_view uri);
/// Ends the session's stream and calls. Its row stays, so that its id gets 404.
void mark_ended(State& state, Session& session);

}  // namespace keel
