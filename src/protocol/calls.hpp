// A call's life, from its request to its reply or cancellation.
#pragma once

#include "protocol/replies.hpp"

namespace keel {

Call& open_call(State& state, const Addressee& from);
/// Once its questions are withdrawn and its reply is sent.
void close_call(State& state, Call& call);

inline Addressee addressee(const Call& call) {
  return {*call.channel, call.revision, call.request_id.view(), call.batch};
}

/// Ends a call that JavaScript is still working on, with `error` or with no reply.
void abort_call(State& state, Call& call, std::string_view why, const Error* error = nullptr);
/// Lets a call run on without its connection.
void drop_call(State& state, Call& call);

/// Ends the calls of an HTTP session: the one with this request id, or with none, all.
void abort_session_calls(State& state, std::string_view session_key, std::string_view id,
                         std::string_view why);

void send_progress(State& state, Call& call, double progress, std::string_view details);
bool wants_log(State& state, const Call& call, LogLevel level);
/// Payload 0 is the data.
void send_log(State& state, Call& call, LogLevel level);

Error shutting_down();

}  // namespace keel
