#include "protocol/sessions.hpp"

#include <utility>

#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "protocol/calls.hpp"
#include "protocol/listeners.hpp"
#include "protocol/questions.hpp"
#include "protocol/session_id.hpp"
#include "protocol/subscriptions.hpp"

namespace keel {
namespace {

constexpr std::array<std::string_view, 8> level_names = {"debug", "info",     "notice", "warning",
                                                         "error", "critical", "alert",  "emergency"};

// A bulletin is `{ kind, session, value }`. `channel` is the exchange that caused it, whose reply waits
// until it is published.
void publish(State& state, Id channel, std::string_view session_key, std::string_view kind,
             std::string_view value = "null") {
  if (!state.settings.has_bus || session_key.empty()) return;
  const std::string bulletin =
      concat({R"({"kind":")", kind, R"(","session":)", json::quote(session_key), R"(,"value":)", value, "}"});
  state.events.add({.event = Event::bulletin, .channel = channel}, bulletin.size())
      .text(Text::params, bulletin);
}

void publish(State& state, const Channel& channel, std::string_view kind, std::string_view value = "null") {
  publish(state, channel.id, channel.session_key, kind, value);
}

void announce_session(State& state, const Channel& channel) {
  state.events.add({.event = Event::session, .channel = channel.id}, channel.client.size())
      .text(Text::name, channel.session_key)
      .text(Text::params, channel.client);
}

// The session in which to note something. Null if the request has been refused.
Session* session_for(State& state, const Addressee& from) {
  Channel& channel = from.channel;
  if (channel.pipe != nullptr) return &channel.pipe->session;
  if (channel.session_key.empty()) {
    send_error(state, from,
               {invalid_request,
                "This needs a session: send initialize, and then its Mcp-Session-Id with each request"});
    return nullptr;
  }
  Session* session = keep_session(state, channel.session_key);
  if (session == nullptr)
    send_error(state, from, busy("More sessions are open", "sessions", state.settings.limits.sessions));
  return session;
}

Listener& listener_of(State& state, Session& session) {
  if (Listener* known = state.listeners.find(session.listener)) return *known;
  Listener& listener = state.listeners.add();
  listener.lists = all_lists;
  session.listener = listener.id;
  return listener;
}

// A pipe is its session's stream from the handshake on. False if there is no room for one.
bool listen_on_pipe(const Request& request) {
  Channel& channel = request.channel();
  if (channel.pipe == nullptr) return true;
  Listener& listener = listener_of(request.state, channel.pipe->session);
  if (listener.channel != 0) return true;
  if (!has_room_for_stream(request.state, request.from)) return false;
  attach(request.state, listener, request.from, {});
  return true;
}

void forget_subscription(State& state, const Session* session, std::string_view uri) {
  Listener* listener = session != nullptr ? state.listeners.find(session->listener) : nullptr;
  if (listener != nullptr) remove_subscription(state, *listener, uri);
}

void mark_ended(State& state, Session& session) {
  session.ended = true;
  if (Listener* listener = state.listeners.find(session.listener)) {
    end_stream(state, *listener);
    remove_listener(state, *listener);
  }
  abort_session_calls(state, session.key, {}, "The session has ended");
}

std::string why_cancelled(json::View reason) {
  return concat({"The client cancelled the request", reason.is_string() ? ": " : "",
                 reason.is_string() ? excerpt(reason.str()) : ""});
}

void publish_recall(State& state, const Session& session, const Listener& listener) {
  std::string uris;
  for (const auto& [uri, owner] : listener.uris) uris += concat({uris.empty() ? "" : ",", json::quote(uri)});
  publish(state, 0, session.key, "recall", concat({"[", uris, "]"}));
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

std::optional<LogLevel> find_level(json::View name) {
  const std::string text = name.str();
  for (size_t level = 0; level < level_names.size(); ++level) {
    if (text == level_names[level]) return static_cast<LogLevel>(level);
  }
  return {};
}

std::string_view name_of(LogLevel level) { return level_names[static_cast<size_t>(level)]; }

void initialize(const Request& request) {
  const auto [version, capabilities, info] =
      json::pick(request.message.params, "protocolVersion", "capabilities", "clientInfo");
  if (request.from.batch != 0)
    return request.refuse({invalid_request, "Invalid request: initialize cannot be part of a batch"});
  if (!request.require(version.is_string(), "protocolVersion", "a string") ||
      !request.require(capabilities.unset() || capabilities.is_object(), "capabilities", "an object") ||
      !request.require(info.unset() || info.is_object(), "clientInfo", "an object")) {
    return;
  }
  State& state = request.state;
  Channel& channel = request.channel();
  const Revision revision = find_revision(version.str(), feature::handshake).value_or(newest_handshake);
  if (channel.is_http()) {
    add_header(channel, "mcp-session-id",
               write_session_id(random_hex(state.host), static_cast<int64_t>(state.host.now()), revision,
                                capabilities, info));
  } else if (channel.pipe != nullptr) {
    channel.revision = revision;
    channel.client = describe_client(capabilities, info);
    announce_session(state, channel);
    if (!listen_on_pipe({state, request.message, {channel, revision, request.from.id}})) return;
  }
  send_result(state, request.from, state.settings.introduction.in(revision));
}

void set_level(const Request& request) {
  const json::View name = json::member(request.message.params, "level");
  const std::optional<LogLevel> level = find_level(name);
  request.require(level.has_value(), "level",
                  "one of debug, info, notice, warning, error, critical, alert and emergency");
  if (!level) return;
  Session* session = session_for(request.state, request.from);
  if (session == nullptr) return;
  session->level = *level;
  publish(request.state, request.channel(), "level", name.text);
  send_result(request.state, request.from, "");
}

void subscribe(const Request& request) {
  if (!request.require(request.message.uri.is_string(), "uri", "a string")) return;
  const std::string uri = request.message.uri.str();
  if (!request.fits(uri)) return;
  State& state = request.state;
  Session* session = session_for(state, request.from);
  if (session == nullptr || !listen_on_pipe(request)) return;
  if (const auto error = add_subscription(state, listener_of(state, *session), uri))
    return request.refuse(*error);
  publish(state, request.channel(), "subscribe", request.message.uri.text);
  send_result(state, request.from, "");
}

void unsubscribe(const Request& request) {
  if (!request.require(request.message.uri.is_string(), "uri", "a string")) return;
  const std::string uri = request.message.uri.str();
  if (!request.fits(uri)) return;
  forget_subscription(request.state, find_session(request.state, request.channel()), uri);
  publish(request.state, request.channel(), "unsubscribe", request.message.uri.text);
  send_result(request.state, request.from, "");
}

bool join_session(State& state, const Addressee& from) {
  Channel& channel = from.channel;
  if (!channel.head.session || channel.revision) return true;
  std::optional<SessionId> id = read_session_id(*channel.head.session);
  if (id) channel.session_key = concat({id->random, channel.subject.empty() ? "" : ":", channel.subject});
  const Session* known = find_session(state, channel);
  if (!id || (known != nullptr && known->ended) || id->started < state.sessions_lost_at) {
    send_error(state, from,
               {.code = invalid_request,
                .message = "Session not found. Send initialize to start a new one",
                .status = 404});
    return false;
  }
  channel.revision = id->revision;
  channel.client = std::move(id->client);
  announce_session(state, channel);
  return true;
}

// Each notification goes to one stream, so a newer stream ends the one before it.
void open_session_stream(State& state, Channel& channel) {
  const Addressee from{channel, channel.revision.value_or(unnamed_over_http)};
  Session* session = session_for(state, from);
  if (session == nullptr) return;
  Listener& listener = listener_of(state, *session);
  end_stream(state, listener);
  if (!has_room_for_stream(state, from)) return;
  attach(state, listener, from, {});
  send_keep_alive(state, channel);
  publish(state, channel, "stream");
  announce_subscriptions(state, listener);
  session->lists_announced = std::exchange(session->had_stream, true);
  if (session->lists_announced) announce_lists(state, listener);
}

void end_session(State& state, Channel& channel) {
  Session* session = session_for(state, {channel, unnamed_over_http});
  if (session == nullptr) return;
  mark_ended(state, *session);
  publish(state, channel, "end");
  send_http(state, channel, 200);
}

void cancel_request(State& state, Channel& channel, json::View id, json::View reason) {
  const std::string why = why_cancelled(reason);
  if (channel.pipe == nullptr) {
    if (channel.session_key.empty()) return;
    abort_session_calls(state, channel.session_key, id.text, why);
    return publish(state, channel, "cancel",
                   concat({R"({"id":)", id.text, R"(,"why":)", json::quote(why), "}"}));
  }
  const std::string key = id_key(id.text);
  if (const auto due = channel.pipe->parked_due.find(key); due != channel.pipe->parked_due.end()) {
    channel.pipe->parked_cancelled[key] += due->second;
    channel.pipe->parked_due.erase(due);
  }
  if (const auto listening = channel.listeners.find(key); listening != channel.listeners.end()) {
    remove_listener(state, *state.listeners.find(listening->second));
  }
  for (Call* next = channel.calls; next != nullptr;) {
    Call& call = *std::exchange(next, next->next);
    if (same_id(call.request_id.view(), id.text)) abort_call(state, call, why);
  }
}

void receive_response(State& state, Channel& channel, const Message& response) {
  if (channel.pipe != nullptr) {
    take_answer(state, &channel, {}, {response.text});
  } else if (!channel.session_key.empty() &&
             !take_answer(state, nullptr, channel.session_key, {response.text})) {
    if (is_random_hex(response.id.str())) publish(state, channel, "answer", response.text);
  }
}

void receive_bulletin(State& state, std::string_view bulletin) {
  const auto [kind_name, key_name, value] = json::pick(json::parse(bulletin), "kind", "session", "value");
  const std::string kind = kind_name.str();
  const std::string key = key_name.str();
  if (key.empty()) return;
  if (kind == "answer") {
    take_answer(state, nullptr, key, value);
  } else if (kind == "cancel") {
    const auto [id, why] = json::pick(value, "id", "why");
    if (is_request_id(id)) abort_session_calls(state, key, id.text, why.str());
  } else if (kind == "unsubscribe") {
    forget_subscription(state, find_session(state, key), value.str());
  } else if (Session* session = keep_session(state, key); session == nullptr) {
    return;
  } else if (session->ended) {
    if (kind == "stream") publish(state, 0, key, "end");
  } else if (kind == "end") {
    mark_ended(state, *session);
  } else if (kind == "level") {
    session->level = find_level(value).value_or(session->level);
  } else if (kind == "subscribe") {
    take_subscription(state, listener_of(state, *session), value.str());
  } else if (kind == "stream") {
    hand_over(state, *session);
  } else if (kind == "recall") {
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
