#include "protocol/dispatch.hpp"

#include "codec/json.hpp"
#include "codec/utf8.hpp"
#include "protocol/calls.hpp"
#include "protocol/envelope.hpp"
#include "protocol/methods.hpp"
#include "protocol/mirrors.hpp"
#include "protocol/parking.hpp"
#include "protocol/session_table.hpp"
#include "protocol/sessions.hpp"

namespace keel {
namespace {

// Where a message comes from.
struct Source {
  Channel& channel;
  Id batch = 0;
  bool was_parked = false;
};

void receive_message(State& state, const Source& source, std::string_view text);

std::optional<Revision> revision_in_header(const Channel& channel) {
  return channel.head.version ? find_revision(*channel.head.version, feature::handshake) : std::nullopt;
}

// The revision of a request that does not bring its own.
Revision settled_revision(const Channel& channel) {
  if (channel.revision) return *channel.revision;
  return channel.is_http() ? revision_in_header(channel).value_or(unnamed_over_http) : newest_handshake;
}

bool has_stateless_header(const Channel& channel) {
  return channel.head.version && !revision_in_header(channel);
}

KEEL_COLD void refuse_long(State& state, Channel& channel, std::string_view id) {
  const std::string why =
      past_limit("The message is larger", "messageBytes", state.settings.limits.message_bytes);
  send_error(state, {channel, settled_revision(channel), id}, {invalid_request, why});
}

KEEL_COLD void refuse_method(const Request& request, std::string_view name) {
  request.refuse({method_not_found, concat("Method not found: ", excerpt(name))});
}

void receive_request(Request& request, std::string_view name, bool was_parked) {
  const Message& message = request.message;
  Channel& channel = request.channel();
  if (was_parked && !leave_parking(*channel.pipe, message.id.text)) return;
  if (channel.out_of_time || (channel.winding_down && !was_parked)) return request.refuse(shutting_down());

  const Method* method = find_method(name);
  if (!message.version.absent() || has_stateless_header(channel)) {
    if (!check_stateless(request, method)) return;
  } else if (channel.is_http() && (method == nullptr || method->serve != initialize)) {
    if (!join_session(request.state, request.from)) return;
    request.from.revision = settled_revision(channel);
  }
  if (method == nullptr || !has(request.from.revision, method->revisions))
    return refuse_method(request, name);
  if (!request.require(message.meta.unset() || message.meta.is_object(), "_meta", "an object")) return;
  if (!method->is_call || has_room(request)) method->serve(request);
}

// A notification or a response. It gets no reply, and one that the server has no use for is ignored.
KEEL_COLD void receive_notice(State& state, const Message& message, Addressee from, std::string_view method) {
  from.id = {};
  if (!check_version_header(state, from)) return;
  if (from.channel.is_http() && !has_stateless_header(from.channel) && !join_session(state, from)) return;
  if (method == "notifications/cancelled") {
    const auto [id, reason] = json::pick(message.params, "requestId", "reason");
    if (is_request_id(id)) cancel_request(state, from.channel, id, reason);
  } else if (message.method.absent() && message.id.is_string()) {
    receive_response(state, from.channel, message);
  }
  send_nothing(state, from);
}

KEEL_COLD void receive_batch(State& state, Channel& channel, std::string_view text) {
  if (channel.is_http() && !join_session(state, {channel, settled_revision(channel)})) return;
  const Addressee from{channel, settled_revision(channel)};
  if (!has(from.revision, feature::batches) || has_stateless_header(channel)) {
    return send_error(
        state, from,
        malformed(invalid_request, "only revision 2025-03-26 has batches; send one message at a time"));
  }
  const size_t limit = state.settings.limits.pipe_in_flight;
  size_t count = 0;
  for (json::Items items({text}); count <= limit && items.next();) ++count;
  if (count == 0) return send_error(state, from, malformed(invalid_request, "the batch is empty"));
  if (count > limit) {
    return send_error(state, from,
                      malformed(invalid_request, past_limit("the batch is longer", "inFlight", limit)));
  }
  Batch& batch = state.batches.add();
  batch.pending = count;
  const Source source{channel, batch.id};
  for (json::Items items({text}); items.next();) receive_message(state, source, items.value.text);
}

void receive_message(State& state, const Source& source, std::string_view text) {
  Channel& channel = source.channel;
  Message message;
  Request request{
      state, message, {.channel = channel, .revision = settled_revision(channel), .batch = source.batch}};
  size_t offset = 0;
  const json::Fault fault = scan_message(text, state.settings.limits.depth, message, offset);
  message.ascii = utf8::is_ascii(text);
  if (fault != json::Fault::none || !(message.ascii || utf8::valid(text))) {
    return refuse_unreadable(state, request.from, text, fault, offset);
  }
  if (message.text.starts_with('[') && source.batch == 0) return receive_batch(state, channel, message.text);
  // Never an error for a response: two peers could answer each other for ever.
  if (message.method.absent() && !(message.result.absent() && message.error.absent())) {
    return receive_notice(state, message, request.from, {});
  }
  std::string escaped_id;
  if (is_request_id(message.id)) request.from.id = echo(message.id, escaped_id);
  if (!check_envelope(request)) return;

  std::string storage;
  const std::string_view method = message.method.characters(storage);
  if (message.id.absent()) return receive_notice(state, message, request.from, method);
  receive_request(request, method, source.was_parked);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return has_at(text, 0, "\xEF\xBB\xBF") ? text.substr(3) : text;
}

void receive_lines(State& state, Channel& channel, std::string_view chunk) {
  for (Lines::Line line; channel.pipe->lines.next(chunk, state.settings.limits.message_bytes, line);) {
    if (line.too_long) {
      refuse_long(state, channel, line.text);
    } else if (const std::string_view text = trim(without_byte_order_mark(line.text)); !text.empty()) {
      receive_message(state, {channel}, text);
      if (!channel.pipe->parked.empty()) resume(state, channel);
    }
  }
}

}  // namespace

[[gnu::noinline]] void receive(State& state, Channel& channel, std::string_view bytes) {
  if (channel.has_lines()) {
    receive_lines(state, channel, bytes);
  } else if (bytes.size() <= state.settings.limits.message_bytes) {
    receive_message(state, {channel}, without_byte_order_mark(bytes));
  } else {
    IdFinder finder;
    finder.feed(bytes);
    refuse_long(state, channel, finder.id());
  }
}

KEEL_COLD void resume(State& state, Channel& channel) {
  std::list<std::string>& parked = channel.pipe->parked;
  while (!parked.empty() && channel.in_flight < state.settings.limits.pipe_in_flight) {
    const std::string text = std::move(parked.front());
    parked.pop_front();
    channel.held_bytes -= text.size();
    state.held_bytes -= text.size();
    receive_message(state, {.channel = channel, .was_parked = true}, text);
  }
}

}  // namespace keel
