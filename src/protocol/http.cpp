#include "protocol/http.hpp"

#include <algorithm>
#include <utility>

#include "codec/json.hpp"
#include "protocol/calls.hpp"
#include "protocol/mirrors.hpp"
#include "protocol/session_table.hpp"
#include "protocol/sessions.hpp"

namespace keel {
namespace {

KEEL_COLD Step refuse(State& state, Channel& channel, const Error& error) {
  send_error(state, {channel, unnamed_over_http}, error);
  return Step::nothing;
}

KEEL_COLD Step refuse(State& state, Channel& channel, int status, std::string_view message) {
  return refuse(state, channel, {.code = invalid_request, .message = std::string(message), .status = status});
}

bool is_listed(const std::vector<std::string>& list, std::string_view value) {
  return std::ranges::any_of(list,
                             [value](const std::string& each) { return equal_ignoring_case(each, value); });
}

bool allows_origin(const Settings& settings, std::string_view origin) {
  if (is_listed(settings.origins, origin) || is_listed(settings.origins, "*")) return true;
  const std::string_view scheme = cut(origin, ':');
  return (scheme == "http" || scheme == "https") && origin.starts_with("//") && is_loopback(origin.substr(2));
}

// A page can point a name of its own at 127.0.0.1 (DNS rebinding). Its requests then carry that name.
bool allows_host(const Settings& settings, const Head& head, bool bound_to_loopback) {
  if (!head.host || (!bound_to_loopback && settings.hosts.empty())) return true;
  return is_loopback(*head.host) || is_listed(settings.hosts, *head.host) ||
         is_listed(settings.hosts, host_name(*head.host));
}

KEEL_COLD void allow_cross_origin(Channel& channel, std::string_view origin) {
  add_header(channel, "access-control-allow-origin", origin);
  add_header(channel, "access-control-expose-headers", "Mcp-Session-Id, WWW-Authenticate");
  add_header(channel, "vary", "Origin");
}

constexpr std::string_view http_methods = "POST, GET, DELETE, OPTIONS";

KEEL_COLD Step answer_preflight(State& state, Channel& channel) {
  add_header(channel, "allow", http_methods);
  if (channel.head.origin) {
    add_header(channel, "access-control-allow-methods", http_methods);
    add_header(channel, "access-control-max-age", "7200");
    if (const auto wanted = channel.head.find("access-control-request-headers")) {
      add_header(channel, "access-control-allow-headers", *wanted);
    }
  }
  send_http(state, channel, 204);
  return Step::nothing;
}

bool asks_for_metadata(const Settings& settings, const Head& head) {
  return !settings.metadata.empty() && head.method == "GET" &&
         (head.path == settings.metadata_path || head.path == "/.well-known/oauth-protected-resource");
}

KEEL_COLD void challenge(const Settings& settings, Channel& channel, std::string_view error,
                         std::string_view scopes) {
  std::string parameters;
  const auto add = [&parameters](std::string_view name, std::string_view value) {
    if (!value.empty()) parameters += concat(parameters.empty() ? " " : ", ", name, "=\"", value, "\"");
  };
  add("error", error);
  add("scope", scopes);
  add("resource_metadata", settings.metadata_url);
  add_header(channel, "www-authenticate", concat("Bearer", parameters));
}

std::string_view bearer_token(const Head& head) {
  std::string_view credentials = head.authorization.value_or("");
  return equal_ignoring_case(cut(credentials, ' '), "bearer") ? trim(credentials) : "";
}

bool is_json(std::string_view content_type) {
  return equal_ignoring_case(trim(cut(content_type, ';')), "application/json");
}

KEEL_COLD Step refuse_large(State& state, Channel& channel) {
  return refuse(state, channel, 413,
                past_limit("The message is larger", "messageBytes", state.settings.limits.message_bytes));
}

Step admit_post(State& state, Channel& channel) {
  const Head& head = channel.head;
  if (!head.accepts_json && !head.accepts_stream) {
    return refuse(state, channel, 406, "Accept must allow application/json or text/event-stream");
  }
  if (head.content_type && !is_json(*head.content_type))
    return refuse(state, channel, 415, "Content-Type must be application/json");
  if (head.content_encoding && !equal_ignoring_case(*head.content_encoding, "identity")) {
    return refuse(state, channel, 415, "The body must not be compressed: send it without Content-Encoding");
  }
  const int64_t length = json::integer(head.content_length.value_or("0")).value_or(INT64_MAX);
  return std::cmp_greater(length, state.settings.limits.message_bytes) ? refuse_large(state, channel)
                                                                       : Step::body;
}

// GET and DELETE exist only within a session.
KEEL_COLD Step admit_in_session(State& state, Channel& channel) {
  const Head& head = channel.head;
  const bool stateless = head.version && !find_revision(*head.version, feature::handshake);
  if (!check_version_header(state, {channel, unnamed_over_http})) return Step::nothing;
  if ((head.method != "GET" && head.method != "DELETE") || !head.session || stateless) {
    add_header(channel, "allow", head.session && !stateless ? http_methods : "POST, OPTIONS");
    return refuse(state, channel, 405,
                  "This is an MCP endpoint: POST a JSON-RPC message. GET and DELETE need an Mcp-Session-Id");
  }
  if (!join_session(state, {channel, unnamed_over_http})) return Step::nothing;
  if (head.method == "DELETE") {
    end_session(state, channel);
  } else if (head.accepts_stream) {
    open_session_stream(state, channel);
  } else {
    refuse(state, channel, 406, "Accept must allow text/event-stream");
  }
  return Step::nothing;
}

}  // namespace

[[gnu::noinline]] Step receive_head(State& state, Channel& channel, std::string_view lines,
                                    bool bound_to_loopback, std::string& token) {
  const Settings& settings = state.settings;
  Head& head = channel.head;
  head.read(lines);
  if (head.origin && !allows_origin(settings, *head.origin)) {
    return refuse(
        state, channel, 403,
        concat("The origin ", excerpt(*head.origin), " is not allowed. Add it to the server's origins"));
  }
  if (!allows_host(settings, head, bound_to_loopback)) {
    return refuse(state, channel, 403,
                  concat("The host ", excerpt(head.host.value_or("")),
                         " is not allowed. Add it to the server's hosts"));
  }
  if (head.origin) allow_cross_origin(channel, *head.origin);
  if (constexpr size_t usual_head = 4 * kib; lines.size() > usual_head) {
    if (!state.hold(lines.size())) return refuse(state, channel, holds_too_much(state));
    channel.head_bytes = lines.size();
  }
  // A browser sends no credentials with its preflight.
  if (same(head.method, "OPTIONS")) return answer_preflight(state, channel);
  if (asks_for_metadata(settings, head)) {
    send_http(state, channel, 200, settings.metadata);
    return Step::nothing;
  }
  const std::string_view path = head.path.size() > 1 && head.path.ends_with('/')
                                    ? head.path.substr(0, head.path.size() - 1)
                                    : head.path;
  if (!head.endpoint.empty() && !same(path, head.endpoint) && !same(head.path, head.endpoint)) {
    return refuse(state, channel, 404, concat("Not found. The MCP endpoint is ", head.endpoint));
  }
  if (!settings.has_auth) return admit(state, channel);
  token = bearer_token(head);
  if (!token.empty()) return Step::verify;
  challenge(settings, channel, "", settings.scopes);
  return refuse(state, channel, 401, "Unauthorized: send a token as Authorization: Bearer <token>");
}

Step admit(State& state, Channel& channel) {
  if (channel.winding_down) return refuse(state, channel, shutting_down());
  return same(channel.head.method, "POST") ? admit_post(state, channel) : admit_in_session(state, channel);
}

KEEL_COLD void deny(State& state, Channel& channel, Denial denial) {
  if (denial == Denial::token) {
    challenge(state.settings, channel, "invalid_token", state.settings.scopes);
    refuse(state, channel, 401, "Unauthorized: the token is not valid");
  } else if (denial == Denial::unavailable) {
    refuse(
        state, channel,
        {.code = internal_error, .message = "Tokens cannot be verified now. Try again later", .status = 503});
  } else {
    refuse(state, channel, 408, past_limit("The body took longer", "bodyMs", state.settings.limits.body_ms));
  }
}

bool hold_body(State& state, Channel& channel, size_t bytes) {
  const Limits& limits = state.settings.limits;
  while (state.dropped.calls != nullptr && state.held_bytes + bytes > limits.held_bytes) {
    abort_call(state, *state.dropped.calls, "The client has gone");
  }
  if (bytes > limits.message_bytes - channel.held_bytes) {
    refuse_large(state, channel);
  } else if (state.hold(bytes)) {
    channel.held_bytes += bytes;
  } else {
    refuse(state, channel, holds_too_much(state));
  }
  return !channel.finished;
}

bool hold_output(State& state, Channel& channel, size_t bytes) {
  state.unread_bytes = state.unread_bytes - std::exchange(channel.unread_bytes, bytes) + bytes;
  return state.held_bytes + state.unread_bytes <= state.settings.limits.held_bytes;
}

KEEL_COLD int ask_for_step_up(const State& state, Channel& channel, json::View scopes) {
  std::string wanted;
  for (json::Items each(scopes); each.next();) {
    const std::string scope = each.value.str();
    if (is_scope(scope)) wanted += concat(wanted.empty() ? "" : " ", scope);
  }
  challenge(state.settings, channel, "insufficient_scope", wanted);
  return 403;
}

}  // namespace keel
