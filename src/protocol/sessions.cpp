#include "protocol/sessions.hpp"

#include <utility>

#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "protocol/bulletins.hpp"
#include "protocol/calls.hpp"
#include "protocol/listeners.hpp"
#include "protocol/parking.hpp"
#include "protocol/questions.hpp"
#include "protocol/session_id.hpp"
#include "protocol/subscriptions.hpp"

namespace keel {
namespace {

constexpr std::array<std::string_view, 8> level_names = {"debug", "info",     "notice", "warning",
                                                         "error", "critical", "alert",  "emergency"};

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

std::string why_cancelled(json::View reason) {
  return concat("The client cancelled the request", reason.is_string() ? ": " : "",
                reason.is_string() ? excerpt(reason.str()) : "");
}

}  // namespace

std::optional<LogLevel> find_level(json::View name) {
  for (size_t level = 0; level < level_names.size(); ++level) {
    if (name.is(level_names[level])) return static_cast<LogLevel>(level);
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
                   concat(R"({"id":)", id.text, R"(,"why":)", json::quote(why), "}"));
  }
  const std::string key = id_key(id.text);
  cancel_parked(*channel.pipe, id.text);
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

}  // namespace keel
