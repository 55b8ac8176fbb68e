#include "protocol/subscriptions.hpp"

#include <algorithm>
#include <utility>

// A key of `State::subscriptions` is the owner's id, a field for each of its variables, the listener's id and
// the URI. A field is its size and then its values, each ended by a NUL, which no value holds; a list
// is marked, so that an empty one is not absent. So the
// subscriptions that agree on the first variables stand together.

namespace keel {
namespace {

void put_number(std::string& key, size_t number) {
  for (const int shift : {24, 16, 8, 0}) key += static_cast<char>(number >> shift);
}

uint32_t take_number(std::string_view& key) {
  uint32_t number = 0;
  for (const char byte : key.substr(0, 4)) number = number << 8 | static_cast<unsigned char>(byte);
  key.remove_prefix(4);
  return number;
}

std::vector<std::string> fields_of(const Entry& owner, uri::Values values) {
  std::vector<std::string> fields(owner.pattern.variables().size());
  for (size_t index = 0; index < fields.size(); ++index) {
    if (owner.pattern.variables()[index].list) fields[index] = "[";
  }
  for (const uri::Value& value : values) fields[value.variable].append(value.text).push_back('\0');
  return fields;
}

std::string key_start(Id owner, std::span<const std::string> fields) {
  std::string key;
  put_number(key, owner);
  for (const std::string& field : fields) {
    put_number(key, field.size());
    key += field;
  }
  return key;
}

// The subscription's owner and key under the present catalog. A URI that would be refused has no owner.
Id locate(State& state, const Listener& listener, std::string_view uri, std::string& key) {
  const uri::Match match = state.catalog.route(uri);
  if (match.owner == 0 || !match.refusal.empty()) return 0;
  key = key_start(match.owner, fields_of(*state.catalog.find(match.owner), match.values));
  put_number(key, listener.id);
  key += uri;
  return match.owner;
}

// An entry's `watch` runs while it has subscribers.
void count_subscriber(State& state, Id owner, bool joins) {
  Entry* entry = state.catalog.find(owner).get();
  if (entry == nullptr) return;
  joins ? ++entry->subscribers : --entry->subscribers;
  if (entry->subscribers == (joins ? 1 : 0)) {
    state.events.add({.event = Event::audience, .entry = owner, .number = joins ? 1 : 0});
  }
}

void index(State& state, const Listener& listener, Index::value_type& subscription) {
  std::string key;
  subscription.second = locate(state, listener, subscription.first, key);
  if (subscription.second == 0) return;
  state.subscriptions[key] = listener.id;
  count_subscriber(state, subscription.second, true);
}

void unindex(State& state, const Listener& listener, Index::value_type& subscription) {
  std::string key;
  if (std::exchange(subscription.second, 0) == 0) return;
  count_subscriber(state, locate(state, listener, subscription.first, key), false);
  state.subscriptions.erase(key);
}

// The URI stands in two maps, and its values once more.
size_t weight(std::string_view uri) { return 3 * uri.size() + 128; }

void make_due(State& state, const Listener& listener, Id owner, std::string_view uri) {
  state.events
      .add({.event = Event::due, .channel = listener.channel, .handle = listener.id, .entry = owner},
           uri.size())
      .text(Text::name, uri);
}

}  // namespace

std::optional<Error> add_subscription(State& state, Listener& listener, std::string_view uri) {
  const Limits& limits = state.settings.limits;
  if (listener.uris.contains(uri)) return {};
  if (listener.uris.size() >= limits.subscriptions) {
    return Error{invalid_params, past_limit("That is more URIs", "subscriptions", limits.subscriptions)};
  }
  if (!state.hold(weight(uri))) return holds_too_much(state);
  refresh_owners(state);
  ++state.subscription_count;
  auto& subscription = *listener.uris.try_emplace(std::string(uri)).first;
  if (listener.channel != 0) index(state, listener, subscription);
  return {};
}

void remove_subscription(State& state, Listener& listener, std::string_view uri) {
  const auto subscription = listener.uris.find(uri);
  if (subscription == listener.uris.end()) return;
  refresh_owners(state);
  unindex(state, listener, *subscription);
  state.held_bytes -= weight(uri);
  --state.subscription_count;
  listener.uris.erase(subscription);
}

void index_subscriptions(State& state, Listener& listener) {
  for (auto& subscription : listener.uris) index(state, listener, subscription);
}

void unindex_subscriptions(State& state, Listener& listener) {
  for (auto& subscription : listener.uris) unindex(state, listener, subscription);
}

void refresh_owners(State& state) {
  if (std::exchange(state.routes_version, state.catalog.routes_version()) == state.catalog.routes_version())
    return;
  state.subscriptions.clear();
  for (const Id id : state.listeners.ids()) {
    Listener& listener = *state.listeners.find(id);
    if (listener.channel == 0) continue;
    for (auto& subscription : listener.uris) {
      // The new owner counts first, so that one that stays never loses its last subscriber.
      const Id before = subscription.second;
      index(state, listener, subscription);
      count_subscriber(state, before, false);
    }
  }
}

void announce_change(State& state, const Entry& owner, uri::Values values, std::span<const uint32_t> open) {
  std::vector<std::string> given = fields_of(owner, values);
  for (const uint32_t variable : open) given[variable].clear();
  const auto first_open = std::ranges::find_if(given, [](const std::string& field) { return field.empty(); });
  const std::string start = key_start(owner.id, {given.begin(), first_open});
  refresh_owners(state);
  for (auto each = state.subscriptions.lower_bound(start);
       each != state.subscriptions.end() && each->first.starts_with(start); ++each) {
    std::string_view rest = std::string_view(each->first).substr(start.size());
    bool agrees = true;
    for (auto field = first_open; field != given.end(); ++field) {
      const uint32_t size = take_number(rest);
      agrees = agrees && (field->empty() || *field == rest.substr(0, size));
      rest.remove_prefix(size);
    }
    const Id listener = take_number(rest);
    if (agrees) make_due(state, *state.listeners.find(listener), owner.id, rest);
  }
}

void announce(State& state, const Listener& listener, std::string_view uri) {
  refresh_owners(state);
  const auto subscription = listener.uris.find(uri);
  if (subscription != listener.uris.end() && subscription->second != 0)
    make_due(state, listener, subscription->second, uri);
}

void announce_subscriptions(State& state, const Listener& listener) {
  for (const auto& [uri, owner] : listener.uris) announce(state, listener, uri);
}

}  // namespace keel
