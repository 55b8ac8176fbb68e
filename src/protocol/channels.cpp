#include "protocol/channels.hpp"

#include "protocol/calls.hpp"
#include "protocol/dispatch.hpp"
#include "protocol/listeners.hpp"

namespace keel {
namespace {

Listener& first_listener(State& state, const Channel& channel) {
  return *state.listeners.find(channel.listeners.begin()->second);
}

}  // namespace

Channel& open_channel(State& state, ChannelKind kind) {
  const Limits& limits = state.settings.limits;
  Channel& channel = state.channels.add();
  channel.kind = kind;
  channel.reply_bytes = kind == ChannelKind::stdio ? limits.stdio_reply_bytes : limits.reply_bytes;
  if (channel.has_lines() || kind == ChannelKind::port) channel.pipe = std::make_unique<Pipe>();
  return channel;
}

KEEL_COLD void wind_down(State& state, Channel& channel) {
  channel.winding_down = true;
  while (!channel.listeners.empty()) {
    Listener& listener = first_listener(state, channel);
    end_stream(state, listener);
    release(state, listener);
  }
  settle(state, channel);
}

KEEL_COLD void cut_short(State& state, Channel& channel) {
  const Error error = shutting_down();
  while (channel.calls != nullptr) abort_call(state, *channel.calls, error.message, &error);
  channel.out_of_time = true;
  if (channel.pipe == nullptr && !channel.finished) send_error(state, {channel, newest_handshake}, error);
  settle(state, channel);
}

[[gnu::noinline]] void close_channel(State& state, Channel& channel) {
  channel.finished = true;
  while (channel.calls != nullptr) {
    Call& call = *channel.calls;
    // Before the stateless revisions, a dropped HTTP connection is no cancellation.
    if (channel.is_http() && !has(call.revision, feature::stateless) && !channel.winding_down) {
      drop_call(state, call);
    } else {
      abort_call(state, call, "The connection has closed");
    }
  }
  while (!channel.listeners.empty()) release(state, first_listener(state, channel));
  if (channel.pipe != nullptr) {
    if (Listener* own = state.listeners.find(channel.pipe->session.listener)) remove_listener(state, *own);
  }
  state.held_bytes -= channel.held_bytes + channel.head_bytes;
  state.unread_bytes -= channel.unread_bytes;
  state.channels.remove(channel.id);
}

void settle(State& state, Channel& channel) {
  if (channel.pipe == nullptr) return;
  if (!channel.pipe->parked.empty()) resume(state, channel);
  if (channel.in_flight > 0) return;
  // Nothing more is on its way, so there is nothing to wait for.
  state.out.flush();
  if (channel.winding_down) state.events.add({.event = Event::idle, .channel = channel.id});
}

}  // namespace keel
