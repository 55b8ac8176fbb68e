#include "protocol/replies.hpp"

#include "codec/text.hpp"

namespace keel {
namespace {

constexpr int ok = 200;

// A reply is plain JSON unless there was something to stream, or the client takes nothing else.
bool replies_as_event(const Channel& channel, int status) {
  return channel.streaming || (channel.is_http() && !channel.head.accepts_json && status == ok);
}

// The wrapper takes a response without a head for 200 with JSON.
KEEL_COLD void send_head(State& state, Channel& channel, int status, std::string_view content_type) {
  if (!content_type.empty()) add_header(channel, "content-type", content_type);
  state.events.add({.event = Event::head, .channel = channel.id, .number = status})
      .text(Text::params, channel.headers);
  state.events.flush();
}

KEEL_COLD void start_stream(State& state, Channel& channel) {
  if (channel.streaming) return;
  channel.streaming = true;
  add_header(channel, "cache-control", "no-cache, no-transform");
  add_header(channel, "x-accel-buffering", "no");
  send_head(state, channel, ok, "text/event-stream");
}

Writer& begin_message(State& state, const Channel& channel, bool as_event, size_t limit) {
  state.out.begin(channel.id, limit);
  return as_event ? state.out.raw("event: message\ndata: ") : state.out;
}

void end_message(State& state, Channel& channel, bool as_event, int status, bool last) {
  Writer& out = state.out;
  if (channel.finished) {
    out.discard();
  } else if (channel.has_lines()) {
    // Events first: a watch must have started before its subscription is acknowledged.
    state.events.flush();
    out.raw("\n").hold();
  } else {
    if (as_event) {
      out.raw("\n\n");
      start_stream(state, channel);
    } else if (channel.is_http() && (status != ok || !channel.headers.empty())) {
      send_head(state, channel, status, "application/json");
    }
    channel.finished = last && channel.pipe == nullptr;
    state.events.flush();
    out.deliver(channel.finished ? Delivery::last : Delivery::message);
  }
}

KEEL_COLD void settle_batch_member(State& state, const Addressee& to) {
  Batch& batch = *state.batches.find(to.batch);
  if (--batch.pending > 0) return;
  if (batch.replies.empty()) {
    send_nothing(state, {to.channel, to.revision});
  } else {
    const bool as_event = replies_as_event(to.channel, ok);
    begin_message(state, to.channel, as_event, Writer::unlimited).raw("[").raw(batch.replies.view()).raw("]");
    end_message(state, to.channel, as_event, ok, true);
  }
  state.held_bytes -= batch.replies.size();
  state.batches.remove(to.batch);
}

size_t left_of(size_t limit, size_t used) { return limit > used ? limit - used : 0; }

// A batch's replies share one reply's room.
size_t room_by_size(const State& state, const Addressee& to) {
  if (to.batch == 0) return to.channel.reply_bytes;
  return left_of(to.channel.reply_bytes, state.batches.find(to.batch)->replies.size() + 3);
}

// A batch's replies are held until the last, and an HTTP reply until it is read. A small one always goes.
size_t room_for(const State& state, const Addressee& to) {
  const size_t room = room_by_size(state, to);
  if (to.batch == 0 && !to.channel.is_http()) return room;
  const size_t limit = state.settings.limits.held_bytes;
  if (to.batch != 0) return std::min(room, left_of(limit, state.held_bytes));
  return state.held_bytes + state.unread_bytes < limit ? room : std::min<size_t>(room, small_output);
}

Writer& begin_reply(State& state, const Addressee& to, int status, size_t limit) {
  if (to.batch != 0) {
    state.out.begin(0, limit);
  } else {
    begin_message(state, to.channel, replies_as_event(to.channel, status), limit);
  }
  if (to.id.empty()) return state.out.raw(R"({"jsonrpc":"2.0")");
  return state.out.raw(R"({"jsonrpc":"2.0","id":)").raw(to.id);
}

Outcome end_reply(State& state, const Addressee& to, int status) {
  Writer& out = state.out;
  const Outcome outcome = out.outcome();
  if (outcome != Outcome::done) {
    out.discard();
  } else if (to.batch == 0) {
    end_message(state, to.channel, replies_as_event(to.channel, status), status, true);
  } else {
    Buffer& replies = state.batches.find(to.batch)->replies;
    state.held_bytes += out.size() + (replies.empty() ? 0 : 1);
    if (!replies.empty()) replies.append(",");
    replies.append(out.view());
    out.discard();
    settle_batch_member(state, to);
  }
  return outcome;
}

// Clients take any status but these for a broken transport, and never show the error.
int status_of(const Error& error, Revision revision) {
  if (error.status != 0) return error.status;
  if (error.code <= header_mismatch && error.code >= unsupported_version) return 400;
  return error.code == method_not_found && has(revision, feature::stateless) ? 404 : ok;
}

KEEL_COLD Outcome try_error(State& state, const Addressee& to, const Error& error, size_t limit) {
  const int status = status_of(error, to.revision);
  if (status == 503) add_header(to.channel, "retry-after", "1");
  Writer& out = begin_reply(state, to, status, limit);
  out.raw(R"(,"error":{"code":)").raw(decimal(error.code)).raw(R"(,"message":)").string(error.message);
  if (!error.data.empty()) out.raw(R"(,"data":)").json(error.data);
  out.raw("}}");
  return end_reply(state, to, status);
}

KEEL_COLD void write_meta(Writer& out, bool open, std::string_view members) {
  out.raw(open ? "," : R"(,"_meta":{)").raw(members);
}

KEEL_COLD void send_too_large(State& state, const Addressee& to) {
  try_error(state, to, {internal_error, no_room(state, to)}, Writer::unlimited);
}

}  // namespace

KEEL_COLD std::string past_limit(std::string_view what, std::string_view name, size_t limit) {
  return concat(what, " than limits.", name, " (", decimal(static_cast<int64_t>(limit)), ") allows");
}

KEEL_COLD Error busy(std::string_view what, std::string_view name, size_t limit) {
  return {
      .code = internal_error, .message = past_limit(what, name, limit) + ". Try again later", .status = 503};
}

KEEL_COLD Error holds_too_much(const State& state) {
  return busy("The server holds more", "heldBytes", state.settings.limits.held_bytes);
}

KEEL_COLD std::string no_room(const State& state, const Addressee& to) {
  if (room_for(state, to) < room_by_size(state, to)) return holds_too_much(state).message;
  return past_limit("The reply is larger", "replyBytes", to.channel.reply_bytes);
}

Writer& begin_result(State& state, const Addressee& to) {
  return begin_reply(state, to, ok, room_for(state, to)).raw(R"(,"result":{)");
}

Outcome end_result(State& state, const Addressee& to, const ResultFields& fields) {
  Writer& out = state.out;
  const bool stateless = has(to.revision, feature::stateless);
  if (stateless) {
    if (!out.view().ends_with('{')) out.raw(",");
    if (!fields.cache_hints.empty()) out.raw(fields.cache_hints).raw(",");
    out.raw(fields.instead.empty() ? state.settings.result_fields : fields.instead);
  }
  if (!fields.meta.empty()) write_meta(out, stateless, fields.meta);
  if (stateless || !fields.meta.empty()) out.raw("}");
  out.raw("}}");
  return end_reply(state, to, ok);
}

KEEL_COLD void send_result(State& state, const Addressee& to, std::string_view members,
                           const ResultFields& fields) {
  begin_result(state, to).raw(members);
  if (end_result(state, to, fields) != Outcome::done) send_too_large(state, to);
}

KEEL_COLD void send_error(State& state, const Addressee& to, const Error& error) {
  // However low the limit is set, an ordinary error gets through.
  constexpr size_t least_room = 4 * kib;
  if (try_error(state, to, error, std::max(room_for(state, to), least_room)) != Outcome::done)
    send_too_large(state, to);
}

KEEL_COLD void send_nothing(State& state, const Addressee& to) {
  if (to.batch != 0) {
    settle_batch_member(state, to);
  } else if (to.channel.pipe == nullptr && !to.channel.finished) {
    // A request must get a stream or JSON, even one that was cancelled.
    if (!to.id.empty() && to.channel.can_stream()) start_stream(state, to.channel);
    send_http(state, to.channel, 202);
  }
}

Writer& begin_notice(State& state, Channel& channel, std::string_view method, std::string_view id) {
  Writer& out =
      begin_message(state, channel, channel.is_http(), channel.reply_bytes).raw(R"({"jsonrpc":"2.0",)");
  if (!id.empty()) out.raw(R"("id":")").raw(id).raw(R"(",)");
  return out.raw(R"("method":")").raw(method).raw(R"(","params":{)");
}

size_t end_notice(State& state, Channel& channel) {
  Writer& out = state.out.raw("}}");
  const size_t size = out.size();
  if (out.outcome() != Outcome::done) {
    out.discard();
    return 0;
  }
  end_message(state, channel, channel.is_http(), ok, false);
  return size;
}

KEEL_COLD void send_keep_alive(State& state, Channel& channel) {
  if (!channel.is_http()) return;
  begin_message(state, channel, false, Writer::unlimited).raw(":");
  end_message(state, channel, true, ok, false);
}

KEEL_COLD void send_http(State& state, Channel& channel, int status, std::string_view body) {
  if (channel.finished) return;
  channel.finished = true;
  if (channel.is_http() && !channel.streaming)
    send_head(state, channel, status, body.empty() ? "" : "application/json");
  state.events.flush();
  begin_message(state, channel, false, Writer::unlimited).raw(body).deliver(Delivery::last);
}

KEEL_COLD void add_header(Channel& channel, std::string_view name, std::string_view value) {
  if (channel.is_http()) channel.headers += concat(name, "\n", value, "\n");
}

}  // namespace keel
