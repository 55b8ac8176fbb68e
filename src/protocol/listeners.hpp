// Streams of notifications: a `subscriptions/listen` request, or a session's stream.
#pragma once

#include "protocol/request.hpp"

namespace keel {

constexpr unsigned list_bit(EntryKind kind) { return 1U << static_cast<unsigned>(kind); }
constexpr unsigned all_lists =
    list_bit(EntryKind::resource) | list_bit(EntryKind::tool) | list_bit(EntryKind::prompt);

/// `subscriptions/listen`
void listen(const Request& request);

/// False if the request has been refused.
bool has_room_for_stream(State& state, const Addressee& from);
/// Gives a listener its stream. `meta` is the `_meta` of the request that opened it, if any.
void attach(State& state, Listener& listener, const Addressee& from, json::View meta);
/// Takes the stream away without a word to the client.
void detach(State& state, Listener& listener);
/// Ends the stream from the server's side, if there is one, in a way that the client can tell.
void end_stream(State& state, Listener& listener);
void remove_listener(State& state, Listener& listener);
/// Lets go of a listener whose stream has ended. A session keeps its own, for its next stream.
void release(State& state, Listener& listener);

/// Makes one list, or all, due for a listener that follows it.
void announce_list(State& state, const Listener& listener, EntryKind kind);
void announce_lists(State& state, const Listener& listener);

/// Each returns the bytes sent.
size_t send_updated(State& state, const Listener& listener, std::string_view uri);
size_t send_list_changed(State& state, const Listener& listener, EntryKind kind);

}  // namespace keel
