#include "protocol/schemas.hpp"

#include <algorithm>

namespace keel {
namespace {

using Members = Document::object_t;
using Items = Document::array_t;

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

struct Subschema {
  Document* schema;
  /// The names that lead to it, if only `properties` do.
  std::vector<std::string> path;
  bool by_properties;
};

// Every object that stands where a schema does, the root first. Values such as `default` are data.
std::vector<Subschema> subschemas(Document& root) {
  std::vector<Subschema> found;
  const auto add = [&found](Document& schema, std::vector<std::string> path = {},
                            bool by_properties = false) {
    if (schema.is_object()) found.push_back({&schema, std::move(path), by_properties});
  };
  add(root, {}, true);
  for (size_t next = 0; next < found.size(); ++next) {
    const Subschema parent = found[next];
    for (auto& [keyword, value] : parent.schema->get_ref<Members&>()) {
      if (among(keyword, {"default", "const", "enum", "examples"})) continue;
      if (value.is_array()) {
        for (Document& item : value.get_ref<Items&>()) add(item);
      } else if (value.is_object() && among(keyword, {"properties", "patternProperties", "dependentSchemas",
                                                      "$defs", "definitions"})) {
        for (auto& [name, schema] : value.get_ref<Members&>()) {
          std::vector<std::string> path = parent.path;
          path.push_back(name);
          add(schema, std::move(path), parent.by_properties && keyword == "properties");
        }
      } else {
        add(value);
      }
    }
  }
  return found;
}

Document without(const Document& object, std::string_view key) {
  Document rest = Document::object();
  for (const auto& [name, value] : object.get_ref<const Members&>()) {
    if (name != key) set(rest, name, value);
  }
  return rest;
}

Document carried(const Document& given) {
  const Document& schema = field(given, "schema");
  if (!schema.is_object() || field(given, "generated").is_null()) return schema;
  Document tidy = without(schema, "$schema");
  const std::vector<Subschema> all = subschemas(tidy);
  // Innermost first, since replacing a schema moves those inside it.
  for (size_t index = all.size(); index-- > 0;) {
    Document& each = *all[index].schema;
    const Document& items = field(each, "items");
    if (items.is_boolean() && !items.get<bool>() && !field(each, "prefixItems").is_null())
      each = without(each, "items");
  }
  return tidy;
}

// A union or intersection of objects is an object, as is a reference to one of the root's definitions.
bool implies_object(const Document& schema, const Document& root, int steps) {
  if (!field(schema, "type").is_null() || steps == 0) return describes_object(schema);
  if (std::string_view target = characters(field(schema, "$ref")); target.starts_with("#/")) {
    target.remove_prefix(2);
    const Document& definitions = field(root, cut(target, '/'));
    return implies_object(field(definitions, target), root, steps - 1);
  }
  for (const std::string_view keyword : {"anyOf", "oneOf", "allOf"}) {
    const Document& choices = field(schema, keyword);
    if (!choices.is_array()) continue;
    return std::ranges::all_of(choices.get_ref<const Items&>(), [&](const Document& choice) {
      return implies_object(choice, root, steps - 1);
    });
  }
  return false;
}

void state_object(Document& schema) {
  if (implies_object(schema, schema, 5)) set(schema, "type", "object");
}

bool is_token(std::string_view name) {
  const auto allowed = [](char c) {
    return is_letter(c) || is_digit(c) ||
           std::string_view("!#$%&'*+-.^_`|~").find(c) != std::string_view::npos;
  };
  return !name.empty() && std::ranges::all_of(name, allowed);
}

// The handshake's revisions want an object for each property and a list of names for `required`.
bool has_plain_properties(const Document& schema) {
  const Document& properties = field(schema, "properties");
  const Document& required = field(schema, "required");
  if (!required.is_null() && !required.is_array()) return false;
  if (!properties.is_object()) return properties.is_null();
  return std::ranges::all_of(properties.get_ref<const Members&>(),
                             [](const auto& each) { return each.second.is_object(); });
}

}  // namespace

bool describes_object(const Document& schema) { return characters(field(schema, "type")) == "object"; }

Result<Document> input_schema(const Document& given) {
  if (given.is_null()) return read_document(R"({"type":"object","properties":{}})");
  Document schema = carried(given);
  state_object(schema);
  if (!describes_object(schema)) {
    return Problem{
        R"(input must describe an object. Write z.object({ ... }), or { type: "object", properties: { ... } })"};
  }
  if (!has_plain_properties(schema)) {
    return Problem{
        "in input, each of properties must be a schema object ({} for any value), and required an array"};
  }
  return schema;
}

Document output_schema(const Document& given) {
  Document schema = carried(given);
  state_object(schema);
  return schema;
}

Document wrap_as_result(Document schema) {
  // With an `$id` of its own the schema stays the root of its references. Without, they move with it.
  if (field(schema, "$id").is_null()) {
    for (const Subschema& each : subschemas(schema)) {
      const std::string_view target = characters(field(*each.schema, "$ref"));
      if (target == "#" || target.starts_with("#/"))
        set(*each.schema, "$ref", concat({"#/properties/result", target.substr(1)}));
    }
  }
  Document wrapper = *read_document(R"({"type":"object","properties":{},"required":["result"]})");
  set(set(wrapper, "properties", Document::object()), "result", std::move(schema));
  return wrapper;
}

Result<std::vector<MirroredArgument>> mirrored_arguments(Document& input) {
  std::vector<MirroredArgument> mirrored;
  for (Subschema& each : subschemas(input)) {
    const Document& name = field(*each.schema, "x-mcp-header");
    if (name.is_null()) continue;
    const auto refuse = [&](std::string_view why) {
      return Problem{concat({"x-mcp-header ", write_document(name), why})};
    };
    const std::string header = concat({"Mcp-Param-", characters(name)});
    if (!is_token(characters(name))) return refuse(R"( must be a header name, such as "Region")");
    if (!each.by_properties || each.path.empty())
      return refuse(" must be on a property that only `properties` lead to");
    if (!among(characters(field(*each.schema, "type")), {"string", "integer", "boolean"})) {
      return refuse(" must be on a string, an integer or a boolean");
    }
    for (const MirroredArgument& earlier : mirrored) {
      if (equal_ignoring_case(earlier.header, header)) return refuse(" is used twice");
    }
    mirrored.push_back({header, std::move(each.path)});
  }
  return mirrored;
}

Result<Document> prompt_arguments(const Document& schema) {
  if (!describes_object(schema) || !has_plain_properties(schema)) {
    return Problem{"args must describe an object. Write z.object({ ... })"};
  }
  Document arguments = Document::array();
  const Document& properties = field(schema, "properties");
  const Document& required = field(schema, "required");
  if (properties.is_null()) return arguments;
  for (const auto& [name, property] : properties.get_ref<const Members&>()) {
    if (among(characters(field(property, "type")), {"object", "array"})) {
      return Problem{concat({"clients send a prompt's arguments as strings, so \"", name,
                             "\" cannot be an object or an array"})};
    }
    Document argument = Document::object();
    set(argument, "name", name);
    set(argument, "title", field(property, "title"));
    set(argument, "description", field(property, "description"));
    const auto names_it = [&name](const Document& each) { return characters(each) == name; };
    set(argument, "required",
        required.is_array() && std::ranges::any_of(required.get_ref<const Items&>(), names_it));
    arguments.get_ref<Items&>().push_back(std::move(argument));
  }
  return arguments;
}

}  // namespace keel
