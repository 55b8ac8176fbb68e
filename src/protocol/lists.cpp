#include "protocol/lists.hpp"

#include <utility>

#include "codec/escape.hpp"
#include "protocol/shapes.hpp"
#include "protocol/values.hpp"

namespace keel {
namespace {

// Writes the entries of one list, and the commas between them.
class ListWriter {
 public:
  ListWriter(State& state, const Call& call) : state_(state), call_(call), out_(state.out) {}

  void add_descriptor(const Entry& entry) { next().raw(entry.descriptor.in(call_.revision)); }

  // Takes the member that the scanner is in. It has the template's MIME type unless it names its own, and its
  // URI as its name.
  void add_member(const Entry& entry, json::Scanner& scanner) {
    FieldWriter fields(out_, Shape::resource, call_.revision, true);
    json::View uri;
    bool opened = false, left_out = false, named = false, typed = false;
    for (json::View quoted; scanner.next_member(quoted);) {
      std::string_view key = quoted.characters(storage_);
      json::View value = scanner.value();
      if (!opened && same(key, "params")) {
        left_out = !spell(entry, value);
        key = "uri";
        value = {spelled_};
      }
      if (left_out) continue;
      if (!std::exchange(opened, true)) next().raw("{");
      fields.write(key, value);
      if (same(key, "uri")) uri = value;
      named = named || (same(key, "name") && !value.is_null());
      typed = typed || (same(key, "mimeType") && !value.is_null());
    }
    if (left_out) return;
    if (!named) fields.write("name", uri);
    if (!typed && !entry.mime_type.empty()) fields.write("mimeType", {entry.mime_type});
    fields.finish();
    out_.raw("}");
  }

 private:
  Writer& next() { return out_.raw(std::exchange(separator_, ",")); }

  bool spell(const Entry& entry, json::View params) {
    const Result<std::string> uri = values_.spell(entry.pattern, params, entry.allow_dot_segments);
    if (uri)
      spelled_ = json::quote(*uri);
    else
      leave_out(entry, uri.problem());
    return static_cast<bool>(uri);
  }

  // One row with no URI must not fail the list for everyone. The program hears of the first on a page.
  void leave_out(const Entry& entry, const Problem& problem) {
    if (std::exchange(warned_, true)) return;
    state_.events.add({.event = Event::warning, .handle = call_.id})
        .text(Text::name,
              concat(entry.name, " lists an entry that has no URI, and is left out: ", problem.message));
  }

  State& state_;
  const Call& call_;
  Writer& out_;
  NamedValues values_;
  std::string_view separator_;
  std::string storage_, spelled_;
  bool warned_ = false;
};

std::string_view list_key(Task task) {
  switch (task) {
    case Task::list_resources: return R"("resources":[)";
    case Task::list_templates: return R"("resourceTemplates":[)";
    case Task::list_tools: return R"("tools":[)";
    default: return R"("prompts":[)";
  }
}

}  // namespace

// In one pass, as a page may have thousands of entries.
[[gnu::noinline]] void write_list(State& state, const Call& call, std::string_view page) {
  json::Scanner scanner(page);
  // An entry may have been removed while the list was gathered.
  const auto next_entry = [&] {
    return state.catalog.find(static_cast<Id>(json::integer(scanner.value().text).value_or(0))).get();
  };
  Writer& out = state.out.raw(list_key(call.task));
  ListWriter list(state, call);
  const json::View next_cursor =
      scanner.enter('[') != nullptr && scanner.next_item() ? scanner.value() : json::View{};
  while (out.make_room() && scanner.next_item()) {
    if (scanner.enter('[') == nullptr) {
      if (const Entry* entry = next_entry()) list.add_descriptor(*entry);
      continue;
    }
    const Entry* entry = scanner.next_item() ? next_entry() : nullptr;
    while (out.make_room() && scanner.next_item()) {
      if (entry != nullptr && scanner.enter('{') != nullptr) {
        list.add_member(*entry, scanner);
      } else {
        scanner.value();
      }
    }
    if (entry != nullptr && !out.problem().empty()) out.place_problem(concat("in the list of ", entry->name));
  }
  out.raw("]");
  if (next_cursor.is_string()) out.raw(R"(,"nextCursor":)").raw(next_cursor.text);
}

}  // namespace keel
