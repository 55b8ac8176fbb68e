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

  // Takes the rest of a table of members, from its keys on.
  void add_members(const Entry& entry, json::Scanner& scanner) {
    places_.clear();
    size_t params_column = SIZE_MAX;
    for (json::Items keys(scanner.next_item() ? scanner.value() : json::View{}); keys.next();) {
      if (keys.value.is("params")) params_column = places_.size();
      places_.push_back(member_.place_of(keys.value.str()));
    }
    if (places_.empty()) return out_.refuse("a member has no fields");
    while (out_.make_room() && scanner.next_item()) {
      json::View params;
      member_.clear();
      for (size_t column = 0; column == 0 || (column < places_.size() && scanner.next_item()); ++column) {
        const json::View value = scanner.value();
        member_.put(places_[column], value);
        if (column == params_column) params = value;
      }
      if (params.unset() || spell_uri(entry, params)) write_member(entry);
    }
  }

 private:
  Writer& next() { return std::exchange(first_, false) ? out_ : out_.raw(","); }

  // It has the template's MIME type unless it names its own, and its URI as its name.
  void write_member(const Entry& entry) {
    if (!member_.has(name_)) member_.put(name_, member_.at(uri_));
    if (!member_.has(mime_type_)) member_.put(mime_type_, {entry.mime_type});
    member_.write(next().raw("{"), call_.revision, true);
    out_.raw("}");
  }

  [[gnu::noinline]] bool spell_uri(const Entry& entry, json::View params) {
    const Result<std::string> uri = values_.spell(entry.pattern, params, entry.allow_dot_segments);
    if (uri) {
      member_.put(uri_, {spelled_ = json::quote(*uri)});
    } else {
      leave_out(entry, uri.problem());
    }
    return static_cast<bool>(uri);
  }

  // One row with no URI must not fail the list for everyone. The program hears of the first on a page.
  KEEL_COLD void leave_out(const Entry& entry, const Problem& problem) {
    if (std::exchange(warned_, true)) return;
    state_.events.add({.event = Event::warning, .handle = call_.id})
        .text(Text::name,
              concat(entry.name, " lists an entry that has no URI, and is left out: ", problem.message));
  }

  State& state_;
  const Call& call_;
  Writer& out_;
  NamedValues values_;
  bool first_ = true;
  Fields member_{Shape::resource};
  size_t uri_ = member_.place_of("uri"), name_ = member_.place_of("name");
  size_t mime_type_ = member_.place_of("mimeType");
  /// Of each column of the table.
  std::vector<size_t> places_;
  std::string spelled_;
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
    if (entry == nullptr) {
      while (scanner.next_item()) scanner.value();
      continue;
    }
    list.add_members(*entry, scanner);
    if (!out.problem().empty()) out.place_problem(concat("in the list of ", entry->name));
  }
  out.raw("]");
  if (next_cursor.is_string()) out.raw(R"(,"nextCursor":)").raw(next_cursor.text);
}

}  // namespace keel
