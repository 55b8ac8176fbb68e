#include "protocol/document.hpp"

#include "codec/escape.hpp"
#include "codec/scanner.hpp"

namespace keel {

Result<Document> read_document(std::string_view json) {
  // Copying and writing a document recurse, and the stack is small.
  constexpr size_t max_depth = 100;
  json::Scanner scanner(json, max_depth);
  scanner.value();
  if (scanner.finish() == json::Fault::depth) return Problem{"it is nested more than 100 levels deep"};
  Buffer well_formed;
  json::relay(json, true, well_formed);
  Document document = Document::parse(well_formed.view(), nullptr, false);
  if (!document.is_object()) return Problem{"it must be an object"};
  return document;
}

std::string write_document(const Document& document) { return document.dump(); }

const Document& field(const Document& object, std::string_view key) {
  static const Document none;
  if (!object.is_object()) return none;
  for (const auto& [name, value] : object.get_ref<const Document::object_t&>()) {
    if (name == key) return value;
  }
  return none;
}

Document& set(Document& object, std::string_view key, Document value) {
  return object[std::string(key)] = std::move(value);
}

std::string_view characters(const Document& value) {
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : std::string_view();
}

}  // namespace keel
