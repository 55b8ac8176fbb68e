#include "protocol/listeners.hpp"

#include <utility>

#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "protocol/subscriptions.hpp"

namespace keel {
namespace {

struct List {
  EntryKind kind;
  std::string_view filter_key;
  std::string_view notification;
};

// In the order of `EntryKind`.
constexpr List lists[] = {
    {EntryKind::resource, "resourcesListChanged", "notifications/resources/list_changed"},
    {EntryKind::tool, "toolsListChanged", "notifications/tools/list_changed"},
    {EntryKind::prompt, "promptsListChanged", "notifications/prompts/list_changed"},
};

constexpr std::string_view subscription_key = R"("io.modelcontextprotocol/subscriptionId":)";

// Starts a notification. `more` says whether the caller has params to add.
Writer& begin_tagged(State& state, Channel& channel, std::string_view request_id, std::string_view method,
                     bool more) {
  Writer& out = begin_notice(state, channel, method);
  if (request_id.empty()) return out;
  return out.raw(R"("_meta":{)").raw(subscription_key).raw(request_id).raw(more ? "}," : "}");
}

// A `watch` also reports changes to the resource list, so each runs while anyone follows that.
void count_stream(State& state, const Listener& listener, bool joins) {
  joins ? ++state.streams : --state.streams;
  if ((listener.lists & list_bit(EntryKind::resource)) == 0) return;
  if (joins ? ++state.resource_list_listeners == 1 : --state.resource_list_listeners == 0) {
    state.events.add({.event = Event::audience, .number = joins ? 1 : 0});
  }
}

// Fills the listener from the request's filter, and says what is honoured. False if it has been refused.
bool read_filter(const Request& request, json::View filter, Listener& listener, std::string& honoured) {
  for (const List& list : lists) {
    const json::View wanted = json::member(filter, list.filter_key);
    if (!request.require(wanted.unset() || wanted.is_boolean(), list.filter_key, "true or false"))
      return false;
    if (!wanted.is_true()) continue;
    listener.lists |= list_bit(list.kind);
    honoured += concat(honoured.empty() ? "\"" : ",\"", list.filter_key, "\":true");
  }
  const json::View uris = json::member(filter, "resourceSubscriptions");
  if (uris.unset()) return true;
  if (!request.require(uris.is_array() && json::holds_only_strings(uris), "resourceSubscriptions",
                       "an array of strings"))
    return false;
  honoured += concat(honoured.empty() ? "" : ",", R"("resourceSubscriptions":[)");
  for (json::Items each(uris); each.next();) {
    const std::string uri = each.value.str();
    if (listener.uris.contains(uri)) continue;
    if (!request.fits(uri)) return false;
    honoured += concat(listener.uris.empty() ? "" : ",", json::quote(uri));
    if (const auto error = add_subscription(request.state, listener, uri)) {
      request.refuse(*error);
      return false;
    }
  }
  honoured += "]";
  return true;
}

bool acknowledge(const Request& request, std::string_view honoured) {
  Channel& channel = request.channel();
  begin_tagged(request.state, channel, request.from.id, "notifications/subscriptions/acknowledged", true)
      .raw(R"("notifications":{)")
      .raw(honoured)
      .raw("}");
  if (end_notice(request.state, channel) > 0) return true;
  request.refuse(
      {invalid_params, past_limit("The URIs together are larger", "replyBytes", channel.reply_bytes)});
  return false;
}

}  // namespace

void listen(const Request& request) {
  State& state = request.state;
  Channel& channel = request.channel();
  const json::View filter = json::member(request.message.params, "notifications");
  if (!request.require(filter.is_object(), "notifications", "an object")) return;
  if (!channel.can_stream()) {
    return request.refuse(
        {.code = invalid_request,
         .message =
             "subscriptions/listen needs a stream: a pipe, a port, or HTTP that accepts text/event-stream",
         .status = 406});
  }
  if (channel.listeners.contains(id_key(request.from.id))) {
    return request.refuse({invalid_request, "Invalid request: a subscription with this id is open already"});
  }
  if (!has_room_for_stream(state, request.from)) return;

  Listener& listener = state.listeners.add();
  listener.request_id = request.from.id;
  std::string honoured;
  if (!read_filter(request, filter, listener, honoured)) return remove_listener(state, listener);
  attach(state, listener, request.from, request.message.meta);
  if (!acknowledge(request, honoured)) remove_listener(state, listener);
}

bool has_room_for_stream(State& state, const Addressee& from) {
  const size_t limit = state.settings.limits.streams;
  if (state.streams >= limit) send_error(state, from, busy("More streams are open", "streams", limit));
  return state.streams < limit;
}

void attach(State& state, Listener& listener, const Addressee& from, json::View meta) {
  refresh_owners(state);
  Channel& channel = from.channel;
  listener.channel = channel.id;
  listener.revision = from.revision;
  channel.listeners[id_key(listener.request_id)] = listener.id;
  // A stream's body has done its work.
  if (channel.is_http()) state.held_bytes -= std::exchange(channel.held_bytes, 0);
  // The wrapper keeps these for as long as the stream lives, for the rules. So a huge one is left out.
  const std::string params =
      meta.is_object() && meta.text.size() <= 16 * kib ? concat(R"({"_meta":)", meta.text, "}") : "";
  state.events.flush();
  state.events
      .add({.event = Event::listen,
            .channel = channel.id,
            .handle = listener.id,
            .number = static_cast<int32_t>(from.revision)})
      .text(Text::params, params);
  count_stream(state, listener, true);
  index_subscriptions(state, listener);
}

void detach(State& state, Listener& listener) {
  if (listener.channel == 0) return;
  refresh_owners(state);
  unindex_subscriptions(state, listener);
  count_stream(state, listener, false);
  state.events.add({.event = Event::unlisten, .channel = listener.channel, .handle = listener.id});
  state.channels.find(listener.channel)->listeners.erase(id_key(listener.request_id));
  listener.channel = 0;
}

void end_stream(State& state, Listener& listener) {
  Channel* channel = state.channels.find(listener.channel);
  if (channel == nullptr) return;
  detach(state, listener);
  if (listener.request_id.empty()) return send_nothing(state, {*channel, listener.revision});
  send_result(state, {*channel, listener.revision, listener.request_id}, "",
              {.meta = concat(subscription_key, listener.request_id)});
  if (channel->pipe == nullptr) return;
  begin_tagged(state, *channel, listener.request_id, "notifications/cancelled", true)
      .raw(R"("requestId":)")
      .raw(listener.request_id);
  end_notice(state, *channel);
}

void remove_listener(State& state, Listener& listener) {
  detach(state, listener);
  while (!listener.uris.empty()) remove_subscription(state, listener, listener.uris.begin()->first);
  state.listeners.remove(listener.id);
}

void release(State& state, Listener& listener) {
  detach(state, listener);
  if (!listener.request_id.empty()) remove_listener(state, listener);
}

void announce_list(State& state, const Listener& listener, EntryKind kind) {
  if (listener.channel == 0 || (listener.lists & list_bit(kind)) == 0) return;
  state.events.add({.event = Event::due,
                    .channel = listener.channel,
                    .handle = listener.id,
                    .number = static_cast<int32_t>(kind)});
}

void announce_lists(State& state, const Listener& listener) {
  for (const List& list : lists) announce_list(state, listener, list.kind);
}

size_t send_updated(State& state, const Listener& listener, std::string_view uri) {
  Channel* channel = state.channels.find(listener.channel);
  if (channel == nullptr || !listener.uris.contains(uri)) return 0;
  begin_tagged(state, *channel, listener.request_id, "notifications/resources/updated", true)
      .raw(R"("uri":)")
      .string(uri);
  return end_notice(state, *channel);
}

size_t send_list_changed(State& state, const Listener& listener, EntryKind kind) {
  Channel* channel = state.channels.find(listener.channel);
  if (channel == nullptr) return 0;
  begin_tagged(state, *channel, listener.request_id, lists[static_cast<size_t>(kind)].notification, false);
  return end_notice(state, *channel);
}

}  // namespace keel
