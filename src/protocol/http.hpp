// The rules of Streamable HTTP that come before the body: who may ask, and what each HTTP method means.
#pragma once

#include "codec/scanner.hpp"
#include "protocol/state.hpp"

namespace keel {

/// Takes the head, as `Head::read` has it. For `Step::verify`, `token` is the bearer token.
Step receive_head(State& state, Channel& channel, std::string_view lines, bool bound_to_loopback,
                  std::string& token);

/// Goes on once the caller is known, or where none has to be.
Step admit(State& state, Channel& channel);
void deny(State& state, Channel& channel, Denial denial);

/// Counts a piece of the body that the wrapper holds. False if the request has been refused.
bool hold_body(State& state, Channel& channel, size_t bytes);

/// Notes how much output the reader has not taken. False if the server now holds too much: it then sends
/// only small replies over HTTP.
bool hold_output(State& state, Channel& channel, size_t bytes);

/// Adds the challenge that asks for a token with these scopes, and returns the status that goes with it.
int ask_for_step_up(const State& state, Channel& channel, json::View scopes);

}  // namespace keel
