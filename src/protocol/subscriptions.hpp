// Which listener follows which URI. A subscription is keyed by its URI's owner and decoded values, so a
// change finds it however the client spelled it. Finding one only makes it due: JavaScript asks the owner's
// rules before anything is sent.
#pragma once

#include "protocol/replies.hpp"

namespace keel {

/// Unknown URIs are taken like any other, as they may get an owner later. Returns the limit that is in the
/// way.
std::optional<Error> add_subscription(State& state, Listener& listener, std::string_view uri);
void remove_subscription(State& state, Listener& listener, std::string_view uri);

/// Only the subscriptions of a listener with a stream can be found. Both need the owners to be fresh.
void index_subscriptions(State& state, Listener& listener);
void unindex_subscriptions(State& state, Listener& listener);

/// Finds each subscription's owner again, if the catalog has changed.
void refresh_owners(State& state);

/// Makes due the subscriptions that agree with `values` on each variable that it gives. A list without values
/// is given, as empty, unless it is among the `open` variables.
void announce_change(State& state, const Entry& owner, uri::Values values,
                     std::span<const uint32_t> open = {});
void announce(State& state, const Listener& listener, std::string_view uri);
void announce_subscriptions(State& state, const Listener& listener);

}  // namespace keel
