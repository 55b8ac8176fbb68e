// What the revisions with a handshake do in a session: on a pipe, or over HTTP under a session id.
#pragma once

#include "protocol/request.hpp"
#include "protocol/session_table.hpp"

namespace keel {

std::optional<LogLevel> find_level(json::View name);
std::string_view name_of(LogLevel level);

void initialize(const Request& request);
void set_level(const Request& request);
void subscribe(const Request& request);
void unsubscribe(const Request& request);

/// HTTP's GET and DELETE.
void open_session_stream(State& state, Channel& channel);
void end_session(State& state, Channel& channel);

/// `notifications/cancelled`. A client can reach only what is its own.
void cancel_request(State& state, Channel& channel, json::View id, json::View reason);
void receive_response(State& state, Channel& channel, const Message& response);

}  // namespace keel
