#include "protocol/session_table.hpp"

#include "protocol/calls.hpp"
#include "protocol/listeners.hpp"
#include "protocol/subscriptions.hpp"

namespace keel {
namespace {

void touch(State& state, std::list<Session>::iterator session, double now) {
  session->last_used = now;
  state.sessions.splice(state.sessions.end(), state.sessions, session);
}

// Forgets the session idle longest. One with an open stream is in use, and goes to the back instead.
KEEL_COLD bool forget_oldest(State& state, double now) {
  const auto oldest = state.sessions.begin();
  Listener* listener = state.listeners.find(oldest->listener);
  if (listener != nullptr && listener->channel != 0) {
    touch(state, oldest, now);
    return false;
  }
  if (listener != nullptr) remove_listener(state, *listener);
  state.session_keys.erase(oldest->key);
  state.sessions.erase(oldest);
  return true;
}

KEEL_COLD bool refuse_session(State& state, const Addressee& from) {
  send_error(state, from,
             {.code = invalid_request,
              .message = "Session not found. Send initialize to start a new one",
              .status = 404});
  return false;
}

}  // namespace

bool join_session(State& state, const Addressee& from) {
  Channel& channel = from.channel;
  if (!channel.head.session || channel.revision) return true;
  const SessionId* id = state.session_ids.read(*channel.head.session);
  if (id == nullptr || id->started < state.sessions_lost_at) return refuse_session(state, from);
  channel.client = id->client;
  channel.session_key = id->random();
  if (!channel.subject.empty()) append_to(channel.session_key, concat(":", channel.subject));
  const Session* known = find_session(state, channel);
  if (known != nullptr && known->ended) return refuse_session(state, from);
  channel.revision = id->revision;
  announce_session(state, channel);
  return true;
}

void announce_session(State& state, const Channel& channel) {
  state.events.add({.event = Event::session, .channel = channel.id}, channel.client.size())
      .text(Text::name, channel.session_key)
      .text(Text::params, channel.client);
}

Session* find_session(State& state, std::string_view key) {
  if (state.sessions.empty()) return nullptr;
  const double now = state.host.now();
  const auto idle_ms = static_cast<double>(state.settings.limits.session_idle_ms);
  while (!state.sessions.empty() && now - state.sessions.front().last_used > idle_ms)
    forget_oldest(state, now);
  const auto found = state.session_keys.find(key);
  if (found == state.session_keys.end()) return nullptr;
  touch(state, found->second, now);
  return &*found->second;
}

Session* find_session(State& state, Channel& channel) {
  return channel.pipe != nullptr ? &channel.pipe->session : find_session(state, channel.session_key);
}

KEEL_COLD Session* keep_session(State& state, std::string_view key) {
  if (Session* known = find_session(state, key)) return known;
  const double now = state.host.now();
  for (size_t tries = state.sessions.size(); state.sessions.size() >= state.settings.limits.sessions;
       --tries) {
    if (tries == 0) return nullptr;
    forget_oldest(state, now);
  }
  const auto added = state.sessions.insert(state.sessions.end(), {.key = std::string(key), .last_used = now});
  state.session_keys.emplace(added->key, added);
  return &*added;
}

KEEL_COLD Listener& listener_of(State& state, Session& session) {
  if (Listener* known = state.listeners.find(session.listener)) return *known;
  Listener& listener = state.listeners.add();
  listener.lists = all_lists;
  session.listener = listener.id;
  return listener;
}

KEEL_COLD void forget_subscription(State& state, const Session* session, std::string_view uri) {
  Listener* listener = session != nullptr ? state.listeners.find(session->listener) : nullptr;
  if (listener != nullptr) remove_subscription(state, *listener, uri);
}

KEEL_COLD void mark_ended(State& state, Session& session) {
  session.ended = true;
  if (Listener* listener = state.listeners.find(session.listener)) {
    end_stream(state, *listener);
    remove_listener(state, *listener);
  }
  abort_session_calls(state, session.key, {}, "The session has ended");
}

}  // namespace keel
