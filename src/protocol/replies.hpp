// How a message reaches its client: as a line, a whole message, a JSON body, an SSE event or part of a batch.
#pragma once

#include "protocol/state.hpp"

namespace keel {

/// The request that a reply is for.
struct Addressee {
  Channel& channel;
  Revision revision;
  /// JSON. Empty if it could not be read: the official clients reject `null`.
  std::string_view id{};
  Id batch = 0;
};

struct Error {
  int code = 0;
  std::string message;
  /// JSON, or empty.
  std::string data{};
  /// For HTTP; zero for the one that the code has.
  int status = 0;
};

/// Says that something is past `limits.<name>`.
std::string past_limit(std::string_view what, std::string_view name, size_t limit);
/// For a limit that time will lift.
Error busy(std::string_view what, std::string_view name, size_t limit);
Error holds_too_much(const State& state);
/// Why a reply did not fit.
std::string no_room(const State& state, const Addressee& to);

/// Starts a result and returns the writer, inside its braces.
Writer& begin_result(State& state, const Addressee& to);

/// What the stateless revisions add to a result.
struct ResultFields {
  std::string_view cache_hints{};
  /// More members for `_meta`.
  std::string_view meta{};
  /// In place of `Settings::result_fields`.
  std::string_view instead{};
};

/// Sends the result, unless it is invalid or too large: then nothing has been sent.
Outcome end_result(State& state, const Addressee& to, const ResultFields& fields = {});

/// A result that the core has whole. If it is too large, an error goes instead.
void send_result(State& state, const Addressee& to, std::string_view members,
                 const ResultFields& fields = {});
void send_error(State& state, const Addressee& to, const Error& error);
/// For a notification, a response or a cancelled request, where no reply is due.
void send_nothing(State& state, const Addressee& to);

/// Starts a notification, or with an `id` a request, and returns the writer, inside the braces of `params`.
/// The channel must be able to stream.
Writer& begin_notice(State& state, Channel& channel, std::string_view method, std::string_view id = {});
/// Returns the bytes sent; none if the message was invalid or too large.
size_t end_notice(State& state, Channel& channel);

/// Turns an HTTP response into an SSE stream, or keeps one open.
void send_keep_alive(State& state, Channel& channel);
/// Ends a channel for one request with a body that is no JSON-RPC message, or none.
void send_http(State& state, Channel& channel, int status, std::string_view body = {});
void add_header(Channel& channel, std::string_view name, std::string_view value);

}  // namespace keel
