#include "protocol/parking.hpp"

#include "protocol/calls.hpp"

namespace keel {
namespace {

KEEL_COLD void park(const Request& request) {
  State& state = request.state;
  Channel& channel = request.channel();
  const Limits& limits = state.settings.limits;
  const std::string_view text = request.message.text;
  if (request.from.batch != 0 || channel.held_bytes + text.size() > limits.message_bytes) {
    return request.refuse(busy("More calls are in flight", "inFlight", limits.pipe_in_flight));
  }
  if (!state.hold(text.size())) return request.refuse(holds_too_much(state));
  channel.held_bytes += text.size();
  channel.pipe->parked.emplace_back(text);
  ++channel.pipe->parked_due[id_key(request.from.id)];
}

KEEL_COLD bool count_down(Index& counts, const std::string& key) {
  const auto count = counts.find(key);
  if (count == counts.end()) return false;
  if (--count->second == 0) counts.erase(count);
  return true;
}

}  // namespace

bool has_room(const Request& request) {
  State& state = request.state;
  const Limits& limits = state.settings.limits;
  if (request.channel().pipe != nullptr) {
    if (request.channel().in_flight < limits.pipe_in_flight) return true;
    park(request);
    return false;
  }
  if (state.shared_in_flight >= limits.shared_in_flight && state.dropped.calls != nullptr) {
    abort_call(state, *state.dropped.calls, "The client has gone");
  }
  if (state.shared_in_flight < limits.shared_in_flight) return true;
  request.refuse(busy("More calls are in flight", "inFlight", limits.shared_in_flight));
  return false;
}

KEEL_COLD bool leave_parking(Pipe& pipe, std::string_view id) {
  const std::string key = id_key(id);
  return !count_down(pipe.parked_cancelled, key) && count_down(pipe.parked_due, key);
}

KEEL_COLD void cancel_parked(Pipe& pipe, std::string_view id) {
  const auto due = pipe.parked_due.find(id_key(id));
  if (due == pipe.parked_due.end()) return;
  pipe.parked_cancelled[due->first] += due->second;
  pipe.parked_due.erase(due);
}

}  // namespace keel
