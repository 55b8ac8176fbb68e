#include "protocol/tasks.hpp"

#include "codec/escape.hpp"
#include "codec/json.hpp"
#include "protocol/calls.hpp"
#include "protocol/mirrors.hpp"
#include "protocol/sessions.hpp"

namespace keel {
namespace {

KEEL_WARM void keep_progress_token(Call& call, json::View token) {
  std::string storage;
  if (is_request_id(token)) call.progress_token.append(echo(token, storage));
}

// What the call may need once its message is gone, to send notifications and questions or to be cancelled.
void keep_for_later(Call& call, const Message& message) {
  if (!message.progress_token.absent()) keep_progress_token(call, message.progress_token);
  if (has(call.revision, feature::stateless)) {
    if (!message.log_level.absent()) call.log_level = find_level(message.log_level);
    if (call.entry != nullptr && call.entry->asks) call.capabilities.append(message.capabilities.text);
  } else if (call.channel->is_http()) {
    call.session_key = call.channel->session_key;
  }
}

// Opens the call and starts its event.
Call& start(const Request& request, Task task, Id entry) {
  State& state = request.state;
  const Message& message = request.message;
  Call& call = open_call(state, request.from);
  call.task = task;
  call.entry = state.catalog.find(entry);
  keep_for_later(call, message);

  const std::string_view params = message.params.is_object() ? message.params.text : "";
  Events& event = state.events.add(
      {Event::call, request.channel().id, call.id, entry, task, static_cast<int32_t>(call.revision)},
      params.size());
  if (message.ascii) event.parts_of(params);
  if (!message.arguments.is_object()) {
    event.text(Text::params, params);
    return call;
  }
  const std::string_view arguments = message.arguments.text;
  const auto before = static_cast<size_t>(arguments.data() - params.data());
  event.text(Text::params, params.substr(0, before))
      .text(Text::arguments, arguments)
      .text(Text::params_rest, params.substr(before + arguments.size()));
  return call;
}

KEEL_COLD void defer_refusal(State& state, const Error& error) {
  state.events.text(Text::refusal, concat(R"({"code":)", decimal(error.code), R"(,"message":)",
                                          json::quote(error.message), "}"));
}

bool check_round_trip(const Request& request) {
  const Message& message = request.message;
  return request.require(message.request_state.unset() || message.request_state.is_string(), "requestState",
                         "a string") &&
         request.require(message.input_responses.unset() || message.input_responses.is_object(),
                         "inputResponses", "an object");
}

const Call* start_named(const Request& request, EntryKind kind, Task task) {
  const Message& message = request.message;
  if (!request.require(message.name.is_string(), "name", "a string") ||
      !request.require(message.arguments.unset() || message.arguments.is_object(), "arguments",
                       "an object") ||
      !check_round_trip(request)) {
    return nullptr;
  }
  std::string storage;
  const std::string_view name = message.name.characters(storage);
  const Id entry = request.state.catalog.find(kind, name);
  const Call& call = start(request, task, entry);
  request.state.events.text(Text::name, name);
  return &call;
}

}  // namespace

void start_read(const Request& request) {
  const Message& message = request.message;
  if (!request.require(message.uri.is_string(), "uri", "a string") || !check_round_trip(request)) return;
  std::string storage;
  const std::string_view uri = message.uri.characters(storage);
  if (!request.fits(uri)) return;

  State& state = request.state;
  const uri::Match match = state.catalog.route(uri);
  Call& call = start(request, Task::read, match.owner);
  if (message.ascii && !message.uri.escaped) {
    call.uri.append(message.uri.text);
  } else {
    call.uri.append(json::quote(uri));
  }
  state.events.text(Text::name, uri);
  if (!match.refusal.empty()) return defer_refusal(state, {invalid_params, std::string(match.refusal)});

  for (const uri::Value& value : match.values) state.events.value(value.variable, value.text);
}

void start_tool(const Request& request) {
  const Call* call = start_named(request, EntryKind::tool, Task::call_tool);
  if (call == nullptr || call->entry == nullptr || !request.channel().is_http() ||
      !has(call->revision, feature::stateless)) {
    return;
  }
  if (const auto mismatch =
          check_argument_mirrors(request.channel().head, *call->entry, request.message.arguments)) {
    defer_refusal(request.state, *mismatch);
  }
}

void start_prompt(const Request& request) { start_named(request, EntryKind::prompt, Task::get_prompt); }

KEEL_WARM void start_completion(const Request& request) {
  const auto [ref, argument, context] = json::pick(request.message.params, "ref", "argument", "context");
  const auto [type, uri, prompt] = json::pick(ref, "type", "uri", "name");
  const auto [name, value] = json::pick(argument, "name", "value");
  const json::View known = json::member(context, "arguments");
  const bool of_prompt = type.is("ref/prompt");
  const json::View target = of_prompt ? prompt : uri;
  if (!request.require((of_prompt || type.is("ref/resource")) && target.is_string(), "ref",
                       R"({ type: "ref/resource", uri } or { type: "ref/prompt", name })") ||
      !request.require(name.is_string() && value.is_string(), "argument", "{ name, value }, both strings") ||
      !request.require((context.unset() || context.is_object()) &&
                           (known.unset() || (known.is_object() && json::holds_only_strings(known))),
                       "context.arguments", "an object of strings")) {
    return;
  }
  const std::string key = target.str();
  start(request, Task::complete,
        request.state.catalog.find(of_prompt ? EntryKind::prompt : EntryKind::resource, key));
  request.state.events.text(Text::name, key);
}

KEEL_WARM void start_list(const Request& request, Task task) {
  const json::View cursor = request.message.cursor;
  if (!request.require(cursor.unset() || cursor.is_string(), "cursor", "a string")) return;
  const std::string text = cursor.unset() ? "" : cursor.str();
  // Only resources are paged. An empty cursor is how some clients ask for the first page.
  if (task != Task::list_resources && !request.require(text.empty(), "cursor", "one that this list gave out"))
    return;
  start(request, task, 0);
  request.state.events.text(Text::name, text);
}

}  // namespace keel
