#include "protocol/bulletins.hpp"

#include <utility>

#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "protocol/calls.hpp"
#include "protocol/listeners.hpp"
#include "protocol/questions.hpp"
#include "protocol/sessions.hpp"
#include "protocol/subscriptions.hpp"

namespace keel {
namespace {

void publish(State& state, Id channel, std::string_view session_key, std::string_view kind,
             std::string_view value = "null") {
  if (!state.settings.has_bus || session_key.empty()) return;
  const std::string bulletin =
      concat(R"({"kind":")", kind, R"(","session":)", json::quote(session_key), R"(,"value":)", value, "}");
  state.events.add({.event = Event::bulletin, .channel = channel}, bulletin.size())
      .text(Text::params, bulletin);
}

void publish_recall(State& state, const Session& session, const Listener& listener) {
  std::string uris;
  for (const auto& [uri, owner] : listener.uris) uris += concat(uris.empty() ? "" : ",", json::quote(uri));
  publish(state, 0, session.key, "recall", concat("[", uris, "]"));
  if (session.level != Session{}.level)
    publish(state, 0, session.key, "level", json::quote(name_of(session.level)));
}

// The session's stream has opened on another instance, which may have started after its subscriptions did.
void hand_over(State& state, Session& session) {
  Listener& listener = listener_of(state, session);
  end_stream(state, listener);
  if (std::exchange(session.had_stream, true) || !listener.uris.empty())
    publish_recall(state, session, listener);
}

// The client has been told yes already, by another instance.
void take_subscription(State& state, Listener& listener, std::string_view uri) {
  if (add_subscription(state, listener, uri)) return end_stream(state, listener);
  // What a watch here has reported since then did not cross the bus, and found no subscription.
  const Entry* owner = state.catalog.find(listener.uris.find(uri)->second).get();
  if (owner != nullptr && owner->watched) announce(state, listener, uri);
}

void take_recall(State& state, Session& session, json::View uris) {
  Listener& listener = listener_of(state, session);
  for (json::Items each(uris); each.next();) {
    const std::string uri = each.value.str();
    if (!listener.uris.contains(uri) && !add_subscription(state, listener, uri))
      announce(state, listener, uri);
  }
  session.had_stream = true;
  if (!std::exchange(session.lists_announced, true)) announce_lists(state, listener);
}

}  // namespace

void publish(State& state, const Channel& channel, std::string_view kind, std::string_view value) {
  publish(state, channel.id, channel.session_key, kind, value);
}

void receive_bulletin(State& state, std::string_view bulletin) {
  const auto [kind, key_name, value] = json::pick(json::parse(bulletin), "kind", "session", "value");
  const std::string key = key_name.str();
  if (key.empty()) return;
  if (kind.is("answer")) {
    take_answer(state, nullptr, key, value);
  } else if (kind.is("cancel")) {
    const auto [id, why] = json::pick(value, "id", "why");
    if (is_request_id(id)) abort_session_calls(state, key, id.text, why.str());
  } else if (kind.is("unsubscribe")) {
    forget_subscription(state, find_session(state, key), value.str());
  } else if (Session* session = keep_session(state, key); session == nullptr) {
    return;
  } else if (session->ended) {
    if (kind.is("stream")) publish(state, 0, key, "end");
  } else if (kind.is("end")) {
    mark_ended(state, *session);
  } else if (kind.is("level")) {
    session->level = find_level(value).value_or(session->level);
  } else if (kind.is("subscribe")) {
    take_subscription(state, listener_of(state, *session), value.str());
  } else if (kind.is("stream")) {
    hand_over(state, *session);
  } else if (kind.is("recall")) {
    take_recall(state, *session, value);
  }
}

void share_sessions(State& state, bool ask_back) {
  for (const Session& session : state.sessions) {
    const Listener* listener = state.listeners.find(session.listener);
    if (listener == nullptr || listener->channel == 0) continue;
    publish_recall(state, session, *listener);
    if (ask_back) publish(state, 0, session.key, "stream");
  }
}

}  // namespace keel
