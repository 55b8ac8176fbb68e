#include "protocol/methods.hpp"

#include "protocol/listeners.hpp"
#include "protocol/sessions.hpp"
#include "protocol/tasks.hpp"

namespace keel {
namespace {

KEEL_COLD void ping(const Request& request) { send_result(request.state, request.from, ""); }

KEEL_COLD void discover(const Request& request) {
  const Settings& settings = request.state.settings;
  const std::string fields = result_fields(settings.server_info);
  send_result(request.state, request.from, settings.introduction.in(request.from.revision),
              {.cache_hints = no_caching, .instead = fields});
}

template <Task task>
void list(const Request& request) {
  start_list(request, task);
}

constexpr Method methods[] = {
    {"resources/read", feature::always, start_read, true, &Message::uri},
    {"tools/call", feature::always, start_tool, true, &Message::name},
    {"prompts/get", feature::always, start_prompt, true, &Message::name},
    {"completion/complete", feature::always, start_completion, true},
    {"resources/list", feature::always, list<Task::list_resources>, true},
    {"resources/templates/list", feature::always, list<Task::list_templates>, true},
    {"tools/list", feature::always, list<Task::list_tools>, true},
    {"prompts/list", feature::always, list<Task::list_prompts>, true},
    {"server/discover", feature::stateless, discover},
    {"subscriptions/listen", feature::stateless, listen},
    {"initialize", feature::handshake, initialize},
    {"ping", feature::handshake, ping},
    {"logging/setLevel", feature::handshake, set_level},
    {"resources/subscribe", feature::handshake, subscribe},
    {"resources/unsubscribe", feature::handshake, unsubscribe},
};

}  // namespace

const Method* find_method(std::string_view name) {
  for (const Method& method : methods) {
    if (same(method.name, name)) return &method;
  }
  return nullptr;
}

}  // namespace keel
